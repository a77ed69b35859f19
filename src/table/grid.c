#include "table/grid.h"

#include "table/escape.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* A wider cell pushes the rest of its own row aside, rather than its column in every row. */
enum { MAX_COLUMNS = 64, WIDEST_COLUMN = 60, GUTTER = 2 };

static void print_text(FILE *out, bool colour, int style, const char *text) {
    static const char *const codes[] = {NULL, "1", "2", "36", "33"};
    const char *code = colour ? codes[style & ~WCLK_LEFT] : NULL;
    if (code)
        (void)fprintf(out, "\033[%sm", code);
    (void)wclk_write_escaped(out, text, WCLK_ESCAPE_CONTROLS);
    if (code)
        (void)fputs("\033[0m", out);
}

void wclk_print_styled(FILE *out, bool colour, int style, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_text(out, colour, style, text);
}

void wclk_grid_cell(wclk_grid *grid, int style, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0 && WCLK_PUSH(grid->cells, (wclk_grid_item){text, style}) == WCLK_OK)
        return;
    grid->out_of_memory = true;
    if (length >= 0)
        free(text);
}

void wclk_grid_skip(wclk_grid *grid, int cells) {
    for (int i = 0; i < cells; i++)
        wclk_grid_cell(grid, WCLK_PLAIN, "%s", "");
}

void wclk_grid_bar(wclk_grid *grid, int style, double columns) {
    static const char *const blocks[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    char bar[WIDEST_COLUMN * sizeof "█"] = "";
    char *next = bar;
    long eighths = columns > 0 ? lround(fmax(1, fmin(columns, WIDEST_COLUMN) * 8)) : 0;
    for (; eighths > 0; eighths -= 8)
        next = stpcpy(next, blocks[eighths < 8 ? eighths : 8]);
    wclk_grid_cell(grid, style | WCLK_LEFT, "%s", bar);
}

void wclk_grid_end_row(wclk_grid *grid) {
    grid->out_of_memory |= WCLK_PUSH(grid->cells, (wclk_grid_item){0}) != WCLK_OK;
}

static int columns_of(const char *text) {
    return (int)wclk_write_escaped(NULL, text, WCLK_ESCAPE_CONTROLS);
}

static void measure(const wclk_grid *grid, int widths[MAX_COLUMNS]) {
    size_t column = 0;
    for (size_t i = 0; i < grid->cells.count; i++) {
        const char *text = grid->cells.items[i].text;
        int width = text ? columns_of(text) : 0;
        width = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
        widths[column] = width > widths[column] ? width : widths[column];
        column = text ? (column + 1) % MAX_COLUMNS : 0;
    }
}

wclk_status wclk_grid_print(wclk_grid *grid, FILE *out, int indent) {
    int widths[MAX_COLUMNS] = {0};
    measure(grid, widths);
    size_t column = 0;
    int owed = indent; /* spaces are printed only before text, so that no line ends in them */
    for (size_t i = 0; i < grid->cells.count; i++) {
        const wclk_grid_item *cell = &grid->cells.items[i];
        if (!cell->text) {
            (void)fputc('\n', out);
            column = 0;
            owed = indent;
            continue;
        }
        int spare = widths[column] - columns_of(cell->text);
        spare = spare > 0 ? spare : 0;
        owed += cell->style & WCLK_LEFT ? 0 : spare;
        if (*cell->text) {
            (void)fprintf(out, "%*s", owed, "");
            print_text(out, grid->colour, cell->style, cell->text);
            owed = 0;
        }
        owed += (cell->style & WCLK_LEFT ? spare : 0) + (widths[column] ? GUTTER : 0);
        column = (column + 1) % MAX_COLUMNS;
        free(cell->text);
    }
    bool failed = grid->out_of_memory;
    free(grid->cells.items);
    *grid = (wclk_grid){.colour = grid->colour};
    return failed ? wclk_out_of_memory() : WCLK_OK;
}
