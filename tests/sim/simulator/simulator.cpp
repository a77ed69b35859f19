// The simulator's own promises. If it broke one, other tests would pass without showing anything.
#include <cupti.h>
#include <sys/resource.h>

#include "sim.h"

using namespace std::chrono_literals;

static std::atomic<bool> is_released;
static std::atomic<int> destructors_run;

static CUdeviceptr allocate(size_t bytes) {
    CUdeviceptr address = 0;
    sim::start();
    SIM_OK(cuMemAlloc(&address, bytes));
    return address;
}

__global__ void hold() {
    SIM_EXPECT(sim::wait_until([] { return is_released.load(); }));
}

__global__ void rewrite(CUdeviceptr address) {
    const auto deadline = std::chrono::steady_clock::now() + 20s;
    for (unsigned i = 1; !is_released && std::chrono::steady_clock::now() < deadline; i++)
        wclk_detail::post(true, address, {{i, i, i, i}});
}

struct counted {
    ~counted() { destructors_run++; }
};

__global__ void fault_in_one_warp() {
    const counted local;
    if (sim::warp_index() == 1)
        sim::fault();
    sim::sleep(20s);
}

template <unsigned Spans>
__global__ void generic() {
    WCLK_KERNEL();
    for (unsigned i = 0; i < Spans; i++)
        WCLK_SCOPE("in a template");
}

static void events_wait_for_their_stream_alone() {
    CUstream busy = sim::new_stream(CU_STREAM_DEFAULT);
    CUevent beside = nullptr;
    CUevent behind = nullptr;
    float ms = 0;
    SIM_OK(cuEventCreate(&beside, CU_EVENT_DEFAULT));
    SIM_OK(cuEventCreate(&behind, CU_EVENT_DEFAULT));
    sim::launch(hold, {1, 32, busy});
    SIM_OK(cuEventRecord(behind, CU_STREAM_LEGACY));
    SIM_OK(cuEventRecord(beside, sim::new_stream()));
    SIM_OK(cuEventSynchronize(beside));
    SIM_EXPECT(cuEventElapsedTime(&ms, behind, beside) == CUDA_ERROR_NOT_READY);
    is_released = true;
    SIM_OK(cuEventSynchronize(behind));
    SIM_OK(cuEventElapsedTime(&ms, behind, beside));
    SIM_EXPECT(ms < 0);
    SIM_OK(cuEventDestroy(beside));
    SIM_OK(cuEventDestroy(behind));
}

static void copies_beside_a_kernel_tear_no_record() {
    const CUdeviceptr address = allocate(sizeof(wclk_record));
    CUstream side = sim::new_stream();
    SIM_OK(cuMemsetD8Async(address, 0, sizeof(wclk_record), side));
    sim::synchronize(side);
    sim::launch(rewrite, {1, 32}, address);
    wclk_record seen = {};
    const auto copy = [&] {
        SIM_OK(cuMemcpyDtoHAsync(&seen, address, sizeof seen, side));
        SIM_EXPECT(std::count(seen.word, seen.word + 4, seen.word[0]) == 4);
        return seen.word[0] != 0;
    };
    SIM_EXPECT(sim::wait_until(copy));
    for (int i = 0; i < 100; i++)
        (void)copy();
    SIM_EXPECT(cuStreamQuery(nullptr) == CUDA_ERROR_NOT_READY);
    is_released = true;
    sim::synchronize();
}

static void fault_stops_all_warps_and_sticks() {
    CUdeviceptr address = 0;
    sim::launch(fault_in_one_warp, {100, 64});
    SIM_EXPECT(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
    SIM_EXPECT(cuMemAlloc(&address, 1) == CUDA_ERROR_ILLEGAL_ADDRESS);
    SIM_EXPECT(sim::try_launch(hold, {1, 32}) == CUDA_ERROR_ILLEGAL_ADDRESS);
    SIM_EXPECT(destructors_run == 0);
}

static void legacy_stream_knows_of_a_capture() {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraphExec graph = sim::capture(sim::new_stream(CU_STREAM_DEFAULT), [&] {
        SIM_EXPECT(cuStreamIsCapturing(CU_STREAM_LEGACY, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    });
    SIM_OK(cuStreamIsCapturing(CU_STREAM_LEGACY, &status));
    SIM_OK(cuGraphExecDestroy(graph));
}

__global__ void read_clock(uint64_t *ns) {
    *ns = wclk_detail::read_ns();
}

static void stream_waits_for_a_word() {
    static std::atomic<uint32_t> word{1};
    CUdeviceptr mapped = 0;
    uint64_t ns = 0;
    CUstream stream = sim::new_stream();
    SIM_OK(cuMemHostRegister(&word, sizeof word, CU_MEMHOSTREGISTER_DEVICEMAP));
    SIM_OK(cuMemHostGetDevicePointer(&mapped, &word, 0));
    SIM_OK(cuStreamWaitValue32(stream, mapped, 0, CU_STREAM_WAIT_VALUE_EQ));
    sim::launch(read_clock, {1, 32, stream}, &ns);
    SIM_EXPECT(!sim::wait_until([&] { return cuStreamQuery(stream) == CUDA_SUCCESS; }, 20ms));
    word = 0;
    sim::synchronize(stream);
    SIM_EXPECT(ns != 0);
}

static void memory_is_dirty_and_runs_out() {
    uint64_t words[2] = {};
    CUdeviceptr more = 0;
    const CUdeviceptr address = allocate(500 << 20);
    SIM_OK(cuMemcpyDtoH(words, address + (400 << 20), sizeof words));
    SIM_EXPECT(words[0] != 0 && words[1] != words[0]);
    SIM_EXPECT(cuMemAlloc(&more, 13 << 20) == CUDA_ERROR_OUT_OF_MEMORY);
}

static void gpus_have_their_own_clocks_constants_and_faults() {
    uint64_t ns[2] = {};
    void *control[2] = {};
    for (int gpu = 0; gpu < 2; gpu++) {
        sim::use_gpu(gpu);
        sim::launch(read_clock, {1, 32}, &ns[gpu]);
        sim::synchronize();
        (void)cudaGetSymbolAddress(&control[gpu], wclk_control);
    }
    SIM_EXPECT(ns[1] - ns[0] > 10'000'000'000 && control[0] != control[1]);
    sim::launch(fault_in_one_warp, {1, 64});
    SIM_EXPECT(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
    sim::use_gpu(0);
    sim::launch(generic<1>, {1, 32});
    sim::synchronize();
}

static void write_to_freed_memory() {
    const rlimit no_core = {0, 0};
    (void)setrlimit(RLIMIT_CORE, &no_core);
    const CUdeviceptr address = allocate(4096);
    SIM_OK(cuMemFree(address));
    (void)allocate(4096);
    sim::launch(rewrite, {1, 32}, address);
    sim::synchronize();
}

static void two_instances() {
    sim::launch(generic<1>, {1, 32});
    sim::launch(generic<2>, {1, 32});
}

static void lend_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records) {
    alignas(8) static uint8_t room[4096];
    *buffer = room;
    *bytes = sizeof room;
    *most_records = 0;
}

static void print_records(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t valid_bytes) {
    for (CUpti_Activity *next = nullptr; cuptiActivityGetNextRecord(buffer, valid_bytes, &next) == CUPTI_SUCCESS;) {
        const auto *kernel = reinterpret_cast<const CUpti_ActivityKernel9 *>(next);
        (void)std::printf("%s %llu %llu\n", kernel->name, (unsigned long long)kernel->start,
                          (unsigned long long)kernel->end);
    }
}

static void print_activity() {
    SIM_EXPECT(cuptiActivityRegisterCallbacks(lend_buffer, print_records) == CUPTI_SUCCESS);
    SIM_EXPECT(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS);
    is_released = true;
    for (int i = 0; i < 300; i++)
        sim::launch(hold, {1, 32});
    sim::synchronize();
    SIM_EXPECT(cuptiActivityFlushAll(0) == CUPTI_SUCCESS);
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(events_wait_for_their_stream_alone), SIM_SCENE(copies_beside_a_kernel_tear_no_record),
                      SIM_SCENE(fault_stops_all_warps_and_sticks), SIM_SCENE(legacy_stream_knows_of_a_capture),
                      SIM_SCENE(stream_waits_for_a_word), SIM_SCENE(memory_is_dirty_and_runs_out),
                      SIM_SCENE(gpus_have_their_own_clocks_constants_and_faults), SIM_SCENE(write_to_freed_memory),
                      SIM_SCENE(two_instances), SIM_SCENE(print_activity)});
}
