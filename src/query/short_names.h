/* Kernels' names as people see them: a label in place of the function's name, and a long name cut down to what tells it
 * from the others. docs/report.md gives the rules. */
#ifndef WCLK_QUERY_SHORT_NAMES_H
#define WCLK_QUERY_SHORT_NAMES_H

#include "core/catalog.h"

enum { WCLK_SHORT_NAME_BYTES = 100 }; /* a name up to this long stays as it is */

/* Makes its short name the alias of each kernel, and of each timer of a whole kernel. Different names get different
 * short ones, across all the catalogs. It may be called again with more catalogs. */
wclk_status wclk_shorten_names(wclk_catalog *const *catalogs, size_t count);

/* Swaps names and aliases, so that all later output has the short ones. Call it after wclk_shorten_names.
 * A second call swaps them back. */
void wclk_show_short_names(wclk_catalog *catalog);

/* Before that swap: the whole name that a short one stands for, or `text` if it is none. */
const char *wclk_whole_name(const wclk_catalog *catalog, const char *text);

/* The same, for a caller that holds `count` copies of the catalog's names: it swaps those too. */
wclk_status wclk_show_short_names_in(wclk_catalog *catalog, const char **const *copies, size_t count);

#endif
