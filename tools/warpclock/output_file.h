/* A result's destination. It is written beside its place and moved there once whole, so a failure leaves an older file
 * as it was. One may be open at a time. */
#ifndef WCLK_CLI_OUTPUT_FILE_H
#define WCLK_CLI_OUTPUT_FILE_H

#include "core/file.h"
#include "core/status.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct cli_output {
    FILE *stream;
    const char *name;      /* as the user gave it */
    wclk_staged_file file; /* `stream` leads to its path */
} cli_output;

/* A `path` of NULL or "-" is stdout. Refuses a file that is one of `inputs`, under any name. */
wclk_status cli_output_open(cli_output *output, const char *path, char *const *inputs, int input_count);

/* Puts the file in place if `status` is WCLK_OK and every write succeeded; otherwise removes it. Returns the first
 * failure, so writers need not check each write. */
wclk_status cli_output_close(cli_output *output, wclk_status status);

/* Only a terminal does, and not if NO_COLOR is set. */
bool cli_wants_colour(FILE *out);

#endif
