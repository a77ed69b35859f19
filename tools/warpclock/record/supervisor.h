/* What `record` does while the program runs: shows the growing recording, sees the timeout through, and waits for the
 * processes that record or may yet. */
#ifndef CLI_RECORD_SUPERVISOR_H
#define CLI_RECORD_SUPERVISOR_H

#include "capture/settings.h"
#include "record/parts.h"
#include "record/processes.h"

typedef struct cli_supervisor {
    const wclk_settings *settings;
    const cli_parts *parts;
    const cli_output *output;
    cli_processes inherited;  /* children from before the command, such as the tee of `2> >(tee log)` */
    cli_processes terminated; /* orphans that the timeout has sent SIGTERM */
    uint64_t terminated_ns;   /* when the program was sent SIGTERM */
    uint64_t orphaned_ns;     /* when it had ended */
    uint64_t busy_ns;         /* that, or since then when a process was last seen recording */
    uint64_t signalled_ns;    /* when the processes that outlived it were first sent a signal */
    bool is_idle;             /* the command has ended, and no process records */
    bool has_timed_out;       /* before that */
    bool was_asked_to_look;
    bool has_told_of_orphans;
    bool has_told_of_parts;
    bool is_hidden; /* its parts are never to be shown as the output */
    bool has_shown; /* the output is a link to a part */
} cli_supervisor;

/* Runs the command under it, and names what that leaves running. *exit_status is as cli_run_child gives it, or
 * WCLK_TIMEOUT_STATUS. Set the first three fields, and zero the rest. */
wclk_status cli_supervise(cli_supervisor *supervisor, char **command, int *exit_status);

#endif
