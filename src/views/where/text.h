/* Where warps stood, for a terminal. Unless `all` is set, its length does not follow the number of warps. */
#ifndef WCLK_VIEWS_WHERE_TEXT_H
#define WCLK_VIEWS_WHERE_TEXT_H

#include "views/where/where.h"

#include <stdio.h>

wclk_status wclk_where_write_text(FILE *out, const wclk_where *where, bool all, bool colour);

#endif
