/* Waits for a context's work that leave the driver free for the drain, and that end. Any thread may call these. */
#ifndef WCLK_AGENT_IDLE_H
#define WCLK_AGENT_IDLE_H

#include "agent/context_state.h"

/* A capture is counted from before it begins, since asking about a whole context would ruin it. */
void agent_count_capture(int change);

/* Gives whether the context became idle before the deadline, and then tells its recorder. It gives up at once during a
 * capture, and a driver older than CUDA 12.5 never says that it has. */
bool agent_await_idle(agent_context *context, uint64_t deadline_host_ns);

/* Before a call that would keep the drain from copying until the device is idle: waits for as long as launches with
 * markers are queued and keep starting. */
void agent_let_launches_through(agent_context *context);

#endif
