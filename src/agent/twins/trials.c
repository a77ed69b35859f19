#include "agent/twins/trials.h"

#include "agent/idle.h"
#include "agent/kernel_times.h"
#include "agent/process.h"
#include "core/order.h"

enum { MARKED_STEP = 1, ORIGINAL_STEP = 3, TOLERANCE_NS = 1500 /* of code that runs cold */, TOLERANCE_PARTS = 10 };

typedef struct trial {
    agent_context *context;
    uint32_t kernel;
    bool is_lean;
    uint32_t correlations[AGENT_TRIAL_STEPS];
    wclk_baseline result;
} trial;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards these two; taken after the session's */
static WCLK_ARRAY(trial) trials;
static WCLK_ARRAY(int64_t) lean_leads; /* by kernel: its lean launches less its default ones */

uint32_t agent_trials_begin(const agent_twin *twin, uint32_t kernel, bool is_lean) {
    if (!agent_kernel_times_can_sample())
        return 0;
    const trial made = {twin->context, kernel, is_lean, .result = twin->baseline};
    (void)pthread_mutex_lock(&lock);
    const uint32_t number = WCLK_PUSH(trials, made) == WCLK_OK ? (uint32_t)trials.count : 0;
    (void)pthread_mutex_unlock(&lock);
    return number;
}

/* Turning CUPTI's timing on or off may keep the drain out of the driver, and launches that wait at the gate would then
 * be let through to a full arena. */
static void let_launches_through(agent_trial_step step) {
    (void)pthread_mutex_lock(&lock);
    agent_context *context = trials.items[step.trial - 1].context;
    (void)pthread_mutex_unlock(&lock);
    agent_let_launches_through(context);
}

void agent_trials_launching(agent_trial_step step, uint32_t correlation) {
    if (step.trial == 0)
        return;
    (void)pthread_mutex_lock(&lock);
    trials.items[step.trial - 1].correlations[step.index] = correlation;
    (void)pthread_mutex_unlock(&lock);
    let_launches_through(step);
    agent_kernel_times_begin_sample(correlation);
}

void agent_trials_launched(agent_trial_step step, bool has_succeeded) {
    wclk_session *session = NULL;
    if (step.trial == 0)
        return;
    let_launches_through(step);
    agent_kernel_times_end_sample();
    if (!has_succeeded || !agent_trial_runs_original(step) || agent_process_session(&session) != WCLK_OK)
        return;
    (void)pthread_mutex_lock(&session->lock);
    (void)pthread_mutex_lock(&lock);
    session->catalog.kernels.items[trials.items[step.trial - 1].kernel].unrecorded_calls++;
    (void)pthread_mutex_unlock(&lock);
    (void)pthread_mutex_unlock(&session->lock);
}

void agent_trials_count(uint32_t kernel, bool is_lean) {
    (void)pthread_mutex_lock(&lock);
    while (lean_leads.count <= kernel && WCLK_PUSH(lean_leads, 0) == WCLK_OK)
        continue;
    if (kernel < lean_leads.count)
        lean_leads.items[kernel] += is_lean ? 1 : -1;
    (void)pthread_mutex_unlock(&lock);
}

/* Gives whether it counts. */
static bool judge(trial *t) {
    uint64_t ns[AGENT_TRIAL_STEPS];
    for (uint32_t i = 0; i < AGENT_TRIAL_STEPS; i++)
        ns[i] = agent_kernel_times_sampled_ns(t->correlations[i]);
    for (uint32_t i = 0; i < AGENT_TRIAL_STEPS; i++) {
        const uint64_t own_ns = ns[agent_trial_runs_original((agent_trial_step){1, i}) ? ORIGINAL_STEP : MARKED_STEP];
        if (ns[i] == 0 || wclk_max(ns[i], own_ns) - wclk_min(ns[i], own_ns) > own_ns / TOLERANCE_PARTS + TOLERANCE_NS)
            return false;
    }
    t->result.ns = ns[ORIGINAL_STEP];
    t->result.marked_ns = ns[MARKED_STEP];
    return t->kernel < lean_leads.count && t->is_lean == (lean_leads.items[t->kernel] > 0);
}

static int by_kernel_and_slowdown(const void *left, const void *right) {
    const trial *a = left;
    const trial *b = right;
    WCLK_ORDER_BY(a->kernel, b->kernel);
    WCLK_ORDER_BY(wclk_slowdown(&a->result), wclk_slowdown(&b->result));
    return 0;
}

/* Works on a copy, since the program's threads may still be in a trial. */
static void give_medians(wclk_catalog *catalog, trial *good) {
    size_t count = 0;
    for (size_t i = 0; i < trials.count; i++) {
        good[count] = trials.items[i];
        count += judge(&good[count]);
    }
    qsort(good, count, sizeof *good, by_kernel_and_slowdown);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && good[end].kernel == good[first].kernel)
            end++;
        wclk_baseline *baseline = &catalog->kernels.items[good[first].kernel].baseline;
        const wclk_baseline *median = &good[(first + end) / 2].result;
        if (!wclk_baseline_is_known(baseline))
            *baseline = *median;
        baseline->ns = median->ns;
        baseline->marked_ns = median->marked_ns;
        baseline->calls = end - first;
    }
}

void agent_trials_finish(void) {
    wclk_session *session = NULL;
    (void)pthread_mutex_lock(&lock);
    const bool has_any = trials.count > 0;
    (void)pthread_mutex_unlock(&lock);
    if (!has_any || agent_process_session(&session) != WCLK_OK)
        return;
    (void)pthread_mutex_lock(&session->lock);
    (void)pthread_mutex_lock(&lock);
    trial *good = calloc(trials.count, sizeof *good);
    if (good)
        give_medians(&session->catalog, good);
    free(good);
    (void)pthread_mutex_unlock(&lock);
    (void)pthread_mutex_unlock(&session->lock);
}
