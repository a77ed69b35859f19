// A pipeline in which block 2's warp 1 goes wrong in a late round, while the others wait for it.
#include "sim.h"

using namespace std::chrono_literals;

enum { warps = 8, culprit = 5 };

static std::atomic<unsigned> arrived;
static std::atomic<bool> is_released;

static void hold() {
    arrived++;
    (void)sim::wait_until([] { return is_released.load(); }, 60s);
}

__global__ void pipeline(bool faults) {
    WCLK_KERNEL();
    if (threadIdx.x != 0)
        WCLK_ROLE("consumer");
    for (unsigned round = 0; round < 12; round++) {
        WCLK_SCOPE("round");
        WCLK_MARK("issue", round);
        {
            WCLK_SCOPE("wait full", round);
            if (round == 10 && sim::warp_index() == culprit) {
                if (faults && sim::wait_until([] { return arrived == warps - 1; }))
                    sim::fault();
                hold();
            }
        }
        WCLK_SCOPE("barrier");
        if (round == 10 && sim::warp_index() != culprit)
            hold();
    }
}

// Spans that are never ended use up the rows.
__global__ void careless() {
    WCLK_KERNEL();
    for (int i = 0; i < 20; i++)
        (void)WCLK_BEGIN("forgotten");
    WCLK_SCOPE("stuck");
    { WCLK_SCOPE("over"); }
    hold();
}

static void start_hanging() {
    sim::launch(pipeline, {warps / 2, 64}, false);
    SIM_EXPECT(sim::wait_until([] { return arrived == warps; }));
}

// Until the standard input ends.
static void hang() {
    start_hanging();
    (void)std::puts("hanging");
    (void)std::fflush(stdout);
    while (std::getchar() != EOF)
        continue;
    is_released = true;
}

static void hang_in_a_wait() {
    start_hanging();
    sim::synchronize();
}

static void look_with_api() {
    wclk_recorder *recorder = sim::open_recorder(1 << 20);
    start_hanging();
    std::this_thread::sleep_for(300ms);
    SIM_OK(wclk_recorder_snapshot(recorder));
    std::_Exit(EXIT_SUCCESS);
}

static void look_at_a_careless_warp() {
    wclk_recorder *recorder = sim::open_recorder(1 << 20);
    sim::launch(careless, {1, 32});
    SIM_EXPECT(sim::wait_until([] { return arrived == 1; }));
    const wclk_status status = wclk_recorder_snapshot(recorder);
    (void)std::puts(status == WCLK_OK ? "taken" : wclk_error_message());
    is_released = true;
    SIM_OK(wclk_recorder_close(recorder));
}

static void fault() {
    sim::launch(pipeline, {warps / 2, 64}, true);
    SIM_EXPECT(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void fault_and_abort() {
    fault();
    std::abort();
}

static void fault_with_api() {
    wclk_recorder *recorder = sim::open_recorder(1 << 20);
    fault();
    SIM_EXPECT(wclk_recorder_close(recorder) == WCLK_ERR_FAULT);
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(hang), SIM_SCENE(start_hanging), SIM_SCENE(hang_in_a_wait), SIM_SCENE(look_with_api),
                      SIM_SCENE(look_at_a_careless_warp), SIM_SCENE(fault), SIM_SCENE(fault_and_abort),
                      SIM_SCENE(fault_with_api)});
}
