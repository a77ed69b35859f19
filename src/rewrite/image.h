/* The PTX in an image, which is what a program hands the driver: PTX itself, a cubin or a fatbin. */
#ifndef WCLK_REWRITE_IMAGE_H
#define WCLK_REWRITE_IMAGE_H

#include "core/cubin.h"
#include "rewrite/ptx.h"

/* The driver's calls give no size. This trusts the image's headers, so it is only for one that the driver has taken. It
 * looks through the wrapper that nvcc puts around a fatbin. */
wclk_cubin_bytes wclk_image_at(const void *address);

/* Whether a marker in Python has left a placeholder in it. Those languages' compilers compress nothing. */
bool wclk_image_has_placeholders(wclk_cubin_bytes image);

/* What runs. PTX for any other architecture may hold other code, by way of __CUDA_ARCH__. */
typedef struct wclk_image_target {
    uint32_t gpu;          /* 90 */
    uint32_t architecture; /* the virtual one that the kernel was compiled for */
} wclk_image_target;

/* Fails with WCLK_ERR_EMPTY if the image has no PTX for the target, and with WCLK_ERR_FORMAT if it is cut or foreign.
 * Free *ptx whatever this returns. */
wclk_status wclk_image_read(wclk_ptx *ptx, wclk_cubin_bytes image, wclk_image_target target);

#endif
