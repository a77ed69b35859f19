/* The values of options, for the command line and the Arrow reader alike. A message does not name the option. */
#ifndef WCLK_QUERY_PARSE_H
#define WCLK_QUERY_PARSE_H

#include "core/status.h"

#include <stdint.h>

wclk_status wclk_parse_count(uint64_t *count, const char *text);

/* The place of `text`, from 0 and in any case, in a list such as "text|json". */
wclk_status wclk_parse_choice(int *place, const char *choices, const char *text);

#endif
