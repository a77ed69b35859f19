// The single instructions that markers are made of. Not a public interface.
#ifndef WARPCLOCK_DETAIL_PTX_CUH
#define WARPCLOCK_DETAIL_PTX_CUH

#include "ring.h"

#define WCLK_INLINE_ __device__ __forceinline__

// Volatile, so that a read on a rare path stays there and holds no register elsewhere.
#define WCLK_SPECIAL_REGISTER_(function, name)                                                                         \
    WCLK_INLINE_ wclk_u32 function() {                                                                                 \
        wclk_u32 value;                                                                                                \
        asm volatile("mov.u32 %0, %%" name ";" : "=r"(value));                                                         \
        return value;                                                                                                  \
    }

namespace wclk_detail {

WCLK_SPECIAL_REGISTER_(lower_lanes, "lanemask_lt")
WCLK_SPECIAL_REGISTER_(lane, "laneid")
WCLK_SPECIAL_REGISTER_(sm, "smid")
WCLK_SPECIAL_REGISTER_(hardware_slot, "warpid")
WCLK_SPECIAL_REGISTER_(thread_x, "tid.x")
WCLK_SPECIAL_REGISTER_(thread_y, "tid.y")
WCLK_SPECIAL_REGISTER_(thread_z, "tid.z")
WCLK_SPECIAL_REGISTER_(block_x, "ctaid.x")
WCLK_SPECIAL_REGISTER_(block_y, "ctaid.y")
WCLK_SPECIAL_REGISTER_(block_z, "ctaid.z")

WCLK_INLINE_ wclk_u32 active_lanes() {
    wclk_u32 lanes;
    asm volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes;
}

WCLK_INLINE_ wclk_u32 grid_id() {
    wclk_u64 id;
    asm volatile("mov.u64 %0, %%gridid;" : "=l"(id));
    return (wclk_u32)id;
}

// A barrier blocks its warp only some cycles after it issues. ptxas lets a clock read slip into that gap, where it
// misses the whole wait, but nothing that orders memory. So this comes before every marker's read: a wait for more
// groups of copies than can be in flight, which is the cheapest such instruction. A vote would not do, for ptxas merges
// it with one from before the barrier. sm_75 has no such wait, and gets a store that is predicated off.
WCLK_INLINE_ void await_barrier(bool never) {
#if __CUDA_ARCH__ >= 800
    (void)never;
    asm volatile("cp.async.wait_group 63;" ::: "memory");
#else
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.volatile.shared.u32 [%0], %0; }" ::"r"((wclk_u32)never)
                 : "memory");
#endif
}

// The 64-bit reads, because the 32-bit ones are up to ten times slower.
WCLK_INLINE_ wclk_u64 read_cycles() {
    wclk_u64 cycles;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles)::"memory");
    return cycles;
}

WCLK_INLINE_ wclk_u64 read_ns() {
    wclk_u64 ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns)::"memory");
    return ns;
}

struct timer_readings {
    wclk_u64 cycles;
    wclk_u64 ns; // with its lag in the low bits, which globaltimer's step leaves unused
};

// A warp may be kept waiting between any two instructions, for microseconds on a busy SM. So the clock is read again to
// see whether it was. Both halves of that read are used, or ptxas would narrow it to the slow one.
WCLK_INLINE_ timer_readings read_timers() {
    const wclk_u64 cycles = read_cycles();
    const wclk_u64 ns = read_ns();
    const wclk_u64 again = read_cycles();
    wclk_u32 low;
    asm("{ .reg .b32 a, b, c, d; mov.b64 {a, b}, %1; mov.b64 {c, d}, %2; sub.u32 a, c, a; lop3.b32 a, a, b, d, 0xf6;"
        "bfind.u32 a, a; lop3.b32 %0, %3, a, %4, 0xd8; }"
        : "=r"(low)
        : "l"(cycles), "l"(again), "r"((wclk_u32)ns), "n"((int)WCLK_LAG_MASK));
    return {cycles, (ns & ~0xffffffffULL) | low};
}

// The compiler would fold a read of what it takes for constant.
WCLK_INLINE_ wclk_u32 read_bank(wclk_u32 offset) {
    wclk_u32 value;
    asm("ld.const.u32 %0, [%1];" : "=r"(value) : "r"(offset));
    return value;
}

// False, in a predicate register that the compiler can neither fold nor remake inside a section.
WCLK_INLINE_ bool opaque_false(wclk_u32 zero) {
    return __any_sync(active_lanes(), zero != 0);
}

// One instruction that never runs, yet may have changed `word` for all that ptxas knows, and that it keeps in order
// with clock reads and barriers. So the word is made before this point and used after it.
WCLK_INLINE_ void hold(bool never, wclk_u32 &word) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p activemask.b32 %0; }"
                 : "+r"(word)
                 : "r"((wclk_u32)never)
                 : "memory");
}

// For a word that nobody reads: whatever a register holds, at no cost.
WCLK_INLINE_ wclk_u32 any_word() {
    wclk_u32 word;
    asm("" : "=r"(word));
    return word;
}

// Each hex digit of `Bytes` picks one of the eight bytes of high:low.
template <wclk_u32 Bytes>
WCLK_INLINE_ wclk_u32 pick_bytes(wclk_u32 low, wclk_u32 high) {
    wclk_u32 picked;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "n"(Bytes));
    return picked;
}

WCLK_INLINE_ wclk_u32 high_half(wclk_u64 value) {
    return (wclk_u32)(value >> 32);
}

// Bits 32 to 47 of `time` above `head`. In asm, because the compiler would make three instructions of it.
WCLK_INLINE_ wclk_u32 pack(wclk_u64 time, wclk_u32 head) {
    wclk_u32 packed;
    asm("{ .reg .b32 low, high; mov.b64 {low, high}, %1; mad.lo.u32 %0, high, 65536, %2; }"
        : "=r"(packed)
        : "l"(time), "r"(head));
    return packed;
}

// wanted && (high != 0 || low >= limit), as one 64-bit comparison, which takes one instruction less.
WCLK_INLINE_ bool reaches_if(bool wanted, wclk_u32 high, wclk_u32 low, wclk_u32 limit) {
    wclk_u32 reaches;
    asm("{ .reg .pred p, q; .reg .b64 a, b; setp.ne.u32 q, %1, 0; mov.b64 a, {%3, %2}; mov.b64 b, {%4, 0};"
        "setp.ge.and.u64 p, a, b, q; selp.u32 %0, 1, 0, p; }"
        : "=r"(reaches)
        : "r"((wclk_u32)wanted), "r"(high), "r"(low), "r"(limit));
    return reaches != 0;
}

// The arena is reached by asm alone, so the compiler need not fear that a marker's store changes the kernel's data.
WCLK_INLINE_ void store_if(bool wanted, wclk_u64 address, const wclk_record &r) {
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.v4.u32 [%1], {%2, %3, %4, %5}; }" ::"r"((wclk_u32)wanted),
        "l"(address), "r"(r.word[0]), "r"(r.word[1]), "r"(r.word[2]), "r"(r.word[3]));
}

WCLK_INLINE_ void store(wclk_u64 address, const wclk_record &r) {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(r.word[0]), "r"(r.word[1]),
                 "r"(r.word[2]), "r"(r.word[3]));
}

// Moves only an address's low half, which takes one instruction.
WCLK_INLINE_ void step_if(bool wanted, wclk_u64 &address, int bytes) {
    asm("{ .reg .pred p; .reg .b32 low, high; setp.ne.u32 p, %1, 0; mov.b64 {low, high}, %0;"
        "@p add.u32 low, low, %2; mov.b64 %0, {low, high}; }"
        : "+l"(address)
        : "r"((wclk_u32)wanted), "r"(bytes));
}

// What a later visit reads goes past L1, in both directions.
WCLK_INLINE_ void publish(wclk_u64 address, wclk_u32 value) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(address), "r"(value));
}

WCLK_INLINE_ void publish(wclk_u64 address, wclk_u64 value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(value));
}

// What the host reads goes past every cache.
WCLK_INLINE_ void post(wclk_u64 address, wclk_u64 value) {
    asm volatile("st.volatile.global.u64 [%0], %1;" ::"l"(address), "l"(value));
}

WCLK_INLINE_ void post(wclk_u64 address, const wclk_record &r, bool wanted) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.volatile.global.v4.u32 [%1], {%2, %3, %4, %5}; }" ::"r"(
                     (wclk_u32)wanted),
                 "l"(address), "r"(r.word[0]), "r"(r.word[1]), "r"(r.word[2]), "r"(r.word[3]));
}

// Stalls until all of this lane's stores have landed, the kernel's own too.
WCLK_INLINE_ void await_stores() {
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
}

WCLK_INLINE_ wclk_u32 fetch(wclk_u64 address) {
    wclk_u32 value;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address));
    return value;
}

// Gives 0 if it is not wanted.
WCLK_INLINE_ wclk_u64 exchange_if(bool wanted, wclk_u64 address, wclk_u64 value) {
    wclk_u64 old = 0;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p atom.global.exch.b64 %0, [%2], %3; }"
                 : "+l"(old)
                 : "r"((wclk_u32)wanted), "l"(address), "l"(value));
    return old;
}

// Through L1, for a word that changes once, from 0.
WCLK_INLINE_ wclk_u64 fetch_cached(wclk_u64 address) {
    wclk_u64 value;
    asm volatile("ld.global.ca.u64 %0, [%1];" : "=l"(value) : "l"(address));
    return value;
}

// Sets a word that is 0, and says whether it now holds `value`.
WCLK_INLINE_ bool take(wclk_u64 address, wclk_u64 value) {
    wclk_u64 old;
    asm volatile("atom.global.cas.b64 %0, [%1], 0, %2;" : "=l"(old) : "l"(address), "l"(value));
    return old == 0 || old == value;
}

WCLK_INLINE_ wclk_u32 fetch_add(wclk_u64 address, wclk_u32 value) {
    asm volatile("atom.global.add.u32 %0, [%1], %0;" : "+r"(value) : "l"(address));
    return value;
}

WCLK_INLINE_ wclk_u64 fetch_add(wclk_u64 address, wclk_u64 value) {
    asm volatile("atom.global.add.u64 %0, [%1], %0;" : "+l"(value) : "l"(address));
    return value;
}

WCLK_INLINE_ void raise_to(wclk_u64 address, wclk_u64 value) {
    asm volatile("red.global.max.u64 [%0], %1;" ::"l"(address), "l"(value));
}

WCLK_INLINE_ void add_if(bool wanted, wclk_u64 address, long long value) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p red.global.add.u64 [%1], %2; }" ::"r"((wclk_u32)wanted),
                 "l"(address), "l"(value));
}

WCLK_INLINE_ void add(wclk_u64 address, long long value) {
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(address), "l"(value));
}

} // namespace wclk_detail

#undef WCLK_SPECIAL_REGISTER_
#endif
