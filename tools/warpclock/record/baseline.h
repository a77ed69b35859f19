/* The first run of `record --baseline`: that of the unmarked build. */
#ifndef CLI_RECORD_BASELINE_H
#define CLI_RECORD_BASELINE_H

#include "capture/settings.h"
#include "record/parts.h"

/* Runs `program` with the arguments of `command`, in an environment that has been prepared for `parts`. It leaves its
 * times there, and the environment pointing to them. *exit_status is set only if it was interrupted or cannot start. */
wclk_status cli_run_baseline(const char *program, char **command, const wclk_settings *settings, cli_parts *parts,
                             const cli_output *output, int *exit_status);

#endif
