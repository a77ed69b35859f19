# tables.py runs these. The Hopper GEMM needs sm_90a, so they are built for Hopper alone.
set(CMAKE_CUDA_ARCHITECTURES OFF)
add_compile_options(-gencode=arch=compute_90a,code=sm_90a)

add_executable(bench_overhead overhead.cu)
target_link_libraries(bench_overhead PRIVATE warpclock)

# bench_variant(TARGET NAME KERNEL_BITS DEFINITION...): the bits are those of bench_kernel in variant.h.
function(bench_variant target name kernel_bits)
    add_library(bench_${target} OBJECT variant.cu)
    target_link_libraries(bench_${target} PRIVATE warpclock::device)
    target_include_directories(bench_${target} PRIVATE ${PROJECT_SOURCE_DIR}/samples)
    target_compile_definitions(bench_${target} PRIVATE "BENCH_NAME=\"${name}\"" BENCH_KERNEL_BITS=${kernel_bits} ${ARGN})
    target_link_libraries(bench_overhead PRIVATE bench_${target})
endfunction()

bench_variant(plain plain 255 WCLK_DISABLE)
bench_variant(clocks "clock reads alone" 255 WCLK_DISABLE BENCH_CLOCKS)
bench_variant(by_hand "by hand" 255 WCLK_DISABLE BENCH_BY_HAND)
bench_variant(default "warpclock default" 255)
bench_variant(histogram "warpclock histogram" 255 WCLK_HISTOGRAM)
bench_variant(lean "warpclock lean" 255 WCLK_LEAN)
# Last, because sass.py finds the others by their order.
bench_variant(flight "warpclock flight" 17 WCLK_FLIGHT)

add_executable(bench_host host.cu unmarked.cu)
target_link_libraries(bench_host PRIVATE warpclock)
add_executable(bench_live live.cu)
target_link_libraries(bench_live PRIVATE warpclock)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
add_custom_target(benchmark COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/tables.py ${PROJECT_BINARY_DIR}
                  DEPENDS bench_overhead bench_host bench_live bench_rewrite warpclock_cli warpclock_agent USES_TERMINAL)

add_test(NAME compile.markers_keep_their_machine_code
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/compile/machine_code.py
                 $<TARGET_FILE:bench_overhead> ${CMAKE_CUDA_COMPILER})
set_tests_properties(compile.markers_keep_their_machine_code PROPERTIES LABELS compile SKIP_RETURN_CODE 77
                                                                        ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR})
