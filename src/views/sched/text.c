#include "views/sched/text.h"

#include "table/write.h"
#include "views/report/block_idx.h"
#include "views/report/text_run.h"
#include "views/sched/tables.h"

#include <math.h>
#include <string.h>

static const char *const why_empty[WCLK_SCHED_TABLES] = {
    [WCLK_SCHED_FAIRNESS] = ": no two recorded warps of a launch had a section to pass on one scheduler at once",
    [WCLK_SCHED_BARRIERS] = ": --barrier NAME chooses the sections in which a block's warps wait for each other",
    [WCLK_SCHED_PAIRS] = ": no kernel ran two sections other than marks"};

static void point_to_tail(FILE *out, const wclk_sched *sched, bool colour) {
    const wclk_sched_table *table = &sched->tables[WCLK_SCHED_LAUNCHES];
    size_t worst = wclk_sched_costliest_tail(sched);
    if (worst == SIZE_MAX)
        return;
    double cost_ns = wclk_sched_cell_named(table, worst, "tail_cost_ns");
#define CELL(key) wclk_sched_cell_named(table, worst, key)
#define SHOWN(key) wclk_figure_id(CELL(key)).text
    wclk_print_styled(out, colour, WCLK_ACCENT,
                      "  The costliest tail is in launch %s: %s, %s of its time. Its last wave filled %s of %.0f "
                      "places,",
                      SHOWN("launch"), wclk_figure_time(cost_ns, WCLK_UNIT_TIME).text,
                      wclk_figure_share(cost_ns / CELL("ns")).text, SHOWN("last_wave_blocks"),
                      CELL("sms") * CELL("blocks_per_sm"));
    (void)fputc('\n', out);
    wclk_print_styled(
        out, colour, WCLK_ACCENT, "  and the others waited for SM %s of device %s, whose last block was %s%s.",
        SHOWN("tail_sm"), SHOWN("device"), SHOWN("tail_block"),
        wclk_figure_block_idx(wclk_sched_grid(sched, table, worst), (uint64_t)fmin(CELL("tail_block"), WCLK_UNKNOWN_32))
            .text);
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
                       wclk_figure_id(wclk_sched_cell_named(table, first, "device")).text);
        wclk_grid_cell(&text, WCLK_LEFT, isnan(sm) ? "mean SM" : "SM %.0f", sm);
        wclk_grid_cell(&text, WCLK_ACCENT, "|%s|", line);
        wclk_grid_cell(
            &text, WCLK_LEFT, "over %s of launches; a full bar is %.1f warps",
            wclk_figure_time(wclk_sched_cell_named(table, first, "ns") * WCLK_SCHED_TIMELINE_STEPS, WCLK_UNIT_TIME)
                .text,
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
    const wclk_table rows = wclk_sched_rows(sched, id);
    WCLK_TRY(wclk_write_text(out, &rows, &(wclk_text_style){.colour = colour, .indent = 2}));
    if (rows.shown_rows && rows.shown_rows < rows.count)
        (void)fprintf(out, "  %s more with --table %s\n", wclk_figure_count(rows.count - rows.shown_rows).text,
                      table->schema->name);
    if (id == WCLK_SCHED_LAUNCHES)
        point_to_tail(out, sched, colour);
    return WCLK_OK;
}

wclk_status wclk_text_sched(FILE *out, const wclk_sched *sched, bool colour) {
    wclk_print_run(out, sched->recording, &sched->sync_lines, colour);
    for (wclk_sched_table_id id = 0; id < WCLK_SCHED_TABLES; id++)
        if (wclk_sched_shows(sched, id))
            WCLK_TRY(print_table(out, sched, id, colour));
    if (!sched->query->tables)
        (void)fputs("\nMore: --table blocks, warps, ages, slots, crowding or arrivals; --per-sm; --barrier NAME; "
                    "--overlap A B\n",
                    out);
    return WCLK_OK;
}
