/* How processes and contexts begin and end. */
#include "harness/timers.cuh"
#include "launch/launches.cuh"
#include "launch/lifecycle.h"

#include <atomic>
#include <cstdlib>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

struct before_reset;
struct after_reset;
struct in_flight;
struct failing;
struct in_parent;
struct in_child;
struct first_context;
struct second_context;
struct streams_context;
struct every_gpu;
struct while_open;
struct while_closed;
struct after_reopening;

WORKLOAD(work_on_both_sides_of_a_reset_is_recorded) {
    launch_counted<before_reset>();
    CUDA_OK(cudaDeviceSynchronize());
    CUDA_OK(cudaDeviceReset());
    launch_counted<after_reset>();
    CUDA_OK(cudaDeviceSynchronize());
    CUDA_OK(cudaDeviceReset());
}

__global__ void delays() {
    spin_for_ns(100000000);
}

WORKLOAD(exit_waits_for_kernels_in_flight) {
    unsigned *tickets = new_tickets();
    counted<in_flight><<<BLOCKS, THREADS>>>(tickets);
    delays<<<1, 1>>>();
    for (int i = 1; i < LAUNCHES; i++)
        counted<in_flight><<<BLOCKS, THREADS>>>(tickets);
    note("finished before exit", cudaStreamQuery(nullptr) == cudaSuccess);
    exit(0);
}

WORKLOAD(a_failing_program_is_recorded) {
    launch_counted<failing>();
    exit(42);
}

__global__ void has_no_markers() {}

WORKLOAD(no_marked_kernel_runs) {
    has_no_markers<<<1, 1>>>();
}

WORKLOAD(child) {
    launch_counted<in_child>();
}

static pid_t start_child() {
    pid_t pid = fork();
    if (pid == 0) {
        execl("/proc/self/exe", "child", "child", nullptr);
        _exit(127);
    }
    return pid;
}

static void finish_child(pid_t pid) {
    int status = -1;
    if (pid < 0 || waitpid(pid, &status, 0) != pid || status != 0)
        die("a child's wait status: expected 0, got %d", status);
}

/* The parent has spans in its arena when it forks, and adds more afterwards. */
template <class Between>
static void work_around(Between between) {
    unsigned *tickets = new_tickets();
    counted<in_parent><<<BLOCKS, THREADS>>>(tickets);
    CUDA_OK(cudaDeviceSynchronize());
    between();
    for (int i = 1; i < LAUNCHES; i++)
        counted<in_parent><<<BLOCKS, THREADS>>>(tickets);
}

WORKLOAD(children_are_recorded_alone_and_two_at_once) {
    work_around([] {
        finish_child(start_child());
        pid_t first = start_child();
        pid_t second = start_child();
        finish_child(first);
        finish_child(second);
    });
}

/* The child inherits the recorder's exit handlers and open file, and must use neither. */
WORKLOAD(a_fork_without_exec_adds_nothing) {
    work_around([] {
        pid_t pid = fork();
        if (pid == 0)
            exit(0);
        finish_child(pid);
    });
}

static CUcontext push_new_context() {
    /* By its versioned name, because cuCtxCreate takes other arguments in CUDA 13 than in 12. */
    auto create = reinterpret_cast<CUresult (*)(CUcontext *, unsigned, CUdevice)>(driver_symbol("cuCtxCreate_v2"));
    CUcontext context = nullptr;
    require_driver_success(create(&context, 0, 0), "cuCtxCreate", __FILE__, __LINE__);
    return context;
}

/* One context is destroyed, and the other lasts until exit. */
WORKLOAD(two_contexts_on_one_gpu_are_recorded) {
    CUcontext popped = nullptr;
    push_new_context();
    launch_counted<first_context>();
    CUDA_OK(cudaDeviceSynchronize());
    CUcontext second = push_new_context();
    launch_counted<second_context>();
    CUDA_OK(cudaDeviceSynchronize());
    DRIVER_OK(cuCtxDestroy, second);
    DRIVER_OK(cuCtxPopCurrent, &popped);
}

/* A CUkernel runs in its stream's context, which here is not the current one. */
WORKLOAD(a_cukernel_in_another_contexts_stream_is_recorded) {
#if CUDA_VERSION >= 12010
    cudaKernel_t kernel = nullptr;
    CUDA_OK(cudaGetKernel(&kernel, kernel_of<streams_context>()));
    CUcontext other = push_new_context();
    unsigned *tickets = new_tickets();
    CUstream stream = nullptr;
    DRIVER_OK(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    DRIVER_OK(cuCtxPopCurrent, &other);
    void *arguments[] = {static_cast<void *>(&tickets)};
    for (int i = 0; i < LAUNCHES; i++)
        DRIVER_OK(cuLaunchKernel, reinterpret_cast<CUfunction>(kernel), BLOCKS, 1, 1, THREADS, 1, 1, 0, stream,
                  arguments, nullptr);
    DRIVER_OK(cuStreamSynchronize, stream);
    launch_counted<first_context>();
#else
    skip("cudaGetKernel needs CUDA 12.1");
#endif
}

WORKLOAD(every_gpu_is_recorded) {
    int devices = 0;
    CUDA_OK(cudaGetDeviceCount(&devices));
    if (devices < 2)
        skip("this needs two GPUs");
    note("devices", devices);
    for (int device = 0; device < devices; device++) {
        CUDA_OK(cudaSetDevice(device));
        launch_counted<every_gpu>();
    }
}

__global__ void lingers() {
    WCLK_KERNEL();
    WCLK_SCOPE("linger");
    spin_for_ns(100000000);
}

/* A write to the arena after it has been freed would fault. */
WORKLOAD(a_graph_may_run_during_and_after_a_close) {
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    lingers<<<1, 32, 0, stream>>>();
    CUDA_OK(cudaStreamEndCapture(stream, &graph));
    CUDA_OK(cudaGraphInstantiate(&replay, graph, 0));
    CUDA_OK(cudaGraphLaunch(replay, stream));
    api_close();
    CUDA_OK(cudaGraphLaunch(replay, stream));
    CUDA_OK(cudaDeviceSynchronize());
    api_open();
    CUDA_OK(cudaGraphLaunch(replay, stream));
}

__global__ void enters_in_waves() {
    WCLK_KERNEL();
    spin_for_ns(100000);
}

__global__ void follows_open() {
    WCLK_KERNEL();
    WCLK_SCOPE("once");
}

/* Shared memory keeps each wave small, so that the drain keeps up and other launches find room. */
static void launch_until(const std::atomic<bool> *is_done, unsigned blocks) {
    cudaStream_t stream = nullptr;
    CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    while (!*is_done) {
        enters_in_waves<<<blocks, 32, 47 << 10, stream>>>();
        CUDA_OK(cudaStreamSynchronize(stream));
    }
}

/* A warp that found its kernel switched on, and the last recorder's arena in its cache, would fault. */
WORKLOAD(a_recorder_may_open_while_other_threads_launch) {
    std::atomic<bool> is_done{false};
    std::thread of_long_grids(launch_until, &is_done, 10000);
    std::thread of_short_grids(launch_until, &is_done, 1);
    for (int i = 0; i < 5; i++) {
        follows_open<<<1, 32>>>();
        api_close();
        api_open();
    }
    is_done = true;
    of_long_grids.join();
    of_short_grids.join();
    follows_open<<<1, 32>>>();
}

void launch_while_open() {
    launch_counted<while_open>();
}

void launch_while_closed() {
    launch_counted<while_closed>();
}

void launch_after_reopening() {
    launch_counted<after_reopening>();
}
