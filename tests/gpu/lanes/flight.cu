#define WCLK_FLIGHT

#include "lanes/kernel.cuh"

struct flight;

WORKLOAD(flight_keeps_them) {
    some_lanes<flight><<<BLOCKS, THREADS>>>();
}

WORKLOAD(a_flight_lane_hangs) {
    a_lane_stays<flight><<<4, 48>>>();
}
