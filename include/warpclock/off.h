/* warpclock's device macros, turned off: they make no code and evaluate no argument. It stands alone, so a project can
 * keep a copy and include that where warpclock is not installed. MIT licence. */
#ifndef WARPCLOCK_OFF_H
#define WARPCLOCK_OFF_H

#ifdef __CUDACC__
#define WCLK_ANYWHERE_ __host__ __device__
#else
#define WCLK_ANYWHERE_
#endif

namespace wclk_detail {
class cursor;

/* Named inside sizeof alone, so that an argument counts as used and must be valid, yet is never evaluated. nvcc takes a
 * parameter that is bound to a reference for one that is set and never used, and clang refuses an ellipsis on the GPU.
 */
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
WCLK_ANYWHERE_ char accept(...);
#else
template <class... T>
WCLK_ANYWHERE_ char accept(const T &...);
#endif
} // namespace wclk_detail

/* Their fields are private. They are the same in the host's and the device's pass, so either may be a member of a
 * kernel's argument. */
struct __attribute__((unused)) wclk_span {
#if defined(WARPCLOCK_DEVICE_CUH) && !defined(WCLK_DISABLE)
    unsigned long long start_ = 0;
    unsigned site_ = 0;
    unsigned kind_ = 0;
    unsigned value_ = 0;
#endif
};

struct __attribute__((unused)) wclk_ctx {
#if defined(WARPCLOCK_DEVICE_CUH) && !defined(WCLK_DISABLE)
    wclk_detail::cursor *cursor_ = nullptr;
#endif
};

/* A scope takes a number even when it is off, so that the host's pass and the GPU's count alike. NVRTC has no counter.
 */
#ifdef __COUNTER__
#define WCLK_UNIQUE_ __COUNTER__
#else
#define WCLK_UNIQUE_ __LINE__
#endif

#define WCLK_PASTE_(a, b) a##b
#define WCLK_JOIN_(a, b) WCLK_PASTE_(a, b)
#define WCLK_IGNORE_(...) ((void)sizeof(::wclk_detail::accept(__VA_ARGS__)))

#define WCLK_KERNEL(...) WCLK_IGNORE_(__VA_ARGS__)
#define WCLK_ROLE(name) WCLK_IGNORE_(name)
#define WCLK_BEGIN(name) (WCLK_IGNORE_(name), wclk_span())
#define WCLK_END(span) WCLK_IGNORE_(span)
#define WCLK_END_AFTER(span, ...) WCLK_IGNORE_(span, __VA_ARGS__)
#define WCLK_PIN(...) WCLK_IGNORE_(__VA_ARGS__)
#define WCLK_VALUE(span, value) WCLK_IGNORE_(span, value)
#define WCLK_SCOPE(...) WCLK_IGNORE_(WCLK_UNIQUE_, __VA_ARGS__)
#define WCLK_MARK(...) WCLK_IGNORE_(__VA_ARGS__)
#define WCLK_CTX() (wclk_ctx())
#define WCLK_USE(context) WCLK_IGNORE_(context)

/* An ELF note, no code: with it a recorder that finds no markers can say why. */
#if defined(WCLK_DISABLE) && defined(__CUDACC__) && !defined(__CUDA_ARCH__) && defined(__ELF__)
__asm__(".pushsection .note.warpclock, \"a\", %note\n.balign 4\n.long 12, 0, 1\n.asciz \"warpclock-0\"\n.popsection");
#endif

#endif
