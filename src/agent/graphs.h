/* Which executable graphs have kernels with markers. Any thread may call these. */
#ifndef WCLK_AGENT_GRAPHS_H
#define WCLK_AGENT_GRAPHS_H

#include "agent/context_state.h"

typedef struct agent_graph_marks {
    wclk_marking marking;        /* the highest of its nodes' */
    uint32_t marked_kernels;     /* that are sure to run */
    agent_context *only_context; /* that has markers; NULL if there may be several */
    bool is_unknown;             /* it may run kernels that have been in no graph that was walked */
    uint64_t serial;             /* of the executable, whose handle a later one may get; 0 if it is unknown */
} agent_graph_marks;

/* Attaches the module of a kernel node, and gives its context. */
wclk_marking agent_graph_attach_node(const CUDA_KERNEL_NODE_PARAMS *node, CUcontext current, agent_context **context);

/* Attaches all the graph's kernels, and remembers what `executable` now holds. */
void agent_graph_walk(CUgraphExec executable, CUgraph graph, CUcontext current);

/* After the walk of one that kernels may launch: if it has markers, any other graph may lead to them. */
void agent_graph_allow_device_launch(CUgraphExec executable);

/* It has been changed or destroyed, so anything may be in it. */
void agent_graph_forget(CUgraphExec executable);
void agent_graphs_forget_all(void);

agent_graph_marks agent_graph_marks_of(CUgraphExec executable);

#endif
