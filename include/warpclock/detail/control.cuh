// A module's control symbol, and how the host API learns of it. Not a public interface.
#ifndef WARPCLOCK_DETAIL_CONTROL_CUH
#define WARPCLOCK_DETAIL_CONTROL_CUH

#include "ring.h"

typedef __align__(WCLK_CONTROL_ALIGNMENT) wclk_module_control wclk_aligned_control;

// One for each module, under exactly this name. Under -rdc many files make one module. A static symbol would be renamed
// there, under -ewp, and always by clang.
#if defined(__CUDACC_RDC__)
#if __cplusplus < 201703L
#pragma GCC system_header // C++14 has inline variables only as an extension
#endif
#define WCLK_CONTROL_LINKAGE_ inline
#elif defined(__CLANG_RDC__)
#define WCLK_CONTROL_LINKAGE_ __attribute__((weak))
#elif defined(__CUDACC_EWP__) || (defined(__clang__) && defined(__CUDA__))
#define WCLK_CONTROL_LINKAGE_ // the host's copy is local to its file all the same
#else
#define WCLK_CONTROL_LINKAGE_ static
#endif
// NOLINTNEXTLINE(misc-definitions-in-headers)
WCLK_CONTROL_LINKAGE_ __constant__ wclk_aligned_control wclk_control = {
    WCLK_RING_VERSION, 0, 0, 0, 0, 0, 0, 0, 0, {}, {}, {}, {}};

#ifndef __CUDACC_RTC__

#include "unit.h"

// Weak, so a program that does not link libwarpclock still links, and finds them null.
extern "C" {
__attribute__((weak, visibility("default"))) void wclk_unit_loaded(int (*locate)(void **), const char *file);
__attribute__((weak, visibility("default"))) void wclk_unit_unloading(int (*locate)(void **));
}

namespace wclk_detail {
namespace {

#ifdef __NVCC__
// Never launched. The runtime tells a kernel's module and not a variable's, and the module lists its kernels'
// registers.
__global__ void anchor() {}

cudaError_t locate_anchor(void **function) {
    return cudaGetFuncBySymbol((cudaFunction_t *)function, (const void *)anchor);
}
#else
cudaError_t locate_anchor(void **function) {
    *function = nullptr;
    return cudaSuccess;
}
#endif

// Only the runtime that this file was linked with knows the symbol, and a program may hold several. With no
// `address` it gives that runtime's last error, which may explain an empty run. If *address is not null it gives
// the anchor in place of the symbol.
int locate_control(void **address) {
    const cudaError_t earlier = cudaPeekAtLastError();
    if (!address)
        return earlier;
    const cudaError_t error = *address ? locate_anchor(address) : cudaGetSymbolAddress(address, wclk_control);
    if (earlier == cudaSuccess)
        (void)cudaGetLastError();
    return error;
}

volatile wclk_early_unit early_unit = {0, locate_control, __BASE_FILE__};

struct unit {
    unit() noexcept {
        if (wclk_unit_loaded)
            wclk_unit_loaded(locate_control, __BASE_FILE__);
        else
            early_unit.tag = WCLK_EARLY_TAG(reinterpret_cast<uintptr_t>(&early_unit));
    }
    ~unit() {
        if (wclk_unit_unloading)
            wclk_unit_unloading(locate_control);
    }
    unit(const unit &) = delete;
    unit &operator=(const unit &) = delete;
} this_unit;

} // namespace
} // namespace wclk_detail

#endif
#endif
