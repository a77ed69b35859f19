/* Splits each warp into positions, and groups the positions. */
#include "views/where/where.h"

#include "core/map.h"
#include "core/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A position outlasts the rest of its place if it has been there this many times as long as any of them. */
static const double outlasting_factor = 2;

enum { SMS = 256 }; /* more than a GPU has */

typedef struct place_table {
    wclk_map ids;
    WCLK_ARRAY(uint32_t) key;
} place_table;

double wclk_where_ns_since_end(const wclk_where_snapshot *snapshot, const wclk_timed_span *span) {
    if (snapshot->instant_ns == WCLK_UNKNOWN_64 || span->start_ns == WCLK_UNKNOWN_64)
        return NAN;
    double ns = (double)(int64_t)(snapshot->instant_ns - span->start_ns) - wclk_ns_of_ps(span->ps);
    return ns < 0 ? 0 : ns; /* warps run on while a snapshot is read */
}

bool wclk_where_has_cause(const wclk_where_snapshot *snapshot, const char *cause) {
    return snapshot->cause && strcmp(snapshot->cause, cause) == 0;
}

uint32_t wclk_where_rank(const wclk_where *where, uint32_t device) {
    const wclk_catalog *catalog = &where->recording->catalog;
    uint32_t source = catalog->devices.items[device].source;
    return source < catalog->sources.count ? catalog->sources.items[source].rank : WCLK_UNKNOWN_32;
}

static const wclk_timed_span *open_span(const wclk_warp_position *position, size_t index) {
    return wclk_position_recent(position) + position->warp->recent_count + index;
}

static const wclk_timed_span *first_open_from(const wclk_warp_position *position, size_t index) {
    for (; index < position->warp->open_count; index++)
        if (wclk_position_is_in(position, open_span(position, index)))
            return open_span(position, index);
    return NULL;
}

const wclk_timed_span *wclk_position_around(const wclk_warp_position *position, const wclk_timed_span *span) {
    return first_open_from(position, (size_t)(span - open_span(position, 0)) + 1);
}

/* Those of `lanes` that are in just the same open spans as the lowest of them. */
static uint32_t lanes_alike(const wclk_warp_position *position, uint32_t lanes) {
    uint32_t lowest = lanes & (0U - lanes);
    for (size_t i = 0; i < position->warp->open_count; i++) {
        uint32_t inside = open_span(position, i)->value;
        lanes &= inside & lowest ? inside : ~inside;
    }
    return lanes;
}

static wclk_status find_place(place_table *places, wclk_warp_position *position) {
    const wclk_timed_span *past = position->innermost ? NULL : wclk_position_last_ended(position);
    places->key.count = 0;
    WCLK_TRY(WCLK_PUSH(places->key, position->warp->track.kernel));
    WCLK_TRY(WCLK_PUSH(places->key, position->warp->track.role));
    WCLK_TRY(WCLK_PUSH(places->key, position->warp->knows_open));
    WCLK_TRY(WCLK_PUSH(places->key, past ? past->section : WCLK_UNKNOWN_32));
    for (const wclk_timed_span *span = position->innermost; span; span = wclk_position_around(position, span))
        WCLK_TRY(WCLK_PUSH(places->key, span->section));
    size_t key_bytes = places->key.count * sizeof *places->key.items;
    position->place = (uint32_t)places->ids.count;
    if (wclk_map_get(&places->ids, places->key.items, key_bytes, &position->place))
        return WCLK_OK;
    return wclk_map_put(&places->ids, places->key.items, key_bytes, position->place);
}

static wclk_status add_positions(wclk_where *where, place_table *places, wclk_warp_position position) {
    const wclk_timed_span *last = wclk_position_last_ended(&position);
    for (uint32_t left = position.warp->live_lanes; left; left &= ~position.lanes) {
        position.lanes = lanes_alike(&position, left);
        position.innermost = first_open_from(&position, 0);
        position.ns = position.innermost ? wclk_ns_of_ps(position.innermost->ps)
                      : last             ? wclk_where_ns_since_end(position.snapshot, last)
                                         : wclk_ns_of_ps(position.warp->lifetime_ps);
        WCLK_TRY(find_place(places, &position));
        WCLK_TRY(WCLK_PUSH(where->positions, position));
    }
    where->warps++;
    where->lacks_open |= !position.warp->knows_open;
    return WCLK_OK;
}

/* The warps of an SM begin sections one at a time, and a fault stops them all at once. A failed assert does not. */
static void mark_suspects(const wclk_where_snapshot *snapshot, wclk_warp_position *positions, size_t count) {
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
    for (wclk_warp_position *position = positions; position < positions + count; position++)
        position->is_suspect =
            position->innermost && position->innermost->start_ns == last_begin_ns[position->warp->track.sm % SMS];
}

static wclk_status place_warps(wclk_where *where, const wclk_filter *filter) {
    const wclk_kernel *kernels = where->recording->catalog.kernels.items;
    place_table places = {0};
    wclk_status status = WCLK_OK;
    for (size_t device = 0; device < where->snapshots.count; device++) {
        const wclk_where_snapshot *snapshot = &where->snapshots.items[device];
        const size_t first = where->positions.count;
        for (size_t i = 0; i < snapshot->warps.count && status == WCLK_OK; i++) {
            const wclk_where_warp *warp = &snapshot->warps.items[i];
            if (wclk_filter_passes_kernel(filter, &kernels[warp->track.kernel]) &&
                wclk_filter_passes_track(filter, &warp->track))
                status = add_positions(where, &places, (wclk_warp_position){.snapshot = snapshot, .warp = warp});
        }
        if (wclk_where_has_cause(snapshot, "fault") && where->positions.count > first)
            mark_suspects(snapshot, where->positions.items + first, where->positions.count - first);
    }
    wclk_map_free(&places.ids);
    free(places.key.items);
    return status;
}

static int longest_first(const wclk_warp_position *a, const wclk_warp_position *b) {
    WCLK_ORDER_BY(isnan(a->ns) ? 1 : -a->ns, isnan(b->ns) ? 1 : -b->ns);
    WCLK_ORDER_BY(a->snapshot->device, b->snapshot->device);
    WCLK_ORDER_BY(a->warp->track.block, b->warp->track.block);
    WCLK_ORDER_BY(a->warp->track.warp, b->warp->track.warp);
    WCLK_ORDER_BY(a->lanes, b->lanes);
    WCLK_ORDER_BY(a->place, b->place);
    return 0;
}

static int by_place_and_device(const void *left, const void *right) {
    const wclk_warp_position *a = left, *b = right;
    WCLK_ORDER_BY(a->place, b->place);
    WCLK_ORDER_BY(a->snapshot->device, b->snapshot->device);
    return longest_first(a, b);
}

static int by_group(const void *left, const void *right) {
    const wclk_warp_position *a = left, *b = right;
    WCLK_ORDER_BY(a->group, b->group);
    return longest_first(a, b);
}

static int smallest_first(const void *left, const void *right) {
    const wclk_where_group *a = left, *b = right;
    WCLK_ORDER_BY(a->count, b->count);
    WCLK_ORDER_BY(b->positions->is_suspect, a->positions->is_suspect);
    return longest_first(a->positions, b->positions);
}

/* A difference that the timers' error could make does not count. */
static bool outlasts(const wclk_where *where, const wclk_warp_position *position, const wclk_warp_position *next) {
    const wclk_device *device = &where->recording->catalog.devices.items[position->snapshot->device];
    double error_ns = fmax(device->tick_ns, (double)device->timeline_error_ns);
    return position->ns - error_ns > outlasting_factor * (next->ns + error_ns);
}

/* Takes one place's positions on one device, longest first. Devices are judged apart because each snapshot has its own
 * instant and cause: microseconds are conspicuous after a fault, and would not beside another rank's hang. */
static wclk_status set_apart_longest(wclk_where *where, wclk_warp_position *positions, size_t count) {
    size_t first = 0;
    for (size_t end = 1; end <= count / 2; end++) {
        if (!outlasts(where, &positions[end - 1], &positions[end]))
            continue;
        for (; first < end; first++)
            positions[first].group = (uint32_t)where->groups.count;
        WCLK_TRY(
            WCLK_PUSH(where->groups, (wclk_where_group){.outlasted = count - end, .outlasted_ns = positions[end].ns}));
    }
    return WCLK_OK;
}

static wclk_status assign_groups(wclk_where *where) {
    wclk_warp_position *positions = where->positions.items;
    uint32_t rest = 0;
    for (size_t first = 0, end = 0; first < where->positions.count; first = end) {
        if (first == 0 || positions[first].place != positions[first - 1].place) {
            rest = (uint32_t)where->groups.count;
            WCLK_TRY(WCLK_PUSH(where->groups, (wclk_where_group){.outlasted_ns = NAN}));
        }
        while (end < where->positions.count && positions[end].place == positions[first].place &&
               positions[end].snapshot == positions[first].snapshot)
            positions[end++].group = rest;
        WCLK_TRY(set_apart_longest(where, positions + first, end - first));
    }
    return WCLK_OK;
}

static bool share_sm(const wclk_warp_position *a, const wclk_warp_position *b) {
    return a->snapshot == b->snapshot && a->warp->track.sm == b->warp->track.sm;
}

/* A group that lies on one SM may be what a fault stopped. Its warps can pile up in even a short section, if
 * their flight entries queue for PCIe. The positions must be sorted by group. */
static wclk_status set_apart_suspects(wclk_where *where) {
    wclk_warp_position *all_end = where->positions.items + where->positions.count;
    for (wclk_warp_position *first = where->positions.items, *end = NULL; first < all_end; first = end) {
        wclk_warp_position *suspect = NULL;
        bool is_one_sm = true;
        for (end = first; end < all_end && end->group == first->group; end++) {
            is_one_sm &= share_sm(first, end);
            suspect = end->is_suspect ? end : suspect;
        }
        if (!suspect || !is_one_sm || end - first == 1)
            continue;
        wclk_where_group own = where->groups.items[suspect->group];
        own.peers = (size_t)(end - first) - 1;
        suspect->group = (uint32_t)where->groups.count;
        WCLK_TRY(WCLK_PUSH(where->groups, own));
    }
    return WCLK_OK;
}

static wclk_status form_groups(wclk_where *where) {
    qsort(where->positions.items, where->positions.count, sizeof(wclk_warp_position), by_place_and_device);
    WCLK_TRY(assign_groups(where));
    qsort(where->positions.items, where->positions.count, sizeof(wclk_warp_position), by_group);
    WCLK_TRY(set_apart_suspects(where));
    qsort(where->positions.items, where->positions.count, sizeof(wclk_warp_position), by_group);
    for (size_t i = 0; i < where->positions.count; i++) {
        const wclk_warp_position *position = &where->positions.items[i];
        wclk_where_group *group = &where->groups.items[position->group];
        if (group->count++ == 0) {
            group->positions = position;
            group->is_one_device = true;
        }
        group->shortest_ns = position->ns;
        group->is_one_device &= position->snapshot == group->positions->snapshot;
    }
    qsort(where->groups.items, where->groups.count, sizeof(wclk_where_group), smallest_first);
    return WCLK_OK;
}

static wclk_status add_warnings(wclk_where *where) {
    for (size_t i = 0; i < where->recording->warnings.count; i++)
        WCLK_TRY(WCLK_PUSH(where->warnings, where->recording->warnings.items[i]));
    if (!wclk_recording_warning(where->recording, "cut") && !wclk_recording_warning(where->recording, "damaged"))
        return WCLK_OK;
    return WCLK_PUSH(where->warnings,
                     (wclk_diagnostic){"partial_snapshot", "A part of the input is missing, so a snapshot "
                                                           "may lack warps, or not be the latest."});
}

static wclk_status warn_of_unknown_sections(wclk_where *where) {
    if (where->lacks_open)
        return WCLK_PUSH(where->warnings,
                         (wclk_diagnostic){"no_open_sections",
                                           "Of some warps only the spans that they ended are known, so they are "
                                           "grouped by the last one, and may be in any section after it. Build "
                                           "with -DWCLK_FLIGHT to see open sections."});
    return WCLK_OK;
}

wclk_status wclk_where_build(wclk_where *where, const wclk_recording *recording, const wclk_filter *filter,
                             const wclk_progress *progress) {
    *where = (wclk_where){.recording = recording};
    where->is_filtered = filter->kernels.count || wclk_filter_picks_tracks(filter);
    WCLK_TRY(add_warnings(where));
    WCLK_TRY(wclk_filter_check(filter, &recording->catalog));
    WCLK_TRY(wclk_where_read_snapshots(where, progress));
    WCLK_TRY(place_warps(where, filter));
    WCLK_TRY(warn_of_unknown_sections(where));
    if (where->positions.count)
        return form_groups(where);
    return where->is_filtered ? wclk_fail(WCLK_ERR_ARGUMENT, "no running warp passes the filters") : WCLK_OK;
}

/* A snapshot does not know launches, but two that run at once seldom have the same block on the same SM. */
size_t wclk_where_count_in_block(const wclk_where_group *group, const wclk_warp_position *member) {
    const wclk_track *block = &member->warp->track;
    size_t count = 0;
    for (size_t i = 0; i < group->count; i++) {
        const wclk_track *track = &group->positions[i].warp->track;
        count += track->device == block->device && track->kernel == block->kernel && track->block == block->block &&
                 track->sm == block->sm && group->positions[i].warp != member->warp;
    }
    return count;
}

void wclk_where_free(wclk_where *where) {
    for (size_t i = 0; i < where->snapshots.count; i++) {
        free(where->snapshots.items[i].warps.items);
        free(where->snapshots.items[i].spans.items);
    }
    free(where->snapshots.items);
    free(where->positions.items);
    free(where->groups.items);
    free(where->warnings.items);
    *where = (wclk_where){0};
}
