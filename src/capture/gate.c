#include "capture/gate.h"

#include "capture/thread.h"

#include <unistd.h>

enum { BLOCKED_NS = 250000000, WATCH_US = 20000, FORCE_US = 100 };
enum { CLOSED_FOR_A_PASS = 2 }; /* a warp writes 1 */

static _Atomic uint32_t *word_of(const wclk_gate *gate) {
    return gate->word.memory;
}

bool wclk_gate_is_closed(wclk_gate *gate) {
    if (!word_of(gate) || *word_of(gate) == 0)
        return false;
    gate->was_closed = true;
    return true;
}

bool wclk_gate_awaits_pass(const wclk_gate *gate) {
    return word_of(gate) && *word_of(gate) == CLOSED_FOR_A_PASS;
}

void wclk_gate_open(wclk_gate *gate) {
    if (wclk_gate_is_closed(gate))
        *word_of(gate) = 0;
}

void wclk_gate_abandon(wclk_gate *gate) {
    gate->is_abandoned = true;
    wclk_gate_open(gate);
}

/* Each launch that it lets through closes the gate again. */
static void *watch(void *argument) {
    wclk_gate *gate = argument;
    for (int eager_turns = 0; !gate->is_stopping; eager_turns -= eager_turns > 0) {
        if ((gate->is_abandoned || wclk_copier_blocked_ns(gate->copier) > BLOCKED_NS) && wclk_gate_is_closed(gate)) {
            wclk_gate_open(gate);
            eager_turns = WATCH_US / FORCE_US;
        }
        (void)usleep(eager_turns > 0 ? FORCE_US : WATCH_US);
    }
    return NULL;
}

wclk_status wclk_gate_init(wclk_gate *gate, const wclk_copier *copier, bool is_waited_for) {
    gate->copier = copier;
    WCLK_TRY(wclk_pinned_new(&gate->word, (size_t)getpagesize()));
    if (!gate->word.address)
        return WCLK_CU(cuMemAlloc, &gate->stand_in, sizeof(uint32_t));
    gate->has_watchdog = is_waited_for && wclk_start_thread(&gate->watchdog, watch, gate) == 0;
    return WCLK_OK;
}

void wclk_gate_free(wclk_gate *gate, bool has_context) {
    gate->is_stopping = true;
    if (gate->has_watchdog)
        (void)pthread_join(gate->watchdog, NULL);
    gate->has_watchdog = false;
    wclk_gate_open(gate);
    if (gate->stand_in && has_context)
        (void)wclk_cu.cuMemFree(gate->stand_in);
    wclk_pinned_free(&gate->word, has_context);
}

void wclk_gate_close_on(const wclk_gate *gate, CUstream stream) {
    if (gate->has_watchdog && !gate->is_abandoned)
        (void)wclk_cu.cuMemsetD8Async(gate->word.address, CLOSED_FOR_A_PASS, 1, stream);
}

void wclk_gate_put_on(const wclk_gate *gate, CUstream stream) {
    if (gate->has_watchdog && !gate->is_abandoned)
        (void)wclk_cu.cuStreamWaitValue32(stream, gate->word.address, 0, CU_STREAM_WAIT_VALUE_EQ);
}
