/* A program that a signal ends. scenarios/endings.sh runs it. */
#include "harness/workload.h"

#include <cstdio>
#include <ctime>
#include <warpclock/device.cuh>

__global__ void before_the_end(unsigned launch) {
    WCLK_KERNEL();
    WCLK_SCOPE("body", launch);
}

/* Goes on launching for some seconds, and makes the file `queued` once 3,000 launches are certain. */
WORKLOAD(launches_until_a_signal) {
    const time_t deadline = time(nullptr) + 8;
    for (unsigned launch = 0; time(nullptr) < deadline; launch++) {
        before_the_end<<<1, 32>>>(launch);
        FILE *file = launch == 2999 ? fopen("queued", "w") : nullptr;
        if (file)
            fclose(file);
    }
}
