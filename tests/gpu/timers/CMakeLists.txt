# These workloads need the recorder's handle, so each opens its own, in a process of its own.
warpclock_gpu_suite(timers WORKLOADS streams.cu CHECKS streams_check.c timed.c LIBRARIES warpclock)
if(TARGET CUDA::cublas)
    target_compile_definitions(gpu_timers_workloads PRIVATE HAVE_CUBLAS)
    target_link_libraries(gpu_timers_workloads PUBLIC CUDA::cublas)
endif()
warpclock_gpu_test(timers timers.cublas MODES api SERIAL SCRIPT own_recorder.sh CASES cublas_calls_are_timed)
warpclock_gpu_test(timers timers.agreement MODES api SERIAL SCRIPT own_recorder.sh CASES
    timers_agree_with_event_pairs copies_are_timed)
warpclock_gpu_test(timers timers.streams MODES api both SERIAL SCRIPT own_recorder.sh CASES
    timers_enclose_their_kernels_spans no_call_waits_for_the_stream capture_is_refused_and_stays_valid
    default_streams_are_told_apart stream_of_another_context_is_refused)

warpclock_gpu_suite(whole WORKLOADS kernels.cu unmarked.cu CHECKS kernels_check.c timed.c)
warpclock_gpu_test(whole timers.all_kernels MODES record RECORD --all-kernels SERIAL CASES
    unmarked_kernels_are_timed marked_kernels_are_timed_and_calibration_is_not kernels_before_a_reset_are_timed)
warpclock_gpu_test(whole timers.no_markers MODES record RECORD --all-kernels SERIAL CASES unmarked_kernels_are_timed)
