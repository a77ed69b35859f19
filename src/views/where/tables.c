#include "views/where/tables.h"

enum { SCHEMA = 1 };

static const wclk_where *where_of(const wclk_row *row) {
    return row->table->context;
}

static const wclk_catalog *catalog_of(const wclk_row *row) {
    return &where_of(row)->recording->catalog;
}

static void put_section(wclk_row *row, const wclk_timed_span *span, const char *label) {
    const wclk_section *sections = catalog_of(row)->sections.items;
    WCLK_PUT(row, "section", label, WCLK_TYPE_TEXT, sections[span->section].name);
    WCLK_PUT(row, "file", NULL, WCLK_TYPE_TEXT, sections[span->section].file);
    WCLK_PUT(row, "line", "line", WCLK_TYPE_ID, wclk_nonzero(wclk_widen(sections[span->section].line)));
}

/* The items are all the warp's open spans, of which a diverged warp's position is in only some. */
static void put_open_span(wclk_row *row, const void *item) {
    const wclk_warp_position *position = row->table->parent;
    const wclk_timed_span *span = item;
    row->is_skipped = !wclk_position_is_in(position, span);
    put_section(row, span, NULL);
    WCLK_PUT(row, "ns", NULL, WCLK_TYPE_NS, wclk_ns_of_ps(span->ps));
}

static void put_recent_span(wclk_row *row, const void *item) {
    const wclk_warp_position *position = row->table->parent;
    const wclk_timed_span *span = item;
    put_section(row, span, NULL);
    WCLK_PUT(row, "ns", NULL, WCLK_TYPE_NS, wclk_ns_of_ps(span->ps));
    WCLK_PUT(row, "cycles", NULL, WCLK_TYPE_COUNT, wclk_known(span->cycles));
    WCLK_PUT(row, "ended_ns_ago", NULL, WCLK_TYPE_NS, wclk_where_ns_since_end(position->snapshot, span));
    WCLK_PUT(row, "value", NULL, WCLK_TYPE_ID,
             wclk_known(span->flags & WCLK_SPAN_HAS_VALUE ? span->value : WCLK_UNKNOWN_64));
}

static void put_spans(wclk_row *row, const wclk_warp_position *position) {
    wclk_table recent = {WCLK_ROWS(put_recent_span, where_of(row), (const wclk_timed_span *)NULL, 0),
                         .parent = position};
    wclk_table open = recent;
    open.put = put_open_span;
    if (!row->is_blank && position->snapshot->spans.count) {
        recent.items = wclk_position_recent(position);
        recent.count = position->warp->recent_count;
        open.items = wclk_position_recent(position) + recent.count;
        open.count = position->warp->open_count;
    }
    wclk_put_table(row, "open", NULL, WCLK_TYPE_TABLE, &open);
    wclk_put_table(row, "recent", NULL, WCLK_TYPE_TABLE, &recent);
}

static void put_warp(wclk_row *row, const void *item) {
    const wclk_warp_position *it = item;
    WCLK_PUT(row, "device", catalog_of(row)->devices.count > 1 ? "GPU" : NULL, WCLK_TYPE_ID,
             wclk_known_32(it->warp->track.device));
    WCLK_PUT(row, "rank", "rank", WCLK_TYPE_ID, wclk_known_32(wclk_where_rank(where_of(row), it->warp->track.device)));
    WCLK_PUT(row, "block", "block", WCLK_TYPE_ID, wclk_known_32(it->warp->track.block));
    WCLK_PUT(row, "warp", "warp", WCLK_TYPE_ID, wclk_known_32(it->warp->track.warp));
    WCLK_PUT(row, "sm", "SM", WCLK_TYPE_ID, wclk_known_32(it->warp->track.sm));
    WCLK_PUT(row, "slot", NULL, WCLK_TYPE_ID, wclk_known_32(it->warp->track.slot));
    WCLK_PUT(row, "lanes", NULL, WCLK_TYPE_ID, it->warp->knows_open ? it->lanes : wclk_known(WCLK_UNKNOWN_64));
    WCLK_PUT(row, "live_lanes", NULL, WCLK_TYPE_ID,
             it->warp->knows_open ? it->warp->live_lanes : wclk_known(WCLK_UNKNOWN_64));
    WCLK_PUT(row, "diverged", "diverged", WCLK_TYPE_BOOL | WCLK_FOR_PEOPLE, it->lanes != it->warp->live_lanes);
    WCLK_PUT(row, "ns", "for", WCLK_TYPE_NS, it->ns);
    put_spans(row, it);
}

static void put_place(wclk_row *row, const char *key, const wclk_timed_span *span) {
    static const wclk_timed_span none;
    wclk_open_struct(row, key, NULL, WCLK_TYPE_STRUCT, span);
    put_section(row, span ? span : &none, key);
    wclk_close_struct(row);
}

static const char *role_name(const wclk_catalog *catalog, uint32_t role) {
    return role < catalog->roles.count ? catalog->roles.items[role] : NULL;
}

static void put_group(wclk_row *row, const wclk_where_group *group, size_t most_warps) {
    const wclk_warp_position *first = group->positions;
    WCLK_PUT(row, "group", "group", WCLK_TYPE_ID | WCLK_NO_JSON, row->index);
    WCLK_PUT(row, "kernel", "kernel", WCLK_TYPE_KERNEL, catalog_of(row)->kernels.items[first->warp->track.kernel].name);
    WCLK_PUT(row, "role", "role", WCLK_TYPE_TEXT, role_name(catalog_of(row), first->warp->track.role));
    put_place(row, "in", row->is_blank ? NULL : first->innermost);
    put_place(row, "after", row->is_blank || first->innermost ? NULL : wclk_position_last_ended(first));
    WCLK_PUT(row, "open_known", NULL, WCLK_TYPE_BOOL, first->warp->knows_open);
    WCLK_PUT(row, "count", "warps in group", WCLK_TYPE_COUNT, group->count);
    WCLK_PUT(row, "min_ns", NULL, WCLK_TYPE_NS, group->shortest_ns);
    WCLK_PUT(row, "max_ns", NULL, WCLK_TYPE_NS, first->ns);
    wclk_open_struct(row, "outlasts", NULL, WCLK_TYPE_STRUCT, group->outlasted ? group : NULL);
    WCLK_PUT(row, "count", NULL, WCLK_TYPE_COUNT, group->outlasted);
    WCLK_PUT(row, "max_ns", "the rest there, at most", WCLK_TYPE_NS, group->outlasted_ns);
    wclk_close_struct(row);
    size_t count = group->count < most_warps ? group->count : most_warps;
    wclk_put_table(row, "warps", NULL, WCLK_TYPE_SUBROWS,
                   &(wclk_table){WCLK_ROWS(put_warp, where_of(row), first, count)});
}

static void put_whole_group(wclk_row *row, const void *item) {
    put_group(row, item, SIZE_MAX);
}

static void put_short_group(wclk_row *row, const void *item) {
    put_group(row, item, WCLK_WHERE_FEW_WARPS);
}

wclk_table wclk_where_groups(const wclk_where *where, bool all) {
    return (wclk_table){
        WCLK_ROWS(all ? put_whole_group : put_short_group, where, where->groups.items, where->groups.count)};
}

static void put_snapshot(wclk_row *row, const void *item) {
    const wclk_where_snapshot *snapshot = item;
    WCLK_PUT(row, "device", "GPU", WCLK_TYPE_ID, wclk_known_32(snapshot->device));
    WCLK_PUT(row, "rank", "rank", WCLK_TYPE_ID, wclk_known_32(wclk_where_rank(where_of(row), snapshot->device)));
    WCLK_PUT(row, "cause", "cause", WCLK_TYPE_TEXT, snapshot->cause)->if_null = "no snapshot";
    WCLK_PUT(row, "warps", "running warps", WCLK_TYPE_COUNT,
             wclk_known(snapshot->cause ? snapshot->warps.count : WCLK_UNKNOWN_64));
    WCLK_PUT(row, "left_out", "left out", WCLK_TYPE_COUNT, wclk_known(snapshot->left_out_warps));
    WCLK_PUT(row, "earlier", "earlier snapshots", WCLK_TYPE_COUNT, snapshot->earlier);
}

static void put_document(wclk_row *row, bool all) {
    const wclk_where *where = where_of(row);
    const wclk_table groups = wclk_where_groups(where, all);
    WCLK_PUT(row, "schema", NULL, WCLK_TYPE_ID, SCHEMA);
    wclk_put_warnings(row, where->warnings.items, where->warnings.count);
    wclk_put_table(row, "snapshots", "Snapshots", WCLK_TYPE_TABLE,
                   &(wclk_table){WCLK_ROWS(put_snapshot, where, where->snapshots.items, where->snapshots.count)});
    wclk_put_table(row, "groups", all ? "Warps, by group" : "The warps of each group that have stood longest",
                   WCLK_TYPE_TABLE, &groups);
}

static void put_whole_document(wclk_row *row, const void *item) {
    (void)item;
    put_document(row, true);
}

static void put_short_document(wclk_row *row, const void *item) {
    (void)item;
    put_document(row, false);
}

wclk_table wclk_where_document(const wclk_where *where, bool all) {
    return (wclk_table){.put = all ? put_whole_document : put_short_document, .context = where, .count = 1};
}
