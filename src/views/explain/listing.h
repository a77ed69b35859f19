/* Makes listings from cubins, with the toolkit's nvdisasm. */
#ifndef WCLK_EXPLAIN_LISTING_H
#define WCLK_EXPLAIN_LISTING_H

#include "core/catalog.h"
#include "core/map.h"

/* Remembers nvdisasm's answers, since the ranks of a job all load the same code. A zeroed one is ready. */
typedef struct wclk_disassembler {
    wclk_map answer_by_question;
    WCLK_ARRAY(char *) answers;
} wclk_disassembler;

/* Adds a listing of each function in the cubin at `path` that is one of the catalog's kernels. After a failure the
 * catalog has only whole listings. */
wclk_status wclk_add_listings(wclk_disassembler *disassembler, const char *path, wclk_catalog *catalog);

void wclk_disassembler_free(wclk_disassembler *disassembler);

#endif
