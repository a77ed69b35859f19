/* The options by which `record` chooses what to record. Each stores into the wclk_settings that is its target. */
#ifndef CLI_RECORD_SETTINGS_OPTIONS_H
#define CLI_RECORD_SETTINGS_OPTIONS_H

#include "options.h"

wclk_status cli_take_arena(const cli_option *option, const char *text);
wclk_status cli_take_kernel(const cli_option *option, const char *text);
wclk_status cli_take_launches(const cli_option *option, const char *text);
wclk_status cli_take_sample(const cli_option *option, const char *text);
wclk_status cli_take_timeout(const cli_option *option, const char *text);
wclk_status cli_take_warps(const cli_option *option, const char *text);

#endif
