/* Makes listings from cubins, with the toolkit's nvdisasm. */
#ifndef WCLK_EXPLAIN_LISTING_H
#define WCLK_EXPLAIN_LISTING_H

#include "core/catalog.h"
#include "core/map.h"
#include "views/explain/nvdisasm.h"

/* Remembers nvdisasm's answers, since the ranks of a job all load the same code. A zeroed one is ready. */
typedef struct wclk_disassembler {
    wclk_map run_by_question;
    WCLK_ARRAY(wclk_nvdisasm_run) runs;
} wclk_disassembler;

/* Adds a listing of each function in these cubins that is one of the catalog's kernels. A cubin that fails does not
 * keep the others out, and leaves no part of a listing. */
wclk_status wclk_add_listings(wclk_disassembler *disassembler, const char *const *paths, size_t count,
                              wclk_catalog *catalog);

void wclk_disassembler_free(wclk_disassembler *disassembler);

#endif
