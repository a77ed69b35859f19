#define WCLK_HISTOGRAM

#include "lanes/kernel.cuh"

struct binned;

WORKLOAD(histogram_counts_them) {
    some_lanes<binned><<<BLOCKS, THREADS>>>();
}
