/* The host reads its real-time clock, lets a kernel make a mark, waits for its answer and reads the clock again. */
#include "harness/timers.cuh"
#include "harness/workload.h"

#include <chrono>
#include <string>
#include <thread>
#include <warpclock/device.cuh>

struct Handshake {
    unsigned is_running, may_mark, has_marked;
};

__global__ void answers(volatile Handshake *shake, unsigned round) {
    WCLK_KERNEL();
    shake->is_running = 1;
    if (wait_for_flag(&shake->may_mark))
        WCLK_MARK("answer", round);
    shake->has_marked = 1;
}

static void await(const volatile unsigned *flag) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    while (!*flag)
        if (std::chrono::steady_clock::now() > deadline)
            die("the kernel did not answer");
}

WORKLOAD(a_mark_lies_between_the_hosts_readings_around_it) {
    using std::chrono::system_clock;
    const unsigned rounds = 4;
    volatile Handshake *shakes = nullptr;
    CUDA_OK(cudaMallocHost((void **)&shakes, rounds * sizeof *shakes));
    /* A double cannot hold Unix time to the nanosecond. */
    const auto origin = std::chrono::time_point_cast<std::chrono::seconds>(system_clock::now());
    note("origin s", (double)origin.time_since_epoch().count());
    for (unsigned round = 0; round < rounds; round++) {
        volatile Handshake *shake = &shakes[round];
        shake->is_running = 0;
        shake->may_mark = 0;
        shake->has_marked = 0;
        std::this_thread::sleep_for(std::chrono::seconds(round > 0));
        answers<<<1, 32>>>(shake, round);
        await(&shake->is_running);
        const std::chrono::nanoseconds before = system_clock::now() - origin;
        shake->may_mark = 1;
        await(&shake->has_marked);
        const std::chrono::nanoseconds after = system_clock::now() - origin;
        note(("before " + std::to_string(round)).c_str(), (double)before.count());
        note(("after " + std::to_string(round)).c_str(), (double)after.count());
    }
    note("rounds", rounds);
}
