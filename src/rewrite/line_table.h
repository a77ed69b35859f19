/* A cubin's DWARF line tables, as ptxas writes them. */
#ifndef WCLK_REWRITE_LINE_TABLE_H
#define WCLK_REWRITE_LINE_TABLE_H

#include "core/cubin.h"
#include "rewrite/places.h"

/* Holds from its address to the next row's. */
typedef struct wclk_line_row {
    uint64_t address;  /* in its function */
    uint32_t function; /* the index of that one's symbol */
    uint32_t place;
} wclk_line_row;

typedef WCLK_ARRAY(wclk_line_row) wclk_line_rows;

/* Appends the rows of the section of this name, and their places and files. A cubin without it gives none. Fails with
 * WCLK_ERR_FORMAT if it is damaged, or not of DWARF 2 or 3. */
wclk_status wclk_line_table_read(const wclk_cubin *cubin, const char *name, wclk_places *places, wclk_line_rows *rows);

#endif
