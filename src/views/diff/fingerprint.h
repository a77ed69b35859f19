/* Recognises a kernel's machine code in another run. Its build's hash cannot: that follows the places of markers and
 * constants, which move with any edit to the module. */
#ifndef WCLK_VIEWS_DIFF_FINGERPRINT_H
#define WCLK_VIEWS_DIFF_FINGERPRINT_H

#include "core/catalog.h"

typedef struct wclk_fingerprint {
    uint32_t shape;     /* of the instructions without any number; 0 if the kernel has no listing */
    uint32_t constants; /* of the immediates that are too large to be a marker's place in a module of usual size */
} wclk_fingerprint;

wclk_status wclk_fingerprint_of(const wclk_catalog *catalog, const wclk_kernel *kernel, wclk_fingerprint *fingerprint);

#endif
