/* Records one CUDA context: its arena, its modules and its drains. Both the host API and the agent are made of it.
 * One thread at a time may use it, between wclk_driver_enter and wclk_driver_leave. */
#ifndef WCLK_RECORDER_CONTEXT_H
#define WCLK_RECORDER_CONTEXT_H

#include "recorder/live.h"
#include "recorder/modules.h"
#include "recorder/ties.h"

typedef struct wclk_context {
    wclk_session *session;
    wclk_arena arena;
    wclk_modules modules;
    wclk_decoder decoder;
    wclk_ties ties;
    _Atomic(wclk_live *) live; /* NULL unless it can be drained while kernels run */
    CUdeviceptr reserve;       /* room for calibrating later, since the program may take all other memory */
    bool is_calibrated;
    bool is_paused;
    _Atomic CUresult fault; /* a kernel's, once it is known */
    int64_t timer_ahead_ns; /* of the host's monotonic clock, roughly */
} wclk_context;

/* All that the driver says of the current context's GPU. The strings are in `text`. */
typedef struct wclk_device_text {
    char name[256];
    char uuid[48];
} wclk_device_text;
wclk_status wclk_describe_current_device(wclk_device *device, wclk_device_text *text);

/* Allocates the arena in the current context. On failure nothing is left to free. */
wclk_status wclk_context_open(wclk_context *context, wclk_session *session);

/* As wclk_modules_attach. `function` may be NULL; otherwise it is one of the module's, and is described too. */
wclk_status wclk_context_attach(wclk_context *context, CUdeviceptr control, CUfunction function, uint32_t *module);

/* Waits for all the work of the current context, and leaves any capture valid. A kernel's failure is its own. */
wclk_status wclk_wait_for_device(void);

/* Measures the timers unless that has been done. The device should be idle. */
wclk_status wclk_context_calibrate(wclk_context *context);

/* Calibrates, and makes ready to drain while kernels run; if `is_live`, also begins to. The device should be idle. */
wclk_status wclk_context_stand_by(wclk_context *context, bool is_live);

/* For a wclk_arena_image. */
uint64_t wclk_context_near_ns(const wclk_context *context);

/* Launches from now on are not recorded, or are again. No instrumented kernel should be running. */
wclk_status wclk_context_set_paused(wclk_context *context, bool is_paused);

/* Moves the arena's spans to the session. No instrumented kernel may be running or be launched meanwhile. */
wclk_status wclk_context_drain(wclk_context *context);

/* After a failure: keeps what a live drain holds and, if a kernel has faulted, a snapshot. Leaves this thread's message
 * alone. */
void wclk_context_give_up(wclk_context *context);

/* Detaches the modules, waits for their kernels and frees the arena. */
void wclk_context_close(wclk_context *context);

/* For a context that the driver has destroyed, with its memory. Calls no CUDA function. */
void wclk_context_forget(wclk_context *context);

#endif
