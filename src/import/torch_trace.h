/* Reads a trace of PyTorch's profiler, and keeps its text so that it can be written out unchanged. */
#ifndef WCLK_IMPORT_TORCH_TRACE_H
#define WCLK_IMPORT_TORCH_TRACE_H

#include "import/other_trace.h"

typedef struct wclk_torch_trace {
    wclk_other_trace trace; /* an event's ordinal is its `pid` */
    WCLK_ARRAY(char) text;
    size_t events_end; /* where the bracket that closes traceEvents is */
    uint32_t last_id;  /* the highest id of a process or a thread, of those below 2^30 */
} wclk_torch_trace;

/* Succeeds only if it has a kernel event. Free the trace whatever this returns. */
wclk_status wclk_torch_trace_read(wclk_torch_trace *torch, const char *path);
void wclk_torch_trace_free(wclk_torch_trace *torch);

#endif
