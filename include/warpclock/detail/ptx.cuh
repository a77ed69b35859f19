// Single instructions, for pins and for the markers of WCLK_HISTOGRAM and WCLK_FLIGHT. Not a public interface.
#ifndef WARPCLOCK_DETAIL_PTX_CUH
#define WARPCLOCK_DETAIL_PTX_CUH

#include "state.cuh"

// Volatile, since pre-emption may change some of them.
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
WCLK_SPECIAL_REGISTER_(sm_ids, "nsmid")
WCLK_SPECIAL_REGISTER_(hardware_slot, "warpid")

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

WCLK_INLINE_ wclk_u64 read_ns() {
    wclk_u64 ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns)::"memory");
    return ns;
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

// Likewise, but it only reads the word.
WCLK_INLINE_ void consume(bool never, wclk_u32 word) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p st.volatile.shared.u32 [%0], %0; }" ::"r"(word),
                 "r"((wclk_u32)never)
                 : "memory");
}

WCLK_INLINE_ wclk_u32 high_half(wclk_u64 value) {
    return (wclk_u32)(value >> 32);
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
