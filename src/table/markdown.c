#include "table/markdown.h"

#include "table/escape.h"
#include "table/flat.h"
#include "table/write.h"

#include <stdlib.h>
#include <string.h>

/* Backslashes in place of a code span would leave links, mentions and emoji alive. The span's fence is longer than any
 * run of backticks inside. A table is split at its bars before spans are read, so there a bar needs a backslash too. */
void wclk_markdown_code(wclk_markdown *page, const char *before, const char *text, bool in_table) {
    char *escaped = wclk_escaped(text, WCLK_ESCAPE_CONTROLS);
    page->out_of_memory |= !escaped;
    size_t fence = 1;
    for (const char *at = escaped; at && *at; at += *at == '`' ? strspn(at, "`") : 1)
        fence = strspn(at, "`") >= fence ? strspn(at, "`") + 1 : fence;
    if (escaped && *escaped) {
        (void)fputs(before, page->out);
        for (size_t i = 0; i < fence; i++)
            (void)fputc('`', page->out);
        (void)fputs(fence > 1 ? " " : "", page->out);
        for (const char *at = escaped; *at; at++)
            (void)fprintf(page->out, *at == '|' && in_table ? "\\%c" : "%c", *at);
        (void)fputs(fence > 1 ? " " : "", page->out);
        for (size_t i = 0; i < fence; i++)
            (void)fputc('`', page->out);
    }
    free(escaped);
}

void wclk_markdown_warnings(wclk_markdown *page, const wclk_diagnostic *warnings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        wclk_markdown_code(page, "- Warning: ", warnings[i].message, false);
        (void)fputc('\n', page->out);
    }
}

static void write_cell(wclk_markdown *page, const wclk_cell *cell, wclk_time_unit unit, bool in_table) {
    if (cell->is_null || !wclk_type_is_string(cell->type))
        (void)fprintf(page->out, " %s", wclk_cell_figure(cell, unit).text);
    else if (cell->type == WCLK_TYPE_WORD)
        (void)fprintf(page->out, " %s", cell->text);
    else
        wclk_markdown_code(page, " ", cell->text, in_table);
}

static void write_head(FILE *out, const wclk_flat *flat) {
    for (size_t i = 0; i < flat->column_count; i++)
        (void)fprintf(out, "| %s ", flat->columns[i].label);
    (void)fputs("|\n", out);
    for (size_t i = 0; i < flat->column_count; i++)
        (void)fputs(wclk_type_is_string(flat->columns[i].type) ? "| --- " : "| ---: ", out);
    (void)fputs("|\n", out);
}

static void write_table(wclk_markdown *page, const char *title, const wclk_table *table, wclk_time_unit unit) {
    wclk_flat flat;
    wclk_flat_open(&flat, table, true);
    wclk_flat_drop_empty_columns(&flat);
    (void)fprintf(page->out, "\n### %s\n\n", title);
    if (flat.column_count == 0) {
        (void)fputs("None.\n", page->out);
        return;
    }
    write_head(page->out, &flat);
    size_t more = 0;
    for (size_t row = 0; wclk_flat_next(&flat); row++) {
        if (table->shown_rows && row >= table->shown_rows) {
            more++;
            continue;
        }
        for (size_t i = 0; i < flat.column_count; i++) {
            (void)fputs(i ? " |" : "|", page->out);
            write_cell(page, wclk_flat_cell(&flat, i), unit, true);
        }
        (void)fputs(" |\n", page->out);
    }
    if (more)
        (void)fprintf(page->out, "\nAnd %s more, which `--format json` lists.\n", wclk_figure_count(more).text);
}

/* The totals and the warnings as one list, and then each table that has a label. */
wclk_status wclk_write_markdown(FILE *out, const wclk_table *document, wclk_time_unit unit) {
    wclk_markdown page = {.out = out};
    wclk_row row;
    (void)wclk_row_read(&row, document, 0);
    for (const wclk_cell *cell = row.cells; cell < row.cells + row.count; cell++)
        if (cell->label && cell->type < WCLK_TYPE_STRUCT && !wclk_cell_is_empty(cell)) {
            (void)fprintf(out, "- %s:", cell->label);
            write_cell(&page, cell, unit, false);
            (void)fputc('\n', out);
        }
    for (const wclk_cell *cell = row.cells; cell < row.cells + row.count; cell++)
        if (cell->type == WCLK_TYPE_WARNINGS)
            wclk_markdown_warnings(&page, cell->table.items, cell->table.count);
    for (const wclk_cell *cell = row.cells; cell < row.cells + row.count; cell++)
        if (cell->type == WCLK_TYPE_TABLE && cell->label)
            write_table(&page, cell->label, &cell->table, unit);
    return page.out_of_memory ? wclk_out_of_memory() : WCLK_OK;
}
