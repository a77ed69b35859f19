# Whole runs under `record`: it loses nothing, holds nobody up, and keeps what it can of a run that ends badly.
warpclock_gpu_suite(runs WORKLOADS endings.cu first_launch.cu pacing.cu CHECKS endings_check.c pacing_check.c)

add_executable(gpu_runs_workers workers.cu)
target_link_libraries(gpu_runs_workers PRIVATE gpu_harness)
add_dependencies(gpu_runs_all gpu_runs_workers)

function(runs_test name)
    warpclock_gpu_test(runs runs.${name} MODES record ${ARGN})
endfunction()

# Each case in this arena writes some times what it holds, in launches of an eighth of it at most.
set(outgrown ARENA 128M SERIAL)
runs_test(growing ${outgrown} SCRIPT held.sh
          CASES growing_launches_are_kept growing_launches_are_kept_when_queued a_flood_is_held_and_not_lost
                nothing_is_lost)
runs_test(beside ${outgrown}
          CASES no_launch_waits_for_a_service_kernel a_kernel_that_awaits_the_host_stalls_no_launch nothing_is_lost)
runs_test(green ${outgrown} CASES a_green_contexts_launches_are_kept nothing_is_lost)
runs_test(one_loses ARENA 16M SERIAL CASES only_the_kernel_that_lost_spans_is_named)
runs_test(window SERIAL RECORD --skip 100 --launches 50 CASES a_window_of_launches_stalls_none nothing_is_lost)
runs_test(memory SERIAL CASES the_arena_gives_memory_back nothing_is_lost)
runs_test(replays CASES replays_with_no_block_in_common_are_told_apart nothing_is_lost)
runs_test(first_launch SERIAL SCRIPT ../scenarios/same_results.sh
          CASES the_first_launch_finds_its_data_in_l2 nothing_is_lost)

# ending_test(CASE STATUS [SERIAL])
function(ending_test case status)
    runs_test(${case} SCRIPT ending.sh CASES ${case} ${status} ${ARGN})
endfunction()

ending_test(an_immediate_exit_keeps_every_launch 0)
ending_test(an_abort_keeps_every_launch 134)
ending_test(a_segfault_keeps_every_launch 139)
ending_test(a_program_does_not_outlive_a_fatal_signal 142)
ending_test(a_signal_amid_launches_ends_the_recording_whole 142 SERIAL)
ending_test(launches_in_an_exit_handler_are_kept 0)
ending_test(launches_in_handlers_older_than_the_context_are_kept 0)
ending_test(a_broken_pipe_keeps_every_launch 141)
ending_test(a_fault_keeps_what_ended_100_ms_before 42 SERIAL)
ending_test(a_fault_keeps_all_awaited_launches_but_one 42 SERIAL)
ending_test(a_kill_keeps_what_ended_100_ms_before 137 SERIAL)
ending_test(a_kill_keeps_all_awaited_launches_but_one 137 SERIAL)
ending_test(an_exit_does_not_wait_for_a_service_kernel 0 SERIAL)

runs_test(workers SCRIPT workers.sh CASES forked_workers_keep_every_span nothing_is_lost)
runs_test(sigusr1 SCRIPT look.sh CASES signal)
runs_test(growing_file SCRIPT look.sh RECORD --live CASES wait)
