/* Very different shapes of work in one arena, and more work than it holds. */
#include "device/threads.cuh"
#include "harness/timers.cuh"

template <class Tag>
__global__ void counts(unsigned first, unsigned passes) {
    WCLK_KERNEL();
    for (unsigned i = 0; i < passes; i++) {
        WCLK_SCOPE("pass", first + i);
    }
}

struct long_warp;
struct short_warps;
struct short_launches;
struct queued;
struct overflowing;

WORKLOAD(one_warp_keeps_a_million_spans) {
    counts<long_warp><<<1, 32>>>(0, MILLION);
}

WORKLOAD(a_million_warps_keep_one_span_each) {
    counts<short_warps><<<MILLION / WARPS_PER_BLOCK, THREADS>>>(0, 1);
}

WORKLOAD(a_million_launches_keep_one_span_each) {
    for (unsigned launch = 0; launch < MILLION; launch++)
        counts<short_launches><<<1, 32>>>(launch, 1);
}

/* Every warp waits until the other kernel has started, so the two are known to overlap. */
template <class Tag>
__global__ void meets(volatile unsigned *here, const volatile unsigned *there, unsigned *missed, unsigned passes) {
    WCLK_KERNEL();
    *here = 1;
    if (!wait_for_flag(there))
        *missed = 1;
    __syncwarp();
    for (unsigned i = 0; i < passes; i++) {
        WCLK_SCOPE("pass", i);
    }
}

struct meeting_shape {
    unsigned blocks;
    unsigned threads;
    unsigned passes;
};

template <class First, class Second>
static void run_together(const char *missed_key, meeting_shape first, meeting_shape second) {
    /* Loading a kernel at its first launch would wait for the one that is running. */
    cudaFuncAttributes attributes;
    CUDA_OK(cudaFuncGetAttributes(&attributes, meets<First>));
    CUDA_OK(cudaFuncGetAttributes(&attributes, meets<Second>));
    unsigned *flags = new_counters(3);
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
        CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    meets<First><<<first.blocks, first.threads, 0, streams[0]>>>(&flags[0], &flags[1], &flags[2], first.passes);
    meets<Second><<<second.blocks, second.threads, 0, streams[1]>>>(&flags[1], &flags[0], &flags[2], second.passes);
    CUDA_OK(cudaDeviceSynchronize());
    note_counter(missed_key, &flags[2]);
}

struct lone_warp;
struct full_grid;
struct left_stream;
struct right_stream;

WORKLOAD(one_warp_beside_a_full_grid_keeps_all) {
    run_together<lone_warp, full_grid>("lone warp missed the grid", {1, 32, BESIDE_LONE_SPANS},
                                       {FULL_GRID_BLOCKS, THREADS, BESIDE_GRID_SPANS});
}

WORKLOAD(two_kernels_at_once_stay_apart) {
    run_together<left_stream, right_stream>("streams missed each other", {BLOCKS, THREADS, PASSES},
                                            {BLOCKS, THREADS, PASSES});
}

/* Nothing here waits for the device under `warpclock record`, which has to hold launches back itself. */
WORKLOAD(launches_that_outgrow_the_arena_are_drained) {
    for (unsigned launch = 0; launch < QUEUED_LAUNCHES; launch++) {
        counts<queued><<<BLOCKS, THREADS>>>(launch * PASSES, PASSES);
        if (launch % 4 == 3)
            api_drain();
    }
}

WORKLOAD(one_warp_keeps_its_newest_and_counts_the_rest) {
    counts<overflowing><<<1, 32>>>(0, OVERFLOW_SPANS);
}

WORKLOAD(a_full_grid_keeps_its_newest_and_counts_the_rest) {
    counts<overflowing><<<FULL_GRID_BLOCKS, THREADS>>>(0, OVERFLOW_GRID_PASSES);
}

WORKLOAD(many_launches_keep_their_newest_and_count_the_rest) {
    for (unsigned launch = 0; launch < OVERFLOW_LAUNCHES; launch++)
        counts<overflowing><<<BLOCKS, THREADS>>>(launch * OVERFLOW_LAUNCH_PASSES, OVERFLOW_LAUNCH_PASSES);
}

WORKLOAD(short_warps_that_find_no_room_are_counted) {
    counts<overflowing><<<MILLION / WARPS_PER_BLOCK, THREADS>>>(0, 1);
}

/* Small enough for compute-sanitizer: first rings wrap, then warps find none. */
WORKLOAD(a_brief_overflow_is_counted) {
    counts<overflowing><<<BLOCKS, THREADS>>>(0, OVERFLOW_BRIEF_PASSES);
    api_drain();
    counts<short_warps><<<WAVES_BLOCKS, THREADS>>>(0, 2);
}

__global__ void makes_noise() {
    WCLK_KERNEL();
    unsigned random = thread_in_grid();
    for (unsigned i = 0; i < BESIDE_GRID_SPANS; i++) {
        random = next_random(random);
        WCLK_MARK("noise", random);
    }
}

/* Random values do not compress, so this takes several megabytes on disk. */
WORKLOAD(a_large_recording) {
    makes_noise<<<FULL_GRID_BLOCKS, THREADS>>>();
}
