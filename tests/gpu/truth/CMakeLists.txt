# Are the numbers true? Each test here compares a recording with a value that is known some other way.

set(topics barriers causality chains drain loads long_spans sampling sharing ties unpinned)
list(TRANSFORM topics APPEND .cu OUTPUT_VARIABLE workloads)
list(TRANSFORM topics APPEND _check.c OUTPUT_VARIABLE checks)
warpclock_gpu_suite(truth WORKLOADS ${workloads} CHECKS ${checks})

warpclock_gpu_test(truth truth.barriers MODES record SERIAL
                   CASES syncthreads_wait_is_in_its_section_alone named_barrier_wait_is_in_its_section_alone)
warpclock_gpu_test(truth truth.hopper_barriers MODES record SERIAL
                   CASES mbarrier_wait_is_in_its_section_alone cluster_barrier_wait_is_in_its_section_alone)
warpclock_gpu_test(truth truth.loads MODES record SERIAL
                   CASES end_after_sees_the_whole_latency plain_end_does_not_wait_for_a_load)
warpclock_gpu_test(truth truth.chains MODES record SERIAL
                   CASES pinned_chain_stays_in_its_section pinned_chain_stays_although_seldom_used
                         unpinned_chain_stays_in_its_section)
warpclock_gpu_test(truth truth.sampled_barrier MODES record SERIAL SCRIPT sampling.sh
                   CASES a_sample_keeps_a_barriers_median nothing_is_lost)
warpclock_gpu_test(truth truth.sampled_clusters MODES record RECORD --sample 1/16 CASES a_sample_takes_whole_clusters)
warpclock_gpu_test(truth truth.clocks SERIAL
                   CASES stored_floor_is_an_empty_sections_median span_of_10_ms_agrees_with_events)
warpclock_gpu_test(truth truth.overhead MODES record SERIAL SCRIPT overhead.sh
                   CASES stored_floor_is_an_empty_sections_median nested_chains)
warpclock_gpu_test(truth truth.seconds MODES record SERIAL SLOW CASES span_and_gap_of_5_s_keep_their_times)
warpclock_gpu_test(truth truth.causality MODES record SERIAL CASES receipt_never_precedes_its_send)
warpclock_gpu_test(truth truth.ties SERIAL CASES a_mark_lies_between_the_hosts_readings_around_it)
warpclock_gpu_test(truth truth.sharing MODES record SERIAL SCRIPT sharing.sh CASES shared_gpu_gives_no_absurd_span)
warpclock_gpu_test(truth truth.drain MODES api SERIAL CASES drain_waits_for_unfinished_kernels)
warpclock_gpu_test(truth truth.full_gpu SERIAL CASES a_full_gpu_is_still_drained)
warpclock_gpu_test(truth truth.doctor MODES record SERIAL SCRIPT doctor.sh)

# Why a run recorded nothing.
foreach(build plain foreign disabled newer profiled)
    add_executable(gpu_empty_run_${build} empty_run.cu)
    target_link_libraries(gpu_empty_run_${build} PRIVATE warpclock warpclock::device)
    add_dependencies(gpu_truth_all gpu_empty_run_${build})
endforeach()
set_target_properties(gpu_empty_run_foreign PROPERTIES CUDA_ARCHITECTURES 75-real)
target_compile_definitions(gpu_empty_run_disabled PRIVATE WCLK_DISABLE)
target_compile_definitions(gpu_empty_run_newer PRIVATE WCLK_RING_VERSION=999)
target_compile_definitions(gpu_empty_run_profiled PRIVATE HOLD_CUPTI)
target_link_libraries(gpu_empty_run_profiled PRIVATE CUDA::cupti)
foreach(cause no_gpu no_code_for_gpu failed_launch no_marked_kernel disabled other_ring_version other_profiler)
    warpclock_gpu_test(truth truth.explains_${cause} SCRIPT empty_run.sh CASES ${cause})
endforeach()

function(truth_program_test name)
    wclk_gpu_command_test(${name} TIMEOUT 180 COMMAND ${ARGN})
endfunction()

add_executable(gpu_capture capture.cu)
target_link_libraries(gpu_capture PRIVATE warpclock warpclock::device)
add_dependencies(gpu_truth_all gpu_capture)
truth_program_test(truth.capture_survives_a_drain gpu_capture)

# What the samples record. A count is warps times passes.
set(recorded python3 ${CMAKE_CURRENT_SOURCE_DIR}/recorded_sample.py ${WARPCLOCK_BIN_DIR}/warpclock)
set(python_samples ${PROJECT_SOURCE_DIR}/samples/python)
truth_program_test(sample.cupy.record ${recorded} load=2048 -- python3 ${python_samples}/cupy_kernel.py)
truth_program_test(sample.torch.record ${recorded} load=2048 -- python3 ${python_samples}/torch_extension.py)
truth_program_test(sample.torch.merge_with python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/merged_sample.py
                   ${WARPCLOCK_BIN_DIR}/warpclock ${python_samples}/torch_profile.py ${PROJECT_BINARY_DIR}/python)
set_property(TEST gpu.sample.torch.record gpu.sample.torch.merge_with APPEND PROPERTY LABELS slow)

if(WARPCLOCK_SAMPLES)
    truth_program_test(sample.first.record ${recorded} load=32768 count=32768 -- $<TARGET_FILE:sample_first>)
    truth_program_test(sample.gemm.record ${recorded} "load tile=1048576" barrier=1048576 multiply=1048576
                       -- $<TARGET_FILE:sample_gemm>)
    truth_program_test(sample.cub_scan.record ${recorded} BlockLoad=128 BlockScan=128 "grid barrier=128"
                       BlockReduce=128 BlockStore=128 -- $<TARGET_FILE:sample_cub_scan>)
    set_tests_properties(gpu.sample.gemm.record PROPERTIES RUN_SERIAL ON)
endif()

if(TARGET sample_hopper_gemm)
    # 13 launches of 512 tiles, each of 64 steps, by one producer warp and eight consumer warps.
    truth_program_test(sample.hopper_gemm.record ${recorded} "wait for empty stage=425984"
                       "wait for full stage=3407872" "issue wgmma=3407872" epilogue=53248
                       -- $<TARGET_FILE:sample_hopper_gemm>)
    set_tests_properties(gpu.sample.hopper_gemm.record PROPERTIES RUN_SERIAL ON)
endif()
