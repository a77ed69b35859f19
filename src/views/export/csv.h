/* One row for each span, in the columns that src/import reads. */
#ifndef WCLK_VIEWS_EXPORT_CSV_H
#define WCLK_VIEWS_EXPORT_CSV_H

#include "views/export/selection.h"

#include <stdio.h>

wclk_status wclk_export_csv(FILE *out, wclk_selection *selection);

#endif
