# What the markers and the rings do, whatever launched the kernel.
warpclock_gpu_suite(device
    WORKLOADS capacity.cu divergence.cu identity.cu markers.cu sgemm.cu
    CHECKS capacity_check.c divergence_check.c identity_check.c markers_check.c sequence.c sgemm_check.c)
target_compile_options(gpu_device_workloads PRIVATE --extended-lambda)

set(divergence
    a_block_of_33_threads_is_two_warps early_returns_lose_nothing a_ptx_exit_keeps_its_spans
    a_loop_of_lane_17_alone_is_counted both_sides_of_a_branch_are_counted random_divergence_gives_one_span_a_group)
set(markers
    spans_nest_and_overlap a_span_may_be_empty_or_reassigned helpers_members_and_lambdas_share_one_cursor
    a_helpers_section_belongs_to_its_caller a_default_ctx_records_nothing names_from_one_line_stay_apart
    the_guard_may_stand_in_a_function_or_a_branch)
set(identity
    blocks_and_warps_are_numbered_in_three_dimensions a_span_knows_its_sm_and_slot a_span_knows_its_warps_role
    template_instances_and_launches_are_told_apart a_section_is_a_name_a_file_and_a_line a_value_keeps_all_32_bits)

warpclock_gpu_test(device divergence SERIAL CASES ${divergence} nothing_is_lost)
warpclock_gpu_test(device markers SERIAL CASES ${markers} ${identity} two_kernels_at_once_stay_apart nothing_is_lost)
warpclock_gpu_test(device sync_after_return CASES lanes_that_stay_can_synchronise nothing_is_lost)
warpclock_gpu_test(device rank MODES api SCRIPT ../scenarios/rank.sh CASES a_block_of_33_threads_is_two_warps)
warpclock_gpu_test(device mpirun MODES record SCRIPT ../scenarios/launchers.sh CASES mpirun)
warpclock_gpu_test(device torchrun MODES record SCRIPT ../scenarios/launchers.sh CASES torchrun)
warpclock_gpu_test(device ptx_exits CASES spans_before_a_ptx_exit_are_their_own_warps_or_counted)
warpclock_gpu_test(device elect CASES an_elected_producer_is_counted nothing_is_lost)

warpclock_gpu_test(device extremes SERIAL CASES one_warp_keeps_a_million_spans a_million_warps_keep_one_span_each
                                                one_warp_beside_a_full_grid_keeps_all nothing_is_lost)
warpclock_gpu_test(device million_launches SERIAL CASES a_million_launches_keep_one_span_each nothing_is_lost)
warpclock_gpu_test(device sgemm SERIAL SCRIPT ../scenarios/same_results.sh
                   CASES sgemm_keeps_every_span_and_every_bit nothing_is_lost)
warpclock_gpu_test(device eleven_sgemms SERIAL MODES record CASES eleven_sgemms_keep_every_span nothing_is_lost)
warpclock_gpu_test(device drain_between_launches ARENA 16M
                   CASES launches_that_outgrow_the_arena_are_drained nothing_is_lost)

# A full GPU outruns any drain. A few warps may not, and then lose nothing.
set(overflow ARENA 2M SERIAL)
set(certain ${overflow} SCRIPT ../scenarios/overflow.sh)
warpclock_gpu_test(device overflow_one_warp ${overflow} CASES one_warp_keeps_its_newest_and_counts_the_rest)
warpclock_gpu_test(device overflow_launches ${overflow} CASES many_launches_keep_their_newest_and_count_the_rest)
warpclock_gpu_test(device overflow_full_grid ${certain} CASES a_full_grid_keeps_its_newest_and_counts_the_rest)
warpclock_gpu_test(device overflow_short_warps ${certain} CASES short_warps_that_find_no_room_are_counted)

warpclock_gpu_test(device markers SERIAL MODES memcheck CASES ${divergence} ${markers} ${identity} nothing_is_lost)
warpclock_gpu_test(device overflow SERIAL MODES memcheck ARENA 256K CASES a_brief_overflow_is_counted)

warpclock_gpu_test(device full_disk SCRIPT ../scenarios/full_disk.sh CASES a_large_recording)
