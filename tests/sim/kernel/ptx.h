// Stands in for <warpclock/detail/ptx.cuh>, with the same functions in the same order. Only lane 0 calls them.
#ifndef WARPCLOCK_DETAIL_PTX_CUH
#define WARPCLOCK_DETAIL_PTX_CUH

#include "kernel/dialect.h"

#include <warpclock/detail/state.cuh>

namespace wclk_detail {

// clang-format off
inline wclk_u32 lower_lanes() { return 0; }
inline wclk_u32 lane() { return 0; }
inline wclk_u32 sm() { return sim_warp.place.sm; }
inline wclk_u32 sm_ids() { return SIM_SMS; }
inline wclk_u32 hardware_slot() { return sim_warp.place.slot; }
inline wclk_u32 active_lanes() { return 1; }
inline wclk_u32 grid_id() { return (wclk_u32)sim_warp.place.grid_id; }
inline wclk_u64 read_ns() { return sim_read_ns(); }
// clang-format on

inline wclk_u32 read_bank(wclk_u32 offset) {
    return __atomic_load_n((wclk_u32 *)(sim_warp.bank + offset), __ATOMIC_RELAXED);
}

inline bool opaque_false(wclk_u32 zero) {
    return zero != 0;
}

inline void hold(bool, wclk_u32 &word) {
    asm volatile("" : "+r"(word)::"memory");
}

inline void consume(bool, wclk_u32 word) {
    asm volatile("" ::"r"(word) : "memory");
}

inline wclk_u32 high_half(wclk_u64 value) {
    return (wclk_u32)(value >> 32);
}

inline void post(wclk_u64 address, wclk_u64 value) {
    __atomic_store_n((wclk_u64 *)address, value, __ATOMIC_RELEASE);
}

// One store, so that a copy never sees half of it.
inline void post(wclk_u64 address, const wclk_record &r, bool wanted) {
    using whole = wclk_u32 __attribute__((vector_size(16)));
    if (wanted)
        *(volatile whole *)address = whole{r.word[0], r.word[1], r.word[2], r.word[3]};
}

inline void await_stores() {
    sim_sleep(0);
}

inline wclk_u64 fetch_cached(wclk_u64 address) {
    return __atomic_load_n((wclk_u64 *)address, __ATOMIC_RELAXED);
}

inline bool take(wclk_u64 address, wclk_u64 value) {
    const wclk_u64 old = __sync_val_compare_and_swap((wclk_u64 *)address, 0, value);
    return old == 0 || old == value;
}

inline wclk_u64 fetch_add(wclk_u64 address, wclk_u64 value) {
    return __atomic_fetch_add((wclk_u64 *)address, value, __ATOMIC_RELAXED);
}

inline void raise_to(wclk_u64 address, wclk_u64 value) {
    for (wclk_u64 old = 0; old < value;)
        old = __sync_val_compare_and_swap((wclk_u64 *)address, old, value);
}

inline void add(wclk_u64 address, long long value) {
    (void)__atomic_fetch_add((long long *)address, value, __ATOMIC_RELAXED);
}

inline void add_if(bool wanted, wclk_u64 address, long long value) {
    if (wanted)
        add(address, value);
}

} // namespace wclk_detail

#endif
