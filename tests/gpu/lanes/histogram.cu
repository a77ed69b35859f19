#define WCLK_HISTOGRAM

#include "lanes/kernel.cuh"

struct binned;
template __global__ void calls_in_a_loop<binned>(unsigned *, unsigned); /* for the sake of rests */

WORKLOAD(histogram_counts_them) {
    some_lanes<binned><<<BLOCKS, THREADS>>>();
}

WORKLOAD(histogram_calls_need_no_block_0) {
    for (int call = 0; call < 3; call++)
        spares_block_0<binned><<<BLOCKS, THREADS>>>();
}

WORKLOAD(histogram_entries_are_no_calls) {
    enter_often_in_three_calls<binned>();
}

WORKLOAD(histogram_entries_are_no_replays) {
    enter_often_in_seven_calls<binned>();
}
