#include "views/diff/tables.h"

enum { SCHEMA = 1 };

static const char *const verdicts[] = {
    [WCLK_PASSED] = "passed", [WCLK_UNSTEADY] = "unsteady", [WCLK_FAILED] = "failed"};

static void put_change(wclk_row *row, const void *item) {
    const wclk_measures *measures = row->table->context;
    const wclk_diff_row *section = row->table->parent;
    const wclk_outcome *outcome = item;
    const wclk_change *change = &outcome->change;
    double divisor = section->in_cycles ? 1 : 1000;
    WCLK_PUT(row, "statistic", NULL, WCLK_TYPE_WORD, measures->items[row->index].name);
    WCLK_PUT(row, "before", NULL, WCLK_TYPE_REAL, change->before / divisor);
    WCLK_PUT(row, "after", NULL, WCLK_TYPE_REAL, change->after / divisor);
    WCLK_PUT(row, "change", NULL, WCLK_TYPE_SHARE, change->change);
    WCLK_PUT(row, "low", NULL, WCLK_TYPE_SHARE, change->low);
    WCLK_PUT(row, "high", NULL, WCLK_TYPE_SHARE, change->high);
    WCLK_PUT(row, "limit", NULL, WCLK_TYPE_SHARE, outcome->limit);
    WCLK_PUT(row, "gate", NULL, WCLK_TYPE_WORD, verdicts[outcome->verdict]);
}

static void put_side(wclk_row *row, const wclk_diff_row *section, int which) {
    const wclk_diff *diff = row->table->context;
    const wclk_diff_side *side = &section->sides[which];
    wclk_open_struct(row, wclk_side_names[which], NULL, WCLK_TYPE_STRUCT, side->kernel);
    WCLK_PUT(row, "kernel", NULL, WCLK_TYPE_KERNEL, side->kernel->name);
    WCLK_PUT(row, "section", NULL, WCLK_TYPE_TEXT, side->section ? side->section->name : NULL);
    WCLK_PUT(row, "file", NULL, WCLK_TYPE_TEXT, wclk_diff_file(side));
    WCLK_PUT(row, "line", NULL, WCLK_TYPE_ID, wclk_nonzero(wclk_widen(wclk_diff_line(side))));
    WCLK_PUT(row, "count", NULL, WCLK_TYPE_COUNT, side->count);
    WCLK_PUT(row, "launches", NULL, WCLK_TYPE_COUNT, wclk_known(side->launches));
    /* A CSV has no place for totals, so every row repeats those that qualify its figures. */
    WCLK_PUT(row, "run_dropped", NULL, WCLK_TYPE_COUNT | WCLK_NO_JSON, diff->recordings[which]->dropped);
    WCLK_PUT(row, "run_set_aside", NULL, WCLK_TYPE_COUNT | WCLK_NO_JSON, diff->recordings[which]->set_aside);
    const bool has_buckets = !row->is_null && !row->is_skipped && !side->has_only_mean;
    wclk_put_buckets(row, has_buckets ? wclk_diff_histogram(diff, section, which) : NULL, !section->in_cycles);
    wclk_close_struct(row);
}

static const char *kind_of(const wclk_diff_row *of) {
    const wclk_section *section = wclk_diff_latest(of)->section;
    return section ? wclk_kind_name(section->kind) : of->subject == WCLK_OF_TIME ? "time" : "tail";
}

static void put_any(wclk_row *row, const void *item) {
    const wclk_diff *diff = row->table->context;
    const wclk_diff_row *of = item;
    size_t changes = of->outcomes ? diff->measures->count : 0;
    WCLK_PUT(row, "kernel", NULL, WCLK_TYPE_KERNEL, wclk_diff_latest(of)->kernel->name);
    WCLK_PUT(row, "section", NULL, WCLK_TYPE_TEXT, of->subject == WCLK_OF_SECTION ? of->name : NULL);
    WCLK_PUT(row, "kind", NULL, WCLK_TYPE_WORD, kind_of(of));
    WCLK_PUT(row, "unit", NULL, WCLK_TYPE_WORD, of->in_cycles ? "cycles" : "ns");
    WCLK_PUT(row, "gate", NULL, WCLK_TYPE_WORD, verdicts[of->verdict]);
    wclk_put_table(row, "changes", NULL, WCLK_TYPE_SUBROWS,
                   &(wclk_table){WCLK_ROWS(put_change, diff->measures, of->outcomes, changes), .parent = of});
    for (int side = 0; side < WCLK_SIDES; side++)
        put_side(row, of, side);
}

static void put_kernel(wclk_row *row, const void *item) {
    row->is_skipped = ((const wclk_diff_row *)item)->subject == WCLK_OF_SECTION;
    put_any(row, item);
}

static void put_section(wclk_row *row, const void *item) {
    row->is_skipped = ((const wclk_diff_row *)item)->subject != WCLK_OF_SECTION;
    put_any(row, item);
}

static void put_pair(wclk_row *row, const void *item) {
    static const char *const rules[] = {
        [WCLK_BY_REQUEST] = "pair", [WCLK_BY_CODE] = "code",         [WCLK_BY_BUILD] = "build",
        [WCLK_BY_LABEL] = "label",  [WCLK_BY_TEMPLATE] = "template", [WCLK_BY_BEING_ALONE] = "alone"};
    const wclk_kernel_pair *pair = item;
    for (int side = 0; side < WCLK_SIDES; side++)
        WCLK_PUT(row, wclk_side_names[side], NULL, WCLK_TYPE_KERNEL, pair->names[side]);
    WCLK_PUT(row, "by", NULL, WCLK_TYPE_WORD, rules[pair->by]);
}

wclk_table wclk_diff_rows(const wclk_diff *diff) {
    return (wclk_table){WCLK_ROWS(put_any, diff, diff->rows.items, diff->rows.count)};
}

static void put_document(wclk_row *row, const void *item) {
    (void)item;
    const wclk_diff *diff = row->table->context;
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
    wclk_put_table(row, "pairs", NULL, WCLK_TYPE_TABLE,
                   &(wclk_table){WCLK_ROWS(put_pair, diff, diff->pairs.items, diff->pairs.count)});
    wclk_put_table(row, "kernels", NULL, WCLK_TYPE_TABLE,
                   &(wclk_table){WCLK_ROWS(put_kernel, diff, diff->rows.items, diff->rows.count)});
    wclk_put_table(row, "sections", NULL, WCLK_TYPE_TABLE,
                   &(wclk_table){WCLK_ROWS(put_section, diff, diff->rows.items, diff->rows.count)});
}

wclk_table wclk_diff_document(const wclk_diff *diff) {
    return (wclk_table){.put = put_document, .context = diff, .count = 1};
}
