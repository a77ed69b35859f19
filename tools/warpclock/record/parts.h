/* The folder in which each recorded process leaves its part of a recording, and what it has to say. */
#ifndef CLI_RECORD_PARTS_H
#define CLI_RECORD_PARTS_H

#include "core/array.h"
#include "output_file.h"

#include <stdbool.h>
#include <sys/types.h>

typedef WCLK_ARRAY(char *) cli_paths;

typedef struct cli_parts {
    char folder[PATH_MAX]; /* absolute */
    cli_paths recordings;
    cli_paths diagnostics;
} cli_parts;

/* Makes it beside the output, so that a lone part need only be renamed. */
wclk_status cli_parts_open(cli_parts *parts, const cli_output *output);

/* The id of the process that wrote a part. */
pid_t cli_part_process(const char *path);

bool cli_parts_are_being_written(const cli_parts *parts);

/* Gives the output's name to the first process's part too, as a hard link, and says whether this call did. *count is
 * how many parts there are so far. */
bool cli_parts_show_first(const cli_parts *parts, const cli_output *output, size_t *count);

/* Sends the signal to each process of this machine that is writing a part, and gives their number. SIGUSR1 goes only to
 * those that catch it. */
size_t cli_parts_signal(const cli_parts *parts, int number);

/* Lists what the processes left. */
wclk_status cli_parts_collect(cli_parts *parts);

/* Prints the findings of one WCLK_DIAGNOSTIC kind, each text once, and says whether there were any. */
bool cli_parts_print_diagnostics(const cli_parts *parts, char kind, const char *preface);

/* Makes one recording of the parts, at output->file.path. */
wclk_status cli_parts_join(const cli_parts *parts, const cli_output *output);

/* Removes the folder and all in it, unless the recordings are to be kept. */
void cli_parts_close(cli_parts *parts, bool keep_recordings);

#endif
