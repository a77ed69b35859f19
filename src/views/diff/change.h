/* How much a statistic changed between two samples, with an interval that takes launches, not spans, as independent.
 *
 * The interval is a bootstrap over groups of launches. Group i of both sides is drawn together, so what the sides'
 * launches share, such as a cold start or a cycle of problem sizes, cancels; if they share nothing, that costs only
 * degrees of freedom. */
#ifndef WCLK_VIEWS_DIFF_CHANGE_H
#define WCLK_VIEWS_DIFF_CHANGE_H

#include "core/histogram.h"

#include <stddef.h>

enum { WCLK_MIN_REPLICATES = 3, WCLK_MAX_REPLICATES = 64 };

/* One section's durations on one side. A zeroed one is empty. */
typedef struct wclk_sample {
    wclk_histogram all;
    wclk_histogram *groups; /* `all`, split among runs of consecutive launches; none is empty. There may be none. */
    size_t group_count;
    bool has_only_mean; /* `all` holds the mean in place of each value, so its percentiles are not known */
} wclk_sample;

typedef struct wclk_change {
    double before;
    double after;
    double change; /* after / before - 1: infinite from 0 */
    double low;    /* the 95% interval of `change`; NaN if a side has fewer than WCLK_MIN_REPLICATES groups */
    double high;
    /* The change that 97.5% of resamples reach, which for up to three groups means each. Few launches widen the
     * interval for want of evidence; they do not lower this, so a gate on it is no softer for three than for one. */
    double steady_change;
} wclk_change;

/* The bootstrap's draws for each number of groups, made when first needed. A zeroed one is empty. */
typedef struct wclk_resamples {
    struct wclk_draws *draws[WCLK_MAX_REPLICATES + 1];
} wclk_resamples;

/* Fills one change for each of `percents`, where NaN stands for the mean. Neither sample is empty. The same samples
 * always give the same result. A figure that is not known is NaN. */
wclk_status wclk_changes_of(wclk_resamples *resamples, const wclk_sample *before, const wclk_sample *after,
                            const double *percents, size_t count, wclk_change *changes);

void wclk_resamples_free(wclk_resamples *resamples);

/* Drops the empty groups, and adds the rest to `all`. */
wclk_status wclk_sample_finish(wclk_sample *sample);
void wclk_sample_free(wclk_sample *sample);

#endif
