/* ptxas leaves blank lines for the .loc directives of that PTX. One line table says which source line each machine
 * instruction came from, and another which line of the PTX, so together they give most of them back. */
#include "rewrite/embedded.h"

#include "rewrite/line_table.h"

#include <stdlib.h>

typedef struct tables {
    wclk_line_rows source_rows;
    wclk_line_rows ptx_rows;
    wclk_places ptx_lines;
    wclk_map first_source_row; /* by function */
    wclk_map place_of_line;
} tables;

bool wclk_options_forbid_fusing(wclk_cubin_bytes options) {
    static const char *const spellings[] = {"-fmad false", "-fmad=false"};
    for (size_t i = 0; i < WCLK_COUNT(spellings) && options.start; i++)
        if (memmem(options.start, options.count, spellings[i], strlen(spellings[i])))
            return true;
    return false;
}

/* Of the source rows at one address the last is the innermost call's. */
static wclk_status join(tables *t) {
    const wclk_line_row *source = t->source_rows.items;
    for (size_t i = t->source_rows.count; i-- > 0;)
        WCLK_TRY(wclk_map_put(&t->first_source_row, &source[i].function, sizeof source[i].function, (uint32_t)i));
    uint32_t at = 0;
    for (size_t i = 0; i < t->ptx_rows.count && t->source_rows.count > 0; i++) {
        const wclk_line_row *row = &t->ptx_rows.items[i];
        const uint32_t line = wclk_places_at(&t->ptx_lines, row->place).line;
        if (source[at].function != row->function &&
            !wclk_map_get(&t->first_source_row, &row->function, sizeof row->function, &at))
            continue;
        while (at + 1 < t->source_rows.count && source[at + 1].function == row->function &&
               source[at + 1].address <= row->address)
            at++;
        if (source[at].address <= row->address && !wclk_map_get(&t->place_of_line, &line, sizeof line, &(uint32_t){0}))
            WCLK_TRY(wclk_map_put(&t->place_of_line, &line, sizeof line, source[at].place));
    }
    return WCLK_OK;
}

/* With no blank line between them there was no .loc. */
static void share_place(wclk_statement *to, const wclk_statement *from) {
    if (!to->place && to->line + 1 - from->line <= 2)
        to->place = from->place;
}

static void place_function(wclk_ptx *ptx, wclk_declaration *function, const wclk_map *place_of_line) {
    wclk_statement *body = ptx->statements.items + function->first;
    for (uint32_t i = 0; i < function->count; i++) {
        (void)wclk_map_get(place_of_line, &body[i].line, sizeof body[i].line, &body[i].place);
        function->place = function->place ? function->place : body[i].place;
    }
    for (uint32_t i = 1; i < function->count; i++)
        share_place(&body[i], &body[i - 1]);
    for (uint32_t i = function->count - 1; i-- > 0;)
        share_place(&body[i], &body[i + 1]);
}

static wclk_status restore_places(wclk_ptx *ptx, const wclk_cubin *cubin, tables *t) {
    WCLK_TRY(wclk_line_table_read(cubin, ".debug_line", &ptx->places, &t->source_rows));
    WCLK_TRY(wclk_line_table_read(cubin, ".nv_debug_line_sass", &t->ptx_lines, &t->ptx_rows));
    WCLK_TRY(join(t));
    for (size_t i = 0; i < ptx->declarations.count; i++)
        if (ptx->declarations.items[i].count > 0)
            place_function(ptx, &ptx->declarations.items[i], &t->place_of_line);
    return WCLK_OK;
}

wclk_status wclk_embedded_ptx_read(wclk_ptx *ptx, wclk_cubin_bytes file) {
    wclk_cubin *cubin = NULL;
    if (wclk_cubin_open(&cubin, file) != WCLK_OK)
        return wclk_fail(WCLK_ERR_FORMAT, "its cubin cannot be read");
    /* A linker keeps the PTX of each of its inputs, under that name and a number. */
    const wclk_cubin_bytes text = wclk_cubin_sole_section(cubin, ".nv_debug_ptx_txt");
    tables t = {0};
    wclk_status status = text.count > 0 ? wclk_ptx_read(ptx, (const char *)text.start, text.count) : WCLK_DONE;
    if (status == WCLK_OK)
        status = restore_places(ptx, cubin, &t);
    ptx->forbids_fusing = wclk_options_forbid_fusing(wclk_cubin_section(cubin, ".note.nv.tkinfo"));
    free(t.source_rows.items);
    free(t.ptx_rows.items);
    wclk_places_free(&t.ptx_lines);
    wclk_map_free(&t.first_source_row);
    wclk_map_free(&t.place_of_line);
    wclk_cubin_close(cubin);
    return status;
}
