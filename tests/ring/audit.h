/* Holds what was decoded against what the GPU did. */
#ifndef WCLK_TESTS_RING_AUDIT_H
#define WCLK_TESTS_RING_AUDIT_H

#include "decoded.h"

typedef struct audit {
    /* Spans and marks */
    uint64_t emitted;
    uint64_t kept;
    uint64_t lost;        /* as the decoder counts them: dropped or set aside */
    uint64_t invented;    /* not one that was written, with its cycles, value and section; or it came twice */
    uint64_t misassigned; /* under another warp, kernel or role */
    uint64_t roleless;
    uint64_t disordered; /* it came before one that its warp ended earlier */
    uint64_t misgrouped; /* its launch is also another's, or has been split */

    uint64_t lifetimes;
    uint64_t partial_lifetimes;
    uint64_t
        false_lifetimes; /* of no warp; or whole, and not from its entry to its exit; or partial, and outside those */
    uint64_t whole_with_ptx_exit; /* some lanes ran no exit, so its end is not known */
    uint64_t second_lifetimes;    /* of a warp that had one */
    uint64_t outlying_warps; /* their launch has a time, which starts after they did or ends before they may have */

    double summed_end_ns;  /* over all that were kept: */
    double worst_end_ns;   /* how far a span's end lies from the truth */
    double worst_length;   /* a span's error in time, as a share of it */
    char first_fault[256]; /* in words */
} audit;

audit audit_spans(const gpu *device, const decoded *all);

#endif
