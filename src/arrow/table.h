/* Writes a typed table as an Arrow stream of one batch, with the columns of its CSV. */
#ifndef WCLK_ARROW_TABLE_H
#define WCLK_ARROW_TABLE_H

#include "table/table.h"

#include <warpclock/arrow.h>

/* The stream borrows nothing. */
wclk_status wclk_arrow_write_table(struct ArrowArrayStream *stream, wclk_table table);

#endif
