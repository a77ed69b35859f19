/* Runs the recorded program. */
#ifndef CLI_RECORD_CHILD_H
#define CLI_RECORD_CHILD_H

#include "core/status.h"

#include <stdbool.h>

typedef struct cli_child_hooks {
    void *context;
    /* Is asked twenty times a second while the program runs, and gives a signal to send it, or 0. */
    int (*poll)(void *context);
    /* A SIGUSR1 has come. It is not passed on, since it would end a program that has no handler. */
    void (*look)(void *context);
    /* Once the program has ended: whether to wait on for what it has left running. `number` is 0, or a signal that has
     * come for that since the last call. */
    bool (*poll_orphans)(void *context, int number);
} cli_child_hooks;

/* Waits for it, and passes on the signals that would end this process. *exit_status is as a shell gives it, also if the
 * program cannot be started. Its orphans become this process's children. */
wclk_status cli_run_child(char **command, const cli_child_hooks *hooks, int *exit_status);

#endif
