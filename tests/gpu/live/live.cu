/* Persistent kernels that write more than their arena holds. */
#include "harness/timers.cuh"
#include "harness/workload.h"
#include "live/sizes.h"

#include <warpclock/device.cuh>

template <int Passes>
__global__ void paced(unsigned long long period_ns, unsigned burst) {
    WCLK_KERNEL();
    const unsigned long long start_ns = now_ns();
#pragma unroll 1
    for (unsigned pass = 0; pass < Passes; pass++) {
        WCLK_SCOPE("pass", pass);
        while (__all_sync(~0U, now_ns() < start_ns + (pass - pass % burst) * period_ns)) {
        }
    }
}

WORKLOAD(a_live_drain_loses_nothing_and_waits_for_no_kernel) {
    paced<GENTLE_PASSES><<<LIVE_BLOCKS, 32 * LIVE_WARPS_PER_BLOCK>>>(GENTLE_PERIOD_NS, 1);
    api_drain();
    note("was running after the drain", cudaStreamQuery(nullptr) == cudaErrorNotReady);
    (void)cudaGetLastError();
}

WORKLOAD(a_drain_that_falls_behind_counts_what_it_loses) {
    paced<HARD_PASSES><<<LIVE_BLOCKS, 32 * LIVE_WARPS_PER_BLOCK>>>(0, 1);
}

WORKLOAD(a_billion_spans_are_each_kept_once_or_counted) {
    paced<BILLION_PASSES><<<LIVE_BLOCKS, 32 * LIVE_WARPS_PER_BLOCK>>>(BILLION_PERIOD_NS, 32);
}
