/* Counts the launches of kernels built with WCLK_HISTOGRAM, whose tables cannot tell a graph's replay from a loop
 * around WCLK_KERNEL. Any thread may call these. */
#ifndef WCLK_AGENT_BINNED_LAUNCHES_H
#define WCLK_AGENT_BINNED_LAUNCHES_H

#include "agent/context_state.h"

/* A function in its context, or an executable graph with none. */
typedef struct agent_launchable {
    agent_context *context;
    const void *handle;
} agent_launchable;

/* Before the handle comes to mean something else. */
void agent_binned_forget(agent_launchable what);

/* These say what a launch runs: each of a function's kernels once, and a node's function once more. */
wclk_status agent_binned_add_kernels(agent_launchable function, const wclk_kernel_numbers *kernels);
wclk_status agent_binned_add_node(agent_launchable graph, agent_launchable function);

/* How many of them a launch runs. */
size_t agent_binned_kernels(agent_launchable what);

/* Before the launch can be taken to be over. */
void agent_binned_count(agent_launchable launched);

#endif
