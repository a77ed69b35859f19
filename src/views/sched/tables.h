/* sched's results as typed tables. Each borrows `sched`. */
#ifndef WCLK_VIEWS_SCHED_TABLES_H
#define WCLK_VIEWS_SCHED_TABLES_H

#include "views/sched/sched.h"

/* `id` is of a table that was worked out. */
wclk_table wclk_sched_rows(const wclk_sched *sched, wclk_sched_table_id id);

/* The totals, the warnings and every table that was worked out. */
wclk_table wclk_sched_document(const wclk_sched *sched);

/* For a format that has room for one table: asks for the one that the query implies. False if it implies several. */
bool wclk_sched_choose_table(wclk_sched_query *query);

/* The CSV: the first table that was worked out. */
wclk_table wclk_sched_main_table(const wclk_sched *sched);

/* Whether people see a table: unless the query names tables, only the main ones. */
bool wclk_sched_shows(const wclk_sched *sched, wclk_sched_table_id id);

/* The grid of the launch in a row of a table that has a kernel, a device and a launch. */
wclk_grid_shape wclk_sched_grid(const wclk_sched *sched, const wclk_sched_table *table, size_t row);

#endif
