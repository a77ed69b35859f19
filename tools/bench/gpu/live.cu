// The rate up to which a live drain drops nothing through a 256 MiB arena. Prints "warps<TAB>burst<TAB>millions" lines
// for tables.py.
#include "recording.h"
#include "variant.h"

#include <warpclock/device.cuh>

namespace {

constexpr int threads = 256;
constexpr double seconds = 2;

__device__ unsigned long long now_ns() {
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

// A span that ends in another epoch than the one before costs four records and not one, so bursts are cheaper.
__global__ void paced(int bursts, int spans_a_burst, double period_ns) {
    WCLK_KERNEL();
    const unsigned long long start_ns = now_ns();
    for (int burst = 0; burst < bursts; burst++) {
        while (__all_sync(~0U, static_cast<double>(now_ns() - start_ns) < burst * period_ns)) {
        }
#pragma unroll 1
        for (int i = 0; i < spans_a_burst; i++)
            WCLK_SCOPE("step", i);
    }
}

bool keeps_up(double spans_per_s, int spans_a_burst, int blocks) {
    const double period_ns = 1e9 * blocks * threads / 32 * spans_a_burst / spans_per_s;
    wclk_recorder *rec = open_recorder(1, WCLK_RECORD_LIVE, uint64_t{256} << 20);
    paced<<<blocks, threads>>>(static_cast<int>(seconds * 1e9 / period_ns), spans_a_burst, period_ns);
    check(cudaDeviceSynchronize());
    const wclk_recording_info info = close_and_count(rec);
    remove(recording_path);
    return info.dropped == 0;
}

} // namespace

int main() {
    int sms = 0;
    int most_blocks_an_sm = 0;
    check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&most_blocks_an_sm, paced, threads, 0));
    const int cases[][2] = {{sms, 32}, {sms, 1}, {sms * most_blocks_an_sm, 1}};
    for (const auto &[blocks, spans_a_burst] : cases) {
        int kept_millions = 0;
        for (const int millions : {5, 10, 15, 20, 25, 30, 40, 50, 75, 100}) {
            if (!keeps_up(millions * 1e6, spans_a_burst, blocks))
                break;
            kept_millions = millions;
        }
        printf("%d\t%d\t%d\n", blocks * threads / 32, spans_a_burst, kept_millions);
    }
    return 0;
}
