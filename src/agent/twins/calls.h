/* `record --auto` and `--lines`: a kernel's twin, with markers, is launched in its place. These are all that the rest
 * of the agent calls, and without those options they do nothing. */
#ifndef WCLK_AGENT_TWINS_CALLS_H
#define WCLK_AGENT_TWINS_CALLS_H

#include "agent/calls.h"
#include "agent/launches.h"
#include "rewrite/plan.h"

/* Before the hooks are installed. */
wclk_status agent_twins_start(void);

/* What is to follow a driver call's own handler, or NULL. */
agent_handler agent_twins_handler_for(const char *name);

typedef struct agent_twin_launch {
    agent_stream stream;
    uint32_t grid[3]; /* zeroed if it is not known */
    uint32_t block[3];
    uint32_t shared_bytes;
    void **parameters; /* NULL if they come in a buffer */
} agent_twin_launch;

static inline wclk_block_size agent_block_of(const agent_twin_launch *launch) {
    return (wclk_block_size){launch->block[0] * launch->block[1] * launch->block[2], launch->shared_bytes};
}

/* At a launch's entry and at its exit. The first changes the function in the call's parameters. */
void agent_twins_swap(const CUpti_CallbackData *call, const CUfunction *function, const agent_twin_launch *launch);

/* The program has given a graph's node this kernel, by other means than capture. */
void agent_twins_note_node(agent_context *context, CUfunction function, wclk_marking marking);

/* The driver is destroying the context. It calls no CUDA function. */
void agent_twins_forget_context(CUcontext cuda);

/* After agent_kernel_times_finish: tells the recording the slowdowns, and it and `record` what was left alone. */
void agent_twins_finish(void);

/* For in_process.c, in place of agent_twins_start, and again and again. The last forgets all that was learned, since
 * handles may come to mean other kernels. It unloads the twins unless a graph may hold them, and the second attaches
 * those to a later recorder. */
wclk_status agent_twins_resume(wclk_plan *asked);
void agent_twins_attach_kept(wclk_context *recorder);
void agent_twins_stop(const wclk_context *recorder, bool may_be_captured);

#endif
