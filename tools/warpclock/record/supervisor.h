/* What `record` does while the program runs: shows the growing recording, sees the timeout through, and waits for the
 * processes that record. */
#ifndef CLI_RECORD_SUPERVISOR_H
#define CLI_RECORD_SUPERVISOR_H

#include "record/parts.h"
#include "capture/settings.h"

/* Zeroed but for the first three fields. */
typedef struct cli_supervisor {
    const wclk_settings *settings;
    const cli_parts *parts;
    const cli_output *output;
    uint64_t terminated_ns; /* when the program was sent SIGTERM */
    uint64_t orphaned_ns;   /* when it had ended */
    uint64_t signalled_ns;  /* when the processes that outlived it were first sent a signal */
    bool has_told_of_orphans;
    bool has_shown; /* the output may have been replaced by a part */
} cli_supervisor;

/* For a cli_child_hooks whose context is one of these. */
int cli_supervise_recording(void *context, bool was_asked_to_look);
bool cli_supervise_orphans(void *context, int number);

/* Once the program has ended: whether that was past the timeout. */
bool cli_has_timed_out(const cli_supervisor *supervisor);

#endif
