/* Which of a kernel's parameters decide its branches. Two launches that agree in those and in their sizes take the same
 * paths, and so have the same spans, unless a branch depends on something else, such as a loaded value. */
#ifndef WCLK_REWRITE_STEERING_H
#define WCLK_REWRITE_STEERING_H

#include "rewrite/graph.h"

enum { WCLK_MOST_STEERING_FIELDS = 24, WCLK_MOST_STEERING_BYTES = 128 };

typedef struct wclk_parameter_field {
    uint32_t parameter; /* its index */
    uint32_t offset;
    uint32_t bytes;
} wclk_parameter_field;

typedef struct wclk_steering {
    bool is_complete; /* no branch depends on anything but these, the sizes and the thread's place in the grid */
    uint32_t field_count;
    uint32_t bytes; /* of all fields */
    wclk_parameter_field fields[WCLK_MOST_STEERING_FIELDS];
} wclk_steering;

wclk_status wclk_steering_find(wclk_steering *steering, const wclk_graph *graph);

#endif
