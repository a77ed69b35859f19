// The drain beside running kernels. Prints "what<TAB>figure" lines, which tables.py shows as they are.
#include "recording.h"
#include "variant.h"

#include <algorithm>
#include <array>
#include <sys/resource.h>
#include <warpclock/device.cuh>

namespace {

constexpr int threads = 256;
constexpr int blocks_an_sm = 8;
constexpr uint64_t mib = 1 << 20;

__device__ unsigned long long now_ns() {
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

// A span that ends in another epoch than the one before costs two records and not one, so bursts are cheaper.
__global__ void __launch_bounds__(threads, blocks_an_sm) paced(int bursts, int spans_a_burst, unsigned period_ns) {
    WCLK_KERNEL();
    unsigned long long due_ns = now_ns();
    for (int burst = 0; burst < bursts; burst++, due_ns += period_ns) {
        while (__all_sync(~0U, now_ns() < due_ns))
            __nanosleep(500);
#pragma unroll 1
        for (int i = 0; i < spans_a_burst; i++)
            WCLK_SCOPE("step", i);
    }
}

struct pace {
    int blocks;
    int block_warps;
    int spans_a_burst;
    double spans_per_s;
    double seconds;
};

void start(const pace &of, cudaStream_t stream = nullptr) {
    const double period_ns = 1e9 * of.blocks * of.block_warps * of.spans_a_burst / of.spans_per_s;
    paced<<<of.blocks, 32 * of.block_warps, 0, stream>>>(static_cast<int>(of.seconds * 1e9 / period_ns),
                                                         of.spans_a_burst, static_cast<unsigned>(period_ns));
    check(cudaGetLastError());
}

uint64_t close_and_count_drops(wclk_recorder *rec) {
    check(cudaDeviceSynchronize());
    const uint64_t dropped = close_and_count(rec).dropped;
    remove(recording_path);
    return dropped;
}

long peak_mib() {
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

// First of all, since a peak never falls. The kernel outruns the drain, so every buffer fills.
void measure_memory(int sms) {
    start({1, 1, 1, 1e6, 1e-3});
    check(cudaDeviceSynchronize());
    const long before_mib = peak_mib();
    wclk_recorder *rec = open_recorder(1, 0, 1024 * mib);
    start({sms * blocks_an_sm, threads / 32, 32, 2e9, 0.1});
    (void)close_and_count_drops(rec);
    printf("peak host memory added, with a full arena of 1,024 MiB\t%ld MiB\n", peak_mib() - before_mib);
}

// At 50 million a second, each run writes twelve times what the arena holds.
void measure_lone_spans(int sms) {
    int kept_millions = 0;
    int lost_millions = 0;
    for (const int millions : {25, 50, 75, 100, 150}) {
        wclk_recorder *rec = open_recorder(1, 0, 256 * mib);
        start({sms * blocks_an_sm, threads / 32, 1, millions * 1e6, 2});
        (close_and_count_drops(rec) == 0 ? kept_millions : lost_millions) = millions;
        if (lost_millions != 0)
            break;
    }
    printf("lone spans from %d warps for 2 s through 256 MiB, with no drop\t%d million/s, ",
           sms * blocks_an_sm * threads / 32, kept_millions);
    if (lost_millions != 0)
        printf("but not %d\n", lost_millions);
    else
        printf("the most tried\n");
}

__global__ void reads(const uint4 *data, size_t count, int passes, unsigned *sum) {
    unsigned bits = 0;
    for (int pass = 0; pass < passes; pass++)
        for (size_t i = size_t{blockIdx.x} * threads + threadIdx.x; i < count; i += size_t{gridDim.x} * threads) {
            const uint4 words = __ldcg(data + i);
            bits |= words.x | words.y | words.z | words.w;
        }
    if (bits != 0)
        *sum = bits;
}

// Times an unmarked kernel that reads the same bytes again and again, beside one warp an SM that writes 50 million
// spans a second. That warp runs with no recorder too, so the difference is its stores and the drain's copies.
class bystander {
  public:
    explicit bystander(int sms) : sms_(sms) {
        check(cudaMalloc(&data_, buffer_bytes));
        check(cudaMemset(data_, 0, buffer_bytes));
        for (cudaStream_t &stream : streams_)
            check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        for (cudaEvent_t &event : events_)
            check(cudaEventCreate(&event));
        read(mib, mib);
        check(cudaDeviceSynchronize());
    }

    void measure(const char *name, size_t bytes) {
        std::array<double, 5> ratios = {};
        for (double &ratio : ratios) {
            const double alone_ms = time_ms(bytes);
            wclk_recorder *rec = open_recorder(1, 0, 256 * mib);
            ratio = time_ms(bytes) / alone_ms;
            (void)close_recorder(rec);
        }
        std::sort(ratios.begin(), ratios.end());
        printf("%s kernel beside a drain of 50 million spans/s\t%+.2f%% (%+.2f%% to %+.2f%% in %zu runs)\n", name,
               100 * (ratios[ratios.size() / 2] - 1), 100 * (ratios.front() - 1), 100 * (ratios.back() - 1),
               ratios.size());
    }

  private:
    // Half of each SM's blocks, so that all run at once beside the writer.
    void read(size_t bytes, size_t total_bytes) {
        reads<<<sms_ * blocks_an_sm / 2, threads, 0, streams_[1]>>>(data_, bytes / sizeof(uint4),
                                                                    static_cast<int>(total_bytes / bytes), &data_->x);
    }

    double time_ms(size_t bytes) {
        start({sms_, 1, 32, 50e6, 0.3}, streams_[0]);
        read(bytes, 64 * buffer_bytes); // meanwhile the drain gets going
        check(cudaEventRecord(events_[0], streams_[1]));
        read(bytes, 256 * buffer_bytes);
        check(cudaEventRecord(events_[1], streams_[1]));
        check(cudaEventSynchronize(events_[1]));
        if (cudaStreamQuery(streams_[0]) != cudaErrorNotReady) {
            fprintf(stderr, "the spans ended before the kernel beside them, so the figure is void\n");
            exit(1);
        }
        (void)cudaGetLastError();
        check(cudaDeviceSynchronize());
        float ms = 0;
        check(cudaEventElapsedTime(&ms, events_[0], events_[1]));
        return ms;
    }

    int sms_;
    uint4 *data_ = nullptr;
    cudaStream_t streams_[2] = {};
    cudaEvent_t events_[2] = {};
};

} // namespace

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    int sms = 0;
    check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
    measure_memory(sms);
    measure_lone_spans(sms);
    bystander reader(sms);
    reader.measure("a memory-bound", buffer_bytes);
    reader.measure("an L2-bound", 16 * mib);
    return 0;
}
