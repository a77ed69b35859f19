#include "capture/drain.h"

#include "capture/thread.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PERIOD_NS = 20000000,
    GATE_POLL_NS = 500000,
    COURTESY_NS = 200000,   /* a launch that met a pass in the driver would take some 100 microseconds */
    DROWSY_NS = 1000000000, /* after a pass, for which a sleeping drain still looks at the gate often */
    AWAKE_NS = 5000000,     /* the first launch of a thread that has slept is tens of microseconds slower */
    MOST_PASSES_A_REQUEST = 3
};

typedef struct wclk_drain_job {
    void (*call)(wclk_pass_state *passes, struct wclk_drain_job *job);
    wclk_status (*run)(wclk_pass_state *passes, void *argument);
    void *argument;
    bool is_done;
    wclk_status status;
    char message[1024];
} job;

wclk_status wclk_drain_failure(const wclk_drain *drain) {
    const wclk_status end = drain->end;
    return end == WCLK_OK || end == WCLK_DONE ? WCLK_OK : wclk_fail(end, "%s", drain->failure_message);
}

static void end_with(wclk_drain *drain, wclk_status status) {
    if (status != WCLK_DONE) {
        (void)snprintf(drain->failure_message, sizeof drain->failure_message, "%s", wclk_error_message());
        wclk_pass_give_up(&drain->passes, status);
    }
    wclk_gate_abandon(&drain->passes.gate);
    drain->end = status;
}

static void serve_requests(wclk_drain *drain) {
    const uint64_t asked = drain->asked;
    const wclk_pass_kind kind = drain->wants_final      ? WCLK_PASS_FINAL
                                : drain->wants_thorough ? WCLK_PASS_THOROUGH
                                                        : WCLK_PASS_QUICK;
    int passes = asked > drain->served && kind != WCLK_PASS_FINAL ? MOST_PASSES_A_REQUEST : 1;
    drain->wants_thorough = drain->wants_final = false;
    (void)pthread_mutex_unlock(&drain->lock);
    wclk_status status = WCLK_OK;
    do
        status = wclk_pass_make(&drain->passes, kind);
    while (status == WCLK_OK && drain->passes.decoder.is_behind && --passes > 0);
    if (status != WCLK_OK || (kind == WCLK_PASS_FINAL && !wclk_pass_has_all(&drain->passes)))
        end_with(drain, status == WCLK_OK ? WCLK_DONE : status);
    (void)pthread_mutex_lock(&drain->lock);
    drain->served = asked;
}

static void do_job(wclk_drain *drain) {
    job *next = drain->job;
    (void)pthread_mutex_unlock(&drain->lock);
    next->call(&drain->passes, next);
    (void)pthread_mutex_lock(&drain->lock);
    next->is_done = true;
    drain->job = NULL;
}

static bool is_pass_due(wclk_drain *drain, uint64_t now_ns, uint64_t began_ns) {
    const wclk_decoder *decoder = &drain->passes.decoder;
    if (drain->asked > drain->served)
        return now_ns >= drain->not_before_ns;
    if (drain->is_resting)
        return false;
    return wclk_gate_is_closed(&drain->passes.gate) ||
           (!wclk_pass_has_all(&drain->passes) && (decoder->is_pressed || now_ns - began_ns >= PERIOD_NS));
}

/* A launch does not wake the thread, which would cost it a system call. */
static void *work(void *argument) {
    wclk_drain *drain = argument;
    uint64_t began_ns = wclk_host_ns(); /* the last pass */
    uint64_t passed_ns = began_ns;
    wclk_is_working = true;
    (void)pthread_mutex_lock(&drain->lock);
    while (!drain->is_stopping && drain->end == WCLK_OK) {
        const uint64_t now_ns = wclk_host_ns();
        if (drain->job) {
            do_job(drain);
        } else if (is_pass_due(drain, now_ns, began_ns)) {
            serve_requests(drain);
            began_ns = now_ns;
            passed_ns = wclk_host_ns();
        } else {
            const uint64_t poll_ns = now_ns - passed_ns < DROWSY_NS ? GATE_POLL_NS : PERIOD_NS;
            wclk_condition_wait(&drain->has_work, &drain->lock,
                                drain->asked > drain->served ? drain->not_before_ns : now_ns + poll_ns);
            continue;
        }
        (void)pthread_cond_broadcast(&drain->has_done);
    }
    (void)pthread_mutex_unlock(&drain->lock);
    return NULL;
}

wclk_status wclk_drain_start(wclk_drain *drain) {
    drain->process = getpid();
    (void)pthread_mutex_init(&drain->lock, NULL);
    wclk_condition_init(&drain->has_work);
    wclk_condition_init(&drain->has_done);
    drain->has_thread = wclk_start_thread(&drain->thread, work, drain) == 0;
    return drain->has_thread ? WCLK_OK : wclk_fail(WCLK_ERR_MEMORY, "no thread can be started for the drain");
}

bool wclk_drain_stop(wclk_drain *drain) {
    if (!drain->has_thread || drain->process != getpid())
        return !drain->has_thread;
    (void)pthread_mutex_lock(&drain->lock);
    drain->is_stopping = true;
    (void)pthread_cond_signal(&drain->has_work);
    (void)pthread_mutex_unlock(&drain->lock);
    for (;;) {
        const struct timespec limit = wclk_timespec_of(wclk_unix_ns() + PERIOD_NS);
        if (pthread_timedjoin_np(drain->thread, NULL, &limit) == 0)
            break;
        if (wclk_copier_blocked_ns(&drain->passes.copier) > DROWSY_NS)
            return false;
    }
    drain->has_thread = false;
    wclk_status running = WCLK_OK;
    (void)atomic_compare_exchange_strong(&drain->end, &running, WCLK_DONE);
    return true;
}

static uint64_t ask(wclk_drain *drain, bool is_thorough) {
    (void)pthread_mutex_lock(&drain->lock);
    if (drain->asked == drain->served || is_thorough)
        drain->not_before_ns = is_thorough ? 0 : wclk_host_ns() + COURTESY_NS;
    const uint64_t request = ++drain->asked;
    drain->wants_thorough |= is_thorough;
    (void)pthread_mutex_unlock(&drain->lock);
    (void)pthread_cond_signal(&drain->has_work);
    return request;
}

uint64_t wclk_drain_ask(wclk_drain *drain) {
    return ask(drain, false);
}

static void stay_awake(wclk_drain *drain, uint64_t request) {
    const uint64_t until_ns = wclk_host_ns() + AWAKE_NS;
    (void)pthread_mutex_unlock(&drain->lock);
    while (drain->served < request && drain->end == WCLK_OK && wclk_host_ns() < until_ns)
        (void)sched_yield();
    (void)pthread_mutex_lock(&drain->lock);
}

static void await_change(wclk_drain *drain) {
    wclk_condition_wait(&drain->has_done, &drain->lock, wclk_host_ns() + PERIOD_NS);
}

wclk_status wclk_drain_await(wclk_drain *drain, uint64_t request, uint64_t patience_ns) {
    bool is_blocked = false;
    (void)pthread_mutex_lock(&drain->lock);
    if (drain->served < request && drain->not_before_ns != 0) {
        drain->not_before_ns = 0;
        (void)pthread_cond_signal(&drain->has_work);
    }
    stay_awake(drain, request);
    while (drain->served < request && drain->end == WCLK_OK &&
           !(is_blocked = wclk_copier_blocked_ns(&drain->passes.copier) > patience_ns))
        await_change(drain);
    (void)pthread_mutex_unlock(&drain->lock);
    if (is_blocked)
        return wclk_fail(WCLK_ERR_BUSY, "a CUDA call that waits for the device keeps the drain out of the driver");
    return wclk_drain_failure(drain);
}

wclk_status wclk_drain_catch_up(wclk_drain *drain, uint64_t patience_ns) {
    return wclk_drain_await(drain, ask(drain, true), patience_ns);
}

/* Under `record`, libwarpclock has the agent's thread run its jobs, and each has messages of its own. */
static void call_job(wclk_pass_state *passes, job *own) {
    own->status = wclk_pass_run(passes, own->run, own->argument);
    (void)snprintf(own->message, sizeof own->message, "%s", wclk_error_message());
}

wclk_status wclk_drain_run(wclk_drain *drain, wclk_status (*run)(wclk_pass_state *passes, void *argument),
                           void *argument) {
    job own = {.call = call_job, .run = run, .argument = argument};
    (void)pthread_mutex_lock(&drain->lock);
    while (!own.is_done && drain->end == WCLK_OK) {
        drain->job = drain->job ? drain->job : &own;
        (void)pthread_cond_signal(&drain->has_work);
        await_change(drain);
    }
    drain->job = drain->job == &own ? NULL : drain->job;
    (void)pthread_mutex_unlock(&drain->lock);
    if (own.is_done)
        return own.status == WCLK_OK ? WCLK_OK : wclk_fail(own.status, "%s", own.message);
    return drain->end == WCLK_DONE ? wclk_fail(WCLK_ERR_CUDA, "the recording has ended") : wclk_drain_failure(drain);
}

wclk_status wclk_drain_finish(wclk_drain *drain, uint64_t patience_ns) {
    WCLK_TRY(wclk_drain_catch_up(drain, patience_ns));
    (void)pthread_mutex_lock(&drain->lock);
    drain->wants_final = true;
    (void)pthread_mutex_unlock(&drain->lock);
    return wclk_drain_catch_up(drain, patience_ns);
}

void wclk_drain_rest(wclk_drain *drain) {
    (void)pthread_mutex_lock(&drain->lock);
    drain->is_resting = true;
    (void)pthread_mutex_unlock(&drain->lock);
    (void)wclk_drain_catch_up(drain, DROWSY_NS);
}
