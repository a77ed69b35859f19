// Runs that end badly, or while a kernel runs. Each begins with spans that must be kept.
#include "sim.h"

#include <csignal>
#include <unistd.h>

using namespace std::chrono_literals;

__global__ void healthy() {
    WCLK_KERNEL();
    for (int i = 0; i < 100; i++)
        WCLK_SCOPE("before");
}

__global__ void faulty() {
    WCLK_KERNEL();
    WCLK_SCOPE("doomed");
    if (sim::warp_index() == 3)
        sim::fault();
    sim::sleep(20s);
}

static std::atomic<bool> has_started;

__global__ void lingering() {
    WCLK_KERNEL();
    has_started = true;
    for (int i = 0; i < 100; i++) {
        WCLK_SCOPE("lingering");
        sim::sleep(1ms);
    }
}

// The simulator finds a kernel's markers by a plain name alone.
extern "C" __global__ void counted(bool faults) {
    WCLK_KERNEL();
    if (faults)
        sim::fault();
    WCLK_SCOPE("before");
}

static std::atomic<bool> may_go;

__global__ void blocker() {
    (void)sim::wait_until([] { return may_go.load(); });
}

// Three launches reach the file, and seven never run.
static void queue_behind_a_blocker(bool faults) {
    wclk_recorder *recorder = sim::open_recorder();
    for (int i = 0; i < 3; i++)
        sim::launch(counted, {1, 32}, false);
    SIM_OK(wclk_recorder_drain(recorder));
    sim::launch(blocker, {1, 32});
    for (int i = 0; i < 7; i++)
        sim::launch(counted, {1, 32}, faults);
}

static void kill_with_a_queue() {
    queue_behind_a_blocker(false);
    (void)std::raise(SIGKILL);
}

static void fault_with_a_queue() {
    queue_behind_a_blocker(true);
    may_go = true;
    SIM_EXPECT(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void api_fault() {
    wclk_recorder *recorder = sim::open_recorder();
    sim::launch(healthy, {2, 64});
    SIM_OK(wclk_recorder_drain(recorder));
    sim::launch(faulty, {2, 64});
    SIM_EXPECT(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
    SIM_EXPECT(wclk_recorder_drain(recorder) == WCLK_ERR_FAULT);
    (void)std::puts(wclk_error_message());
    SIM_EXPECT(wclk_recorder_close(recorder) == WCLK_ERR_FAULT);
}

static void api_close_while_running() {
    wclk_recorder *recorder = sim::open_recorder();
    sim::launch(healthy, {2, 64});
    sim::launch(lingering, {1, 32, sim::new_stream()});
    SIM_EXPECT(sim::wait_until([] { return has_started.load(); }));
    SIM_OK(wclk_recorder_close(recorder));
    sim::launch(healthy, {2, 64});
    sim::synchronize();
}

static void reset_between_launches() {
    sim::launch(healthy, {1, 64});
    SIM_OK(cuDevicePrimaryCtxReset(0));
    sim::launch(healthy, {1, 64});
}

// As Python ends after a Ctrl-C.
static void handle_and_send_again() {
    (void)std::signal(SIGINT, [](int) {});
    sim::launch(healthy, {2, 64});
    sim::launch(lingering, {1, 32});
    (void)std::signal(SIGINT, SIG_DFL);
    (void)kill(getpid(), SIGINT);
}

static void await_signal() {
    sim::launch(healthy, {2, 64});
    sim::launch(lingering, {1, 32});
    SIM_EXPECT(sim::wait_until([] { return has_started.load(); }));
    (void)std::printf("%d\n", (int)getpid());
    (void)std::fflush(stdout);
    (void)sim::wait_until([] { return false; });
}

// The signal cuts the sleep short.
static void sleep_until_an_alarm() {
    sim::launch(healthy, {2, 64});
    sim::launch(lingering, {1, 32});
    (void)ualarm(10000, 0);
    (void)pause();
    (void)std::puts("survived");
    (void)std::fflush(stdout);
}

static void launch_and_wait() {
    sim::launch(healthy, {2, 64});
    sim::synchronize();
}

static void launch_at_exit() {
    sim::start();
    SIM_EXPECT(std::atexit(launch_and_wait) == 0);
    launch_and_wait();
}

static void launch_in_old_handlers() {
    SIM_OK(cuInit(0));
    SIM_EXPECT(std::atexit(launch_and_wait) == 0 && std::atexit(launch_and_wait) == 0);
    launch_and_wait();
}

__global__ void outlasting() {
    sim::sleep(1500ms);
}

static void launch_after_a_busy_exit() {
    SIM_OK(cuInit(0));
    SIM_EXPECT(std::atexit(launch_and_wait) == 0);
    sim::launch(healthy, {2, 64});
    sim::launch(outlasting, {1, 32});
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(api_fault), SIM_SCENE(api_close_while_running), SIM_SCENE(reset_between_launches),
                      SIM_SCENE(handle_and_send_again), SIM_SCENE(await_signal), SIM_SCENE(kill_with_a_queue),
                      SIM_SCENE(fault_with_a_queue), SIM_SCENE(sleep_until_an_alarm), SIM_SCENE(launch_at_exit),
                      SIM_SCENE(launch_in_old_handlers), SIM_SCENE(launch_after_a_busy_exit)});
}
