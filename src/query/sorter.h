/* Sorts any number of fixed-size records in little memory: sorted runs go to a nameless file under TMPDIR, and are
 * merged from there. */
#ifndef WCLK_QUERY_SORTER_H
#define WCLK_QUERY_SORTER_H

#include "core/array.h"

#include <stdint.h>
#include <stdio.h>

/* Set the first three and zero the rest. It holds one run, and then 256 records of each. */
typedef struct wclk_sorter {
    size_t record_bytes;
    size_t run_records;
    int (*order)(const void *, const void *);
    WCLK_ARRAY(char) run;
    FILE *file;
    uint64_t filed_records;
} wclk_sorter;

wclk_status wclk_sorter_add(wclk_sorter *sorter, const void *record);

/* Gives `take` every record in order. Call it once. */
wclk_status wclk_sorter_drain(wclk_sorter *sorter, wclk_status (*take)(void *context, const void *record),
                              void *context);

void wclk_sorter_free(wclk_sorter *sorter);

#endif
