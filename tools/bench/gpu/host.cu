// What recording costs the host. Prints one "name<TAB>value" line a figure for tables.py, which takes the median
// of a name that comes again.
//
//     bench_host             only the GPU's name
//     bench_host drains      through the host API
//     bench_host launches    opens no recorder, so that it can be run with `warpclock record` and without
#include "recording.h"
#include "variant.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>
#include <warpclock/device.cuh>

#include "kernels.cuh"

void launch_unmarked();

namespace {

__global__ void one_span() {
    WCLK_KERNEL();
    WCLK_SCOPE("nothing");
}

template <class Work>
double seconds_for(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The first of `count` + 1 is left out: it pays for what happens only once.
template <class Measure>
double median_of(int count, Measure measure) {
    std::vector<double> figures(count + 1);
    for (double &figure : figures)
        figure = measure();
    std::sort(figures.begin() + 1, figures.end());
    return figures[1 + count / 2];
}

// From the launch until its spans are in the file, since the drain begins while the kernel runs.
template <class Launch>
double drain_seconds(wclk_recorder *rec, int count, Launch launch) {
    return median_of(count, [&] {
        return seconds_for([&] {
            launch();
            check(cudaDeviceSynchronize());
            check(wclk_recorder_drain(rec));
        });
    });
}

void measure_copy(const float *device) {
    constexpr size_t bytes = size_t{64} << 20;
    void *host = nullptr;
    check(cudaMallocHost(&host, bytes));
    const double seconds = median_of(
        5, [&] { return seconds_for([&] { check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost)); }); });
    check(cudaFreeHost(host));
    printf("copy_bytes_per_s\t%f\n", bytes / seconds);
}

void measure_drains() {
    constexpr int drains = 5;
    constexpr size_t elements = size_t{matrix_size} * matrix_size;
    float *matrices = nullptr;
    check(cudaMalloc(&matrices, 3 * elements * sizeof *matrices));
    check(cudaMemset(matrices, 0, 3 * elements * sizeof *matrices));
    measure_copy(matrices);

    wclk_recorder *rec = open_recorder(1, 0);
    printf("small_drain_s\t%.9f\n", drain_seconds(rec, 101, [] { one_span<<<1, 32>>>(); }));
    (void)close_recorder(rec);

    for (const uint64_t flags : {0, static_cast<int>(WCLK_RECORD_HISTOGRAMS_ONLY)}) {
        rec = open_recorder(1, flags);
        const double seconds = drain_seconds(rec, drains, [&] {
            sgemm<<<dim3(matrix_size / tile, matrix_size / tile), 256>>>(matrices, matrices + elements,
                                                                         matrices + 2 * elements, matrix_size);
        });
        const recorded all = close_recorder(rec);
        printf("%s_spans_per_s\t%f\n", flags ? "histograms" : "file", all.spans / (drains + 1) / seconds);
        if (!flags)
            printf("bytes_per_span\t%f\n", all.bytes / all.spans);
    }
}

__global__ void delay(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

struct launch_cost {
    double host_s;
    double device_s;
};

// Launches queue up behind a delay, so the host's time in the calls and the device's between the kernels are apart.
// The pass that a wait starts is given time to end, since measure_launch_after_wait has its cost.
template <class Launch>
launch_cost queue_launches(const cudaEvent_t events[2], Launch launch) {
    constexpr int launches = 200;
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    delay<<<1, 1>>>(6000000);
    check(cudaEventRecord(events[0]));
    const double host_s = seconds_for([&] {
        for (int i = 0; i < launches; i++)
            launch();
    });
    check(cudaEventRecord(events[1]));
    check(cudaDeviceSynchronize());
    float ms = 0;
    check(cudaEventElapsedTime(&ms, events[0], events[1]));
    return {host_s / launches, ms / 1000.0 / launches};
}

// Marked and unmarked launches take turns, so that both meet the same host. The first round is left out.
void measure_launches() {
    constexpr int rounds = 11;
    cudaEvent_t events[2] = {};
    for (cudaEvent_t &event : events)
        check(cudaEventCreate(&event));
    for (int round = 0; round <= rounds; round++) {
        const launch_cost marked = queue_launches(events, [] { one_span<<<1, 32>>>(); });
        const launch_cost unmarked = queue_launches(events, launch_unmarked);
        if (round == 0)
            continue;
        printf("marked_launch_host_s\t%.12f\nmarked_launch_device_s\t%.12f\n", marked.host_s, marked.device_s);
        printf("unmarked_launch_host_s\t%.12f\nunmarked_launch_device_s\t%.12f\n", unmarked.host_s, unmarked.device_s);
    }
}

// As programs time their own kernels. The wait starts a pass, which the next launch must not meet in the driver.
void measure_launch_after_wait() {
    cudaEvent_t events[2] = {};
    for (cudaEvent_t &event : events)
        check(cudaEventCreate(&event));
    printf("idle_launch_s\t%.12f\n", median_of(101, [&] {
               float ms = 0;
               check(cudaEventRecord(events[0]));
               one_span<<<1, 32>>>();
               check(cudaEventRecord(events[1]));
               check(cudaEventSynchronize(events[1]));
               check(cudaEventElapsedTime(&ms, events[0], events[1]));
               return ms / 1000.0;
           }));
}

} // namespace

int main(int argc, char **argv) {
    cudaDeviceProp gpu = {};
    check(cudaGetDeviceProperties(&gpu, 0));
    printf("gpu\t%s\n", gpu.name);
    if (argc == 2 && strcmp(argv[1], "launches") == 0) {
        measure_launch_after_wait();
        measure_launches();
    } else if (argc == 2) {
        measure_drains();
    }
    return 0;
}
