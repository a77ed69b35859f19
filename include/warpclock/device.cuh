// Marks sections inside CUDA kernels. docs/macros.md is the reference.
//
//     __global__ void kernel(const float *in, float *out) {
//         WCLK_KERNEL();
//         wclk_span load = WCLK_BEGIN("load");
//         float x = in[threadIdx.x];
//         WCLK_END_AFTER(load, x);
//         WCLK_SCOPE("store");
//         out[threadIdx.x] = x;
//     }
//
// It needs no library and no host code. With no recorder present the markers store nothing.
#ifndef WARPCLOCK_DEVICE_CUH
#define WARPCLOCK_DEVICE_CUH

#if defined(WARPCLOCK_OFF_H) && !defined(WCLK_DISABLE)
#error "warpclock: a copy of off.h was included before <warpclock/device.cuh>. Include this header first"
#endif

#if defined(__CUDACC__) && !defined(WCLK_DISABLE)
#include "detail/control.cuh"
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750 && !defined(WCLK_DISABLE)
#warning "warpclock needs sm_75 or later: its markers are off for this architecture"
#endif

// The types, and the macros as they are wherever they record nothing.
#include "off.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750 && !defined(WCLK_DISABLE)
#include "detail/cursor.cuh"
#include "detail/marker.cuh"

#undef WCLK_KERNEL
#undef WCLK_ROLE
#undef WCLK_BEGIN
#undef WCLK_END
#undef WCLK_END_AFTER
#undef WCLK_PIN
#undef WCLK_VALUE
#undef WCLK_SCOPE
#undef WCLK_MARK
#undef WCLK_CTX
#undef WCLK_USE

#define WCLK_NEVER_ ::wclk_detail::never(wclk_here_)

// The name may be followed by a value, or by nothing.
#define WCLK_SITE_AND_VALUE_(...) WCLK_THIRD_(__VA_ARGS__, WCLK_WITH_VALUE_, WCLK_SITE_, )(__VA_ARGS__)
#define WCLK_THIRD_(first, second, third, ...) third
#define WCLK_WITH_VALUE_(name, value) WCLK_SITE_(name), (wclk_u32)(value)

// Once a warp, at the kernel's top or in the function or branch to be timed. Takes the warp's ring and records its
// lifetime, to the end of the enclosing block. It may be given a short name, to stand for the function's.
#define WCLK_KERNEL(...)                                                                                               \
    WCLK_DESCRIBE_(wclk_kernel_, ::wclk_detail::cursor::use, __PRETTY_FUNCTION__,                                      \
                   ::wclk_detail::text_or_empty(__VA_ARGS__));                                                         \
    static __constant__ wclk_kernel_site wclk_kernel_ = {&wclk_kernel__text, WCLK_KERNEL_FILTERED | WCLK_KERNEL_OFF};  \
    ::wclk_detail::cursor wclk_cursor_(::wclk_detail::bank_offset(&wclk_kernel_));                                     \
    WCLK_USE(::wclk_detail::context_of(wclk_cursor_))

// Names this warp's role.
#define WCLK_ROLE(name) ::wclk_detail::name_role(wclk_here_, WCLK_SITE_(name))

// Starts a span and gives it as a wclk_span. Spans may nest or overlap.
#define WCLK_BEGIN(name) ::wclk_detail::begin(wclk_here_, WCLK_SITE_(name))

// Ends it when the warp gets here. A barrier is waited for; loads in flight are not.
#define WCLK_END(span) ::wclk_detail::end(wclk_here_, span)

// Ends it once these values have arrived. Not for wgmma accumulators in flight, which it would serialise.
#define WCLK_END_AFTER(span, ...) ::wclk_detail::end_after(wclk_here_, span, __VA_ARGS__)

// Keeps the making of these variables before this point, and their use after it.
#define WCLK_PIN(...) ::wclk_detail::pin(WCLK_NEVER_, __VA_ARGS__)

// Attaches a 32-bit value to an open span.
#define WCLK_VALUE(span, value) ::wclk_detail::set_value(span, (wclk_u32)(value))

// A span to the end of the enclosing block. A value may follow the name.
#define WCLK_SCOPE(...)                                                                                                \
    const ::wclk_detail::scope WCLK_JOIN_(wclk_scope_, WCLK_UNIQUE_)(wclk_here_, WCLK_SITE_AND_VALUE_(__VA_ARGS__))

// An instant. A value may follow the name.
#define WCLK_MARK(...) ::wclk_detail::mark(wclk_here_, WCLK_SITE_AND_VALUE_(__VA_ARGS__))

// The warp's state, as a wclk_ctx to hand to other functions. It lasts as long as WCLK_KERNEL's block.
#define WCLK_CTX() (wclk_ctx(wclk_here_))

// Enables the markers in this scope.
#define WCLK_USE(context) const wclk_ctx wclk_here_ __attribute__((unused)) = (context)

#endif
#endif
