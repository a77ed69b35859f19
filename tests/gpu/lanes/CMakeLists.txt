# Spans and values that only some of a group's lanes hold, under every switch.
warpclock_gpu_suite(lanes WORKLOADS default.cu flight.cu histogram.cu lean.cu CHECKS lanes_check.c)

warpclock_gpu_test(lanes some_lanes TIMEOUT 30 CASES default_keeps_them flight_keeps_them nothing_is_lost)
warpclock_gpu_test(lanes some_lanes_bins TIMEOUT 30 CASES histogram_counts_them nothing_is_lost)
warpclock_gpu_test(lanes some_lanes_lean TIMEOUT 30 CASES lean_keeps_its_first_lanes_and_counts_the_rest)
