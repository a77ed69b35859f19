#include "views/diff/tables.h"

enum { SCHEMA = 1 };

static void put_change(wclk_row *row, const void *item) {
    static const char *const verdicts[] = {
        [WCLK_PASSED] = "passed", [WCLK_UNSTEADY] = "unsteady", [WCLK_FAILED] = "failed"};
    const wclk_measures *measures = row->table->context;
    const wclk_diff_row *section = row->table->parent;
    const wclk_change *change = item;
    double divisor = section->in_cycles ? 1 : 1000;
    WCLK_PUT(row, "statistic", NULL, WCLK_TYPE_WORD, measures->items[row->index].name);
    WCLK_PUT(row, "before", NULL, WCLK_TYPE_REAL, change->before / divisor);
    WCLK_PUT(row, "after", NULL, WCLK_TYPE_REAL, change->after / divisor);
    WCLK_PUT(row, "change", NULL, WCLK_TYPE_SHARE, change->change);
    WCLK_PUT(row, "low", NULL, WCLK_TYPE_SHARE, change->low);
    WCLK_PUT(row, "high", NULL, WCLK_TYPE_SHARE, change->high);
    WCLK_PUT(row, "limit", NULL, WCLK_TYPE_SHARE, measures->items[row->index].limit);
    WCLK_PUT(row, "gate", NULL, WCLK_TYPE_WORD, verdicts[section->verdicts[row->index]]);
}

static void put_side(wclk_row *row, const wclk_diff_row *section, int which) {
    const wclk_diff *diff = row->table->context;
    const wclk_diff_side *side = &section->sides[which];
    wclk_open_struct(row, wclk_side_names[which], NULL, WCLK_TYPE_STRUCT, side->section);
    WCLK_PUT(row, "file", NULL, WCLK_TYPE_TEXT, side->section->file);
    WCLK_PUT(row, "line", NULL, WCLK_TYPE_ID, wclk_nonzero(wclk_widen(side->section->line)));
    WCLK_PUT(row, "count", NULL, WCLK_TYPE_COUNT, side->sample.all.count);
    WCLK_PUT(row, "launches", NULL, WCLK_TYPE_COUNT, wclk_known(side->launches));
    /* A CSV has no place for totals, so every row repeats those that qualify its figures. */
    WCLK_PUT(row, "run_dropped", NULL, WCLK_TYPE_COUNT | WCLK_NO_JSON, diff->recordings[which]->dropped);
    WCLK_PUT(row, "run_set_aside", NULL, WCLK_TYPE_COUNT | WCLK_NO_JSON, diff->recordings[which]->set_aside);
    wclk_put_buckets(row, &side->sample.all, !section->in_cycles);
    wclk_close_struct(row);
}

static void put_section(wclk_row *row, const void *item) {
    const wclk_diff *diff = row->table->context;
    const wclk_diff_row *section = item;
    size_t changes = row->index < diff->matched ? diff->measures->count : 0;
    WCLK_PUT(row, "kernel", NULL, WCLK_TYPE_KERNEL, section->kernel);
    WCLK_PUT(row, "section", NULL, WCLK_TYPE_TEXT, section->name);
    WCLK_PUT(row, "kind", NULL, WCLK_TYPE_WORD, wclk_kind_name(wclk_diff_section(section)->kind));
    WCLK_PUT(row, "unit", NULL, WCLK_TYPE_WORD, section->in_cycles ? "cycles" : "ns");
    wclk_put_table(row, "changes", NULL, WCLK_TYPE_SUBROWS,
                   &(wclk_table){WCLK_ROWS(put_change, diff->measures, section->changes, changes), .parent = section});
    for (int side = 0; side < WCLK_SIDES; side++)
        put_side(row, section, side);
}

wclk_table wclk_diff_sections(const wclk_diff *diff) {
    return (wclk_table){WCLK_ROWS(put_section, diff, diff->rows.items, diff->rows.count)};
}

static void put_document(wclk_row *row, const void *item) {
    (void)item;
    const wclk_diff *diff = row->table->context;
    const wclk_table sections = wclk_diff_sections(diff);
    WCLK_PUT(row, "schema", NULL, WCLK_TYPE_ID, SCHEMA);
    WCLK_PUT(row, "failed", NULL, WCLK_TYPE_BOOL, diff->failures > 0);
    for (int side = 0; side < WCLK_SIDES; side++) {
        const wclk_recording *recording = diff->recordings[side];
        wclk_open_struct(row, wclk_side_names[side], NULL, WCLK_TYPE_STRUCT, recording);
        WCLK_PUT(row, "file", NULL, WCLK_TYPE_TEXT, diff->files[side]);
        WCLK_PUT(row, "spans", NULL, WCLK_TYPE_COUNT, recording->spans);
        WCLK_PUT(row, "dropped", NULL, WCLK_TYPE_COUNT, recording->dropped);
        WCLK_PUT(row, "set_aside", NULL, WCLK_TYPE_COUNT, recording->set_aside);
        WCLK_PUT(row, "wall_ns", NULL, WCLK_TYPE_WHOLE_NS, wclk_nonzero(wclk_wall_ns(&recording->catalog)));
        wclk_close_struct(row);
    }
    wclk_put_warnings(row, diff->warnings.diagnostics.items, diff->warnings.diagnostics.count);
    wclk_put_table(row, "sections", NULL, WCLK_TYPE_TABLE, &sections);
}

wclk_table wclk_diff_document(const wclk_diff *diff) {
    return (wclk_table){.put = put_document, .context = diff, .count = 1};
}
