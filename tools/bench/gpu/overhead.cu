// Times every variant of every kernel, each time against the plain one just after it. Prints one line a figure for
// tables.py: variant, recorder, kernel, the variant's and the plain time, registers and local bytes.
#include "recording.h"
#include "variant.h"

#include <algorithm>
#include <cstring>

std::vector<bench_variant> &bench_variants() {
    static std::vector<bench_variant> variants;
    return variants;
}

namespace {

constexpr int rounds = 11;

// Pairs of bf16 values between -1 and 1, which are small floats too. Constant inputs would draw less power.
__global__ void fill(unsigned *words) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned bits = index * 0x9E3779B9;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6D;
    words[index] = (bits & 0x80ff80ff) | 0x3e003e00;
}

bench_data make_data() {
    bench_data data = {};
    for (float **buffer : {&data.x, &data.y, &data.z}) {
        check(cudaMalloc(buffer, buffer_bytes));
        fill<<<buffer_bytes / 4 / 256, 256>>>(reinterpret_cast<unsigned *>(*buffer));
    }
    check(cudaMalloc(&data.loop_cycles, sizeof *data.loop_cycles));
    check(cudaDeviceGetAttribute(&data.sm_count, cudaDevAttrMultiProcessorCount, 0));
    return data;
}

struct timing {
    double marked;
    double plain;
};

double loop_cycles(const bench_variant &variant, const bench_data &data) {
    long long cycles = 0;
    variant.launch(LONE_WARP, data);
    check(cudaMemcpy(&cycles, data.loop_cycles, sizeof cycles, cudaMemcpyDeviceToHost));
    return static_cast<double>(cycles) / loop_iterations;
}

int launches_to_time(bench_kernel kernel) {
    if (kernel == RMS_NORM)
        return 100;
    return kernel == HOPPER_GEMM ? 10 : 1;
}

// Where several are timed, one more goes first to bring the code into the caches.
void time_launches(const bench_variant &variant, bench_kernel kernel, const bench_data &data, cudaEvent_t *events) {
    if (launches_to_time(kernel) > 1)
        variant.launch(kernel, data);
    check(cudaEventRecord(events[0]));
    for (int i = 0; i < launches_to_time(kernel); i++)
        variant.launch(kernel, data);
    check(cudaEventRecord(events[1]));
}

// A plain launch goes first, so that the GPU is busy and the timed ones are queued.
timing time_once(const bench_variant &variant, const bench_variant &plain, bench_kernel kernel,
                 const bench_data &data) {
    if (kernel == LONE_WARP)
        return {loop_cycles(variant, data), loop_cycles(plain, data)};
    const int launches = launches_to_time(kernel);
    // It ends sooner than the host can launch the next, so its launches queue up behind a long kernel.
    if (kernel == RMS_NORM)
        plain.launch(SGEMM, data);
    cudaEvent_t events[4];
    for (cudaEvent_t &event : events)
        check(cudaEventCreate(&event));
    plain.launch(kernel, data);
    time_launches(variant, kernel, data, events);
    time_launches(plain, kernel, data, events + 2);
    check(cudaDeviceSynchronize());
    float marked_ms = 0, plain_ms = 0;
    check(cudaEventElapsedTime(&marked_ms, events[0], events[1]));
    check(cudaEventElapsedTime(&plain_ms, events[2], events[3]));
    for (cudaEvent_t event : events)
        check(cudaEventDestroy(event));
    return {static_cast<double>(marked_ms) / launches, static_cast<double>(plain_ms) / launches};
}

const bench_variant &named(const char *name) {
    return *std::find_if(bench_variants().begin(), bench_variants().end(),
                         [&](const bench_variant &variant) { return strcmp(variant.name, name) == 0; });
}

void measure(const bench_variant &variant, const char *setting, wclk_recorder *rec, const bench_data &data) {
    for (int kernel = 0; kernel < BENCH_KERNELS; kernel++) {
        if (!(variant.kernels >> kernel & 1))
            continue;
        timing timings[1 + rounds];
        for (timing &one : timings) {
            one = time_once(variant, named("plain"), static_cast<bench_kernel>(kernel), data);
            if (rec)
                check(wclk_recorder_drain(rec));
        }
        std::sort(timings + 1, timings + 1 + rounds,
                  [](timing a, timing b) { return a.marked / a.plain < b.marked / b.plain; });
        const cudaFuncAttributes about = variant.attributes(static_cast<bench_kernel>(kernel));
        const timing median = timings[1 + rounds / 2];
        printf("%s\t%s\t%d\t%f\t%f\t%d\t%zu\n", variant.name, setting, kernel, median.marked, median.plain,
               about.numRegs, about.localSizeBytes);
    }
}

void measure_recorded(const char *setting, uint32_t one_in, const char *only, const bench_data &data) {
    wclk_recorder *rec = open_recorder(one_in, WCLK_RECORD_HISTOGRAMS_ONLY);
    for (const bench_variant &variant : bench_variants())
        if (strncmp(variant.name, only, strlen(only)) == 0)
            measure(variant, setting, rec, data);
    (void)close_recorder(rec);
}

} // namespace

int main() {
    const bench_data data = make_data();
    for (const bench_variant &variant : bench_variants())
        measure(variant, "none", nullptr, data);
    measure_recorded("all", 1, "warpclock", data);
    measure_recorded("sampled", 16, "warpclock default", data);
    return 0;
}
