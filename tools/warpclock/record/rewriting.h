/* The options that have the agent add markers to kernels: --auto and --lines. */
#ifndef WCLK_CLI_RECORD_REWRITING_H
#define WCLK_CLI_RECORD_REWRITING_H

#include "options.h"

wclk_status cli_take_auto(const cli_option *option, const char *text);
wclk_status cli_take_lines(const cli_option *option, const char *text);

/* If either was given, sets up the environment of the program. A baseline has the same, but is not rewritten. */
wclk_status cli_export_rewriting(bool is_baseline);

#endif
