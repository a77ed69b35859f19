/* Parts warps into stands, and stands into groups. */
#include "views/where/where.h"

#include "core/map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A stand outlasts the rest of its place if it has been there this many times as long as any of them. */
static const double outlasting_factor = 2;

enum { SMS = 256 }; /* more than a GPU has */

typedef struct place_table {
    wclk_map ids;
    WCLK_ARRAY(uint32_t) key;
} place_table;

double wclk_snapshot_ns_since_end(const wclk_snapshot *snapshot, const wclk_timed_span *span) {
    if (snapshot->instant_ns == WCLK_UNKNOWN_64 || span->start_ns == WCLK_UNKNOWN_64)
        return NAN;
    double ns = (double)(int64_t)(snapshot->instant_ns - span->start_ns) - wclk_ns_of_ps(span->ps);
    return ns < 0 ? 0 : ns; /* warps run on while a snapshot is read */
}

bool wclk_snapshot_has_cause(const wclk_snapshot *snapshot, const char *cause) {
    return snapshot->cause && strcmp(snapshot->cause, cause) == 0;
}

uint32_t wclk_where_rank(const wclk_where *where, uint32_t device) {
    const wclk_catalog *catalog = &where->recording->catalog;
    uint32_t source = catalog->devices.items[device].source;
    return source < catalog->sources.count ? catalog->sources.items[source].rank : WCLK_UNKNOWN_32;
}

static const wclk_timed_span *open_span(const wclk_stand *stand, size_t index) {
    return wclk_stand_recent(stand) + stand->warp->recent_count + index;
}

static const wclk_timed_span *first_open_from(const wclk_stand *stand, size_t index) {
    for (; index < stand->warp->open_count; index++)
        if (open_span(stand, index)->value & stand->lanes)
            return open_span(stand, index);
    return NULL;
}

const wclk_timed_span *wclk_stand_around(const wclk_stand *stand, const wclk_timed_span *span) {
    return first_open_from(stand, (size_t)(span - open_span(stand, 0)) + 1);
}

/* Those of `lanes` that are in just the same open spans as the lowest of them. */
static uint32_t lanes_alike(const wclk_stand *stand, uint32_t lanes) {
    uint32_t lowest = lanes & (0U - lanes);
    for (size_t i = 0; i < stand->warp->open_count; i++) {
        uint32_t inside = open_span(stand, i)->value;
        lanes &= inside & lowest ? inside : ~inside;
    }
    return lanes;
}

static wclk_status find_place(place_table *places, wclk_stand *stand) {
    const wclk_timed_span *past = stand->innermost ? NULL : wclk_stand_last_ended(stand);
    places->key.count = 0;
    WCLK_TRY(WCLK_PUSH(places->key, stand->warp->track.kernel));
    WCLK_TRY(WCLK_PUSH(places->key, stand->warp->track.role));
    WCLK_TRY(WCLK_PUSH(places->key, past ? past->section : WCLK_UNKNOWN_32));
    for (const wclk_timed_span *span = stand->innermost; span; span = wclk_stand_around(stand, span))
        WCLK_TRY(WCLK_PUSH(places->key, span->section));
    size_t key_bytes = places->key.count * sizeof *places->key.items;
    stand->place = (uint32_t)places->ids.count;
    if (wclk_map_get(&places->ids, places->key.items, key_bytes, &stand->place))
        return WCLK_OK;
    return wclk_map_put(&places->ids, places->key.items, key_bytes, stand->place);
}

static wclk_status add_stands(wclk_where *where, place_table *places, wclk_stand stand) {
    const wclk_timed_span *last = wclk_stand_last_ended(&stand);
    for (uint32_t left = stand.warp->live_lanes; left; left &= ~stand.lanes) {
        stand.lanes = lanes_alike(&stand, left);
        stand.innermost = first_open_from(&stand, 0);
        stand.ns = stand.innermost ? wclk_ns_of_ps(stand.innermost->ps)
                   : last          ? wclk_snapshot_ns_since_end(stand.snapshot, last)
                                   : wclk_ns_of_ps(stand.warp->lifetime_ps);
        WCLK_TRY(find_place(places, &stand));
        WCLK_TRY(WCLK_PUSH(where->stands, stand));
    }
    where->warps++;
    return WCLK_OK;
}

/* The warps of an SM begin sections one at a time, and a fault stops them all at once. A failed assert does not. */
static void mark_suspects(const wclk_snapshot *snapshot, wclk_stand *stands, size_t count) {
    uint64_t last_begin_ns[SMS] = {0};
    for (size_t i = 0; i < snapshot->warps.count; i++) {
        const wclk_where_warp *warp = &snapshot->warps.items[i];
        uint64_t *last_ns = &last_begin_ns[warp->track.sm % SMS];
        for (size_t at = 0; at < (size_t)warp->recent_count + warp->open_count; at++) {
            const wclk_timed_span *span = &snapshot->spans.items[warp->first_span + at];
            bool is_mark = at < warp->recent_count && span->ps == 0;
            *last_ns = !is_mark && span->start_ns > *last_ns ? span->start_ns : *last_ns;
        }
    }
    for (wclk_stand *stand = stands; stand < stands + count; stand++)
        stand->is_suspect =
            stand->innermost && stand->innermost->start_ns == last_begin_ns[stand->warp->track.sm % SMS];
}

static wclk_status place_warps(wclk_where *where, const wclk_filter *filter) {
    const wclk_kernel *kernels = where->recording->catalog.kernels.items;
    place_table places = {0};
    wclk_status status = WCLK_OK;
    for (size_t device = 0; device < where->snapshots.count; device++) {
        const wclk_snapshot *snapshot = &where->snapshots.items[device];
        const size_t first = where->stands.count;
        for (size_t i = 0; i < snapshot->warps.count && status == WCLK_OK; i++) {
            const wclk_where_warp *warp = &snapshot->warps.items[i];
            if (wclk_filter_passes_kernel(filter, &kernels[warp->track.kernel]) &&
                wclk_filter_passes_track(filter, &warp->track))
                status = add_stands(where, &places, (wclk_stand){.snapshot = snapshot, .warp = warp});
        }
        if (wclk_snapshot_has_cause(snapshot, "fault") && where->stands.count > first)
            mark_suspects(snapshot, where->stands.items + first, where->stands.count - first);
    }
    wclk_map_free(&places.ids);
    free(places.key.items);
    return status;
}

/* Orders two lists of keys by the first in which they differ. */
static int order_by(const double (*keys)[2], size_t count) {
    for (size_t i = 0; i < count; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static int longest_first(const wclk_stand *a, const wclk_stand *b) {
    const double keys[][2] = {{isnan(a->ns) ? 1 : -a->ns, isnan(b->ns) ? 1 : -b->ns},
                              {a->snapshot->device, b->snapshot->device},
                              {a->warp->track.block, b->warp->track.block},
                              {a->warp->track.warp, b->warp->track.warp},
                              {a->lanes, b->lanes},
                              {a->place, b->place}};
    return order_by(keys, WCLK_COUNT(keys));
}

static int by_place_and_device(const void *left, const void *right) {
    const wclk_stand *a = left, *b = right;
    const double keys[][2] = {{a->place, b->place}, {a->snapshot->device, b->snapshot->device}};
    int order = order_by(keys, WCLK_COUNT(keys));
    return order ? order : longest_first(a, b);
}

static int by_group(const void *left, const void *right) {
    const wclk_stand *a = left, *b = right;
    return a->group == b->group ? longest_first(a, b) : a->group < b->group ? -1 : 1;
}

static int smallest_first(const void *left, const void *right) {
    const wclk_where_group *a = left, *b = right;
    const double keys[][2] = {{(double)a->count, (double)b->count}, {!a->stands->is_suspect, !b->stands->is_suspect}};
    int order = order_by(keys, WCLK_COUNT(keys));
    return order ? order : longest_first(a->stands, b->stands);
}

/* A difference that the timers' error could make does not count. */
static bool outlasts(const wclk_where *where, const wclk_stand *stand, const wclk_stand *next) {
    const wclk_device *device = &where->recording->catalog.devices.items[stand->snapshot->device];
    double error_ns = fmax(device->tick_ns, (double)device->timeline_error_ns);
    return stand->ns - error_ns > outlasting_factor * (next->ns + error_ns);
}

/* Takes one place's stands on one device, longest first. Devices are judged apart because each snapshot has its own
 * instant and cause: microseconds stand out after a fault, and would not beside another rank's hang. */
static wclk_status set_apart_longest(wclk_where *where, wclk_stand *stands, size_t count) {
    size_t first = 0;
    for (size_t end = 1; end <= count / 2; end++) {
        if (!outlasts(where, &stands[end - 1], &stands[end]))
            continue;
        for (; first < end; first++)
            stands[first].group = (uint32_t)where->groups.count;
        WCLK_TRY(
            WCLK_PUSH(where->groups, (wclk_where_group){.outlasted = count - end, .outlasted_ns = stands[end].ns}));
    }
    return WCLK_OK;
}

static wclk_status assign_groups(wclk_where *where) {
    wclk_stand *stands = where->stands.items;
    uint32_t rest = 0;
    for (size_t first = 0, end = 0; first < where->stands.count; first = end) {
        if (first == 0 || stands[first].place != stands[first - 1].place) {
            rest = (uint32_t)where->groups.count;
            WCLK_TRY(WCLK_PUSH(where->groups, (wclk_where_group){.outlasted_ns = NAN}));
        }
        while (end < where->stands.count && stands[end].place == stands[first].place &&
               stands[end].snapshot == stands[first].snapshot)
            stands[end++].group = rest;
        WCLK_TRY(set_apart_longest(where, stands + first, end - first));
    }
    return WCLK_OK;
}

static bool share_sm(const wclk_stand *a, const wclk_stand *b) {
    return a->snapshot == b->snapshot && a->warp->track.sm == b->warp->track.sm;
}

/* A group that lies on one SM may be what a fault stopped. Its warps can pile up in even a short section, if
 * their notices queue for PCIe. Takes the stands by group. */
static wclk_status set_apart_suspects(wclk_where *where) {
    wclk_stand *all_end = where->stands.items + where->stands.count;
    for (wclk_stand *first = where->stands.items, *end = NULL; first < all_end; first = end) {
        wclk_stand *suspect = NULL;
        bool is_one_sm = true;
        for (end = first; end < all_end && end->group == first->group; end++) {
            is_one_sm &= share_sm(first, end);
            suspect = end->is_suspect ? end : suspect;
        }
        if (!suspect || !is_one_sm || end - first == 1)
            continue;
        wclk_where_group own = where->groups.items[suspect->group];
        own.fellows = (size_t)(end - first) - 1;
        suspect->group = (uint32_t)where->groups.count;
        WCLK_TRY(WCLK_PUSH(where->groups, own));
    }
    return WCLK_OK;
}

static wclk_status form_groups(wclk_where *where) {
    qsort(where->stands.items, where->stands.count, sizeof(wclk_stand), by_place_and_device);
    WCLK_TRY(assign_groups(where));
    qsort(where->stands.items, where->stands.count, sizeof(wclk_stand), by_group);
    WCLK_TRY(set_apart_suspects(where));
    qsort(where->stands.items, where->stands.count, sizeof(wclk_stand), by_group);
    for (size_t i = 0; i < where->stands.count; i++) {
        const wclk_stand *stand = &where->stands.items[i];
        wclk_where_group *group = &where->groups.items[stand->group];
        if (group->count++ == 0) {
            group->stands = stand;
            group->is_one_device = true;
        }
        group->shortest_ns = stand->ns;
        group->is_one_device &= stand->snapshot == group->stands->snapshot;
    }
    qsort(where->groups.items, where->groups.count, sizeof(wclk_where_group), smallest_first);
    return WCLK_OK;
}

static wclk_status add_warnings(wclk_where *where) {
    for (size_t i = 0; i < where->recording->warnings.count; i++)
        WCLK_TRY(WCLK_PUSH(where->warnings, where->recording->warnings.items[i]));
    if (!wclk_recording_warning(where->recording, "cut") && !wclk_recording_warning(where->recording, "damaged"))
        return WCLK_OK;
    return WCLK_PUSH(where->warnings, (wclk_note){"partial_snapshot", "A part of the input is missing, so a snapshot "
                                                                      "may lack warps, or not be the latest."});
}

wclk_status wclk_where_build(wclk_where *where, const wclk_recording *recording, const wclk_filter *filter,
                             const wclk_progress *progress) {
    *where = (wclk_where){.recording = recording};
    where->is_filtered = filter->kernels.count || wclk_filter_picks_tracks(filter);
    WCLK_TRY(add_warnings(where));
    WCLK_TRY(wclk_filter_check(filter, &recording->catalog));
    WCLK_TRY(wclk_where_read_snapshots(where, progress));
    WCLK_TRY(place_warps(where, filter));
    if (where->stands.count)
        return form_groups(where);
    return where->is_filtered ? wclk_fail(WCLK_ERR_ARGUMENT, "no running warp passes the filters") : WCLK_OK;
}

void wclk_where_free(wclk_where *where) {
    for (size_t i = 0; i < where->snapshots.count; i++) {
        free(where->snapshots.items[i].warps.items);
        free(where->snapshots.items[i].spans.items);
    }
    free(where->snapshots.items);
    free(where->stands.items);
    free(where->groups.items);
    free(where->warnings.items);
    *where = (wclk_where){0};
}
