#define WCLK_LEAN 1 /* as -DWCLK_LEAN has it */

#include "modes/kernels.cuh"

struct lean;

void run_lean_series() {
    run_series<lean>();
}

void run_lean_census() {
    run_census<lean>("lean");
}

/* Each span carries its length as seen from within, and the mark after it the length as seen from without. */
template <unsigned FirstCycles>
__global__ void keeps() {
    WCLK_KERNEL();
    if (warp_in_block() == 0)
        WCLK_ROLE("producer");
    else
        WCLK_ROLE("consumer");
    WCLK_MARK("start", thread_in_grid() / 32);
    for (unsigned i = 0; i < LEAN_STEPS; i++) {
        const long long before = clock64();
        wclk_span step = WCLK_BEGIN("step");
        WCLK_VALUE(step, spin_for_cycles(FirstCycles << i));
        WCLK_END(step);
        const long long after = clock64();
        WCLK_MARK("outer", after - before);
    }
    WCLK_SCOPE("last");
}

WORKLOAD(a_kept_promise_is_exact_over_many_waves) {
    keeps<1000><<<WAVES_BLOCKS, THREADS>>>();
    keeps<1000><<<WAVES_BLOCKS, THREADS>>>();
}

WORKLOAD(a_kept_promise_is_exact_for_short_spans) {
    keeps<10><<<BLOCKS, THREADS>>>();
}

WORKLOAD(a_kept_promise_is_exact_for_long_spans) {
    keeps<100000><<<BLOCKS, THREADS>>>();
}

__global__ void fills_its_room() {
    WCLK_KERNEL();
#pragma unroll 1
    for (unsigned i = 0; i < LEAN_ROOM; i++) {
        WCLK_SCOPE("pass", i);
    }
}

/* Later warps find what earlier ones left of their slots' chunks. */
WORKLOAD(every_warp_has_room_for_2040_spans) {
    for (int i = 0; i < LEAN_ROOM_LAUNCHES; i++)
        fills_its_room<<<FULL_GRID_BLOCKS / 8, THREADS>>>();
}

template <int HasValue>
__global__ void sleeps() {
    WCLK_KERNEL();
    for (int i = 0; i < 2; i++) {
        wclk_span sleep = WCLK_BEGIN("sleep");
        spin_for_cycles(LONG_LEAN_CYCLES);
        if (HasValue)
            WCLK_VALUE(sleep, 1);
        WCLK_END(sleep);
    }
    WCLK_MARK("awake");
}

WORKLOAD(a_long_life_keeps_its_spans) {
    sleeps<0><<<BLOCKS, THREADS>>>();
}

WORKLOAD(a_long_span_with_a_value_is_set_aside) {
    sleeps<1><<<BLOCKS, THREADS>>>();
}

/* The compiler gives each side of the check an exit of its own, and either side may run first. */
__global__ void checks_bounds(unsigned bound) {
    WCLK_KERNEL();
    if (thread_in_grid() >= bound)
        return;
    WCLK_SCOPE("work");
    spin_for_cycles(LADDER_FIRST_CYCLES);
}

WORKLOAD(a_bounds_check_leaves_a_launch_its_time) {
    checks_bounds<<<BLOCKS, THREADS>>>(BLOCKS * THREADS - LANES_OUT_OF_BOUNDS);
}

struct too_many;
struct other_lane;
struct ptx_exit;

__device__ inline void break_promise(wclk_ctx context, const too_many *) {
    WCLK_USE(context);
#pragma unroll 1
    for (unsigned i = 0; i < EXCESS_PASSES; i++) {
        WCLK_SCOPE("excess", i);
    }
}

__device__ inline void break_promise(wclk_ctx context, const other_lane *) {
    WCLK_USE(context);
    if (lane_id() == 17) {
        WCLK_SCOPE("lane 17");
    }
    __syncwarp();
}

__device__ inline void break_promise(wclk_ctx, const ptx_exit *) {
    asm volatile("exit;");
}

template <typename Way>
__global__ void breaks() {
    WCLK_KERNEL();
    WCLK_MARK("start", thread_in_grid() / 32);
    if (thread_in_grid() / 32 < BREAKING_WARPS)
        break_promise(WCLK_CTX(), static_cast<const Way *>(nullptr));
}

/* A recording counts the warps of all its kernels together. */
static unsigned breaking_warps;

template <typename Way>
static void run_breaking() {
    breaks<Way><<<BLOCKS, THREADS>>>();
    breaking_warps += BREAKING_WARPS;
    note("breaking warps", breaking_warps);
}

WORKLOAD(too_many_spans_are_reported) {
    run_breaking<too_many>();
}

WORKLOAD(another_leading_lane_is_reported) {
    run_breaking<other_lane>();
}

WORKLOAD(a_ptx_exit_is_reported) {
    run_breaking<ptx_exit>();
}

WORKLOAD(no_promise_is_broken) {}
WORKLOAD(lean_drops_are_exact) {}
