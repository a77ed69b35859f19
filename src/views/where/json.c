#include "views/report/json.h"
#include "views/where/print.h"

enum { SCHEMA = 1 };

/* Takes both references. If memory ran out, *array becomes NULL and stays so. */
static void add(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

static json_t *id_json(uint32_t id) {
    return wclk_json_count(wclk_widen(id));
}

static json_t *section_json(const wclk_where *where, const wclk_timed_span *span) {
    if (!span)
        return json_null();
    const wclk_section *section = &where->recording->catalog.sections.items[span->section];
    return json_pack("{so so so}", "section", wclk_json_text(section->name), "file", wclk_json_text(section->file),
                     "line", section->line ? id_json(section->line) : json_null());
}

static json_t *span_json(const wclk_where *where, const wclk_timed_span *span, json_t *times) {
    json_t *object = section_json(where, span);
    if (json_object_update_new(object, times) != 0) {
        json_decref(object);
        object = NULL;
    }
    return object;
}

static json_t *position_json(const wclk_where *where, const wclk_warp_position *position) {
    json_t *open = json_array();
    for (const wclk_timed_span *span = position->innermost; span; span = wclk_position_around(position, span))
        add(&open, span_json(where, span, json_pack("{so}", "ns", wclk_json_real(wclk_ns_of_ps(span->ps)))));
    json_t *recent = json_array();
    for (size_t i = 0; i < position->warp->recent_count; i++) {
        const wclk_timed_span *span = wclk_position_recent(position) + i;
        json_t *times = json_pack("{so so so so}", "ns", wclk_json_real(wclk_ns_of_ps(span->ps)), "cycles",
                                  wclk_json_count(span->cycles), "ended_ns_ago",
                                  wclk_json_real(wclk_where_ns_since_end(position->snapshot, span)), "value",
                                  span->flags & WCLK_SPAN_HAS_VALUE ? json_integer(span->value) : json_null());
        add(&recent, span_json(where, span, times));
    }
    const wclk_track *track = &position->warp->track;
    return json_pack("{so so so so so so sI sI so so so}", "device", id_json(track->device), "rank",
                     id_json(wclk_where_rank(where, track->device)), "block", id_json(track->block), "warp",
                     id_json(track->warp), "sm", id_json(track->sm), "slot", id_json(track->slot), "lanes",
                     (json_int_t)position->lanes, "live_lanes", (json_int_t)position->warp->live_lanes, "ns",
                     wclk_json_real(position->ns), "open", open, "recent", recent);
}

static json_t *group_json(const wclk_where *where, const wclk_where_group *group, bool all) {
    const wclk_catalog *catalog = &where->recording->catalog;
    const wclk_warp_position *first = group->positions;
    const wclk_track *track = &first->warp->track;
    json_t *warps = json_array();
    for (size_t i = 0; i < group->count && (all || i < WCLK_WHERE_FEW_WARPS); i++)
        add(&warps, position_json(where, &group->positions[i]));
    json_t *outlasts = group->outlasted ? json_pack("{so so}", "count", wclk_json_count(group->outlasted), "max_ns",
                                                    wclk_json_real(group->outlasted_ns))
                                        : json_null();
    return json_pack("{so so so so so so so so so}", "kernel",
                     wclk_json_text(catalog->kernels.items[track->kernel].name), "role",
                     wclk_json_text(track->role < catalog->roles.count ? catalog->roles.items[track->role] : NULL),
                     "in", section_json(where, first->innermost), "after",
                     section_json(where, first->innermost ? NULL : wclk_position_last_ended(first)), "count",
                     wclk_json_count(group->count), "min_ns", wclk_json_real(group->shortest_ns), "max_ns",
                     wclk_json_real(first->ns), "outlasts", outlasts, "warps", warps);
}

static json_t *snapshot_json(const wclk_where *where, const wclk_where_snapshot *snapshot) {
    return json_pack("{so so so so so so}", "device", id_json(snapshot->device), "rank",
                     id_json(wclk_where_rank(where, snapshot->device)), "cause", wclk_json_text(snapshot->cause),
                     "warps", wclk_json_count(snapshot->cause ? snapshot->warps.count : WCLK_UNKNOWN_64), "left_out",
                     wclk_json_count(snapshot->left_out_warps), "earlier", wclk_json_count(snapshot->earlier));
}

wclk_status wclk_where_write_json(FILE *out, const wclk_where *where, bool all) {
    json_t *warnings = json_array();
    for (size_t i = 0; i < where->warnings.count; i++)
        add(&warnings, json_pack("{so so}", "code", wclk_json_text(where->warnings.items[i].code), "message",
                                 wclk_json_text(where->warnings.items[i].message)));
    json_t *snapshots = json_array();
    for (size_t i = 0; i < where->snapshots.count; i++)
        add(&snapshots, snapshot_json(where, &where->snapshots.items[i]));
    json_t *groups = json_array();
    for (size_t i = 0; i < where->groups.count; i++)
        add(&groups, group_json(where, &where->groups.items[i], all));
    return wclk_json_print(out, json_pack("{si so so so}", "schema", SCHEMA, "warnings", warnings, "snapshots",
                                          snapshots, "groups", groups));
}
