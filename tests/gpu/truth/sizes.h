/* What the workloads and their checks have to agree on. */
#ifndef GPU_TRUTH_SIZES_H
#define GPU_TRUTH_SIZES_H

enum {
    ROUNDS = 101, /* passes through a section whose median is judged */
    BARRIER_WAIT_CYCLES = 10000,
    FMA_CYCLES = 4,
    SHORTEST_CHAIN = 32,
    LONGEST_CHAIN = 4096,
    UNPINNED_CHAIN = 512,
    CLUSTERS = 4096,
    CLUSTER_BLOCKS = 4,
    SHARED_SPAN_CYCLES = 1000000
};

#endif
