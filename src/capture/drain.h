/* The thread that moves one context's spans to the session, pass after pass, while kernels run. It never waits for a
 * kernel. Any thread may call these, without the session's lock. */
#ifndef WCLK_CAPTURE_DRAIN_H
#define WCLK_CAPTURE_DRAIN_H

#include "capture/pass.h"

typedef struct wclk_drain {
    wclk_pass_state passes; /* the thread's alone, but for what that says */
    pid_t process;

    pthread_mutex_t lock; /* guards the rest; never held during a pass or a job */
    pthread_cond_t has_work;
    pthread_cond_t has_done;
    pthread_t thread;
    bool has_thread;
    bool is_stopping;
    bool is_resting;
    bool wants_thorough;
    bool wants_final;
    uint64_t asked; /* requests for a pass, and those of them that have been served */
    _Atomic uint64_t served;
    uint64_t not_before_ns; /* for a request that nobody awaits */
    struct wclk_drain_job *job;
    _Atomic wclk_status end; /* WCLK_OK while it runs, then WCLK_DONE or its failure */
    char failure_message[1024];
} wclk_drain;

/* `drain` is zeroed but for its `passes`, which are open, and must stay where it is. */
wclk_status wclk_drain_start(wclk_drain *drain);

/* Gives false if the thread is held in the driver: then nothing that it uses may be freed. */
bool wclk_drain_stop(wclk_drain *drain);

/* Asks for a pass, and gives the request's number. Unless that is awaited, the pass first leaves the program a moment
 * for its next launch. */
uint64_t wclk_drain_ask(wclk_drain *drain);

/* These wait. They give the drain's failure, if it has had one, and WCLK_ERR_BUSY once the driver has shut its thread
 * out for `patience_ns`. */
#define WCLK_FOREVER UINT64_MAX
wclk_status wclk_drain_await(wclk_drain *drain, uint64_t request, uint64_t patience_ns);

/* Returns once the recording has the spans that had ended before the call. */
wclk_status wclk_drain_catch_up(wclk_drain *drain, uint64_t patience_ns);

/* Has the thread call `run` between two passes, with the context entered. */
wclk_status wclk_drain_run(wclk_drain *drain, wclk_status (*run)(wclk_pass_state *passes, void *argument),
                           void *argument);

/* Catches up, ends all warps and launches as they stand, and makes no more passes unless it has all of them. */
wclk_status wclk_drain_finish(wclk_drain *drain, uint64_t patience_ns);

/* For a process that is exiting, under whom the driver may shut down: passes are made only on request from now on. */
void wclk_drain_rest(wclk_drain *drain);

/* The drain's failure, with its message, or WCLK_OK. */
wclk_status wclk_drain_failure(const wclk_drain *drain);

#endif
