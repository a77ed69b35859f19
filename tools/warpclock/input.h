/* A verb's FILE operands, recordings and CSVs alike, as one recording. */
#ifndef WCLK_CLI_INPUT_H
#define WCLK_CLI_INPUT_H

#include "query/dataset.h"

#include <stdio.h>

/* Shows remarks and progress on stderr. */
extern const wclk_observer cli_observer;

/* wclk_dataset_open with that. It does not print the recording's warnings. */
wclk_status cli_open_dataset(wclk_dataset *input, char *const *paths, int count);

/* For a scan of a dataset's recording. */
extern const wclk_progress cli_scan_progress;

/* Opens the output and the input, and has `write` fill one from the other. Unless `format` is JSON, it sees kernels by
 * their short names. */
wclk_status cli_write_view(const char *output_path, int format, char *const *paths, int count,
                           wclk_status (*write)(FILE *out, const wclk_recording *recording));

/* Prints the first few of each code, and counts the rest. `verb` is one whose JSON has them all. */
void cli_warn_of(const char *verb, const wclk_diagnostic *warnings, size_t count);

#endif
