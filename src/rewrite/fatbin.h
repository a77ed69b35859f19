/* A fatbin: nvcc's container of cubins and PTX. Its layout is not documented; this is what CUDA 12 and 13 write. */
#ifndef WCLK_REWRITE_FATBIN_H
#define WCLK_REWRITE_FATBIN_H

#include "core/cubin.h"

#define WCLK_WRAPPER_MAGIC 0x466243b1 /* of what nvcc puts around one */
#define WCLK_FATBIN_MAGIC 0xba55ed50
enum { WCLK_FATBIN_HEADER_BYTES = 16, WCLK_FATBIN_PTX = 1, WCLK_FATBIN_CUBIN = 2 };

typedef struct wclk_fatbin_entry {
    uint32_t kind;
    uint32_t architecture;
    char variant;             /* the 'a' of sm_90a, the 'f' of sm_100f, or 0 */
    wclk_cubin_bytes options; /* for assembling PTX */
    wclk_cubin_bytes stored;
    uint64_t flags;
    uint64_t unpacked_bytes;
} wclk_fatbin_entry;

typedef WCLK_ARRAY(wclk_fatbin_entry) wclk_fatbin_entries;

/* The size of the whole, from its header. */
uint64_t wclk_fatbin_bytes(wclk_cubin_bytes header);

/* Appends the entries, which point into the fatbin. Fails with WCLK_ERR_FORMAT if it is cut short. */
wclk_status wclk_fatbin_list(wclk_cubin_bytes fatbin, wclk_fatbin_entries *entries);

/* The caller frees *contents, whatever this returns. */
wclk_status wclk_fatbin_unpack(const wclk_fatbin_entry *entry, unsigned char **contents, size_t *bytes);

#endif
