# Recording a part of a run, and the other ways to store: -DWCLK_LEAN and -DWCLK_HISTOGRAM. One program has all three.
warpclock_gpu_suite(modes WORKLOADS choice.cu histogram.cu lean.cu CHECKS choice_check.c histogram_check.c lean_check.c)

# Unless a test says what it loses, it loses nothing.
function(modes_test name)
    warpclock_gpu_test(modes modes_${name} SERIAL ${ARGN} nothing_is_lost)
endfunction()

modes_test(first_launch MODES record RECORD --launches 1 CASES only_launch_0_is_kept)
modes_test(window MODES record RECORD --skip 3 --launches 4 CASES only_launches_3_to_6_are_kept)
modes_test(window_in_replays MODES record RECORD --skip 13 --launches 6 CASES only_launches_13_to_18_are_kept)
modes_test(skip MODES record RECORD --skip 27 CASES only_launches_from_27_are_kept)
modes_test(kernel MODES record RECORD --kernel *<ring* --kernel numbered<lean> CASES only_kernels_that_match_are_kept)
modes_test(kernel_window MODES record RECORD --kernel numbered<ring> --skip 3 --launches 4
           CASES skip_counts_only_kernels_that_match)
modes_test(no_match MODES record SCRIPT no_match.sh CASES only_launch_0_is_kept)
modes_test(histograms_only RECORD --histograms-only API FLAGS=1 CASES histograms_alone_keep_every_count)

set(sample RECORD --sample 1/16 API SAMPLE_ONE_IN=16)
set(warps RECORD --warps 0,5-7 API WARP_MASK=0xe1)
modes_test(sample ${sample} CASES a_sample_of_1_in_16_is_fair)
modes_test(warps ${warps} CASES only_warps_0_and_5_to_7_are_kept)
modes_test(agents_choice_wins MODES both RECORD --warps 0,5-7 API WARP_MASK=2 SAMPLE_ONE_IN=16
           CASES only_warps_0_and_5_to_7_are_kept)
modes_test(pause MODES api both CASES a_pause_hides_launches_and_replays)

modes_test(lean CASES a_kept_promise_is_exact_over_many_waves a_kept_promise_is_exact_for_short_spans
                      a_kept_promise_is_exact_for_long_spans every_warp_has_room_for_2040_spans
                      a_long_life_keeps_its_spans no_promise_is_broken)
modes_test(lean MODES memcheck CASES a_kept_promise_is_exact_for_short_spans no_promise_is_broken)
modes_test(lean_bounds MODES record SCRIPT timed.sh CASES a_bounds_check_leaves_a_launch_its_time)
set(drops too_many_spans_are_reported another_leading_lane_is_reported lean_drops_are_exact)
warpclock_gpu_test(modes modes_lean_losses SERIAL CASES ${drops} a_long_span_with_a_value_is_set_aside)
warpclock_gpu_test(modes modes_lean_losses SERIAL MODES memcheck CASES ${drops})
warpclock_gpu_test(modes modes_lean_ptx_exit MODES record api memcheck CASES a_ptx_exit_is_reported)

set(exact bins_are_exact_under_divergence a_helper_has_bins_for_each_caller)
modes_test(bins CASES ${exact} bins_agree_with_the_clocks_and_with_rings)
modes_test(bins MODES memcheck CASES ${exact})
modes_test(bins_launches MODES record api both CASES bins_count_launches_and_replays)
modes_test(bins_window MODES record RECORD --skip 3 --launches 4 CASES bins_keep_only_launches_3_to_6)
modes_test(bins_window_in_replays MODES record RECORD --skip 14 --launches 6 CASES bins_keep_only_launches_14_to_19)
modes_test(bins_pause MODES api both CASES a_pause_hides_binned_launches)
modes_test(bins_sample MODES api ${sample} CASES bins_take_1_block_in_16)
modes_test(bins_warps MODES record ${warps} CASES bins_take_only_warps_0_and_5_to_7)
modes_test(ten_billion MODES record SLOW CASES ten_billion_spans_are_counted)
warpclock_gpu_test(modes modes_bins_rows MODES record memcheck ARENA 64K CASES sections_without_a_row_are_counted)
