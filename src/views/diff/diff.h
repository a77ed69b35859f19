/* Two runs compared kernel by kernel and section by section, for any format to print. */
#ifndef WCLK_VIEWS_DIFF_DIFF_H
#define WCLK_VIEWS_DIFF_DIFF_H

#include "query/scan.h"
#include "views/diff/change.h"
#include "views/diff/spool.h"

enum { WCLK_BEFORE, WCLK_AFTER, WCLK_SIDES };
enum { WCLK_MAX_MEASURES = 8, WCLK_MEAN_MEASURE = 2 };

extern const char *const wclk_side_names[WCLK_SIDES];

/* A statistic to compare. */
typedef struct wclk_measure {
    char name[24];  /* "mean", "p99.9" */
    double percent; /* NaN for the mean */
    double limit;   /* the change above which its gate fails, or NaN */
} wclk_measure;

typedef struct wclk_measures {
    wclk_measure items[WCLK_MAX_MEASURES];
    size_t count;
    double time_limit; /* for the mean of each kernel's time, or NaN */
} wclk_measures;

#define WCLK_USUAL_MEASURES                                                                                            \
    { {{"p50", 50, NAN}, {"p99", 99, NAN}, [WCLK_MEAN_MEASURE] = {"mean", NAN, NAN}}, 3, NAN }

/* Reads gates such as "time=5%,p99.9=20%", and adds any statistic that is new. */
wclk_status wclk_gates_parse(wclk_measures *measures, const char *text);

/* Rising in gravity. */
typedef enum wclk_verdict {
    WCLK_UNGATED,
    WCLK_PASSED,
    WCLK_UNSTEADY, /* above its limit because of a few launches only, so it passes */
    WCLK_FAILED
} wclk_verdict;

typedef struct wclk_outcome {
    wclk_change change;
    double limit; /* NaN if no gate applies */
    wclk_verdict verdict;
} wclk_outcome;

typedef struct wclk_pair_request {
    char *globs[WCLK_SIDES];
} wclk_pair_request;

typedef WCLK_ARRAY(wclk_pair_request) wclk_pair_requests;

/* Appends "A=B". */
wclk_status wclk_pair_requests_parse(wclk_pair_requests *requests, const char *text);
void wclk_pair_requests_free(wclk_pair_requests *requests);

typedef enum wclk_paired_by {
    WCLK_BY_NAME,
    WCLK_BY_REQUEST,
    WCLK_BY_CODE,
    WCLK_BY_BUILD,
    WCLK_BY_LABEL,
    WCLK_BY_TEMPLATE,
    WCLK_BY_BEING_ALONE
} wclk_paired_by;

typedef struct wclk_kernel_pair {
    const char *names[WCLK_SIDES];
    wclk_paired_by by;
} wclk_kernel_pair;

/* In the order of a kernel's rows. A timer is a section. */
typedef enum wclk_subject { WCLK_OF_TIME, WCLK_OF_TAIL, WCLK_OF_SECTION } wclk_subject;

typedef struct wclk_diff_side {
    const wclk_kernel *kernel;   /* NULL if this side has no value for the row */
    const wclk_section *section; /* NULL then too, and for a kernel's time and tail */
    uint64_t launches;           /* of its kernel; for a timer, its own calls */
    uint64_t count;              /* of its values */
    wclk_spool_chain values;     /* by launch until the row has been compared, and then as one histogram */
    uint8_t doublings;           /* a group has 2^doublings launches */
    bool has_only_mean;          /* as in wclk_sample */
    bool is_all_zero;
} wclk_diff_side;

typedef struct wclk_diff_row {
    wclk_diff_side sides[WCLK_SIDES];
    const char *kernels[WCLK_SIDES]; /* the names of the pair; the same twice for a kernel that has no partner */
    const char *name;
    wclk_outcome *outcomes; /* one for each measure; NULL unless it is matched */
    wclk_subject subject;
    wclk_verdict verdict; /* the gravest of theirs; WCLK_FAILED if a gate applies and the run after lacks the row */
    bool in_cycles;       /* else in picoseconds */
} wclk_diff_row;

/* Where the rows' values are kept, and each side's that were last asked for. */
typedef struct wclk_diff_histograms {
    wclk_spool spool;
    wclk_histogram latest[WCLK_SIDES];
    wclk_status status; /* the first failure to read one back */
} wclk_diff_histograms;

/* Set the first seven, which it borrows, and zero the rest. */
typedef struct wclk_diff {
    const char *files[WCLK_SIDES];
    const wclk_recording
        *recordings[WCLK_SIDES]; /* counts will do; if they are one, only the requested pairs are compared */
    const wclk_filter *filter;
    const wclk_measures *measures;
    const wclk_pair_requests *requests;
    const wclk_progress *progress; /* may be NULL */
    size_t memory_bytes;           /* for histograms; the rest go to a temporary file */
    wclk_diff_histograms *histograms;
    WCLK_ARRAY(wclk_kernel_pair) pairs; /* but for those that their names made */
    WCLK_ARRAY(wclk_diff_row) rows;     /* by kernel, subject and line; the matched ones first */
    size_t matched;
    size_t failures;
    wclk_catalog warnings; /* its diagnostics: both recordings' and its own */
} wclk_diff;

/* Free it whatever this returns. Having nothing in common is a failure; a failed gate is not. */
wclk_status wclk_diff_build(wclk_diff *diff);
void wclk_diff_free(wclk_diff *diff);

/* Valid until the next call for this side. On failure it is empty, and histograms->status is set. */
const wclk_histogram *wclk_diff_histogram(const wclk_diff *diff, const wclk_diff_row *row, int side);

static inline bool wclk_diff_is_of_one_run(const wclk_diff *diff) {
    return diff->recordings[WCLK_BEFORE] == diff->recordings[WCLK_AFTER];
}

/* The run after, or the run before if only that has the row. */
static inline const wclk_diff_side *wclk_diff_latest(const wclk_diff_row *row) {
    return &row->sides[row->sides[WCLK_AFTER].kernel ? WCLK_AFTER : WCLK_BEFORE];
}

static inline bool wclk_diff_is_timer(const wclk_diff_row *row) {
    return wclk_diff_latest(row)->section && wclk_section_is_timer(wclk_diff_latest(row)->section);
}

static inline const char *wclk_diff_file(const wclk_diff_side *side) {
    return side->section ? side->section->file : side->kernel ? side->kernel->file : "";
}

static inline uint32_t wclk_diff_line(const wclk_diff_side *side) {
    return side->section ? side->section->line : side->kernel ? side->kernel->line : 0;
}

#endif
