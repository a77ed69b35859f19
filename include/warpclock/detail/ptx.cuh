// Instructions, for pins and for the markers of WCLK_HISTOGRAM and WCLK_FLIGHT. Not a public interface.
//
// Those markers have no branch that the C++ compiler sees, for it would sink a section's work past one. So what has an
// effect is told whether it is `wanted`, and loops are written here.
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

#define WCLK_IF_(operand, instruction) "{ .reg .pred p; setp.ne.u32 p, %" #operand ", 0; @p " instruction " }"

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

// Whether this is the first of the active lanes that want something.
WCLK_INLINE_ bool leads(bool wanted) {
    wclk_u32 lanes = ~0U;
    asm volatile(WCLK_IF_(1, "activemask.b32 %0;") : "+r"(lanes) : "r"((wclk_u32)wanted));
    return (lanes & lower_lanes()) == 0 && wanted;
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
    asm volatile(WCLK_IF_(1, "activemask.b32 %0;") : "+r"(word) : "r"((wclk_u32)never) : "memory");
}

// Likewise, but it only reads the word.
WCLK_INLINE_ void consume(bool never, wclk_u32 word) {
    asm volatile(WCLK_IF_(1, "st.volatile.shared.u32 [%0], %0;")::"r"(word), "r"((wclk_u32)never) : "memory");
}

WCLK_INLINE_ wclk_u32 high_half(wclk_u64 value) {
    return (wclk_u32)(value >> 32);
}

// What the host reads goes past every cache.
WCLK_INLINE_ void post(bool wanted, wclk_u64 address, wclk_u64 value) {
    asm volatile(WCLK_IF_(0, "st.volatile.global.u64 [%1], %2;")::"r"((wclk_u32)wanted), "l"(address), "l"(value));
}

WCLK_INLINE_ void post(bool wanted, wclk_u64 address, const wclk_record &r) {
    asm volatile(WCLK_IF_(0, "st.volatile.global.v4.u32 [%1], {%2, %3, %4, %5};")::"r"((wclk_u32)wanted), "l"(address),
                 "r"(r.word[0]), "r"(r.word[1]), "r"(r.word[2]), "r"(r.word[3]));
}

// Stalls until all of this lane's stores have landed, the kernel's own too.
WCLK_INLINE_ void await_stores(bool wanted) {
    asm volatile(WCLK_IF_(0, "fence.acq_rel.gpu;")::"r"((wclk_u32)wanted) : "memory");
}

// Each lane gives a time of its own, or 0. They go on together.
WCLK_INLINE_ void sleep_until(wclk_u64 ns) {
    asm volatile("{ .reg .pred p; .reg .b32 lanes; .reg .b64 now; activemask.b32 lanes;"
                 "LOOK: mov.u64 now, %%globaltimer; setp.lt.u64 p, now, %0; vote.sync.any.pred p, p, lanes;"
                 "@p nanosleep.u32 100; @p bra.uni LOOK; }" ::"l"(ns)
                 : "memory");
}

// Gives the key's place among `count` words, or ~0 if others have them all. Open addressing from `first`: the first to
// need a place takes one that is 0, and later ones mostly find it with one load through L1.
WCLK_INLINE_ wclk_u32 find_key(bool wanted, wclk_u64 words, wclk_u32 count, wclk_u32 first, wclk_u64 key) {
    wclk_u32 place;
    asm volatile("{ .reg .pred p; .reg .b32 place, lanes; .reg .b64 at, held;"
                 "mov.b32 place, ~0; setp.eq.u32 p, %1, 0; @p bra.uni DONE;"
                 "mov.b32 place, %4; mad.wide.u32 at, place, 8, %2; ld.global.ca.u64 held, [at];"
                 "setp.eq.u64 p, held, %5; @p bra DONE; activemask.b32 lanes;"
                 "PROBE: .pragma \"nounroll\"; mad.wide.u32 at, place, 8, %2; ld.global.ca.u64 held, [at];"
                 "setp.eq.u64 p, held, 0; @p atom.global.cas.b64 held, [at], 0, %5;"
                 "setp.eq.u64 p, held, 0; setp.eq.or.u64 p, held, %5, p; @p bra FOUND;"
                 "add.u32 place, place, 1; setp.eq.u32 p, place, %3; selp.b32 place, 0, place, p;"
                 "setp.ne.u32 p, place, %4; @p bra PROBE; mov.b32 place, ~0;"
                 "FOUND: bar.warp.sync lanes; DONE: mov.b32 %0, place; }"
                 : "=r"(place)
                 : "r"((wclk_u32)wanted), "l"(words), "r"(count), "r"(first), "l"(key));
    return place;
}

// These two give 0 if it is not wanted.
WCLK_INLINE_ wclk_u64 exchange(bool wanted, wclk_u64 address, wclk_u64 value) {
    wclk_u64 old = 0;
    asm volatile(WCLK_IF_(1, "atom.global.exch.b64 %0, [%2], %3;")
                 : "+l"(old)
                 : "r"((wclk_u32)wanted), "l"(address), "l"(value));
    return old;
}

WCLK_INLINE_ wclk_u64 fetch_add(bool wanted, wclk_u64 address, wclk_u64 value) {
    wclk_u64 old = 0;
    asm volatile(WCLK_IF_(1, "atom.global.add.u64 %0, [%2], %3;")
                 : "+l"(old)
                 : "r"((wclk_u32)wanted), "l"(address), "l"(value));
    return old;
}

WCLK_INLINE_ void raise_to(bool wanted, wclk_u64 address, wclk_u64 value) {
    asm volatile(WCLK_IF_(0, "red.global.max.u64 [%1], %2;")::"r"((wclk_u32)wanted), "l"(address), "l"(value));
}

// Likewise, and gives whether the word rose. Those that come later mostly see that with one load through L1.
WCLK_INLINE_ bool is_first_to_raise(bool wanted, wclk_u64 address, wclk_u64 value) {
    wclk_u64 held = ~0ULL;
    asm volatile(WCLK_IF_(1, "ld.global.ca.u64 %0, [%2]; setp.lt.u64 p, %0, %3; @p atom.global.max.u64 %0, [%2], %3;")
                 : "+l"(held)
                 : "r"((wclk_u32)wanted), "l"(address), "l"(value));
    return held < value;
}

WCLK_INLINE_ void add(bool wanted, wclk_u64 address, long long value) {
    asm volatile(WCLK_IF_(0, "red.global.add.u64 [%1], %2;")::"r"((wclk_u32)wanted), "l"(address), "l"(value));
}

} // namespace wclk_detail

#undef WCLK_SPECIAL_REGISTER_
#undef WCLK_IF_
#endif
