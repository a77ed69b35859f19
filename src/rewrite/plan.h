/* What is to be added to kernels: the arguments of `record --auto` and `--lines`. A zeroed plan adds nothing. */
#ifndef WCLK_REWRITE_PLAN_H
#define WCLK_REWRITE_PLAN_H

#include "core/status.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WCLK_MOST_LINE_RANGES = 32, WCLK_RANGE_NAME_BYTES = 128 };

typedef struct wclk_line_range {
    char name[WCLK_RANGE_NAME_BYTES];
    char file[PATH_MAX]; /* the last parts of a path */
    uint32_t first;
    uint32_t last;
} wclk_line_range;

typedef struct wclk_plan {
    bool has_lifetimes; /* of every kernel. One that gets a section has its lifetime in any case. */
    bool has_loops;
    bool has_waits;
    size_t range_count;
    wclk_line_range ranges[WCLK_MOST_LINE_RANGES];
} wclk_plan;

/* Then only the markers of a kernel's own source are filled in. */
static inline bool wclk_plan_is_empty(const wclk_plan *plan) {
    return !plan->has_lifetimes && plan->range_count == 0;
}

/* From "loops,waits". */
wclk_status wclk_plan_add_list(wclk_plan *plan, const char *list);

/* From "NAME=FILE:A-B" or "NAME=FILE:A". */
wclk_status wclk_plan_add_range(wclk_plan *plan, const char *text);

/* `record` hands a plan to the agent as text in this variable: its list, and then a line for each range. The caller
 * frees the text, which is NULL if memory ran out. */
#define WCLK_PLAN_VARIABLE "WARPCLOCK_PLAN"
char *wclk_plan_text(const wclk_plan *plan);
wclk_status wclk_plan_read(wclk_plan *plan, const char *text);

bool wclk_line_range_is_in(const wclk_line_range *range, const char *path);

#endif
