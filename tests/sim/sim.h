// What a simulated program includes: the markers, the host API, the driver API, and a small runtime on that.
//
//     __global__ void work(unsigned spans) {
//         WCLK_KERNEL();
//         for (unsigned i = 0; i < spans; i++)
//             WCLK_SCOPE("step", i);
//     }
//
//     int main() {
//         sim::launch(work, {4, 64}, 100); // work<<<4, 64>>>(100)
//         sim::synchronize();
//     }
//
// A host thread runs each warp, as its lane 0 alone, and interprets the markers' PTX. A GPU holds 32 warps at once, and
// a block up to 8. Kernels can reach any of the program's memory. A call that fails ends the program, unless it returns
// a CUresult.
//
// A test may set these, each after WARPCLOCK_SIM_:
//
//     GPUS                              1 or 2
//     MEMORY_MIB                        of each; 512
//     CANNOT_PIN                        1 makes cuMemHostRegister fail
//     DRIVER                            12000 for CUDA 12.0; one older than the toolkit cannot compile its PTX
//     MAJOR                             of the compute capability; 9
//     TICK_NS                           globaltimer's step; 32
//     FREE_US                           what cuMemFree takes, as on a GPU that others use too; 0
//     OFFSET_NS, DRIFT_PPM, ORIGIN_NS   globaltimer against the host's time, as driver/device.h says
#ifndef WCLK_TESTS_SIM_H
#define WCLK_TESTS_SIM_H

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <thread>
#include <warpclock/warpclock.h>

#include "kernel/module.h"

#define SIM_EXPECT(condition) ::sim::expect((condition), #condition, __FILE__, __LINE__)

// For a CUresult or a wclk_status.
#define SIM_OK(call) ::sim::expect_success((call), #call, __FILE__, __LINE__)

namespace sim {

enum { failure_status = 99 };

// No exit handler runs, since one might wait for a kernel that waits for this thread.
inline void expect(bool holds, const char *text, const char *file, int line, const char *cause = "it is false") {
    if (holds)
        return;
    (void)std::fprintf(stderr, "%s:%d: %s: %s\n", file, line, text, cause);
    std::_Exit(failure_status);
}

inline void expect_success(CUresult result, const char *text, const char *file, int line) {
    const char *cause = nullptr;
    (void)cuGetErrorString(result, &cause);
    expect(result == CUDA_SUCCESS, text, file, line, cause);
}

inline void expect_success(wclk_status status, const char *text, const char *file, int line) {
    expect(status == WCLK_OK, text, file, line, wclk_error_message());
}

// In a kernel.

inline void sleep(std::chrono::nanoseconds time) {
    sim_sleep(time.count());
}

// An illegal access. This warp stops here, the others at their next marker or sleep, and no destructor runs.
[[noreturn]] inline void fault() {
    sim_fault();
}

// This warp's number in its grid, if both have one dimension.
inline unsigned warp_index() {
    return blockIdx.x * ((blockDim.x + 31) / 32) + threadIdx.x / 32;
}

// In a kernel or on the host. Gives false if the deadline came first.
template <class Condition>
bool wait_until(Condition holds, std::chrono::nanoseconds deadline = std::chrono::seconds(20)) {
    const auto end = std::chrono::steady_clock::now() + deadline;
    while (!holds()) {
        if (std::chrono::steady_clock::now() > end)
            return false;
        if (gridDim.x != 0)
            sleep(std::chrono::milliseconds(1));
        else
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

// On the host.

// As cudaSetDevice.
inline void use_gpu(CUdevice device) {
    CUcontext context = nullptr;
    SIM_OK(cuInit(0));
    SIM_OK(cuDevicePrimaryCtxRetain(&context, device));
    SIM_OK(cuCtxSetCurrent(context));
}

// Gives this thread a context, as any call of the runtime would. The functions below do it themselves.
inline void start() {
    CUcontext context = nullptr;
    SIM_OK(cuInit(0));
    SIM_OK(cuCtxGetCurrent(&context));
    if (!context)
        use_gpu(0);
}

inline CUstream new_stream(unsigned flags = CU_STREAM_NON_BLOCKING) {
    CUstream stream = nullptr;
    start();
    SIM_OK(cuStreamCreate(&stream, flags));
    return stream;
}

struct shape {
    unsigned blocks;
    unsigned threads;
    CUstream stream = nullptr;
};

template <class... Parameters>
CUresult try_launch(void (*kernel)(Parameters...), shape at, std::common_type_t<Parameters>... arguments) {
    void *addresses[] = {(void *)&arguments..., nullptr};
    start();
    return cuLaunchKernel(function_of(kernel), at.blocks, 1, 1, at.threads, 1, 1, 0, at.stream, addresses, nullptr);
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), shape at, std::common_type_t<Parameters>... arguments) {
    SIM_OK(try_launch(kernel, at, arguments...));
}

inline void synchronize() {
    start();
    SIM_OK(cuCtxSynchronize());
}

inline void synchronize(CUstream stream) {
    start();
    SIM_OK(cuStreamSynchronize(stream));
}

// A graph of the kernels that `launches` puts on the stream.
template <class Launches>
CUgraph capture_graph(CUstream stream, Launches launches) {
    CUgraph graph = nullptr;
    SIM_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    launches();
    SIM_OK(cuStreamEndCapture(stream, &graph));
    return graph;
}

// It destroys the graph. Each replay has the same grid ids.
inline CUgraphExec instantiate(CUgraph graph) {
    CUgraphExec executable = nullptr;
    SIM_OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    SIM_OK(cuGraphDestroy(graph));
    return executable;
}

template <class Launches>
CUgraphExec capture(CUstream stream, Launches launches) {
    return instantiate(capture_graph(stream, launches));
}

inline void replay(CUgraphExec graph, CUstream stream) {
    SIM_OK(cuGraphLaunch(graph, stream));
}

// It writes api.wclk.
inline wclk_recorder *open_recorder(uint64_t arena_bytes = 0, uint64_t flags = 0) {
    wclk_recorder_options options = {};
    options.size = sizeof options;
    options.path = "api.wclk";
    options.arena_bytes = arena_bytes;
    options.flags = flags;
    wclk_recorder *recorder = nullptr;
    SIM_OK(wclk_recorder_open(&recorder, &options));
    return recorder;
}

struct scene {
    const char *name;
    void (*play)();
};

// A main for a program of several scenes: its argument names the one to play.
inline int play(int count, char **arguments, std::initializer_list<scene> scenes) {
    for (const scene &known : scenes) {
        if (count == 2 && std::strcmp(arguments[1], known.name) == 0) {
            known.play();
            return EXIT_SUCCESS;
        }
    }
    (void)std::fprintf(stderr, "%s: name one of its scenes\n", arguments[0]);
    return failure_status;
}

} // namespace sim

#define SIM_SCENE(function) (::sim::scene{#function, function})

#endif
