/* sched's tables as JSON. */
#ifndef WCLK_VIEWS_SCHED_JSON_H
#define WCLK_VIEWS_SCHED_JSON_H

#include "views/sched/sched.h"

#include <jansson.h>

/* Each gives a new reference, for wclk_json_print or for a page to embed; NULL if memory ran out. */
json_t *wclk_json_sched(const wclk_sched *sched);
json_t *wclk_json_sched_row(const wclk_sched *sched, const wclk_sched_table *table, size_t row);

#endif
