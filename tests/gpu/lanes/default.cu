#include "lanes/kernel.cuh"

struct ring;

WORKLOAD(default_keeps_them) {
    some_lanes<ring><<<BLOCKS, THREADS>>>();
}
