// Kernels whose spans are numbered, so that a test can tell which were kept.
#include "sim.h"

#include <atomic>
#include <vector>

__global__ void count_up(unsigned spans) {
    WCLK_KERNEL();
    for (unsigned i = 0; i < spans; i++)
        WCLK_SCOPE("step", i);
}

static void three_launches() {
    for (int i = 0; i < 3; i++)
        sim::launch(count_up, {20, 64}, 50);
}

static void three_replays() {
    CUstream stream = sim::new_stream();
    CUgraphExec graph = sim::capture(stream, [=] { sim::launch(count_up, {20, 64, stream}, 50); });
    for (int i = 0; i < 3; i++)
        sim::replay(graph, stream);
    SIM_OK(cuGraphExecDestroy(graph));
}

static void one_long_launch() {
    sim::launch(count_up, {2, 64}, 20000);
}

static void launch_ten_times() {
    CUstream stream = sim::new_stream();
    for (int i = 0; i < 10; i++)
        sim::launch(count_up, {2, 64, stream}, 50);
    sim::synchronize(stream);
    SIM_OK(cuStreamDestroy(stream));
}

static void eight_threads() {
    std::vector<std::thread> threads(8);
    for (std::thread &thread : threads)
        thread = std::thread(launch_ten_times);
    for (std::thread &thread : threads)
        thread.join();
}

template <void (*Scene)(), uint64_t ArenaBytes = 4 << 20>
static void with_api() {
    wclk_recorder *recorder = sim::open_recorder(ArenaBytes);
    Scene();
    SIM_OK(wclk_recorder_close(recorder));
}

// The launches between the two have no arena to write to.
static void two_recorders() {
    with_api<one_long_launch>();
    three_launches();
    with_api<three_launches>();
}

// A grid of many waves is nearly always running, and has no spans.
static void opens_beside_launches() {
    std::atomic<bool> is_done{false};
    std::thread other([&] {
        for (CUstream stream = sim::new_stream(); !is_done; sim::synchronize(stream))
            sim::launch(count_up, {100, 64, stream}, 0);
    });
    for (int i = 0; i < 5; i++)
        with_api<three_launches>();
    is_done = true;
    other.join();
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(three_launches),
                      SIM_SCENE(three_replays),
                      SIM_SCENE(one_long_launch),
                      SIM_SCENE(eight_threads),
                      SIM_SCENE(two_recorders),
                      SIM_SCENE(opens_beside_launches),
                      {"api_three_launches", with_api<three_launches>},
                      {"api_one_long_launch", with_api<one_long_launch, 256 << 10>},
                      {"api_eight_threads", with_api<eight_threads>}});
}
