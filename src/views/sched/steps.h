/* How many intervals are open at each instant. Zero it, add the intervals, close it, then ask. An interval holds its
 * start and not its end. */
#ifndef WCLK_VIEWS_SCHED_STEPS_H
#define WCLK_VIEWS_SCHED_STEPS_H

#include "core/array.h"

#include <stdint.h>

typedef struct wclk_step {
    uint64_t at;
    int64_t level; /* from here to the next step; until the steps are closed, the change */
    double area;   /* under all the steps before */
} wclk_step;

typedef struct wclk_steps {
    WCLK_ARRAY(wclk_step) steps;
    int64_t peak;
    double area;
} wclk_steps;

wclk_status wclk_steps_add(wclk_steps *steps, uint64_t start, uint64_t end);

/* Levels above `ceiling` count as that, so with 1 the area is the length that the intervals cover. */
void wclk_steps_close(wclk_steps *steps, int64_t ceiling);

double wclk_steps_area_between(const wclk_steps *steps, uint64_t start, uint64_t end);

/* The area of `steps` at the times when `cover` has any interval open. */
double wclk_steps_area_within(const wclk_steps *steps, const wclk_steps *cover);

/* The last instant before which the area is at most `area`, counted from the first step. There has to be a step. */
double wclk_steps_time_of_area(const wclk_steps *steps, double area);

/* Leaves it empty. */
void wclk_steps_free(wclk_steps *steps);

#endif
