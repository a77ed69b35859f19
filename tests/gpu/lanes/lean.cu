#define WCLK_LEAN

#include "lanes/kernel.cuh"

struct lean;

WORKLOAD(lean_keeps_its_first_lanes_and_counts_the_rest) {
    some_lanes<lean><<<BLOCKS, THREADS>>>();
}

WORKLOAD(a_lean_lane_hangs) {
    a_lane_stays<lean><<<4, 48>>>();
}
