/* A recording's stream as the verbs want it: filtered and, on request, with nesting worked out, markers' cost taken
 * off and iterations counted. Snapshots and kinds that this version does not know are never in it. */
#ifndef WCLK_QUERY_SCAN_H
#define WCLK_QUERY_SCAN_H

#include "format/cursor.h"
#include "query/filter.h"
#include "query/nesting.h"

typedef struct wclk_scan_options {
    const wclk_filter *filter;
    const wclk_progress *progress; /* may be NULL */
    bool nest;                     /* reads the recording twice */
    /* Implies `nest`. Takes the costs of wclk_nested off cycles, ps and self_cycles, never below 0; starts stay.
     * The scan fails if a device has no measured floor. */
    bool subtract_overhead;
    const wclk_gap *gaps; /* for each section, or NULL */
    bool count_iterations;
    /* Needs `nest`. Unless NULL, iterations start again in each span whose section matches, and are unknown outside. */
    const char *within;
    bool lists_roles;
    bool timers; /* visits timers' batches too; not with nesting or iterations */
} wclk_scan_options;

/* The spans of one batch that passed, lifetimes and overhead among them. There may be none. A lifetime
 * passes if any role of its warp does. */
typedef struct wclk_slice {
    wclk_batch batch;
    const wclk_nested *nested;   /* one a span, or NULL; spans that did not pass still count as children */
    const wclk_nesting *nesting; /* for wclk_nesting_path, or NULL */
    const uint64_t *iterations;  /* one a span, or NULL: how many of its section its warp had ended before */
    const uint32_t *roles;       /* with `lists_roles`: each that passes, of those that its warp has had so far */
    size_t role_count;
    /* With `subtract_overhead`: each span less only its floor, as it is if work in flight hid all markers inside it. */
    const wclk_timed_span *upper;
} wclk_slice;

/* `launch` may be NULL. It gets the launches that pass the kernel and launch filters, once for each stage. */
typedef struct wclk_visitor {
    void *context;
    wclk_status (*launch)(void *context, const wclk_launch *launch);
    wclk_status (*slice)(void *context, const wclk_slice *slice);
} wclk_visitor;

/* Fails as wclk_scan_check does, before it visits anything. */
wclk_status wclk_scan_spans(const wclk_recording *recording, const wclk_scan_options *options,
                            const wclk_visitor *visitor);

/* The same scan for a caller that sets the pace, with the parts of wclk_cursor_split. It borrows the options and the
 * visitor. Close it whatever the first returns; after a failure it can only be closed. */
typedef struct wclk_scanner wclk_scanner;
wclk_status wclk_scanner_open(wclk_scanner **scanner, const wclk_recording *recording, const wclk_scan_options *options,
                              const wclk_visitor *visitor);
wclk_status wclk_scanner_read(wclk_scanner *scanner, wclk_cursor *cursor);
void wclk_scanner_close(wclk_scanner *scanner);

/* Whether a slice depends on its warp's earlier batches. If not, several scanners may share the parts out. */
bool wclk_scan_follows_warps(const wclk_scan_options *options);

/* Fails with WCLK_ERR_ARGUMENT, and says why, if the answer would be partial because spans are only in histograms:
 * those of a chosen section, its kernel's lifetimes and launches, or with `nest` any section of that kernel. */
wclk_status wclk_scan_check(const wclk_recording *recording, const wclk_scan_options *options);

/* For extras that nobody asked for: where wclk_scan_spans would fail so, this leaves out each kernel that has any bins.
 */
wclk_status wclk_scan_stored(const wclk_recording *recording, const wclk_scan_options *options,
                             const wclk_visitor *visitor);

/* Sets the flag of each kernel that wclk_scan_stored leaves out. */
void wclk_flag_binned_kernels(const wclk_recording *recording, bool *is_binned);

/* `ps`, which `whole_cycles` took, cut down to `part_cycles`. */
static inline uint64_t wclk_part_ps(uint64_t ps, uint64_t part_cycles, uint64_t whole_cycles) {
    if (ps == WCLK_UNKNOWN_64 || part_cycles >= whole_cycles)
        return ps;
    return (uint64_t)((double)ps * (double)part_cycles / (double)whole_cycles + 0.5);
}

#endif
