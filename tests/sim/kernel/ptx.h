// Stands in for <warpclock/detail/ptx.cuh>, with the same functions in the same order. A warp is its lane 0 alone.
#ifndef WARPCLOCK_DETAIL_PTX_CUH
#define WARPCLOCK_DETAIL_PTX_CUH

#include "kernel/dialect.h"

#include <warpclock/detail/ring.h>

#define WCLK_INLINE_ inline

namespace wclk_detail {

// clang-format off
inline wclk_u32 lower_lanes() { return 0; }
inline wclk_u32 lane() { return 0; }
inline wclk_u32 sm() { return sim_warp.sm; }
inline wclk_u32 hardware_slot() { return sim_warp.slot; }
inline wclk_u32 thread_x() { return threadIdx.x; }
inline wclk_u32 thread_y() { return threadIdx.y; }
inline wclk_u32 thread_z() { return threadIdx.z; }
inline wclk_u32 block_x() { return blockIdx.x; }
inline wclk_u32 block_y() { return blockIdx.y; }
inline wclk_u32 block_z() { return blockIdx.z; }
inline wclk_u32 active_lanes() { return 1; }
inline wclk_u32 grid_id() { return (wclk_u32)sim_warp.grid_id; }
inline void await_barrier(bool) {}
inline wclk_u64 read_cycles() { return sim_read_cycles(); }
inline wclk_u64 read_ns() { return sim_read_ns(); }
// clang-format on

struct timer_readings {
    wclk_u64 cycles;
    wclk_u64 ns;
};

inline timer_readings read_timers() {
    const wclk_u64 cycles = read_cycles();
    const wclk_u64 ns = read_ns();
    const int lag = 63 - __builtin_clzll((read_cycles() - cycles) | 1);
    return {cycles, ns | min(lag, (int)WCLK_LAG_MASK)};
}

inline wclk_u32 read_bank(wclk_u32 offset) {
    return __atomic_load_n((wclk_u32 *)(sim_bank + offset), __ATOMIC_RELAXED);
}

inline bool opaque_false(wclk_u32 zero) {
    return zero != 0;
}

inline void hold(bool, wclk_u32 &word) {
    asm volatile("" : "+r"(word)::"memory");
}

// Not 0, so that a reader which relies on it is found out.
inline wclk_u32 any_word() {
    return 0xa5a5a5a5;
}

template <wclk_u32 Bytes>
wclk_u32 pick_bytes(wclk_u32 low, wclk_u32 high) {
    const wclk_u64 both = (wclk_u64)high << 32 | low;
    wclk_u32 picked = 0;
    for (int i = 0; i < 4; i++)
        picked |= (wclk_u32)(both >> (Bytes >> 4 * i & 7) * 8 & 0xff) << 8 * i;
    return picked;
}

inline wclk_u32 high_half(wclk_u64 value) {
    return (wclk_u32)(value >> 32);
}

inline wclk_u32 pack(wclk_u64 time, wclk_u32 head) {
    return (high_half(time) << 16) + head;
}

inline bool reaches_if(bool wanted, wclk_u32 high, wclk_u32 low, wclk_u32 limit) {
    return wanted && (high != 0 || low >= limit);
}

// One store, so that a copy never sees half of it.
inline void store(wclk_u64 address, const wclk_record &r) {
    using whole = wclk_u32 __attribute__((vector_size(16)));
    *(volatile whole *)address = whole{r.word[0], r.word[1], r.word[2], r.word[3]};
}

inline void store_if(bool wanted, wclk_u64 address, const wclk_record &r) {
    if (wanted)
        store(address, r);
}

inline void step_if(bool wanted, wclk_u64 &address, int bytes) {
    if (wanted)
        address = (address & ~0xffffffffULL) | (wclk_u32)(address + bytes);
}

inline void publish(wclk_u64 address, wclk_u32 value) {
    __atomic_store_n((wclk_u32 *)address, value, __ATOMIC_RELEASE);
}

inline void publish(wclk_u64 address, wclk_u64 value) {
    __atomic_store_n((wclk_u64 *)address, value, __ATOMIC_RELEASE);
}

inline void post(wclk_u64 address, wclk_u64 value) {
    publish(address, value);
}

inline void post(wclk_u64 address, const wclk_record &r, bool wanted) {
    store_if(wanted, address, r);
}

inline void await_stores() {
    sim_sleep(0);
}

inline wclk_u32 fetch(wclk_u64 address) {
    return __atomic_load_n((wclk_u32 *)address, __ATOMIC_ACQUIRE);
}

inline wclk_u64 exchange_if(bool wanted, wclk_u64 address, wclk_u64 value) {
    return wanted ? __atomic_exchange_n((wclk_u64 *)address, value, __ATOMIC_ACQ_REL) : 0;
}

inline wclk_u64 fetch_cached(wclk_u64 address) {
    return __atomic_load_n((wclk_u64 *)address, __ATOMIC_RELAXED);
}

inline bool take(wclk_u64 address, wclk_u64 value) {
    const wclk_u64 old = __sync_val_compare_and_swap((wclk_u64 *)address, 0, value);
    return old == 0 || old == value;
}

template <class Word>
Word fetch_add(wclk_u64 address, Word value) {
    return __atomic_fetch_add((Word *)address, value, __ATOMIC_RELAXED);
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
