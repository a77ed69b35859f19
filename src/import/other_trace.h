/* Another profiler's trace of the same run, as far as placing spans in it needs. */
#ifndef WCLK_IMPORT_OTHER_TRACE_H
#define WCLK_IMPORT_OTHER_TRACE_H

#include "core/catalog.h"
#include "core/map.h"

/* A launch or an event. Times count from the trace's base. */
typedef struct wclk_kernel_run {
    int64_t start_ns;
    int64_t end_ns;
    uint64_t number;  /* a launch's number or an event's correlation; an event's may be unknown */
    uint32_t ordinal; /* of its GPU */
    uint32_t device;  /* of a launch */
    uint32_t name;    /* from wclk_other_trace_name */
    uint32_t grid[3]; /* zeros if it is not known */
} wclk_kernel_run;

typedef WCLK_ARRAY(wclk_kernel_run) wclk_kernel_runs;

typedef struct wclk_other_trace {
    const char *path;
    uint64_t base_unix_ns;
    int64_t start_ns; /* of all its events that last */
    int64_t end_ns;
    uint32_t rank;
    wclk_kernel_runs events;
    wclk_map names;
} wclk_other_trace;

/* One id for all spellings of a kernel's name, which differ in return type, namespaces and arguments of either kind. */
wclk_status wclk_other_trace_name(wclk_other_trace *trace, const char *name, uint32_t *id);
void wclk_other_trace_free(wclk_other_trace *trace);

/* Whether the trace can be of the process that has this device. */
bool wclk_other_trace_covers(const wclk_other_trace *trace, const wclk_catalog *catalog, uint32_t device);

#endif
