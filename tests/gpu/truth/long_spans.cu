/* Spans and gaps that outlast the 32-bit cycle counter, and a shorter span for comparison. */
#include "truth/read_back.cuh"
#include "truth/stopwatch.cuh"

#include <warpclock/device.cuh>

__device__ long long spun_cycles;
__device__ uint64_t first_stamp_ns, gap_end_ns, last_stamp_ns;

__device__ __forceinline__ void spin(uint64_t ns) {
    long long start_cycles = clock64();
    spin_for_ns(ns);
    spun_cycles = clock64() - start_cycles;
}

/* Launches with no length load the kernel and show `record` how little it writes. Neither must happen between the
 * events. */
__global__ void milliseconds(uint64_t ns) {
    WCLK_KERNEL();
    if (ns == 0)
        return;
    WCLK_SCOPE("spin");
    spin(ns);
}

WORKLOAD(span_of_10_ms_agrees_with_events) {
    for (int i = 0; i < 2; i++)
        milliseconds<<<1, 32>>>(0);
    note("milliseconds ns", event_ns([] { milliseconds<<<1, 32>>>(10000000); }));
    note("milliseconds cycles", static_cast<double>(read_back(spun_cycles)));
}

/* Block 0 spends the time in a span, and block 1 between two. */
__global__ void seconds(uint64_t ns) {
    WCLK_KERNEL();
    if (ns == 0)
        return;
    if (blockIdx.x == 0) {
        WCLK_SCOPE("spin");
        spin(ns);
        return;
    }
    {
        WCLK_SCOPE("before the gap");
        first_stamp_ns = now_ns();
    }
    spin_for_ns(ns);
    WCLK_SCOPE("after the gap");
    gap_end_ns = now_ns();
}

__global__ void afterwards() {
    WCLK_KERNEL();
    WCLK_SCOPE("in the next launch");
    last_stamp_ns = now_ns();
}

WORKLOAD(span_and_gap_of_5_s_keep_their_times) {
    seconds<<<2, 32>>>(0);
    note("seconds ns", event_ns([] { seconds<<<2, 32>>>(5000000000); }));
    note("seconds cycles", static_cast<double>(read_back(spun_cycles)));
    afterwards<<<1, 32>>>();
    note("after the gap", static_cast<double>(read_back(gap_end_ns) - read_back(first_stamp_ns)));
    note("in the next launch", static_cast<double>(read_back(last_stamp_ns) - read_back(first_stamp_ns)));
}
