# How a recorder finds kernels: launch calls, graphs, modules, libraries, contexts and processes.

# As nvcc does by default, so that each library has a runtime of its own.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)

# add_modules_suite(SUITE [RDC] WORKLOADS ...): with modules.cu and the two libraries that it uses.
function(add_modules_suite suite)
    cmake_parse_arguments(PARSE_ARGV 1 arg "RDC" "" "")
    foreach(library linked_library loaded_library)
        set(target gpu_${suite}_${library})
        add_library(${target} SHARED library.cu)
        target_link_libraries(${target} PRIVATE gpu_harness)
        target_compile_definitions(${target} PRIVATE LIBRARY=${library})
        set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ${arg_RDC})
    endforeach()
    warpclock_gpu_suite(${suite} ${ARGN} modules.cu second_file.cu CHECKS launch_check.c
                        LIBRARIES gpu_${suite}_linked_library Threads::Threads)
    target_compile_definitions(gpu_${suite}_workloads PRIVATE
                               LOADED_LIBRARY="$<TARGET_FILE_NAME:gpu_${suite}_loaded_library>")
    add_dependencies(gpu_${suite}_all gpu_${suite}_loaded_library)
endfunction()

set_source_files_properties(second_file.cu PROPERTIES COMPILE_OPTIONS --default-stream=per-thread)
add_modules_suite(launch WORKLOADS calls.cu driver_modules.c endings.cu lifecycle.cu)
add_modules_suite(rdc RDC WORKLOADS)
target_sources(gpu_launch_api PRIVATE host_api.c)
target_include_directories(gpu_launch_api SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(gpu_launch_workloads SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

# NVRTC runs when the tests are built, so the machine that runs them needs only a driver.
file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/warpclock/*)
foreach(kernel jitted_one jitted_two)
    add_custom_command(OUTPUT ${kernel}.ptx
        COMMAND nvrtc_compile ${CMAKE_CURRENT_SOURCE_DIR}/run_time_kernel.cu ${kernel}.ptx -arch=compute_75
                -DKERNEL=${kernel} -I${PROJECT_SOURCE_DIR}/include -I${CMAKE_CURRENT_SOURCE_DIR}/..
        DEPENDS nvrtc_compile run_time_kernel.cu counted.cuh shapes.h ${device_headers})
endforeach()
add_custom_target(gpu_launch_ptx ALL DEPENDS jitted_one.ptx jitted_two.ptx)
add_dependencies(gpu_launch_all gpu_launch_ptx)

# `record` attaches to a module at its first launch, so each way to launch needs a process in which it comes first.
set(calls
    chevrons_are_recorded cudaLaunchKernel_is_recorded cudaLaunchKernelEx_is_recorded
    cudaLaunchCooperativeKernel_is_recorded cuLaunchKernel_is_recorded cuLaunchKernelEx_is_recorded
    cuLaunchCooperativeKernel_is_recorded per_thread_default_stream_is_recorded launches_from_many_threads_are_recorded
    replays_of_a_captured_graph_are_told_apart replays_of_a_hand_built_graph_are_told_apart a_child_graph_is_recorded
    a_node_set_to_another_modules_kernel_is_recorded)
warpclock_gpu_test(launch every_call MODES api CASES ${calls} nothing_is_lost)
foreach(case ${calls}
        a_graph_updated_to_another_modules_kernel_is_recorded an_unloaded_culibrary_keeps_its_spans
        work_on_both_sides_of_a_reset_is_recorded children_are_recorded_alone_and_two_at_once
        a_fork_without_exec_adds_nothing two_contexts_on_one_gpu_are_recorded every_gpu_is_recorded
        a_cukernel_in_another_contexts_stream_is_recorded exit_waits_for_kernels_in_flight)
    warpclock_gpu_test(launch ${case} MODES record CASES ${case} nothing_is_lost)
endforeach()

set(modules two_files_and_a_linked_library_are_recorded a_library_loaded_late_is_recorded nothing_is_lost)
warpclock_gpu_test(launch modules CASES ${modules} an_nvrtc_module_is_recorded)
warpclock_gpu_test(rdc modules_rdc CASES ${modules} a_helper_in_another_file_is_recorded)
warpclock_gpu_test(launch unloading
                   CASES a_closed_library_keeps_its_spans unloaded_modules_keep_their_own_names nothing_is_lost)

warpclock_gpu_test(launch reopening MODES api
                   CASES a_second_recorder_is_refused a_recorder_holds_only_what_ran_while_it_was_open nothing_is_lost)
warpclock_gpu_test(launch opening MODES api SERIAL CASES a_recorder_may_open_while_other_threads_launch)
warpclock_gpu_test(launch closing MODES api CASES a_graph_may_run_during_and_after_a_close)
warpclock_gpu_test(launch callers_state MODES api CASES calls_leave_the_context_and_the_last_error_alone)

warpclock_gpu_test(launch endings MODES record SERIAL SCRIPT ../scenarios/endings.sh)
warpclock_gpu_test(launch exit_status MODES record SCRIPT ../scenarios/exit_status.sh
                   CASES a_failing_program_is_recorded)
warpclock_gpu_test(launch shell_script MODES record SCRIPT ../scenarios/shell_script.sh
                   CASES a_shell_scripts_programs_are_recorded nothing_is_lost)
# A program that waited for its turn on the GPU would start too late.
warpclock_gpu_test(launch background MODES record SERIAL SCRIPT ../scenarios/background.sh
                   CASES a_shell_scripts_programs_are_recorded nothing_is_lost)
warpclock_gpu_test(launch both_recorders MODES record SCRIPT ../scenarios/both_recorders.sh
                   CASES ${modules} an_nvrtc_module_is_recorded replays_of_a_captured_graph_are_told_apart)
warpclock_gpu_test(launch older_file SCRIPT ../scenarios/older_file.sh CASES no_marked_kernel_runs)
