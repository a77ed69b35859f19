/* Two runs compared section by section, for any format to print. */
#ifndef WCLK_VIEWS_DIFF_DIFF_H
#define WCLK_VIEWS_DIFF_DIFF_H

#include "query/scan.h"
#include "views/diff/change.h"

enum { WCLK_BEFORE, WCLK_AFTER, WCLK_SIDES };
enum { WCLK_MAX_MEASURES = 8 };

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
} wclk_measures;

#define WCLK_USUAL_MEASURES                                                                                            \
    { {{"p50", 50, NAN}, {"p99", 99, NAN}, {"mean", NAN, NAN}}, 3 }

/* Reads gates such as "p50=5%,p99.9=20%", and adds any statistic that is new. */
wclk_status wclk_gates_parse(wclk_measures *measures, const char *text);

typedef enum wclk_verdict {
    WCLK_UNGATED,
    WCLK_PASSED,
    WCLK_UNSTEADY, /* above its limit because of a few launches only, so it passes */
    WCLK_FAILED
} wclk_verdict;

typedef struct wclk_diff_side {
    const wclk_section *section; /* NULL if this side has no span of it */
    uint64_t launches;           /* of its kernel; for a timer, its own calls */
    wclk_sample sample;
} wclk_diff_side;

typedef struct wclk_diff_row {
    const char *kernel;
    const char *name;
    bool in_cycles; /* else in picoseconds */
    wclk_diff_side sides[WCLK_SIDES];
    wclk_change changes[WCLK_MAX_MEASURES]; /* one for each measure, if it is matched */
    wclk_verdict verdicts[WCLK_MAX_MEASURES];
} wclk_diff_row;

/* Set the first five, which it borrows, and zero the rest. */
typedef struct wclk_diff {
    const char *files[WCLK_SIDES];
    const wclk_recording *recordings[WCLK_SIDES];
    const wclk_filter *filter;
    const wclk_measures *measures;
    const wclk_progress *progress;  /* may be NULL */
    WCLK_ARRAY(wclk_diff_row) rows; /* by kernel and line; the matched ones first */
    size_t matched;
    size_t failures;
    wclk_catalog warnings; /* its diagnostics: both recordings', then its own */
} wclk_diff;

/* Free it whatever this returns. Having no section in common is a failure; a failed gate is not. */
wclk_status wclk_diff_build(wclk_diff *diff);
void wclk_diff_free(wclk_diff *diff);

/* The section of the run after, or of the run before if only that has it. */
static inline const wclk_section *wclk_diff_section(const wclk_diff_row *row) {
    return row->sides[row->sides[WCLK_AFTER].section ? WCLK_AFTER : WCLK_BEFORE].section;
}

static inline bool wclk_diff_is_timer(const wclk_diff_row *row) {
    return wclk_section_is_timer(wclk_diff_section(row));
}

#endif
