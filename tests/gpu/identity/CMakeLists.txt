# What is one kernel, one call, and a split warp.
warpclock_gpu_suite(identity WORKLOADS identity.cu second_file.cu calls.cu CHECKS identity_check.c calls_check.c)
target_compile_options(gpu_identity_workloads PRIVATE --extended-lambda)

file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/warpclock/*)
foreach(cycles SHORT_CYCLES LONG_CYCLES)
    add_custom_command(OUTPUT ${cycles}.ptx
        COMMAND nvrtc_compile ${CMAKE_CURRENT_SOURCE_DIR}/tuned.cu ${cycles}.ptx -arch=compute_75 -DOWN_CYCLES=${cycles}
                -I${PROJECT_SOURCE_DIR}/include -I${CMAKE_CURRENT_SOURCE_DIR}
        DEPENDS nvrtc_compile tuned.cu wait.cuh sizes.h ${device_headers})
endforeach()
add_custom_target(gpu_identity_ptx ALL DEPENDS SHORT_CYCLES.ptx LONG_CYCLES.ptx)
add_dependencies(gpu_identity_all gpu_identity_ptx)

warpclock_gpu_test(identity identity.builds CASES the_same_code_in_two_files_is_one_kernel
                   two_modules_builds_are_two_kernels only_the_spans_of_a_split_warp_are_flagged)
# Pre-emption would put a loop's warps in other slots.
warpclock_gpu_test(identity identity.calls SERIAL CASES calls_are_launches)
warpclock_gpu_test(identity identity.loop_in_graph SERIAL CASES a_loop_in_a_graph_is_one_call_a_replay)
warpclock_gpu_test(identity identity.two_streams MODES record SERIAL CASES a_graph_may_change_streams)
warpclock_gpu_test(identity identity.beside_a_graph MODES record SERIAL
                   CASES the_end_of_a_graph_does_not_part_a_loop_in_another_stream)
warpclock_gpu_test(identity identity.long_pause MODES record SERIAL CASES a_long_pause_does_not_end_a_call)
warpclock_gpu_test(identity identity.four_kernels SERIAL CASES replays_in_the_same_slots_are_calls)
warpclock_gpu_test(identity identity.plain_graph SERIAL CASES a_plain_graph_draws_no_warning)
# The host API sees no machine code.
warpclock_gpu_test(identity identity.code MODES record CASES two_files_builds_are_two_kernels
                   a_build_that_is_loaded_again_is_the_same_kernel lambdas_are_named_after_their_functions)
