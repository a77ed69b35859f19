/* What the agent does at the program's own waits for the device. Any thread may call these. */
#ifndef WCLK_AGENT_WAITS_H
#define WCLK_AGENT_WAITS_H

#include "agent/launches.h"

/* The first comes before a wait, and the second after it on the same thread. It is for all that was queued on `stream`,
 * or on the context if that is NULL, or for an event if `is_partial`. */
void agent_wait_begins(agent_context *context, const agent_stream *stream, bool is_partial);
void agent_wait_ended(bool has_succeeded);

/* Before a copy that would wait for its stream inside the driver, and shut the drain out meanwhile: waits outside. */
void agent_wait_before_copy(agent_stream stream);

/* Before an allocation: frees the recorder's device memory, if that is what it lacks. */
void agent_make_room(agent_context *context, uint64_t bytes);

#endif
