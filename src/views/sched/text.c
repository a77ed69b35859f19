#include "views/sched/text.h"

#include "views/report/text_run.h"

#include <math.h>
#include <string.h>

enum { SUMMARY_ROWS = 20 };

static const char *const why_empty[WCLK_SCHED_TABLES] = {
    [WCLK_SCHED_FAIRNESS] = ": no two recorded warps of a launch had a section to pass on one scheduler at once",
    [WCLK_SCHED_BARRIERS] = ": --barrier NAME chooses the sections in which a block's warps wait for each other",
    [WCLK_SCHED_PAIRS] = ": no kernel ran two sections other than marks"};

static wclk_figure figure_of(wclk_sched_kind kind, double cell) {
    wclk_figure plain;
    switch (kind) {
    case WCLK_SCHED_ID:
        (void)snprintf(plain.text, sizeof plain.text, isnan(cell) ? "-" : "%.0f", cell);
        return plain;
    case WCLK_SCHED_FINE:
        return wclk_figure_decimal(cell, 3);
    case WCLK_SCHED_SHARE:
        return wclk_figure_share(cell);
    case WCLK_SCHED_NS:
        return wclk_figure_time(cell, WCLK_UNIT_TIME);
    default:
        return wclk_figure_decimal(cell, kind == WCLK_SCHED_REAL ? 2 : 0);
    }
}

/* A column says nothing if it is all unknown, or names the only device. */
static bool is_shown(const wclk_sched *sched, const wclk_sched_table *table, size_t column) {
    const wclk_sched_column *about = &table->schema->columns[column];
    if (!about->label || (strcmp(about->key, "device") == 0 && sched->recording->catalog.devices.count < 2))
        return false;
    for (size_t row = 0; row < table->row_count; row++)
        if (!isnan(wclk_sched_cell(table, row, column)))
            return true;
    return false;
}

/* Kernels' names can be long, so they come last. */
static size_t choose_columns(const wclk_sched *sched, const wclk_sched_table *table, size_t *columns) {
    size_t count = 0;
    for (int kernels = 0; kernels < 2; kernels++)
        for (size_t i = 0; i < table->schema->column_count; i++)
            if ((table->schema->columns[i].kind == WCLK_SCHED_KERNEL) == kernels && is_shown(sched, table, i))
                columns[count++] = i;
    return count;
}

static wclk_status print_rows(FILE *out, const wclk_sched *sched, const wclk_sched_table *table, size_t rows,
                              bool colour) {
    size_t columns[WCLK_SCHED_MAX_COLUMNS];
    size_t count = choose_columns(sched, table, columns);
    wclk_grid text = {.colour = colour};
    for (size_t i = 0; i < count; i++) {
        const wclk_sched_column *column = &table->schema->columns[columns[i]];
        wclk_grid_cell(&text, WCLK_DIM | (column->kind >= WCLK_SCHED_KERNEL ? WCLK_LEFT : 0), "%s", column->label);
    }
    wclk_grid_end_row(&text);
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < count; i++) {
            wclk_sched_kind kind = table->schema->columns[columns[i]].kind;
            double cell = wclk_sched_cell(table, row, columns[i]);
            const char *name = wclk_sched_name(sched, kind, cell);
            if (isnan(cell) && table != &sched->tables[WCLK_SCHED_WARPS] &&
                strcmp(table->schema->columns[columns[i]].key, "scheduler") == 0)
                wclk_grid_cell(&text, WCLK_PLAIN, "whole SM");
            else
                wclk_grid_cell(&text, name ? WCLK_LEFT : WCLK_PLAIN, "%s", name ? name : figure_of(kind, cell).text);
        }
        wclk_grid_end_row(&text);
    }
    return wclk_grid_print(&text, out, 2);
}

static void point_to_tail(FILE *out, const wclk_sched *sched, bool colour) {
    const wclk_sched_table *table = &sched->tables[WCLK_SCHED_LAUNCHES];
    size_t worst = wclk_sched_costliest_tail(sched);
    if (worst == SIZE_MAX)
        return;
    double cost_ns = wclk_sched_cell_named(table, worst, "tail_cost_ns");
#define CELL(key) wclk_sched_cell_named(table, worst, key)
#define SHOWN(key) figure_of(WCLK_SCHED_ID, CELL(key)).text
    wclk_print_styled(out, colour, WCLK_ACCENT,
                      "  The costliest tail is in launch %s: %s, %s of its time. Its last wave filled %s of %.0f "
                      "places,",
                      SHOWN("launch"), figure_of(WCLK_SCHED_NS, cost_ns).text,
                      wclk_figure_share(cost_ns / CELL("ns")).text, SHOWN("last_wave_blocks"),
                      CELL("sms") * CELL("blocks_per_sm"));
    (void)fputc('\n', out);
    wclk_print_styled(out, colour, WCLK_ACCENT,
                      "  and the others waited for SM %s of device %s, whose last block was %s.", SHOWN("tail_sm"),
                      SHOWN("device"), SHOWN("tail_block"));
    (void)fputc('\n', out);
#undef CELL
#undef SHOWN
}

/* A line of bars for each device or SM, all to one scale. */
static wclk_status draw_timeline(FILE *out, const wclk_sched_table *table, bool colour) {
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double highest = 0;
    for (size_t row = 0; row < table->row_count; row++)
        highest = fmax(highest, wclk_sched_cell_named(table, row, "mean_warps"));
    wclk_grid text = {.colour = colour};
    for (size_t first = 0; first < table->row_count && highest > 0; first += WCLK_SCHED_TIMELINE_STEPS) {
        if (!isnan(wclk_sched_cell_named(table, first, "scheduler")))
            continue;
        char line[WCLK_SCHED_TIMELINE_STEPS * sizeof "█"];
        char *next = line;
        for (size_t row = first; row < first + WCLK_SCHED_TIMELINE_STEPS; row++)
            next = stpcpy(next, bars[(int)ceil(wclk_sched_cell_named(table, row, "mean_warps") / highest * 8)]);
        double sm = wclk_sched_cell_named(table, first, "sm");
        wclk_grid_cell(&text, WCLK_LEFT, "device %s",
                       figure_of(WCLK_SCHED_ID, wclk_sched_cell_named(table, first, "device")).text);
        wclk_grid_cell(&text, WCLK_LEFT, isnan(sm) ? "mean SM" : "SM %.0f", sm);
        wclk_grid_cell(&text, WCLK_ACCENT, "|%s|", line);
        wclk_grid_cell(
            &text, WCLK_LEFT, "over %s of launches; a full bar is %.1f warps",
            figure_of(WCLK_SCHED_NS, wclk_sched_cell_named(table, first, "ns") * WCLK_SCHED_TIMELINE_STEPS).text,
            highest);
        wclk_grid_end_row(&text);
    }
    return wclk_grid_print(&text, out, 2);
}

static wclk_status print_table(FILE *out, const wclk_sched *sched, wclk_sched_table_id id, bool colour) {
    const wclk_sched_table *table = &sched->tables[id];
    const wclk_sched_query *query = sched->query;
    (void)fputc('\n', out);
    wclk_print_styled(out, colour, WCLK_BOLD, "%s", table->schema->title);
    if (id == WCLK_SCHED_OVERLAP)
        wclk_print_styled(out, colour, WCLK_BOLD, ": %.200s, %.200s", query->overlap.items[0], query->overlap.items[1]);
    if (sched->bias)
        wclk_print_styled(out, colour, WCLK_ALERT, "  ! %s", sched->bias);
    (void)fputc('\n', out);
    if (table->row_count == 0) {
        (void)fprintf(out, "  none%s\n", why_empty[id] ? why_empty[id] : "");
        return WCLK_OK;
    }
    if (id == WCLK_SCHED_TIMELINE && !query->tables)
        return draw_timeline(out, table, colour);
    bool is_whole = query->tables || (query->per_sm && (id == WCLK_SCHED_OCCUPANCY || id == WCLK_SCHED_OVERLAP));
    size_t rows = is_whole || table->row_count < SUMMARY_ROWS ? table->row_count : SUMMARY_ROWS;
    WCLK_TRY(print_rows(out, sched, table, rows, colour));
    if (rows < table->row_count)
        (void)fprintf(out, "  %s more with --table %s\n", wclk_figure_count(table->row_count - rows).text,
                      table->schema->name);
    if (id == WCLK_SCHED_LAUNCHES)
        point_to_tail(out, sched, colour);
    return WCLK_OK;
}

wclk_status wclk_text_sched(FILE *out, const wclk_sched *sched, bool colour) {
    const unsigned details =
        1U << WCLK_SCHED_AGES | 1U << WCLK_SCHED_SLOTS | 1U << WCLK_SCHED_CROWDING | 1U << WCLK_SCHED_ARRIVALS;
    bool is_summary = !sched->query->tables;
    wclk_print_run(out, sched->recording, colour);
    for (int id = 0; id < WCLK_SCHED_TABLES; id++)
        if (sched->tables[id].schema && !(is_summary && details & 1U << id))
            WCLK_TRY(print_table(out, sched, (wclk_sched_table_id)id, colour));
    if (is_summary)
        (void)fputs("\nMore: --table blocks, warps, ages, slots, crowding or arrivals; --per-sm; --barrier NAME; "
                    "--overlap A B\n",
                    out);
    return WCLK_OK;
}
