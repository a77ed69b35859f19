/* The filters' entries in a verb's table of options, so that every verb spells them alike. */
#ifndef WCLK_CLI_FILTER_OPTIONS_H
#define WCLK_CLI_FILTER_OPTIONS_H

#include "options.h"
#include "query/filter.h"

static inline wclk_status cli_take_glob(const cli_option *option, const char *text) {
    wclk_globs *globs = option->target;
    return WCLK_PUSH(*globs, text);
}

static inline wclk_status cli_take_ranges(const cli_option *option, const char *text) {
    return wclk_ranges_parse(option->target, text);
}

/* `filter` is a static wclk_filter. */
// clang-format off
#define CLI_FILTER_OPTIONS(filter)                                                                                     \
    {"kernel", 'k', "GLOB", "only these kernels; may be repeated", cli_take_glob, &(filter).kernels},                  \
    {"section", 's', "GLOB", "only these sections; may be repeated", cli_take_glob, &(filter).sections},               \
    {"role", 0, "GLOB", "only warps in these roles; may be repeated", cli_take_glob, &(filter).roles},                 \
    {"launch", 0, "RANGE", "only these launches, from 0: 3, 10-19 or 5-", cli_take_ranges, &(filter).launches},        \
    {"sm", 0, "LIST", "only these SMs: 0,4-7", cli_take_ranges, &(filter).sms},                                        \
    {"block", 0, "LIST", "only these blocks, by linear index", cli_take_ranges, &(filter).blocks},                     \
    {"warp", 0, "LIST", "only these warps of each block", cli_take_ranges, &(filter).warps}
// clang-format on

#endif
