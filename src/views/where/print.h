/* Where warps stood, as text and as JSON. Unless `all` is set, the size of either does not follow the number of warps.
 */
#ifndef WCLK_VIEWS_WHERE_PRINT_H
#define WCLK_VIEWS_WHERE_PRINT_H

#include "views/where/where.h"

#include <stdio.h>

enum { WCLK_WHERE_FEW_WARPS = 8 }; /* a group of so many is listed in full */

wclk_status wclk_where_write_text(FILE *out, const wclk_where *where, bool all, bool colour);
wclk_status wclk_where_write_json(FILE *out, const wclk_where *where, bool all);

#endif
