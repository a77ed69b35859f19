/* What the agent keeps for the whole process: its part of the recording. */
#ifndef WCLK_AGENT_PROCESS_H
#define WCLK_AGENT_PROCESS_H

#include "capture/context.h"

/* From here to the process's exit it is recording. A forked child is not. */
void agent_process_start(void);
bool agent_process_is_recording(void);

/* For each launch, and each context that is created. */
void agent_process_note_activity(void);

/* Where it was not started: it is recording into a session of libwarpclock's, until it is given NULL. */
void agent_process_borrow(wclk_session *lent);
bool agent_process_is_borrowing(void);

/* Opens the part on first use. */
wclk_status agent_process_session(wclk_session **opened);

/* Tells `record` of launches that are sure to have markers, so that it can count those that a crash takes away. */
void agent_process_count_launches(uint32_t count);
uint64_t agent_process_launches(void);

/* Passes on this thread's error message, to `record` and to the recording's readers. */
void agent_process_fail(wclk_status cause, const char *consequence);

/* As in wclk_agent_link. */
wclk_status agent_process_share_context(wclk_context **shared);

#endif
