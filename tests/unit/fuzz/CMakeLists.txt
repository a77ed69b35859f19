# wclk_fuzz_test(NAME SEED_PROGRAM SOURCE... [RUNS N] LIBRARIES TARGET...) builds fuzz_NAME and gives it a short seeded
# run on the inputs that SEED_PROGRAM writes into the current folder. The libraries get coverage counters.
# It needs clang and WARPCLOCK_SANITIZE; otherwise the sources are only compiled, and the test is skipped.
function(wclk_fuzz_test name seed_program)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" RUNS LIBRARIES)
    if(NOT arg_RUNS)
        set(arg_RUNS 20000)
    endif()
    if(WARPCLOCK_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
        add_executable(fuzz_${name} ${arg_UNPARSED_ARGUMENTS})
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        foreach(target fuzz_${name} ${arg_LIBRARIES})
            target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
        endforeach()
        add_test(NAME fuzz.${name} COMMAND sh -c
                 "rm -rf $0 && mkdir $0 && cd $0 && \"$1\" && \"$2\" -seed=1 -runs=${arg_RUNS} -timeout=20 ."
                 corpus_${name} $<TARGET_FILE:${seed_program}> $<TARGET_FILE:fuzz_${name}>)
    else()
        add_library(fuzz_${name} OBJECT ${arg_UNPARSED_ARGUMENTS})
        add_test(NAME fuzz.${name} COMMAND sh -c "echo needs clang and WARPCLOCK_SANITIZE && exit 77")
    endif()
    target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
    set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz SKIP_RETURN_CODE 77)
endfunction()

add_executable(recording_seeds recording_seeds.c)
target_link_libraries(recording_seeds PRIVATE wclk_synthetic)
wclk_fuzz_test(recording recording_seeds recording.c LIBRARIES wclk_reader_api wclk_format wclk_core)

foreach(decoder ring bins)
    add_executable(${decoder}_seeds ${decoder}_seeds.c)
    target_link_libraries(${decoder}_seeds PRIVATE wclk_ring_rig)
endforeach()
wclk_fuzz_test(ring ring_seeds ring.c RUNS 300 LIBRARIES wclk_ring_rig wclk_ring)
wclk_fuzz_test(bins bins_seeds bins.c RUNS 600 LIBRARIES wclk_ring_rig wclk_ring)
