/* What a wclk_recorder of <warpclock/warpclock.h> holds. */
#ifndef WCLK_CAPTURE_HANDLE_H
#define WCLK_CAPTURE_HANDLE_H

#include "capture/standalone.h"
#include "capture/timers/timers.h"

#include <warpclock/warpclock.h>

/* Flags for the Python package alone. With the first, the agent is about to serve this recorder, and tells it of every
 * launch. With the second, the close may give WCLK_NONE_RAN of causes.h, whose message advises only for C++. With the
 * third, markers stay off until wclk_recorder_start. */
#define WCLK_RECORD_HOOKED (UINT64_C(1) << 48)
#define WCLK_RECORD_TELL_NONE_RAN (UINT64_C(1) << 49)
#define WCLK_RECORD_DEFERRED (UINT64_C(1) << 50)

struct wclk_recorder {
    const char *version; /* first, for an agent of another */
    CUcontext context;
    unsigned long long context_id; /* a reset gives the same handle another id */
    wclk_context *recorded;        /* its own, or the agent's */
    wclk_standalone *own;          /* NULL if it is the agent's */
    bool (*is_at_work)(void);      /* for the agent: whether this thread's driver calls are the library's */
    char *path;
    wclk_stream_position from;
    uint64_t kept_before; /* launches and batches that the agent had when this opened */
    bool is_live;
    bool tells_none_ran;
    bool is_closing;
    wclk_timer_set timers;
    struct wclk_recorder *next;
};

/* For the Python package alone. The first gives the options' path, completed with the rank. Before the second, modules
 * may be attached whose kernels are running. */
WCLK_API const char *wclk_recorder_path(const wclk_recorder *rec);
WCLK_API wclk_status wclk_recorder_start(wclk_recorder *rec);

static inline bool wclk_recorder_has_context(const wclk_recorder *rec) {
    unsigned long long id = 0;
    return wclk_cu.cuCtxGetId(rec->context, &id) == CUDA_SUCCESS && id == rec->context_id;
}

#endif
