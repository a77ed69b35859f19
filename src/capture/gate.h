/* Holds queued launches back while the arena is low on room. A warp's exit sets a word of host memory, streams wait for
 * it to be 0, and the drain clears it. Any thread may call these. */
#ifndef WCLK_CAPTURE_GATE_H
#define WCLK_CAPTURE_GATE_H

#include "capture/copier.h"
#include "capture/pinned.h"

#include <pthread.h>

typedef struct wclk_gate {
    wclk_pinned word;
    CUdeviceptr stand_in; /* for the warps to set, where the word cannot be pinned */
    const wclk_copier *copier;
    atomic_bool was_closed;
    atomic_bool is_abandoned;
    atomic_bool is_stopping;
    bool has_watchdog;
    pthread_t watchdog;
} wclk_gate;

/* `gate` is zeroed. Only if it `is_waited_for` does it get a watchdog: a thread that opens it while the driver shuts
 * `copier` out, since the call that does so may be waiting for a held launch. Free it whatever this returns. */
wclk_status wclk_gate_init(wclk_gate *gate, const wclk_copier *copier, bool is_waited_for);
void wclk_gate_free(wclk_gate *gate, bool has_context);

/* For wclk_module_control. */
static inline CUdeviceptr wclk_gate_address(const wclk_gate *gate) {
    return gate->word.address ? gate->word.address : gate->stand_in;
}

bool wclk_gate_is_closed(wclk_gate *gate);
void wclk_gate_open(wclk_gate *gate);

/* For when nothing drains any more: it stays open from now on. */
void wclk_gate_abandon(wclk_gate *gate);

/* Closes it once the stream's earlier work has ended, so that a pass comes before its later work. */
void wclk_gate_close_on(const wclk_gate *gate, CUstream stream);

/* Whether that is why it is closed. */
bool wclk_gate_awaits_pass(const wclk_gate *gate);

/* What is queued on the stream next waits while the gate is closed. The caller does not. */
void wclk_gate_put_on(const wclk_gate *gate, CUstream stream);

#endif
