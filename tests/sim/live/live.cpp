// Kernels that run for as long as the host lets them, with numbered spans.
#include "sim.h"

#include <string>
#include <vector>

using namespace std::chrono_literals;

enum { warps = 4, burst = 1000 };

static std::atomic<unsigned> bursts_allowed;
static std::atomic<unsigned> bursts_done; // by all warps together
static std::atomic<bool> must_stop;

__global__ void persistent(unsigned spans_a_burst) {
    WCLK_KERNEL();
    WCLK_SCOPE("whole");
    for (unsigned bursts = 0, i = 0; sim::wait_until([&] { return bursts < bursts_allowed || must_stop; }, 60s);
         bursts++) {
        if (bursts == bursts_allowed)
            return;
        for (const unsigned end = i + spans_a_burst; i < end; i++)
            WCLK_SCOPE("step", i);
        // A span in whose marker the warp was pre-empted is read only once another record follows.
        WCLK_ROLE("worker");
        bursts_done++;
    }
}

__global__ void brief(unsigned spans) {
    WCLK_KERNEL();
    for (unsigned i = 0; i < spans; i++)
        WCLK_SCOPE("step", i);
}

static void run_burst() {
    bursts_allowed++;
    SIM_EXPECT(sim::wait_until([] { return bursts_done == bursts_allowed * warps; }));
}

static void stop() {
    must_stop = true;
    sim::synchronize();
}

// A burst for each line of the standard input.
static void burst_on_request() {
    sim::launch(persistent, {warps, 32, sim::new_stream()}, burst);
    for (int letter = 0; (letter = std::getchar()) != EOF;) {
        if (letter == '\n')
            run_burst();
    }
    stop();
}

static void drain_between_bursts() {
    wclk_recorder *recorder = sim::open_recorder(1 << 20, WCLK_RECORD_LIVE);
    sim::launch(persistent, {warps, 32, sim::new_stream()}, 3 * burst);
    for (unsigned bursts = 1; bursts <= 12; bursts++) {
        run_burst();
        SIM_OK(wclk_recorder_drain(recorder));
    }
    stop();
    SIM_OK(wclk_recorder_close(recorder));
}

static void outrun_the_drain() {
    wclk_recorder *recorder = sim::open_recorder(64 << 10, WCLK_RECORD_LIVE);
    sim::launch(persistent, {warps, 32, sim::new_stream()}, 200 * burst);
    run_burst();
    stop();
    SIM_OK(wclk_recorder_close(recorder));
}

static void exit_without_closing() {
    (void)sim::open_recorder(1 << 20, WCLK_RECORD_LIVE);
    sim::launch(brief, {warps, 32}, burst);
    sim::synchronize();
}

template <class Meanwhile>
static void launch_from_threads(Meanwhile meanwhile, int launches) {
    std::vector<std::thread> threads(4);
    for (std::thread &thread : threads) {
        thread = std::thread([launches] {
            CUstream stream = sim::new_stream();
            for (int i = 0; i < launches; i++) {
                sim::launch(brief, {2, 32, stream}, 20);
                sim::synchronize(stream);
                std::this_thread::sleep_for(4ms);
            }
        });
    }
    meanwhile();
    for (std::thread &thread : threads)
        thread.join();
}

static void drain_beside_launching_threads() {
    wclk_recorder *recorder = sim::open_recorder(4 << 20, WCLK_RECORD_LIVE);
    const auto drain = [recorder] {
        for (int i = 0; i < 3; i++)
            SIM_OK(wclk_recorder_drain(recorder));
    };
    launch_from_threads(drain, 50);
    SIM_OK(wclk_recorder_close(recorder));
}

static void close_beside_launching_threads() {
    for (const uint64_t flags : {0, +WCLK_RECORD_LIVE}) {
        wclk_recorder *recorder = sim::open_recorder(4 << 20, flags);
        sim::launch(brief, {2, 32}, 20);
        const auto close = [recorder] {
            std::this_thread::sleep_for(50ms);
            SIM_OK(wclk_recorder_close(recorder));
        };
        launch_from_threads(close, 40);
        SIM_EXPECT(std::rename("api.wclk", ("api" + std::to_string(flags) + ".wclk").c_str()) == 0);
    }
}

static void replay_for_a_while() {
    CUstream stream = sim::new_stream();
    CUgraphExec graph = sim::capture(stream, [stream] { sim::launch(brief, {2, 32, stream}, 20); });
    sim::launch(persistent, {warps, 32, sim::new_stream()}, burst);
    for (int i = 0; i < 100; i++) {
        sim::replay(graph, stream);
        std::this_thread::sleep_for(3ms);
    }
    stop();
}

// The first kernel takes all that the arena has for it, and the second would find nothing left.
static void empty_the_arena_in_a_pause() {
    wclk_recorder *recorder = sim::open_recorder(64 << 10, WCLK_RECORD_LIVE);
    for (int i = 0; i < 10; i++) {
        sim::launch(brief, {1, 32}, 500);
        sim::synchronize();
        SIM_OK(wclk_recorder_drain(recorder));
    }
    SIM_OK(wclk_recorder_pause(recorder));
    SIM_OK(wclk_recorder_drain(recorder));
    SIM_OK(wclk_recorder_resume(recorder));
    sim::launch(persistent, {warps, 32, sim::new_stream()}, 100);
    run_burst();
    stop();
    SIM_OK(wclk_recorder_close(recorder));
}

static void small_launch_between_large_ones() {
    for (const unsigned spans : {100U * burst, 100U, 100U * burst})
        sim::launch(brief, {warps, 32}, spans);
    sim::synchronize();
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(burst_on_request), SIM_SCENE(drain_between_bursts), SIM_SCENE(outrun_the_drain),
                      SIM_SCENE(exit_without_closing), SIM_SCENE(drain_beside_launching_threads),
                      SIM_SCENE(close_beside_launching_threads), SIM_SCENE(replay_for_a_while),
                      SIM_SCENE(small_launch_between_large_ones), SIM_SCENE(empty_the_arena_in_a_pause)});
}
