/* What a span knows of where it came from. Each kernel puts the truth in the span's value. */
#include "device/threads.cuh"

__global__ void three_dimensions() {
    WCLK_KERNEL();
    unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    WCLK_MARK("block", block);
    WCLK_MARK("warp", thread / 32);
    WCLK_MARK("once", 0);
}

WORKLOAD(blocks_and_warps_are_numbered_in_three_dimensions) {
    three_dimensions<<<dim3(3, 4, 5), dim3(5, 7, 3)>>>();
}

__global__ void tells_its_place() {
    WCLK_KERNEL();
    unsigned sm;
    unsigned slot;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    asm volatile("mov.u32 %0, %%warpid;" : "=r"(slot));
    WCLK_MARK("sm", sm);
    WCLK_MARK("slot", slot);
}

WORKLOAD(a_span_knows_its_sm_and_slot) {
    tells_its_place<<<WAVES_BLOCKS, THREADS>>>();
}

__global__ void takes_roles() {
    WCLK_KERNEL();
    if (warp_in_block() == 0) { // NOLINT(bugprone-branch-clone)
        WCLK_ROLE("producer");
    } else if (warp_in_block() < 3) {
        WCLK_ROLE("consumer");
    }
    WCLK_SCOPE("work", warp_in_block());
}

WORKLOAD(a_span_knows_its_warps_role) {
    takes_roles<<<WAVES_BLOCKS, THREADS>>>();
}

namespace ns {
template <class T, int N>
__global__ void scan(unsigned launch) {
    WCLK_KERNEL();
    for (int i = 0; i < N; i++) {
        WCLK_SCOPE("step", launch);
    }
}
} // namespace ns

WORKLOAD(template_instances_and_launches_are_told_apart) {
    for (unsigned launch = 0; launch < 30; launch += 3) {
        ns::scan<float, 4><<<BLOCKS, THREADS>>>(launch);
        ns::scan<float, 8><<<BLOCKS, THREADS>>>(launch + 1);
        ns::scan<int, 4><<<1, 32>>>(launch + 2);
    }
}

__global__ void tells_its_lines() {
    WCLK_KERNEL();
#pragma unroll
    for (int i = 0; i < 4; i++) {
        WCLK_SCOPE("unrolled", __LINE__);
    }
    WCLK_MARK("twin", __LINE__);
    WCLK_MARK("twin", __LINE__);
    constexpr unsigned next_line = __LINE__ + 1;
    wclk_span span = WCLK_BEGIN("begun");
    WCLK_VALUE(span, next_line);
    WCLK_END(span);
}

WORKLOAD(a_section_is_a_name_a_file_and_a_line) {
    tells_its_lines<<<1, 32>>>();
}

__global__ void has_extreme_values() {
    WCLK_KERNEL();
    WCLK_MARK("zero", 0);
    WCLK_MARK("all ones", ~0U);
    WCLK_MARK("no value");
    WCLK_SCOPE("mixed", 100 + lane_id());
}

WORKLOAD(a_value_keeps_all_32_bits) {
    has_extreme_values<<<1, 32>>>();
}
