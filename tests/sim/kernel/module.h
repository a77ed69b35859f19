// The real device headers on the stand-ins, and how the driver learns of a kernel.
#ifndef WCLK_TESTS_SIM_MODULE_H
#define WCLK_TESTS_SIM_MODULE_H

#include "kernel/blocks.h"
#include "kernel/ptx.h"

#include <type_traits>
#include <utility>

// The variable itself is only the image that each GPU gets a copy of.
#define wclk_control (*reinterpret_cast<const wclk_module_control *>(sim_warp.bank + control_address()))
#include <warpclock/device.cuh>
#undef wclk_control

namespace sim {

template <class... Parameters, size_t... Index>
void call_with(void (*kernel)(Parameters...), const sim_arguments *arguments, std::index_sequence<Index...>) {
    (void)arguments;
    kernel(*reinterpret_cast<const Parameters *>(arguments->value[Index])...);
}

template <class... Parameters>
void call(void (*address)(), const sim_arguments *arguments) {
    call_with(reinterpret_cast<void (*)(Parameters...)>(address), arguments, std::index_sequence_for<Parameters...>());
}

template <class T>
constexpr size_t parameter_bytes() {
    constexpr size_t bytes = sizeof(T); // NOLINT(bugprone-sizeof-expression): T is often a pointer
    static_assert(bytes <= SIM_PARAMETER_BYTES && std::is_trivially_copyable_v<T>);
    return bytes;
}

inline CUmodule this_module() {
    const sim_image image = image_around(&wclk_control);
    return sim_module_of(&image);
}

template <class... Parameters>
CUfunction function_of(void (*kernel)(Parameters...)) {
    const sim_image image = image_around(&wclk_control);
    const sim_kernel described = {
        reinterpret_cast<void (*)()>(kernel), call<Parameters...>, {parameter_bytes<Parameters>()...}};
    return sim_function_of(&image, &described);
}

} // namespace sim

#endif
