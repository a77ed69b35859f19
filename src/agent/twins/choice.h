/* What runs in each launch of one kernel: its twin, its lean twin or, now and then, its original. Any thread may call
 * these. */
#ifndef WCLK_AGENT_TWINS_CHOICE_H
#define WCLK_AGENT_TWINS_CHOICE_H

#include "agent/twins/calls.h"
#include "agent/twins/trials.h"

typedef struct agent_choice agent_choice;

/* NULL if memory ran out. */
agent_choice *agent_choice_new(const agent_twin *twin);

/* If not `has_context`, the driver has unloaded the lean twin itself, and no CUDA function is called. */
void agent_choice_free(agent_choice *choice, bool has_context);

/* For a launch that the twin has been prepared for. Gives the function, and the launch's part in a trial. */
CUfunction agent_choice_make(agent_choice *choice, const wclk_plan *plan, const agent_twin_launch *launch,
                             agent_trial_step *step);

#endif
