/* A verb's FILE operands, recordings and CSVs alike, as one recording. */
#ifndef WCLK_CLI_INPUT_H
#define WCLK_CLI_INPUT_H

#include "format/recording.h"

typedef struct cli_input {
    wclk_recording *recording;
    WCLK_ARRAY(const char *) paths; /* of recordings; the last stands for all the CSVs, if there were any */
    int packed_descriptor;          /* a nameless temporary file, which no exit can leave behind */
    char packed_path[32];
} cli_input;

/* Close the input whatever this returns, and do not move it meanwhile. It prints no warnings. */
wclk_status cli_input_open(cli_input *input, char *const *paths, int count);
void cli_input_close(cli_input *input);

/* For a scan of a cli_input's recording. */
extern const wclk_progress cli_scan_progress;

/* Prints the first few of each code, and counts the rest. */
void cli_warn_of(const wclk_diagnostic *warnings, size_t count);

#endif
