/* A trial times five launches of one shape: two of a twin, two of its original, and one of the twin again. It gives the
 * slowdown from the second of each pair, if the others show that all did the same work. Any thread may call these. */
#ifndef WCLK_AGENT_TWINS_TRIALS_H
#define WCLK_AGENT_TWINS_TRIALS_H

#include "agent/twins/twin.h"

enum { AGENT_TRIAL_STEPS = 5 };

typedef struct agent_trial_step {
    uint32_t trial; /* 0 for a launch that is in none */
    uint32_t index;
} agent_trial_step;

static inline bool agent_trial_runs_original(agent_trial_step step) {
    return step.trial != 0 && (step.index == 2 || step.index == 3);
}

/* `kernel` is the catalog's. Gives 0 if kernels cannot be timed. */
uint32_t agent_trials_begin(const agent_twin *twin, uint32_t kernel, bool is_lean);

/* Around a step's launch call. The second tells the catalog of a call that is not recorded. */
void agent_trials_launching(agent_trial_step step, uint32_t correlation);
void agent_trials_launched(agent_trial_step step, bool has_succeeded);

/* A launch of a twin, in a trial or not. */
void agent_trials_count(uint32_t kernel, bool is_lean);

/* After the last time has come: gives each kernel's baseline the times of the median trial of the twin that made most
 * of its launches. */
void agent_trials_finish(void);

#endif
