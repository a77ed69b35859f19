// What the stand-in for the driver's compiler gives for a kernel, for its twin and for its lean twin.
#include "kernel/dialect.h"

#ifdef LEAN
#define WCLK_LEAN
#endif
#define __CUDACC_RTC__ // a module that the driver loads has no host code to announce it
#include "kernel/module.h"

#define NAP_NS (count + *loaded == 0 ? UINT64_C(20000000) : 0) // with no passes it takes long enough to be timed

extern "C" __global__ void work(const unsigned *loaded, unsigned count, char *build) {
#ifdef ORIGINAL
    sim_sleep(NAP_NS);
    *build = 'o';
#else
    WCLK_KERNEL();
    sim_sleep(2 * NAP_NS);
    for (unsigned i = 0; i < count + *loaded; i++)
        WCLK_SCOPE("loop");
    *build = wclk_detail::cursor::use == WCLK_SITE_LEAN_KERNEL ? 'l' : 'd';
#endif
}

extern "C" __global__ CUmodule sim_load_kernels(sim_image *image) {
    *image = sim::image_around(&wclk_control);
#ifdef ORIGINAL
    sim_set_resources(sim::function_of(work), 32, 0);
#else
    sim_set_resources(sim::function_of(work), 32, 16);
#endif
    return sim::this_module();
}
