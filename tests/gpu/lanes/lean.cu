#define WCLK_LEAN

#include "lanes/kernel.cuh"

struct lean;

WORKLOAD(lean_keeps_its_first_lanes_and_counts_the_rest) {
    some_lanes<lean><<<BLOCKS, THREADS>>>();
}
