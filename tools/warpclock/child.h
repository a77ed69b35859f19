/* Runs the recorded program. */
#ifndef WCLK_CLI_CHILD_H
#define WCLK_CLI_CHILD_H

#include "core/status.h"

#include <stdbool.h>

/* Is asked twenty times a second while the program runs, and gives a signal to send it, or 0. `was_asked_to_look` is
 * true once a SIGUSR1 has been passed on. */
typedef struct cli_minder {
    void *context;
    int (*mind)(void *context, bool was_asked_to_look);
    bool (*needs_orphans)(void *context); /* whether to wait for processes that the program has left running */
} cli_minder;

/* Waits for it, and passes on the signals that would end this process. *exit_status is as a shell gives it, also if the
 * program cannot be started. */
wclk_status cli_run_child(char **command, const cli_minder *minder, int *exit_status);

#endif
