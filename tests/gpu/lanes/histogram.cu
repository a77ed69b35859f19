#define WCLK_HISTOGRAM

#include "lanes/kernel.cuh"

struct binned;

WORKLOAD(histogram_counts_them) {
    some_lanes<binned><<<BLOCKS, THREADS>>>();
}

WORKLOAD(histogram_entries_are_no_calls) {
    enter_often_in_three_calls<binned>();
}

WORKLOAD(histogram_entries_are_no_replays) {
    enter_often_in_seven_calls<binned>();
}
