#include "harness/timers.cuh"
#include "harness/workload.h"
#include "sizes.h"

#include <algorithm>
#include <thread>
#include <warpclock/device.cuh>
#include <warpclock/warpclock.h>
#ifdef HAVE_CUBLAS
#include <cublas_v2.h>
#endif

#define GIVES(status, call) require_status((status), (call), #call)

static void require_status(wclk_status expected, wclk_status status, const char *call) {
    if (status != expected)
        die("%s: expected status %d, got %d: %s", call, (int)expected, (int)status, wclk_error_message());
}

__global__ void spin(unsigned ns) {
    spin_for_ns(ns);
}

__global__ void marked_spin(unsigned ns) {
    WCLK_KERNEL();
    WCLK_SCOPE("spin");
    spin_for_ns(ns);
}

// flags[0] releases it, and flags[1] tells whether that came in time.
__global__ void hold(volatile unsigned *flags) {
    flags[1] = wait_for_flag(flags);
}

// A recorder and a stream, for one case.
struct rig {
    wclk_recorder *recorder = nullptr;
    cudaStream_t stream = nullptr;
    volatile unsigned *flags = nullptr;

    rig() {
        wclk_recorder_options options = {};
        options.size = sizeof options;
        options.path = "run.wclk";
        GIVES(WCLK_OK, wclk_recorder_open(&recorder, &options));
        CUDA_OK(cudaStreamCreate(&stream));
        CUDA_OK(cudaMallocHost((void **)&flags, 2 * sizeof *flags));
        spin<<<1, 32, 0, stream>>>(0); // loading it later could wait for a held stream
    }

    ~rig() { GIVES(WCLK_OK, wclk_recorder_close(recorder)); }

    template <class Work>
    void time(cudaStream_t on, const char *name, Work work) const {
        GIVES(WCLK_OK, wclk_stream_begin(recorder, on, name));
        work();
        GIVES(WCLK_OK, wclk_stream_end(recorder, on, name));
    }

    // Queues all the work before any of it runs, so that the host's pace is no part of its time.
    template <class Work>
    void held(Work work) const {
        flags[0] = 0;
        hold<<<1, 32, 0, stream>>>(flags);
        work();
        flags[0] = 1;
        CUDA_OK(cudaStreamSynchronize(stream));
        if (!flags[1])
            die("a call waited for the stream");
    }

    // Notes the median in ns between the two events that each round records.
    template <class Round>
    static void note_event_pairs(const char *name, Round round) {
        cudaEvent_t events[2];
        float ms[REPEATS];
        for (cudaEvent_t &event : events)
            CUDA_OK(cudaEventCreate(&event));
        for (float &pair_ms : ms) {
            round(events[0], events[1]);
            CUDA_OK(cudaEventElapsedTime(&pair_ms, events[0], events[1]));
        }
        std::sort(ms, ms + REPEATS);
        note(name, ms[REPEATS / 2] * 1e6);
    }

    // Times the work in turn with a timer and with a pair of events.
    template <class Work>
    void compare(const char *name, Work work) const {
        note_event_pairs(name, [&](cudaEvent_t start, cudaEvent_t end) {
            held([&] { time(stream, name, work); });
            held([&] {
                CUDA_OK(cudaEventRecord(start, stream));
                work();
                CUDA_OK(cudaEventRecord(end, stream));
            });
        });
    }
};

WORKLOAD(timers_agree_with_event_pairs) {
    const rig r;
    r.compare("short", [&] { spin<<<1, 32, 0, r.stream>>>(SHORT_NS); });
    r.compare("long", [&] { spin<<<1, 32, 0, r.stream>>>(LONG_NS); });
}

// Copies over PCIe differ by more than 1%, so the timer and the events take the same one.
WORKLOAD(copies_are_timed) {
    const size_t bytes = 64 << 20;
    const rig r;
    void *device = device_zeros(bytes);
    void *host = nullptr;
    CUDA_OK(cudaMallocHost(&host, bytes));
    rig::note_event_pairs("copy", [&](cudaEvent_t start, cudaEvent_t end) {
        r.held([&] {
            CUDA_OK(cudaEventRecord(start, r.stream));
            r.time(r.stream, "copy", [&] {
                CUDA_OK(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, r.stream));
                CUDA_OK(cudaEventRecord(end, r.stream));
            });
        });
    });
}

WORKLOAD(cublas_calls_are_timed) {
#ifdef HAVE_CUBLAS
    const int n = 2048;
    const float one = 1;
    const rig r;
    const auto matrix = [] { return static_cast<float *>(device_zeros(sizeof(float) * n * n)); };
    const float *a = matrix();
    float *c = matrix();
    cublasHandle_t cublas = nullptr;
    if (cublasCreate(&cublas) != CUBLAS_STATUS_SUCCESS || cublasSetStream(cublas, r.stream) != CUBLAS_STATUS_SUCCESS)
        die("cuBLAS does not start");
    const auto multiply = [&] {
        if (cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &one, c, n) !=
            CUBLAS_STATUS_SUCCESS)
            die("cublasSgemm failed");
    };
    multiply(); // loads its kernel
    r.compare("sgemm", multiply);
#else
    skip("this toolkit has no cuBLAS");
#endif
}

WORKLOAD(timers_enclose_their_kernels_spans) {
    const rig r;
    GIVES(WCLK_OK, wclk_host_begin(r.recorder, "job"));
    r.time(r.stream, "outer", [&] {
        spin<<<1, 32, 0, r.stream>>>(LONG_NS);
        r.time(r.stream, "inner", [&] { marked_spin<<<1, 32, 0, r.stream>>>(LONG_NS); });
    });
    CUDA_OK(cudaStreamSynchronize(r.stream));
    GIVES(WCLK_OK, wclk_host_end(r.recorder, "job"));
}

WORKLOAD(no_call_waits_for_the_stream) {
    const rig r;
    r.held([&] {
        for (int i = 0; i < REPEATS; i++)
            r.time(r.stream, "queued", [] {});
    });
}

// The timer from before the capture is still unread when the other thread's begin looks for it.
WORKLOAD(capture_is_refused_and_stays_valid) {
    const rig r;
    cudaStream_t other = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    CUDA_OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    r.time(r.stream, "before", [] {});
    CUDA_OK(cudaStreamBeginCapture(r.stream, cudaStreamCaptureModeGlobal));
    GIVES(WCLK_ERR_CAPTURING, wclk_stream_begin(r.recorder, r.stream, "refused"));
    std::thread([&] {
        GIVES(WCLK_ERR_CAPTURING, wclk_stream_begin(r.recorder, nullptr, "refused"));
        for (int i = 0; i < REPEATS; i++)
            r.time(other, "beside", [] {});
    }).join();
    spin<<<1, 32, 0, r.stream>>>(LONG_NS);
    CUDA_OK(cudaStreamEndCapture(r.stream, &graph));
    CUDA_OK(cudaGraphInstantiate(&replay, graph, 0));
    r.time(r.stream, "replay", [&] { CUDA_OK(cudaGraphLaunch(replay, r.stream)); });
}

WORKLOAD(default_streams_are_told_apart) {
    const rig r;
    GIVES(WCLK_OK, wclk_stream_begin(r.recorder, nullptr, "legacy"));
    r.time(cudaStreamPerThread, "main's", [&] {
        std::thread([&] {
            GIVES(WCLK_ERR_ARGUMENT, wclk_stream_end(r.recorder, cudaStreamPerThread, "main's"));
            r.time(cudaStreamPerThread, "other's", [] {});
        }).join();
    });
    GIVES(WCLK_OK, wclk_stream_end(r.recorder, cudaStreamLegacy, "legacy"));
}

WORKLOAD(stream_of_another_context_is_refused) {
    const rig r;
    CUcontext context = nullptr;
    CUstream stream = nullptr;
#if CUDA_VERSION >= 13000
    DRIVER_OK(cuCtxCreate, &context, nullptr, 0, 0);
#else
    DRIVER_OK(cuCtxCreate, &context, 0, 0);
#endif
    DRIVER_OK(cuStreamCreate, &stream, 0);
    GIVES(WCLK_ERR_ARGUMENT, wclk_stream_begin(r.recorder, stream, "theirs"));
    GIVES(WCLK_ERR_ARGUMENT, wclk_stream_begin(r.recorder, nullptr, "theirs"));
    r.time(r.stream, "ours", [] {});
    DRIVER_OK(cuCtxDestroy, context);
}
