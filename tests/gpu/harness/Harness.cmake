# How to add a GPU test
#
# A case has two halves under one name, which is the promise that it checks:
#
#   in a .cu file, with "harness/workload.h"     in a .c file, with "harness/check.h"
#   WORKLOAD(one_warp_gives_one_span) {          CHECK(one_warp_gives_one_span) {
#       tiny<<<1, 32>>>();                           EXPECT_EQ(1, section("tiny", "body").info.count);
#   }                                            }
#
# The workload is a user's program and links nothing of warpclock. The check sees only the recording, through the public
# reader, and what the workload passed to note().
#
#   warpclock_gpu_suite(SUITE WORKLOADS a.cu... CHECKS a_check.c... [LIBRARIES ...] [RDC])
#
# builds gpu_SUITE (the workloads alone), gpu_SUITE_api (the same objects inside a recorder) and gpu_SUITE_check, and
# gpu_SUITE_all stands for the three. Compile options for the workloads go on the target gpu_SUITE_workloads.
#
#   warpclock_gpu_test(SUITE NAME CASES case... [MODES record api both memcheck] [ARENA 4M] [SERIAL] [SLOW]
#                      [TIMEOUT seconds] [SCRIPT file.sh] [RECORD option...] [API NAME=value...])
#
# adds the test gpu.NAME.MODE for each mode: by default `warpclock record` and the host API. A test's cases share one
# process and one recording, because starting CUDA is slow, so each needs kernels with names of its own. Tests take
# turns on the GPU, yet another one's start-up can still pre-empt a kernel: say SERIAL if one runs for milliseconds.
# SCRIPT replaces run.sh, for a scenario that takes more than one run; see steps.sh. The mode `both` runs the
# host API under `record`, and checks both recordings. RECORD gives options to `record`; API sets SAMPLE_ONE_IN,
# WARP_MASK or FLAGS in the recorder's options. SLOW adds the label `slow`.

add_library(gpu_harness INTERFACE)
target_include_directories(gpu_harness INTERFACE ${CMAKE_CURRENT_LIST_DIR}/.. ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(gpu_harness INTERFACE _GNU_SOURCE)

foreach(part cases workload without_api with_api check expect)
    add_library(gpu_harness_${part} OBJECT ${CMAKE_CURRENT_LIST_DIR}/${part}.c)
    target_link_libraries(gpu_harness_${part} PUBLIC gpu_harness)
    target_include_directories(gpu_harness_${part} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endforeach()

add_executable(gpu_is_usable ${CMAKE_CURRENT_LIST_DIR}/is_usable.c)
target_link_libraries(gpu_is_usable PRIVATE warpclock CUDA::cudart)
add_test(NAME gpu.is_usable COMMAND gpu_is_usable)
set_tests_properties(gpu.is_usable PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 90 FIXTURES_SETUP gpu
                                              ENVIRONMENT ASAN_OPTIONS=protect_shadow_gap=0)
add_dependencies(gpu_programs warpclock_cli)
if(TARGET warpclock_agent)
    add_dependencies(gpu_programs warpclock_agent)
endif()

function(warpclock_gpu_suite suite)
    cmake_parse_arguments(PARSE_ARGV 1 arg "RDC" "" "WORKLOADS;CHECKS;LIBRARIES")
    set(name gpu_${suite})
    add_library(${name}_workloads OBJECT ${arg_WORKLOADS})
    target_link_libraries(${name}_workloads PUBLIC gpu_harness ${arg_LIBRARIES})

    set(shared ${name}_workloads gpu_harness_cases gpu_harness_workload ${CMAKE_DL_LIBS})
    add_executable(${name} $<TARGET_OBJECTS:gpu_harness_without_api>)
    target_link_libraries(${name} PRIVATE ${shared})
    add_executable(${name}_api $<TARGET_OBJECTS:gpu_harness_with_api>)
    target_link_libraries(${name}_api PRIVATE ${shared} warpclock)
    set_target_properties(${name}_workloads ${name} ${name}_api PROPERTIES CUDA_SEPARABLE_COMPILATION ${arg_RDC})

    add_executable(${name}_check ${arg_CHECKS})
    target_link_libraries(${name}_check PRIVATE gpu_harness_cases gpu_harness_check gpu_harness_expect warpclock_reader m)

    add_custom_target(${name}_all)
    add_dependencies(${name}_all ${name} ${name}_api ${name}_check)
    add_dependencies(gpu_programs ${name}_all)
endfunction()

function(warpclock_gpu_test suite name)
    cmake_parse_arguments(PARSE_ARGV 2 arg "SERIAL;SLOW" "ARENA;TIMEOUT;SCRIPT" "CASES;MODES;RECORD;API")
    list(JOIN arg_RECORD " " record_options)
    list(TRANSFORM arg_API PREPEND API_)
    set(flags "")
    foreach(flag SERIAL SLOW)
        if(arg_${flag})
            list(APPEND flags ${flag})
        endif()
    endforeach()
    if(arg_TIMEOUT)
        list(APPEND flags TIMEOUT ${arg_TIMEOUT})
    endif()
    if(NOT arg_MODES)
        set(arg_MODES record api)
    endif()
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run.sh)
    if(arg_SCRIPT)
        set(script ${CMAKE_CURRENT_SOURCE_DIR}/${arg_SCRIPT})
    endif()
    foreach(mode ${arg_MODES})
        set(environment
            MODE=${mode} ARENA=${arg_ARENA} PROGRAM=$<TARGET_FILE:gpu_${suite}> WARPCLOCK=${WARPCLOCK_BIN_DIR}/warpclock
            WORK=${PROJECT_BINARY_DIR}/tests/gpu/work/${name}.${mode} GPU_LOCK=${PROJECT_BINARY_DIR}/tests/gpu/lock
            "RECORD_OPTIONS=${record_options}" ${arg_API})
        wclk_gpu_command_test(${name}.${mode} ${flags} ENVIRONMENT ${environment} COMMAND sh ${script} ${arg_CASES})
    endforeach()
endfunction()
