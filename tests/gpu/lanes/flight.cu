#define WCLK_FLIGHT

#include "lanes/kernel.cuh"

struct flight;

WORKLOAD(flight_keeps_them) {
    some_lanes<flight><<<BLOCKS, THREADS>>>();
}
