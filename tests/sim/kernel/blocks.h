// Stands in for <warpclock/detail/blocks.cuh>. The same text runs, in the driver's interpreter.
#ifndef WARPCLOCK_DETAIL_BLOCKS_CUH
#define WARPCLOCK_DETAIL_BLOCKS_CUH

#include "kernel/dialect.h"

#include <warpclock/detail/state.cuh>

namespace wclk_detail {

inline void await_barrier() {}

inline wclk_u64 read_cycles() {
    return sim_read_cycles();
}

inline timer_readings read_timers() {
    uint64_t cycles = 0;
    uint64_t ns = 0;
    sim_read_timers(&cycles, &ns);
    return {cycles, ns};
}

inline bool is_recorded(wclk_u32 kernel) {
    return sim_is_recorded(control_address(), kernel);
}

template <class To, class From>
To same_ring(const From &ring) {
    return {ring.cursor, ring.key, ring.entry, ring.stores};
}

template <bool IsLean>
ring_state enter_ring(wclk_u32 kernel) {
    return same_ring<ring_state>(sim_enter_ring(IsLean, control_address(), kernel));
}

template <bool IsLean, int Kind>
void put_record(ring_state &ring, const timed_record &record) {
    const sim_record put = {record.a,
                            record.b,
                            record.head,
                            record.value,
                            record.is_wanted,
                            record.is_valued,
                            Kind == WCLK_KIND_SPAN,
                            Kind == WCLK_KIND_ROLE};
    ring = same_ring<ring_state>(sim_put_record(IsLean, control_address(), same_ring<sim_ring>(ring), &put));
}

template <bool IsLean>
void leave_ring(const ring_state &ring, wclk_u32 kernel) {
    sim_leave_ring(IsLean, control_address(), kernel, same_ring<sim_ring>(ring));
}

} // namespace wclk_detail

#endif
