#include "views/report/json.h"
#include "views/diff/print.h"

enum { SCHEMA = 1 };

/* Takes both references, and gives NULL if either was. */
static json_t *with_item(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        array = NULL;
    }
    return array;
}

static json_t *run_json(const wclk_diff *diff, int side) {
    const wclk_recording *recording = diff->recordings[side];
    uint64_t wall_ns = wclk_wall_ns(&recording->catalog);
    return json_pack("{so so so so so}", "file", wclk_json_text(diff->files[side]), "spans",
                     wclk_json_count(recording->spans), "dropped", wclk_json_count(recording->dropped), "set_aside",
                     wclk_json_count(recording->set_aside), "wall_ns",
                     wall_ns ? wclk_json_count(wall_ns) : json_null());
}

static json_t *bound_json(const wclk_diff_row *row, uint64_t bound) {
    return row->in_cycles ? wclk_json_count(bound) : json_real((double)bound / 1000);
}

static json_t *side_json(const wclk_diff_row *row, const wclk_diff_side *side) {
    if (!side->section)
        return json_null();
    json_t *buckets = json_array();
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(&side->sample.all, &cursor, &bucket);)
        buckets = with_item(buckets, json_pack("[ooo]", bound_json(row, bucket.low), bound_json(row, bucket.high),
                                               wclk_json_count(bucket.count)));
    return json_pack("{so so so so so}", "file", wclk_json_text(side->section->file), "line",
                     wclk_json_count(side->section->line ? wclk_widen(side->section->line) : WCLK_UNKNOWN_64), "count",
                     wclk_json_count(side->sample.all.count), "launches", wclk_json_count(side->launches), "buckets",
                     buckets);
}

static json_t *change_json(const wclk_diff *diff, const wclk_diff_row *row, size_t measure) {
    static const char *const verdicts[] = {
        [WCLK_PASSED] = "passed", [WCLK_UNSTEADY] = "unsteady", [WCLK_FAILED] = "failed"};
    const wclk_change *change = &row->changes[measure];
    double divisor = row->in_cycles ? 1 : 1000;
    return json_pack("{ss sf sf so so so so ss?}", "statistic", diff->measures->items[measure].name, "before",
                     change->before / divisor, "after", change->after / divisor, "change",
                     wclk_json_real(change->change), "low", wclk_json_real(change->low), "high",
                     wclk_json_real(change->high), "limit", wclk_json_real(diff->measures->items[measure].limit),
                     "gate", verdicts[row->verdicts[measure]]);
}

static json_t *row_json(const wclk_diff *diff, size_t index) {
    const wclk_diff_row *row = &diff->rows.items[index];
    json_t *changes = json_array();
    for (size_t i = 0; i < diff->measures->count && index < diff->matched; i++)
        changes = with_item(changes, change_json(diff, row, i));
    return json_pack("{so so ss ss so so so}", "kernel", wclk_json_text(row->kernel), "section",
                     wclk_json_text(row->name), "kind", wclk_kind_name(wclk_diff_section(row)->kind), "unit",
                     row->in_cycles ? "cycles" : "ns", "changes", changes, "before",
                     side_json(row, &row->sides[WCLK_BEFORE]), "after", side_json(row, &row->sides[WCLK_AFTER]));
}

wclk_status wclk_diff_json(FILE *out, const wclk_diff *diff, bool colour) {
    (void)colour;
    json_t *warnings = json_array();
    for (size_t i = 0; i < diff->warnings.diagnostics.count; i++) {
        const wclk_diagnostic *note = &diff->warnings.diagnostics.items[i];
        warnings = with_item(warnings, json_pack("{so so}", "code", wclk_json_text(note->code), "message",
                                                 wclk_json_text(note->message)));
    }
    json_t *sections = json_array();
    for (size_t i = 0; i < diff->rows.count; i++)
        sections = with_item(sections, row_json(diff, i));
    return wclk_json_print(out, json_pack("{si sb so so so so}", "schema", SCHEMA, "failed", diff->failures > 0,
                                          "before", run_json(diff, WCLK_BEFORE), "after", run_json(diff, WCLK_AFTER),
                                          "warnings", warnings, "sections", sections));
}
