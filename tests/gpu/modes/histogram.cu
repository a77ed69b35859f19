#define WCLK_HISTOGRAM

#include "modes/kernels.cuh"

#include <algorithm>
#include <numeric>

struct binned;
struct left;
struct right;

void run_binned_series() {
    run_series<binned>();
}

WORKLOAD(bins_count_launches_and_replays) {
    run_series<binned>();
}

WORKLOAD(bins_keep_only_launches_3_to_6) {
    run_series<binned>();
}

WORKLOAD(bins_keep_only_launches_14_to_19) {
    run_series<binned>();
}

WORKLOAD(a_pause_hides_binned_launches) {
    run_with_pauses<binned>();
}

WORKLOAD(bins_take_1_block_in_16) {
    run_census<binned>("binned");
}

WORKLOAD(bins_take_only_warps_0_and_5_to_7) {
    run_census<binned>("binned");
}

__global__ void diverges(unsigned passes) {
    WCLK_KERNEL();
    if (lane_id() == 17) {
        for (unsigned i = 0; i < passes; i++) {
            WCLK_SCOPE("lane 17", i);
        }
    } else if (lane_id() % 2 == 0) {
        WCLK_SCOPE("even lanes");
    }
    __syncwarp();
    WCLK_MARK("together");
    const wclk_span empty = {};
    WCLK_END(empty);
    if (lane_id() < 16)
        return;
    WCLK_SCOPE("upper half");
}

WORKLOAD(bins_are_exact_under_divergence) {
    diverges<<<WAVES_BLOCKS, THREADS>>>(10);
}

__device__ inline void helper(wclk_ctx context, unsigned cycles) {
    WCLK_USE(context);
    WCLK_SCOPE("helper");
    spin_for_cycles(cycles);
}

template <typename Tag>
__global__ void calls(unsigned times, unsigned cycles) {
    WCLK_KERNEL();
    for (unsigned i = 0; i < times; i++)
        helper(WCLK_CTX(), cycles);
}

WORKLOAD(a_helper_has_bins_for_each_caller) {
    calls<left><<<BLOCKS, THREADS>>>(3, 100);
    calls<right><<<BLOCKS, THREADS>>>(5, 200000);
}

static void note_statistics(const std::string &side, const unsigned *cycles) {
    note((side + " min").c_str(), *std::min_element(cycles, cycles + LADDER_STEPS));
    note((side + " max").c_str(), *std::max_element(cycles, cycles + LADDER_STEPS));
    note((side + " mean").c_str(), std::accumulate(cycles, cycles + LADDER_STEPS, 0.0) / LADDER_STEPS);
}

WORKLOAD(bins_agree_with_the_clocks_and_with_rings) {
    run_ring_ladder();
    const ladder_truth truth = run_ladder<binned>();
    note_statistics("inner", truth.inner_cycles);
    note_statistics("outer", truth.outer_cycles);
    note("ns per cycle", truth.ns_per_cycle);
}

__global__ void eight_sections() {
    WCLK_KERNEL();
    for (unsigned i = 0; i < 10; i++) {
        WCLK_SCOPE("1");
        WCLK_SCOPE("2");
        WCLK_SCOPE("3");
        WCLK_SCOPE("4");
        WCLK_MARK("5");
        WCLK_MARK("6");
        WCLK_MARK("7");
        WCLK_MARK("8");
    }
}

WORKLOAD(sections_without_a_row_are_counted) {
    eight_sections<<<1, THREADS>>>();
}

__global__ void ten_billion() {
    WCLK_KERNEL();
#pragma unroll 1
    for (unsigned i = 0; i < TEN_BILLION_PASSES; i++) {
        WCLK_SCOPE("pass");
    }
}

WORKLOAD(ten_billion_spans_are_counted) {
    ten_billion<<<TEN_BILLION_BLOCKS, THREADS>>>();
}
