// What tests/python/test_record.py loads, as Python would a marked extension. It does not link libwarpclock.
#include "sim.h"

__global__ void work(unsigned spans) {
    WCLK_KERNEL();
    for (unsigned i = 0; i < spans; i++)
        WCLK_SCOPE("step", i);
}

__global__ void pause_for(unsigned milliseconds) {
    sim::sleep(std::chrono::milliseconds(milliseconds));
}

__global__ void crash() {
    sim::fault();
}

#pragma GCC visibility push(default)
extern "C" {

// Four warps.
void launch(unsigned spans) {
    sim::launch(work, {2, 64}, spans);
}

void launch_and_wait(unsigned blocks, unsigned spans) {
    sim::launch(work, {blocks, 64}, spans);
    SIM_OK(cuCtxSynchronize());
}

void launch_pause(CUstream stream, unsigned milliseconds) {
    sim::launch(pause_for, {1, 32, stream}, milliseconds);
}

void launch_crash() {
    sim::launch(crash, {1, 32});
    SIM_EXPECT(cuCtxSynchronize() != CUDA_SUCCESS);
}

CUmodule module_handle() {
    sim::start();
    return sim::this_module();
}

CUstream new_stream() {
    return sim::new_stream(CU_STREAM_DEFAULT);
}

void begin_capture(CUstream stream) {
    SIM_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
}

void end_capture(CUstream stream) {
    CUgraph graph = nullptr;
    SIM_OK(cuStreamEndCapture(stream, &graph));
}

CUgraphExec graph_of_launch(unsigned spans) {
    CUstream stream = new_stream();
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    begin_capture(stream);
    sim::launch(work, {2, 64, stream}, spans);
    SIM_OK(cuStreamEndCapture(stream, &graph));
    SIM_OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

void replay(CUgraphExec executable) {
    SIM_OK(cuGraphLaunch(executable, nullptr));
}
}
#pragma GCC visibility pop
