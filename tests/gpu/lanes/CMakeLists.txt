# Warps whose lanes hold different spans, leave apart or enter again, under every switch.
warpclock_gpu_suite(lanes WORKLOADS default.cu flight.cu histogram.cu lean.cu CHECKS lanes_check.c)

warpclock_gpu_test(lanes some_lanes TIMEOUT 30 CASES default_keeps_them flight_keeps_them nothing_is_lost)
warpclock_gpu_test(lanes some_lanes_bins TIMEOUT 30 CASES histogram_counts_them nothing_is_lost)
warpclock_gpu_test(lanes some_lanes_lean TIMEOUT 30 CASES lean_keeps_its_first_lanes_and_counts_the_rest)
foreach(build default lean)
    warpclock_gpu_test(lanes ${build}_lanes_meet_again MODES record SERIAL SCRIPT ../modes/timed.sh
                       CASES ${build}_lanes_meet_again nothing_is_lost)
endforeach()

foreach(build default lean flight)
    warpclock_gpu_test(lanes ${build}_lane_hangs MODES record SERIAL SCRIPT hang.sh RECORD --timeout 3s CASES a_${build}_lane_hangs)
endforeach()

# The host API knows neither a kernel's code nor that it is in no graph.
foreach(build default histogram)
    warpclock_gpu_test(lanes ${build}_entries MODES record SERIAL CASES ${build}_entries_are_no_calls nothing_is_lost)
    warpclock_gpu_test(lanes ${build}_entries_in_graph MODES record SERIAL CASES ${build}_entries_are_no_replays nothing_is_lost)
endforeach()
warpclock_gpu_test(lanes histogram_without_block_0 MODES record CASES histogram_calls_need_no_block_0 nothing_is_lost)
warpclock_gpu_test(lanes histogram_any_block MODES record CASES histogram_calls_count_whichever_block_enters nothing_is_lost)
warpclock_gpu_test(lanes histogram_any_block MODES api CASES histogram_calls_without_block_0_may_be_replays)
