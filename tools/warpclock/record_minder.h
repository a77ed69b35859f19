/* What `record` does while the program runs: shows the growing recording, and sees the timeout through. */
#ifndef WCLK_CLI_RECORD_MINDER_H
#define WCLK_CLI_RECORD_MINDER_H

#include "parts.h"
#include "recorder/settings.h"

/* Zeroed but for the first three fields. */
typedef struct cli_record_minder {
    const wclk_settings *settings;
    const cli_parts *parts;
    const cli_output *output;
    uint64_t terminated_ns; /* when the program was sent SIGTERM */
    uint64_t orphaned_ns;   /* when it was found to have left a process that records */
    bool has_told_of_orphans;
} cli_record_minder;

/* For a cli_minder whose context is one of these. */
int cli_mind_recording(void *context, bool was_asked_to_look);
bool cli_orphans_are_recording(void *context);

/* Once the program has ended: whether that was past the timeout. */
bool cli_has_timed_out(const cli_record_minder *minder);

#endif
