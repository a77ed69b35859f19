#define WCLK_LEAN

#include "lanes/kernel.cuh"

struct lean;

WORKLOAD(lean_keeps_its_first_lanes_and_counts_the_rest) {
    some_lanes<lean><<<BLOCKS, THREADS>>>();
}

WORKLOAD(a_lean_lane_hangs) {
    a_lane_stays<lean><<<4, 48>>>();
}

WORKLOAD(lean_lanes_meet_again) {
    calls_in_a_loop<lean><<<BLOCKS, THREADS>>>(new_counters(size_t{BLOCKS} * THREADS), 8);
}
