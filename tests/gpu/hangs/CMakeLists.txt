warpclock_gpu_suite(hangs WORKLOADS hangs.cu CHECKS hangs_check.c)
target_compile_options(gpu_hangs_workloads PRIVATE -DWCLK_FLIGHT -UNDEBUG)

warpclock_gpu_test(hangs flight CASES flight_keeps_every_span_too nothing_is_lost)
warpclock_gpu_test(hangs lost_arrival MODES record SERIAL SCRIPT hangs.sh RECORD --timeout 4s
                   CASES an_arrival_is_lost 124 timeout "wait full")
warpclock_gpu_test(hangs snapshot MODES record SERIAL SCRIPT hangs.sh CASES a_hang_is_looked_at 0 signal "wait full")
warpclock_gpu_test(hangs snapshot MODES api SERIAL SCRIPT hangs.sh CASES a_hang_is_looked_at 0 request "wait full")
warpclock_gpu_test(hangs an_assertion_fails MODES record SERIAL SCRIPT hangs.sh
                   CASES an_assertion_fails 42 assert store)
foreach(case a_store_is_out_of_bounds a_store_hits_freed_memory a_load_is_out_of_bounds a_warp_traps
             one_lane_of_a_full_gpu_is_out_of_bounds)
    warpclock_gpu_test(hangs ${case} MODES record SERIAL SCRIPT hangs.sh CASES ${case} 42 fault store)
endforeach()

# In a default build, the warp that waits is known by the last span that it ended: the barrier of the round before.
warpclock_gpu_suite(default_hangs WORKLOADS hangs.cu CHECKS hangs_check.c)
set(hang SERIAL SCRIPT hangs.sh CASES)
warpclock_gpu_test(default_hangs default_lost_arrival MODES record RECORD --timeout 4s
                   ${hang} an_arrival_is_lost 124 timeout "past barrier")
warpclock_gpu_test(default_hangs default_hang_in_free MODES record RECORD --timeout 3s
                   ${hang} a_hang_is_awaited_in_cuda_free 124 timeout "past barrier")
warpclock_gpu_test(default_hangs default_snapshot MODES record ${hang} a_hang_is_looked_at 0 signal "past barrier")
warpclock_gpu_test(default_hangs default_snapshot MODES api ${hang} a_hang_is_looked_at 0 request "past barrier")
