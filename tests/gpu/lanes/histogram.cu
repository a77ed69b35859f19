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

static __global__ void one_block_calls(unsigned *counters, unsigned block) {
    if (blockIdx.x == block)
        skips_lanes<binned>(counters);
}

/* More than the tables have places for grid ids. */
static void call_from_each_block_in_turn() {
    unsigned *counters = nullptr;
    CUDA_OK(cudaMalloc(&counters, sizeof *counters * BLOCKS * THREADS));
    for (unsigned call = 0; call < 600; call++)
        one_block_calls<<<BLOCKS, THREADS>>>(counters, call % BLOCKS);
    CUDA_OK(cudaFree(counters));
}

WORKLOAD(histogram_calls_count_whichever_block_enters) {
    call_from_each_block_in_turn();
}

WORKLOAD(histogram_calls_without_block_0_may_be_replays) {
    call_from_each_block_in_turn();
}

WORKLOAD(histogram_entries_are_no_calls) {
    enter_often_in_three_calls<binned>();
}

WORKLOAD(histogram_entries_are_no_replays) {
    enter_often_in_seven_calls<binned>();
}
