// Kernels that measure the timers and the markers themselves. They ship inside the library.
#include "capture/calibration.h"

#include <warpclock/device.cuh>

#ifdef __CUDA_ARCH__
// Waits for globaltimer's next step. A timer that stands still ends the wait at the deadline.
static __device__ unsigned long long next_step(unsigned long long from_ns, long long deadline_cycles) {
    unsigned long long ns = from_ns;
    while (ns == from_ns && clock64() < deadline_cycles)
        ns = wclk_detail::read_ns();
    return ns;
}
#endif

extern "C" __global__ void read_timers(wclk_timer_readings *readings) {
#ifdef __CUDA_ARCH__
    const long long deadline_cycles = clock64() + (1LL << 26);
    const unsigned long long start_ns = next_step(next_step(wclk_detail::read_ns(), deadline_cycles), deadline_cycles);
    const long long start_cycles = clock64();
    unsigned long long tick_ns = ~0ULL;
    unsigned long long ns = start_ns;
#pragma unroll 1
    for (int step = 0; step < 2000; step++) {
        const unsigned long long next_ns = next_step(ns, deadline_cycles);
        tick_ns = next_ns == ns ? tick_ns : min(tick_ns, next_ns - ns);
        ns = next_ns;
    }
    *readings = {tick_ns, ns - start_ns, (unsigned long long)(clock64() - start_cycles), ns, wclk_detail::sm_ids()};
#else
    (void)readings;
#endif
}

// A loop each, so that no probe follows hard on another kind's store.
template <class Body>
static __device__ void repeat(Body body) {
#pragma unroll 1
    for (int i = 0; i < WCLK_PROBE_REPEATS; i++)
        body();
}

template <int Fmas>
static __device__ __forceinline__ void run_chain(wclk_ctx markers, float &x) {
    WCLK_USE(markers);
    WCLK_PIN(x);
#pragma unroll
    for (int i = 0; i < Fmas; i++)
        x = fmaf(x, x, 0.25F);
    WCLK_PIN(x);
}

// A marker's cost is taken between stretches of work. Next to another marker it would read higher, for a clock read
// waits until the last store has let go of its registers.
extern "C" __global__ void time_markers(float *result, float x) {
    WCLK_KERNEL();
    repeat([&] { WCLK_SCOPE("empty", WCLK_PROBE_EMPTY); });
    repeat([&] {
        WCLK_SCOPE("chain", WCLK_PROBE_CHAIN);
        run_chain<WCLK_CHAIN_FMAS>(WCLK_CTX(), x);
    });
    repeat([&] {
        WCLK_SCOPE("around two spans", WCLK_PROBE_AROUND_SPANS);
#pragma unroll
        for (int i = 0; i < 2; i++) {
            WCLK_SCOPE("inner");
            run_chain<WCLK_CHAIN_FMAS / 4>(WCLK_CTX(), x);
        }
        run_chain<WCLK_CHAIN_FMAS / 2>(WCLK_CTX(), x);
    });
    repeat([&] {
        WCLK_SCOPE("around a mark", WCLK_PROBE_AROUND_MARK);
        run_chain<WCLK_CHAIN_FMAS / 2>(WCLK_CTX(), x);
        WCLK_MARK("inner");
        run_chain<WCLK_CHAIN_FMAS / 2>(WCLK_CTX(), x);
    });
    *result = x;
}
