/* What the agent does before and after each launch. Any thread may call these. */
#ifndef WCLK_AGENT_LAUNCHES_H
#define WCLK_AGENT_LAUNCHES_H

#include "agent/context_state.h"

/* A stream as a call names it. */
typedef struct agent_stream {
    CUstream handle; /* never NULL */
    CUcontext current;
} agent_stream;

/* The same for no two streams: the default ones share their handles. */
uintptr_t agent_stream_key(agent_stream stream);

bool agent_stream_is_capturing(agent_stream stream);

/* `overlaps` says that it may begin before the kernel ahead of it has ended. Each of these is followed by
 * agent_launch_returned on the same thread. */
void agent_launch_kernel(agent_stream stream, CUfunction function, wclk_block_size block, bool overlaps);
void agent_launch_graph(agent_stream stream, CUgraphExec graph);
void agent_launch_returned(bool has_succeeded);

#endif
