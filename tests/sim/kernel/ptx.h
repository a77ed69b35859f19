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
inline bool leads(bool wanted) { return wanted; }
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

inline void post(bool wanted, wclk_u64 address, wclk_u64 value) {
    if (wanted)
        __atomic_store_n((wclk_u64 *)address, value, __ATOMIC_RELEASE);
}

// One store, so that a copy never sees half of it.
inline void post(bool wanted, wclk_u64 address, const wclk_record &r) {
    using whole = wclk_u32 __attribute__((vector_size(16)));
    if (wanted)
        *(volatile whole *)address = whole{r.word[0], r.word[1], r.word[2], r.word[3]};
}

inline void await_stores(bool wanted) {
    if (wanted)
        sim_sleep(0);
}

inline void sleep_until(wclk_u64 ns) {
    while (read_ns() < ns)
        sim_sleep(0);
}

inline wclk_u32 find_key(bool wanted, wclk_u64 words, wclk_u32 count, wclk_u32 first, wclk_u64 key) {
    for (wclk_u32 i = 0; wanted && i < count; i++) {
        const wclk_u32 place = (first + i) % count;
        const wclk_u64 held = __sync_val_compare_and_swap((wclk_u64 *)words + place, 0, key);
        if (held == 0 || held == key)
            return place;
    }
    return ~0U;
}

inline wclk_u64 exchange(bool wanted, wclk_u64 address, wclk_u64 value) {
    return wanted ? __atomic_exchange_n((wclk_u64 *)address, value, __ATOMIC_RELAXED) : 0;
}

inline wclk_u64 fetch_add(bool wanted, wclk_u64 address, wclk_u64 value) {
    return wanted ? __atomic_fetch_add((wclk_u64 *)address, value, __ATOMIC_RELAXED) : 0;
}

inline bool is_first_to_raise(bool wanted, wclk_u64 address, wclk_u64 value) {
    for (wclk_u64 old = 0; wanted && old < value;)
        if (__atomic_compare_exchange_n((wclk_u64 *)address, &old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            return true;
    return false;
}

inline void raise_to(bool wanted, wclk_u64 address, wclk_u64 value) {
    (void)is_first_to_raise(wanted, address, value);
}

inline void add(bool wanted, wclk_u64 address, long long value) {
    (void)fetch_add(wanted, address, (wclk_u64)value);
}

} // namespace wclk_detail

#endif
