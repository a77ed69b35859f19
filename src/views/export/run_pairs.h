/* Pairs one GPU's launches with the kernel events that another profiler saw of them.
 *
 * The two clocks may differ by more than the time between launches, so the nearest event is not to be trusted. Both
 * profilers read one GPU timer, though, and agree on the gaps. So a group of events votes for the one offset that puts
 * the most launches inside their events, and that offset is followed through the trace as it drifts. */
#ifndef WCLK_VIEWS_EXPORT_RUN_PAIRS_H
#define WCLK_VIEWS_EXPORT_RUN_PAIRS_H

#include "import/other_trace.h"

enum { WCLK_MAX_CLOCK_GAP_NS = 10000000 }; /* beyond the clock syncs' error */

/* Both lists are in order of start. */
typedef struct wclk_run_pairing {
    const wclk_kernel_run *launches;
    size_t launch_count;
    const wclk_kernel_run *events;
    size_t event_count;
    int64_t sync_error_ns;
    int64_t timeline_error_ns;
    void *context;
    /* `shift_ns` moves the launch inside the event. Each comes at most once. */
    wclk_status (*pair)(void *context, const wclk_kernel_run *launch, const wclk_kernel_run *event, int64_t shift_ns);
} wclk_run_pairing;

/* Sets *is_ambiguous if another offset would have done as well, and else leaves it. */
wclk_status wclk_pair_runs(const wclk_run_pairing *pairing, bool *is_ambiguous);

#endif
