/* Completes the recording however the program ends: by a signal, by _exit, or at its timeout. SIGUSR1 takes a snapshot.
 */
#ifndef WCLK_AGENT_ENDINGS_H
#define WCLK_AGENT_ENDINGS_H

#include <stdbool.h>
#include <stdint.h>

/* An ending runs the first three in turn, each on a thread of its own and for a limited time. */
typedef struct agent_ending {
    void (*snapshot)(const char *cause, bool is_wanted_anyway);
    void (*complete)(void);
    void (*abandon)(void);    /* if `complete` has not returned */
    bool (*is_stalled)(void); /* a signal handler asks this meanwhile */
} agent_ending;

/* Takes the signals that end a program, where it has left them at their default. After the ending, the signal ends the
 * process as it would have. `deadline_host_ns` is 0 or the time of an ending with WCLK_TIMEOUT_STATUS. Call it once. */
void agent_endings_catch(const agent_ending *ending, uint64_t deadline_host_ns);

/* Once an ending has begun this never returns, so that the program queues no more work. */
void agent_hold_if_ending(void);

#endif
