/* A comparison as typed tables. Each borrows `diff`. docs/diff.md defines their columns. */
#ifndef WCLK_VIEWS_DIFF_TABLES_H
#define WCLK_VIEWS_DIFF_TABLES_H

#include "table/table.h"
#include "views/diff/diff.h"

/* The CSV: each kernel's time and tail and each section, with a subrow for each statistic if both sides have it. */
wclk_table wclk_diff_rows(const wclk_diff *diff);

/* Both runs, the warnings, the pairs and the rows. */
wclk_table wclk_diff_document(const wclk_diff *diff);

#endif
