/* Where warps stood, as typed tables. Each borrows `where`. docs/where.md defines their columns. */
#ifndef WCLK_VIEWS_WHERE_TABLES_H
#define WCLK_VIEWS_WHERE_TABLES_H

#include "table/table.h"
#include "views/where/where.h"

enum { WCLK_WHERE_FEW_WARPS = 8 }; /* a group of so many is listed in full */

/* The groups, with a subrow for each warp, or unless `all` is set for the few that have stood longest. */
wclk_table wclk_where_groups(const wclk_where *where, bool all);

/* The warnings, the snapshots and the groups. */
wclk_table wclk_where_document(const wclk_where *where, bool all);

#endif
