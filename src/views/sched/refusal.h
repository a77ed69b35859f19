/* Why an input is beyond sched, kept as a result: the HTML report shows it in place of the tables. */
#ifndef WCLK_VIEWS_SCHED_REFUSAL_H
#define WCLK_VIEWS_SCHED_REFUSAL_H

#include "core/status.h"

typedef struct wclk_refusal {
    char text[512]; /* "" unless the input was refused */
} wclk_refusal;

/* Stores the reason, and fails with it. */
wclk_status wclk_refuse(wclk_refusal *refusal, wclk_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
