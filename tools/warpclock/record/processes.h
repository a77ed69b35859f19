/* What /proc says of the command's processes. */
#ifndef CLI_RECORD_PROCESSES_H
#define CLI_RECORD_PROCESSES_H

#include "core/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct cli_process {
    pid_t id;
    pid_t parent;
    char name[16];
    uint64_t caught_signals; /* bit N - 1 for signal N */
} cli_process;

typedef WCLK_ARRAY(cli_process) cli_processes;

/* Whether it has a handler for the signal. */
bool cli_process_catches(pid_t id, int number);

/* Whether it has this file or folder open. */
bool cli_process_holds(pid_t id, const char *path);

bool cli_is_among(pid_t id, const cli_processes *processes);

/* This process's children, less those in `except`. The caller frees the items. */
cli_processes cli_list_children(const cli_processes *except);

#endif
