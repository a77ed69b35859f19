warpclock_gpu_suite(live WORKLOADS live.cu CHECKS live_check.c)

set(live ARENA 128M SERIAL RECORD --live API FLAGS=2)
warpclock_gpu_test(live live ${live} CASES a_live_drain_loses_nothing_and_waits_for_no_kernel)
warpclock_gpu_test(live live_behind ARENA 32M SERIAL MODES record
                   CASES a_drain_that_falls_behind_counts_what_it_loses)
warpclock_gpu_test(live live_billion ${live} MODES record SLOW TIMEOUT 400
                   CASES a_billion_spans_are_each_kept_once_or_counted)
