add_library(python_extension MODULE extension.cu unmarked.cu)
target_link_libraries(python_extension PRIVATE warpclock_device)
target_compile_options(python_extension PRIVATE $<$<CUDA_COMPILER_ID:NVIDIA>:-lineinfo>)
add_dependencies(gpu_programs python_extension warpclock warpclock_arrow)

# Python could not load sanitized libraries.
if(WARPCLOCK_SANITIZE OR NOT TARGET warpclock_agent)
    return()
endif()

function(python_cases library)
    foreach(case ${ARGN})
        wclk_gpu_command_test(python.${library}.${case} TIMEOUT 180
            ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python GPU_LOCK=${PROJECT_BINARY_DIR}/tests/gpu/lock
            COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/with_${library}.py ${case} $<TARGET_FILE:python_extension>)
    endforeach()
endfunction()

python_cases(cupy
    kernels_of_any_age_need_no_call
    a_frozen_kernel_is_found
    it_may_be_imported_in_the_block
    auto_follows_an_edited_kernel)
python_cases(torch
    an_earlier_extension_records_inside_and_around_the_profiler
    auto_rewrites_an_earlier_extension_and_lets_go_of_cupti
    auto_holds_launches_back_and_loses_no_span
    auto_rewrites_what_inductor_compiled_before)
python_cases(triton
    auto_rewrites_a_kernel_that_ran_before
    auto_rewrites_a_kernel_that_another_thread_keeps_launching
    an_autotuner_times_the_originals
    markers_need_no_cupti
    a_graph_from_before_the_block_is_warned_of
    a_handle_from_before_the_block_is_warned_of_if_it_has_markers
    a_frozen_kernel_is_found_and_known_as_rewritten)
python_cases(numba markers_record_in_each_block)
