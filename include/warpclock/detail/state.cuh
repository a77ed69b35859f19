// What the blocks of markers.h take and give. Not a public interface.
#ifndef WARPCLOCK_DETAIL_STATE_CUH
#define WARPCLOCK_DETAIL_STATE_CUH

#include "control.cuh"

#define WCLK_INLINE_ __device__ __forceinline__

namespace wclk_detail {

struct ring_state {
    wclk_u64 cursor;
    wclk_u32 key;
    wclk_u32 entry;
    bool stores;
};

struct timed_record {
    wclk_u64 a;
    wclk_u64 b;
    wclk_u32 head;
    wclk_u32 value;
    bool is_wanted;
    bool is_valued;
};

struct timer_readings {
    wclk_u64 cycles;
    wclk_u64 ns; // with its lag in the low bits
};

WCLK_INLINE_ wclk_u32 bank_offset(const void *constant) {
    return (wclk_u32)__cvta_generic_to_constant(constant);
}

WCLK_INLINE_ wclk_u32 control_address() {
    return bank_offset(&wclk_control);
}

} // namespace wclk_detail

#endif
