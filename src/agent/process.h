/* What the agent keeps for the whole process: its part of the recording, and a watch for each context. */
#ifndef WCLK_AGENT_PROCESS_H
#define WCLK_AGENT_PROCESS_H

#include "agent/watch.h"
#include "format/merge.h"

/* True on a thread while the agent works on it, so that its own driver calls pass the hooks. */
extern _Thread_local bool agent_is_working;

/* From here to the process's exit it is recording. A forked child is not. */
void agent_process_start(void);
bool agent_process_is_recording(void);

/* Opens the part on first use. */
wclk_status agent_process_session(wclk_session **opened);

/* Watches are made on first use and never freed. NULL if memory ran out. */
agent_watch *agent_process_watch(CUcontext context);
agent_watch *agent_process_first_watch(void);

/* Passes on this thread's error message, to `record` and to the recording's readers. */
void agent_process_fail(wclk_status cause, const char *consequence);

/* As in wclk_agent_link. */
wclk_status agent_process_share_context(wclk_context **shared, bool is_live);
wclk_status agent_process_drain(uint64_t *kept_so_far, wclk_stream_position *reached);
wclk_status agent_process_set_paused(bool is_paused);
wclk_status agent_process_copy(const wclk_stream_position *from, const char *path);

#endif
