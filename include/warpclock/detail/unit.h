/* What a file leaves in its data if libwarpclock was not there when it was loaded. Not a public interface. */
#ifndef WARPCLOCK_DETAIL_UNIT_H
#define WARPCLOCK_DETAIL_UNIT_H

#include <stdint.h>

typedef struct wclk_early_unit {
    uintptr_t tag; /* WCLK_EARLY_TAG of its own address, until the library has found it */
    int (*locate)(void **address);
    const char *file;
} wclk_early_unit;

#define WCLK_EARLY_TAG(address) ((address) ^ 0x74696e756b6c6377U)

#endif
