/* Lanes that part ways or leave. */
#include "device/threads.cuh"

__global__ void block_of_33() {
    WCLK_KERNEL();
    for (unsigned i = 0; i < PASSES; i++) {
        WCLK_SCOPE("pass", i);
    }
}

WORKLOAD(a_block_of_33_threads_is_two_warps) {
    block_of_33<<<BLOCKS, 33>>>();
}

__global__ void returns_early() {
    WCLK_KERNEL();
    if (warp_in_block() == 3)
        return;
    WCLK_MARK("all lanes");
    if (warp_in_block() == 2 || lane_id() < 5)
        return;
    for (unsigned i = 0; i < 20; i++) {
        WCLK_SCOPE("the rest", i);
    }
}

__global__ void returns_before_the_guard() {
    if (warp_in_block() == 3 || lane_id() < 5)
        return;
    WCLK_KERNEL();
    for (unsigned i = 0; i < 20; i++) {
        WCLK_SCOPE("the rest", i);
    }
}

__global__ void returns_one_by_one() {
    WCLK_KERNEL();
    for (unsigned i = 0; i < 32; i++) {
        WCLK_MARK("still here", i);
        if (lane_id() == i)
            return;
        __syncwarp(~1U << i);
    }
}

WORKLOAD(early_returns_lose_nothing) {
    returns_early<<<WAVES_BLOCKS, THREADS>>>();
    returns_before_the_guard<<<WAVES_BLOCKS, THREADS>>>();
    returns_one_by_one<<<BLOCKS, THREADS>>>();
}

/* Each of these waits for all lanes that have not exited, so it hangs if a leaving lane waits in the guard. */
__global__ void syncs_after_returns(unsigned *right_answers) {
    WCLK_KERNEL();
    __shared__ unsigned mail[THREADS];
    if (lane_id() % 3 == 0)
        return;
    mail[threadIdx.x] = threadIdx.x;
    __syncthreads();
    WCLK_MARK("after __syncthreads");
    unsigned neighbour = (threadIdx.x + 32) % THREADS;
    bool right = mail[neighbour] == neighbour;
    if (lane_id() == 1)
        return;
    __syncwarp();
    WCLK_MARK("after __syncwarp");
    if (lane_id() == 2)
        return;
    right &= __shfl_sync(~0U, threadIdx.x, 31) == (threadIdx.x | 31);
    WCLK_MARK("after __shfl_sync");
    if (right && lane_id() == 4)
        atomicAdd(right_answers, 1);
}

WORKLOAD(lanes_that_stay_can_synchronise) {
    unsigned *right_answers = new_counters(1);
    syncs_after_returns<<<WAVES_BLOCKS, THREADS>>>(right_answers);
    note_counter("right answers", right_answers);
}

__global__ void exits_in_ptx() {
    WCLK_KERNEL();
    for (unsigned i = 0; i < 10; i++) {
        WCLK_SCOPE("before", i);
    }
    if (warp_in_block() % 2 == 0 || lane_id() < 16)
        asm volatile("exit;");
    for (unsigned i = 0; i < 5; i++) {
        WCLK_SCOPE("after", i);
    }
}

WORKLOAD(a_ptx_exit_keeps_its_spans) {
    exits_in_ptx<<<WAVES_BLOCKS, THREADS>>>();
}

/* A third of the blocks leave before their spans, and a third after them. */
__global__ void exits_early_and_late(unsigned launch) {
    WCLK_KERNEL();
    if (blockIdx.x % 3 == 0)
        asm volatile("exit;");
    for (unsigned i = 0; i < EXITING_SPANS; i++) {
        WCLK_SCOPE("signed", launch * WAVES_WARPS + thread_in_grid() / 32);
    }
    if (blockIdx.x % 3 == 1)
        asm volatile("exit;");
}

WORKLOAD(spans_before_a_ptx_exit_are_their_own_warps_or_counted) {
    for (unsigned launch = 0; launch < EXITING_LAUNCHES; launch++)
        exits_early_and_late<<<WAVES_BLOCKS, THREADS>>>(launch);
}

__global__ void only_lane_17() {
    WCLK_KERNEL();
    WCLK_MARK("together", 0);
    if (lane_id() == 17) {
        for (unsigned i = 0; i < PASSES; i++) {
            WCLK_SCOPE("alone", i);
        }
    }
    __syncwarp();
    WCLK_MARK("together", 1);
}

WORKLOAD(a_loop_of_lane_17_alone_is_counted) {
    only_lane_17<<<BLOCKS, THREADS>>>();
}

/* The sides are alike on purpose: a compiler that folded them into one would record only the first lane's. */
__global__ void two_sides() {
    WCLK_KERNEL();
    for (unsigned i = 0; i < PASSES; i++) {
        if ((lane_id() + i) % 2) { // NOLINT(bugprone-branch-clone)
            WCLK_SCOPE("odd", i);
        } else {
            WCLK_SCOPE("even", i);
        }
        __syncwarp();
    }
}

/* The sleeps make the scheduler switch between the two halves, which share one ring. */
__global__ void two_loops() {
    WCLK_KERNEL();
    if (lane_id() < 16) {
        for (unsigned i = 0; i < PASSES; i++) {
            WCLK_SCOPE("low", i);
            __nanosleep(20);
            __syncwarp(0x0000ffffU);
        }
    } else {
        for (unsigned i = 0; i < PASSES / 2; i++) {
            WCLK_SCOPE("high", i);
            __nanosleep(50);
            __syncwarp(0xffff0000U);
        }
    }
}

WORKLOAD(both_sides_of_a_branch_are_counted) {
    two_sides<<<BLOCKS, THREADS>>>();
    two_loops<<<BLOCKS, THREADS>>>();
}

/* How lanes group is up to the compiler and the scheduler, so the kernel counts groups and lanes itself, and each span
 * carries its group's mask. */
__global__ void wanders(unsigned *groups, unsigned *lanes) {
    WCLK_KERNEL();
    unsigned random = next_random(thread_in_grid() * 2654435761U);
    unsigned led = 0;
    unsigned passed = 0;
    auto visit = [&] {
        wclk_span span = WCLK_BEGIN("visit");
        unsigned mask = __activemask();
        WCLK_VALUE(span, mask);
        WCLK_END(span);
        led += (mask & ((1U << lane_id()) - 1)) == 0;
        passed++;
    };
    for (unsigned steps = 20 + (random >> 26); steps > 0; steps--) {
        random = next_random(random);
        if (random >> 31) {
            visit();
        } else if (random >> 30) {
            for (unsigned i = random >> 28; i > 3; i--)
                visit();
        } else if (random >> 29) {
            __nanosleep(random >> 24);
            visit();
        }
    }
    atomicAdd(groups, led);
    atomicAdd(lanes, passed);
}

WORKLOAD(random_divergence_gives_one_span_a_group) {
    unsigned *counters = new_counters(2);
    wanders<<<16 * BLOCKS, THREADS>>>(&counters[0], &counters[1]);
    note_counter("groups", &counters[0]);
    note_counter("lanes", &counters[1]);
}

__device__ inline bool elect_one(unsigned members) {
    unsigned elected = 0;
#if __CUDA_ARCH__ >= 900
    asm volatile("{ .reg .pred p; elect.sync _|p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(elected) : "r"(members));
#endif
    return elected && members;
}

__global__ void elects() {
    WCLK_KERNEL();
    if (elect_one(~0U)) {
        for (unsigned i = 0; i < PASSES; i++) {
            WCLK_SCOPE("elected once", i);
        }
    }
    __syncwarp();
    for (unsigned i = 0; i < PASSES; i++) {
        if (lane_id() >= 8 && elect_one(~0U << 8)) {
            WCLK_SCOPE("elected each time", i);
        }
        __syncwarp();
        WCLK_MARK("all", i);
    }
}

WORKLOAD(an_elected_producer_is_counted) {
    cudaFuncAttributes attributes;
    CUDA_OK(cudaFuncGetAttributes(&attributes, elects));
    if (attributes.ptxVersion < 90)
        skip("elect.sync needs sm_90");
    elects<<<BLOCKS, THREADS>>>();
}
