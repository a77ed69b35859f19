/* Which kernel of one run is compared with which of the other. */
#ifndef WCLK_VIEWS_DIFF_PAIR_H
#define WCLK_VIEWS_DIFF_PAIR_H

#include "views/diff/diff.h"
#include "views/diff/fingerprint.h"

/* A kernel with markers, the timer of a whole kernel, or all host or stream timers together. */
typedef struct wclk_pairable {
    const char *name;
    const wclk_kernel *kernel; /* for timers, the one that holds them all */
    uint32_t kind;             /* of its sections; it pairs only with its own kind */
    int side;
    bool is_paired;
    size_t first; /* these two are the caller's */
    size_t end;
    wclk_fingerprint code; /* only of a kernel that is named after a lambda */
    bool is_recognised;    /* it was paired by that, so its name says nothing */
} wclk_pairable;

typedef struct wclk_link {
    const wclk_pairable *sides[WCLK_SIDES];
    wclk_paired_by by;
} wclk_link;

typedef struct wclk_pairing {
    WCLK_ARRAY(wclk_pairable) kernels; /* no two have the same side, kind and name */
    WCLK_ARRAY(wclk_link) links;       /* a kernel may be in several */
} wclk_pairing;

/* Makes the links. Fails if a request fits no kernels, or is ambiguous. */
wclk_status wclk_pair_kernels(wclk_pairing *pairing, const wclk_diff *diff);

#endif
