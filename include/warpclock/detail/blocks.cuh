// The blocks of markers.h, each as one asm statement. Not a public interface.
#ifndef WARPCLOCK_DETAIL_BLOCKS_CUH
#define WARPCLOCK_DETAIL_BLOCKS_CUH

#define WCLK_PTX_SIGN "%%"
#if defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1202
#define WCLK_PTX_ANY_BIT(to, operands, join, also) "lop3." join ".b32 t|" #to ", " operands ", " #also ";"
#endif
#include "markers.h"
#include "state.cuh"

#if __CUDA_ARCH__ >= 800
#define WCLK_AWAIT_BARRIER_ WCLK_PTX_AWAIT_BARRIER_SM80
#define WCLK_KEEP_ WCLK_PTX_KEEP_SM80
#else
#define WCLK_AWAIT_BARRIER_ WCLK_PTX_AWAIT_BARRIER_SM75
#define WCLK_KEEP_ WCLK_PTX_KEEP_SM75
#endif
#if __CUDA_ARCH__ >= 900
#define WCLK_GROUP_ WCLK_PTX_GROUP_SM90
#else
#define WCLK_GROUP_ WCLK_PTX_GROUP_SM75
#endif

// clang-format off

// An operand cannot be a predicate. ptxas sees through the words that stand in for them.
#define WCLK_DECLARE_STATE_ \
    "{ .reg .b64 wclk_cursor; .reg .b32 wclk_key, wclk_entry, wclk_bank, wclk_kernel; .reg .pred wclk_stores;"
#define WCLK_LOAD_STATE_ \
    "mov.b64 wclk_cursor, %0; mov.b32 wclk_key, %1; setp.ne.u32 wclk_stores, %2, 0; mov.b32 wclk_entry, %3;" \
    "mov.b32 wclk_bank, %4;"
#define WCLK_SAVE_STATE_ "mov.b64 %0, wclk_cursor; mov.b32 %1, wclk_key; selp.b32 %2, 1, 0, wclk_stores;"

#define WCLK_RUN_ENTER_(text) \
    asm volatile(WCLK_DECLARE_STATE_ "mov.b32 wclk_bank, %4; mov.b32 wclk_kernel, %5; mov.pred wclk_stores, 0;" \
                 text WCLK_SAVE_STATE_ "mov.b32 %3, wclk_entry; }" \
                 : "=l"(ring.cursor), "=r"(ring.key), "=r"(stores), "=r"(ring.entry) \
                 : "r"(control_address()), "r"(kernel))

#define WCLK_RUN_PUT_(text) \
    asm volatile(WCLK_DECLARE_STATE_ WCLK_LOAD_STATE_ \
                 ".reg .b64 wclk_a, wclk_b; .reg .b32 wclk_head, wclk_value;" \
                 ".reg .pred wclk_wanted, wclk_valued, wclk_is_span, wclk_is_role;" \
                 "mov.b64 wclk_a, %5; mov.b64 wclk_b, %6; mov.b32 wclk_head, %7; mov.b32 wclk_value, %8;" \
                 "setp.ne.u32 wclk_wanted, %9, 0; setp.ne.u32 wclk_valued, %10, 0;" \
                 "setp.eq.u32 wclk_is_span, %11, " WCLK_N_(WCLK_KIND_SPAN) ";" \
                 "setp.eq.u32 wclk_is_role, %11, " WCLK_N_(WCLK_KIND_ROLE) ";" text WCLK_SAVE_STATE_ "}" \
                 : "+l"(ring.cursor), "+r"(ring.key), "+r"(stores) \
                 : "r"(ring.entry), "r"(control_address()), "l"(record.a), "l"(record.b), "r"(record.head), \
                   "r"(record.value), "r"((wclk_u32)record.is_wanted), "r"((wclk_u32)record.is_valued), "n"(Kind))

#define WCLK_RUN_EXIT_(text) \
    asm volatile(WCLK_DECLARE_STATE_ WCLK_LOAD_STATE_ "mov.b32 wclk_kernel, %5;" text "}" \
                 :: "l"(ring.cursor), "r"(ring.key), "r"((wclk_u32)ring.stores), "r"(ring.entry), \
                    "r"(control_address()), "r"(kernel))

// clang-format on

namespace wclk_detail {

WCLK_INLINE_ void await_barrier() {
    asm volatile("{ .reg .b32 wclk_bank; mov.b32 wclk_bank, %0;" WCLK_AWAIT_BARRIER_ "}" ::"r"(control_address())
                 : "memory");
}

WCLK_INLINE_ wclk_u64 read_cycles() {
    wclk_u64 cycles;
    asm volatile("{ .reg .b64 x;" WCLK_PTX_CLOCK(x) "mov.b64 %0, x; }" : "=l"(cycles)::"memory");
    return cycles;
}

WCLK_INLINE_ timer_readings read_timers() {
    timer_readings now;
    asm volatile("{ .reg .b64 x, y;" WCLK_PTX_TIMERS(x, y) "mov.b64 %0, x; mov.b64 %1, y; }"
                 : "=l"(now.cycles), "=l"(now.ns)::"memory");
    return now;
}

WCLK_INLINE_ bool is_recorded(wclk_u32 kernel) {
    wclk_u32 is_on;
    asm volatile(WCLK_DECLARE_STATE_ "mov.b32 wclk_bank, %1; mov.b32 wclk_kernel, %2;" WCLK_PTX_CHOOSE(
                     WCLK_GROUP_) "mov.b32 %0, wclk_entry; }"
                 : "=r"(is_on)
                 : "r"(control_address()), "r"(kernel));
    return is_on != 0;
}

// NOLINTBEGIN(bugprone-branch-clone): it does not compare the text of asm statements

// None of these says that it changes memory: the arena is reached by asm alone, so the compiler need not fear that a
// marker's store changes the kernel's data.
template <bool IsLean>
WCLK_INLINE_ ring_state enter_ring(wclk_u32 kernel) {
    ring_state ring;
    wclk_u32 stores;
    if (IsLean)
        WCLK_RUN_ENTER_(WCLK_PTX_LEAN_ENTER(WCLK_AWAIT_BARRIER_, WCLK_GROUP_));
    else
        WCLK_RUN_ENTER_(WCLK_PTX_ENTER(WCLK_AWAIT_BARRIER_, WCLK_GROUP_));
    ring.stores = IsLean && stores != 0;
    return ring;
}

template <bool IsLean, int Kind>
WCLK_INLINE_ void put_record(ring_state &ring, const timed_record &record) {
    wclk_u32 stores = ring.stores;
    if (IsLean)
        WCLK_RUN_PUT_(WCLK_PTX_LEAN_PUT);
    else
        WCLK_RUN_PUT_(WCLK_PTX_PUT(WCLK_AWAIT_BARRIER_));
    ring.stores = IsLean && stores != 0;
}

template <bool IsLean>
WCLK_INLINE_ void leave_ring(const ring_state &ring, wclk_u32 kernel) {
    if (IsLean)
        WCLK_RUN_EXIT_(WCLK_PTX_LEAN_EXIT(WCLK_AWAIT_BARRIER_, WCLK_KEEP_));
    else
        WCLK_RUN_EXIT_(WCLK_PTX_EXIT(WCLK_AWAIT_BARRIER_, WCLK_KEEP_));
}

// NOLINTEND(bugprone-branch-clone)

} // namespace wclk_detail

#endif
