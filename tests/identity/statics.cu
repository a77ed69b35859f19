// Compiled twice with -rdc and linked into one cubin, which then has two of each symbol.
#include <warpclock/device.cuh>

static __global__ void alike(int *out) {
    WCLK_KERNEL();
    WCLK_SCOPE("add");
    *out += 1000;
}

static __global__ void unlike(int *out) {
    WCLK_KERNEL();
    WCLK_SCOPE("add");
#ifdef LONGER
    *out += 9000;
#else
    *out += 1000;
#endif
}

void launch_both(int *out) {
    alike<<<1, 1>>>(out);
    unlike<<<1, 1>>>(out);
}
