/* A report's numbers, for any format to print. */
#ifndef WCLK_VIEWS_REPORT_REPORT_H
#define WCLK_VIEWS_REPORT_REPORT_H

#include "core/sync_lines.h"
#include "query/grids.h"
#include "query/group.h"
#include "views/explain/explain.h"
#include "views/report/between.h"
#include "views/report/outliers.h"

enum {
    WCLK_MAX_GROUPS = 1 << 16, /* of all sections together */
    /* Self time takes a scan. Up to this many spans that is quick, so it is done unasked. */
    WCLK_QUICK_SCAN_SPANS = 2000000
};

#define WCLK_SORT_NAMES "line|name|total|self|count|mean|p50|p90|p99|max"

typedef enum wclk_sort_by {
    WCLK_SORT_LINE, /* children follow their parent */
    WCLK_SORT_NAME,
    WCLK_SORT_TOTAL,
    WCLK_SORT_SELF,
    WCLK_SORT_COUNT,
    WCLK_SORT_MEAN,
    WCLK_SORT_P50,
    WCLK_SORT_P90,
    WCLK_SORT_P99,
    WCLK_SORT_MAX
} wclk_sort_by;

typedef struct wclk_query {
    wclk_filter filter;
    wclk_between between; /* its names are NULL unless pairs of marks are to replace the sections */
    wclk_keys by;
    const char *within; /* a glob of the sections in whose spans iterations start again, or NULL */
    wclk_sort_by sort;
    uint64_t outliers;
    bool self; /* work out self time at any size */
    bool subtract_overhead;
} wclk_query;

/* The statistics of a section, or of one group of its spans. A figure that is not known is NaN. */
typedef struct wclk_span_stats {
    wclk_group group;
    uint32_t group_id; /* dense, among those of all sections */
    wclk_section_summary summary;
    wclk_section_summary upper; /* with overhead subtracted, the most that its spans can have taken without markers */
    wclk_overlap overlap;
    double other_roles_cycles; /* of lifetimes by role: those of warps that had this role, and ended in another */
    double share;              /* of the summed lifetimes of the same warps, with each cycle counted once */
    double self_share;
    double self_cycles; /* sums */
    double self_ns;
    bool overlaps_unchecked; /* unchecked spans sum to more than their warps lived, so there is no share */
    uint64_t self_count;     /* spans whose self time is known */
} wclk_span_stats;

typedef struct wclk_section_row {
    uint32_t section;
    uint32_t parent; /* the section that directly holds every one of its spans, or WCLK_UNKNOWN_32 */
    uint32_t depth;  /* how many rows above it are its ancestors; 0 unless sorted by line */
    wclk_span_stats all;
    WCLK_ARRAY(wclk_span_stats) groups;
    size_t slowest_group; /* the index of the highest mean */
    double slowest_ratio; /* of that to the whole section's */
} wclk_section_row;

/* What markers cost a kernel's warps. Zeroed if nothing has counted it. */
typedef struct wclk_marker_tally {
    double warp_cycles; /* summed lifetimes, with no overhead subtracted */
    double cycles;
    double outer_cycles; /* those outside every section, if the kernel has an uncovered_share */
    uint64_t most_spans; /* no warp has more */
} wclk_marker_tally;

typedef struct wclk_kernel_row {
    uint32_t kernel;
    wclk_kernel_summary launches; /* only the kernel and launch filters apply to these */
    double share;                 /* of the listed kernels' summed durations */
    double warp_cycles;           /* summed lifetimes */
    double uncovered_share;       /* of those, outside every section */
    wclk_marker_tally markers;
    double marker_share;       /* of warp time */
    double outer_marker_share; /* the part of that outside every section */
    bool fits_lean;
    size_t first_row;
    size_t row_count;
} wclk_kernel_row;

/* It borrows its recording and its query. */
typedef struct wclk_report {
    const wclk_recording *recording;
    const wclk_query *query;
    WCLK_ARRAY(wclk_kernel_row) kernels; /* the longest first */
    WCLK_ARRAY(wclk_section_row) rows;   /* kernel by kernel; sections with no spans are left out */
    WCLK_ARRAY(wclk_section_row) timers; /* the host's, the streams', then whole kernels; they have only times */
    wclk_outliers outliers;
    uint64_t *origin_ns; /* for each device, its earliest start among the outliers' candidates */
    wclk_grids grids;    /* empty unless blocks are shown */
    wclk_sync_lines sync_lines;
    wclk_explanation explanation;
    wclk_mark_pairing pairing;
    char *between_name;
    bool self_was_skipped; /* the recording is large and the query did not ask, though it could */
    wclk_catalog warnings; /* its diagnostics: the recording's, then the report's own */
} wclk_report;

/* `progress` may be NULL. Free the report whatever this returns. Filters that leave nothing are a failure. */
wclk_status wclk_report_build(wclk_report *report, const wclk_recording *recording, const wclk_query *query,
                              const wclk_progress *progress);
void wclk_report_free(wclk_report *report);

/* A section's name and kind (a wclk_kind_name, or "between") as this report shows them. */
const char *wclk_report_name(const wclk_report *report, uint32_t section);
const char *wclk_report_kind(const wclk_report *report, uint32_t section);

/* Whether its spans have a length: marks do not. */
bool wclk_report_is_timed(const wclk_report *report, uint32_t section);

/* Whether its groups are of different GPUs, whose clocks differ, so that they are compared by time. */
static inline bool wclk_report_compares_gpus(const wclk_report *report) {
    return wclk_keys_have(&report->query->by, WCLK_BY_RANK) || wclk_keys_have(&report->query->by, WCLK_BY_DEVICE);
}

/* Whether `warpclock where` has something to show. */
bool wclk_has_snapshot(const wclk_recording *recording);

/* How many warps' lifetimes it holds if no span or mark was made, as under `--auto lifetime`; otherwise 0. */
uint64_t wclk_lifetimes_alone(const wclk_recording *recording);

/* Time since the first of its device's spans that passed the filters, or WCLK_UNKNOWN_64. */
uint64_t wclk_outlier_at_ns(const wclk_report *report, const wclk_outlier *outlier);

/* NULL unless every span is in it: statistics of a part would pass for those of the whole. */
static inline const wclk_histogram *wclk_span_stats_cycles(const wclk_span_stats *stats) {
    return stats->summary.cycles.count == stats->summary.count ? &stats->summary.cycles : NULL;
}

static inline const wclk_histogram *wclk_span_stats_ps(const wclk_span_stats *stats) {
    return stats->summary.ps.count == stats->summary.count ? &stats->summary.ps : NULL;
}

/* Whether, with overhead subtracted, its summary is only the lower end of a range. */
static inline bool wclk_span_stats_is_range(const wclk_span_stats *stats) {
    return wclk_span_stats_cycles(stats) && stats->upper.cycles.sum > stats->summary.cycles.sum;
}

/* The share of its spans whose warps were split, or NaN. */
static inline double wclk_span_stats_split_share(const wclk_span_stats *stats) {
    const wclk_overlap *overlap = &stats->overlap;
    return overlap->checked == stats->summary.count ? (double)overlap->split / (double)overlap->checked : NAN;
}

/* What an empty section reads on the GPUs that ran these spans, or NaN. */
double wclk_span_stats_floor_cycles(const wclk_span_stats *stats);

#endif
