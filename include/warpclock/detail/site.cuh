// Gives each marker a name without a table or a registration. Not a public interface.
#ifndef WARPCLOCK_DETAIL_SITE_CUH
#define WARPCLOCK_DETAIL_SITE_CUH

#include "state.cuh"

namespace wclk_detail {

#ifdef __CUDACC_DEBUG__
enum { is_debug_build = 1 };
#else
enum { is_debug_build = 0 };
#endif

template <wclk_u32 TextBytes>
struct site {
    wclk_site_head head;
    char text[TextBytes];
};

__host__ __device__ constexpr wclk_u32 string_bytes(const char *text) {
    wclk_u32 length = 0;
    while (text[length])
        length++;
    return length + 1;
}

__host__ __device__ constexpr const char *text_or_empty(const char *text = "") {
    return text;
}

// A copy, because a name such as Op::name may live in host memory.
template <wclk_u32 NameBytes, wclk_u32 FileBytes, wclk_u32 LabelBytes>
__host__ __device__ constexpr site<NameBytes + FileBytes + LabelBytes>
describe(wclk_u32 use, const char *name, const char *file, wclk_u32 line, const char *label) {
    site<NameBytes + FileBytes + LabelBytes> made = {
        {WCLK_SITE_MAGIC, use, line, NameBytes, FileBytes, LabelBytes, is_debug_build}, {}};
    for (wclk_u32 i = 0; i < NameBytes; i++)
        made.text[i] = name[i];
    for (wclk_u32 i = 0; i < FileBytes; i++)
        made.text[NameBytes + i] = file[i];
    for (wclk_u32 i = 0; i < LabelBytes; i++)
        made.text[NameBytes + FileBytes + i] = label[i];
    return made;
}

WCLK_INLINE_ wclk_u32 site_of(const void *pointer) {
    return (bank_offset(pointer) - control_address()) & 0xffff;
}

} // namespace wclk_detail

// Declares the description that `pointer` is to point to.
#define WCLK_DESCRIBE_(pointer, use, name, label)                                                                      \
    static constexpr __device__ auto WCLK_JOIN_(pointer, _text) =                                                      \
        ::wclk_detail::describe<::wclk_detail::string_bytes(name), sizeof(__FILE__),                                   \
                                ::wclk_detail::string_bytes(label)>(use, name, __FILE__, __LINE__, label)

// clang takes a lambda for host code too, and would export a second copy of each static in it.
#if defined(__clang__) && defined(__CUDA__)
#define WCLK_DEVICE_LAMBDA_ [=] __device__()
#else
#define WCLK_DEVICE_LAMBDA_ [=]
#endif

// Only a lambda can declare a static inside an expression.
#define WCLK_SITE_IN_LAMBDA_(name)                                                                                     \
    (WCLK_DEVICE_LAMBDA_ {                                                                                             \
        WCLK_DESCRIBE_(wclk_site_, WCLK_SITE_MARKER, name, "");                                                        \
        static __constant__ const void *const wclk_site_ = &wclk_site__text;                                           \
        return ::wclk_detail::site_of(&wclk_site_);                                                                    \
    }())

// There __func__ would name the lambda, so the name is taken outside it. NVRTC has no statement expressions for that.
#ifdef __CUDACC_RTC__
#define WCLK_SITE_ WCLK_SITE_IN_LAMBDA_
#else
#define WCLK_SITE_(name)                                                                                               \
    __extension__({                                                                                                    \
        constexpr const char *wclk_name_ = (name);                                                                     \
        WCLK_SITE_IN_LAMBDA_(wclk_name_);                                                                              \
    })
#endif

#endif
