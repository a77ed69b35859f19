#include "lanes/kernel.cuh"

struct ring;

WORKLOAD(default_keeps_them) {
    some_lanes<ring><<<BLOCKS, THREADS>>>();
}

WORKLOAD(a_default_lane_hangs) {
    a_lane_stays<ring><<<4, 48>>>();
}

WORKLOAD(default_entries_are_no_calls) {
    enter_often_in_three_calls<ring>();
}

WORKLOAD(default_entries_are_no_replays) {
    enter_often_in_seven_calls<ring>();
}

WORKLOAD(default_lanes_meet_again) {
    calls_in_a_loop<ring><<<BLOCKS, THREADS>>>(new_counters(size_t{BLOCKS} * THREADS), 8);
}
