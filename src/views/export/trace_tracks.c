#include "views/export/trace_tracks.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_DEPTH = 128, /* viewers refuse much more; a deeper span takes another subtrack */
    NAME_BYTES = 384,
    RANKED = 32 /* warps of a block, slots and subtracks beyond this many are listed in no set order */
};

typedef struct open_span {
    uint64_t start_ns;
    uint64_t end_ns;
} open_span;

typedef struct subtrack {
    uint32_t track;
    WCLK_ARRAY(open_span) open; /* the outermost first */
} subtrack;

typedef struct track_slot {
    uint64_t launch; /* these three tell its latest warp from the others of its group */
    uint32_t block;
    uint32_t kernel;
    uint64_t free_at_ns;
    WCLK_ARRAY(subtrack) subtracks;
} track_slot;

typedef struct wclk_track_group {
    uint32_t sm_track;
    uint32_t block; /* WCLK_UNKNOWN_32 if blocks share it */
    WCLK_ARRAY(track_slot) slots;
} track_group;

static wclk_status too_many_at_once(void) {
    (void)wclk_fail(WCLK_ERR_LIMIT,
                    "more than %d spans of one warp number overlap without nesting. If this is a CSV, give it the sm, "
                    "block and warp columns that tell warps apart.",
                    WCLK_MAX_SIDE_BY_SIDE);
    return WCLK_ERR_LIMIT;
}

static wclk_status add_track(wclk_tracks *tracks, wclk_trace_track track, uint32_t *id) {
    if (tracks->count == WCLK_MAX_TRACKS)
        return wclk_too_many_tracks();
    *id = track.id = ++tracks->count;
    track.rank &= INT32_MAX;
    return tracks->sink->track(tracks->sink->context, &track);
}

static wclk_track_kind kind_of(const wclk_tracks *tracks, const wclk_trace_span *span) {
    return wclk_track_kind_of(&tracks->catalog->sections.items[span->section]);
}

/* "GPU 2 (rank 1)", or for host timers "process 4242 (rank 1)", which all its devices share. */
static wclk_status find_top_track(wclk_tracks *tracks, const wclk_trace_span *span, char name[NAME_BYTES],
                                  uint32_t *id) {
    const wclk_catalog *catalog = tracks->catalog;
    bool is_host = kind_of(tracks, span) == WCLK_TRACK_HOST;
    bool is_known = span->device < catalog->devices.count;
    uint32_t source_id = is_known ? catalog->devices.items[span->device].source : WCLK_UNKNOWN_32;
    const wclk_source *source = is_known ? &catalog->sources.items[source_id] : NULL;
    int at =
        is_host ? snprintf(name, NAME_BYTES, source && source->pid ? "process %u" : "process", source ? source->pid : 0)
                : snprintf(name, NAME_BYTES, is_known ? "GPU %u" : "GPU", span->device);
    if (source && source->rank != WCLK_UNKNOWN_32)
        (void)snprintf(name + at, NAME_BYTES - at, " (rank %u)", source->rank);
    const uint32_t key[] = {is_host, is_host ? source_id : span->device};
    if (wclk_map_get(&tracks->parents, key, sizeof key, id))
        return WCLK_OK;
    WCLK_TRY(add_track(
        tracks, (wclk_trace_track){WCLK_TRACE_DEVICE, .rank = 2 * span->device + !is_host, .name = name, .first = span},
        id));
    return wclk_map_put(&tracks->parents, key, sizeof key, *id);
}

static wclk_status find_sm_track(wclk_tracks *tracks, const wclk_trace_span *span, uint32_t *id) {
    static const char *const timers[] = {
        [WCLK_TRACK_STREAM] = "stream timers", [WCLK_TRACK_HOST] = "host timers", [WCLK_TRACK_KERNEL] = "all kernels"};
    wclk_track_kind kind = kind_of(tracks, span);
    char top_name[NAME_BYTES];
    uint32_t top = 0;
    WCLK_TRY(find_top_track(tracks, span, top_name, &top));
    const uint32_t key[] = {top, kind, kind == WCLK_TRACK_WARP ? span->sm : 0};
    if (wclk_map_get(&tracks->parents, key, sizeof key, id))
        return WCLK_OK;
    char name[NAME_BYTES];
    (void)snprintf(name, sizeof name, span->sm == WCLK_UNKNOWN_32 ? "unknown SM" : "SM %u", span->sm);
    /* Timers come before the SMs. */
    wclk_trace_track track = {WCLK_TRACE_SM, 0, top, kind, timers[kind], top_name, span};
    if (kind == WCLK_TRACK_WARP) {
        track.name = name;
        track.rank = span->sm == WCLK_UNKNOWN_32 ? INT32_MAX : WCLK_COUNT(timers) + span->sm;
    }
    WCLK_TRY(add_track(tracks, track, id));
    return wclk_map_put(&tracks->parents, key, sizeof key, *id);
}

static wclk_status find_group(wclk_tracks *tracks, const wclk_trace_span *span, track_group **found) {
    wclk_track_kind kind = kind_of(tracks, span);
    bool is_shared = kind == WCLK_TRACK_WARP && tracks->has_lifetimes && span->sm != WCLK_UNKNOWN_32 &&
                     !(span->flags & WCLK_TRACE_UNENDED);
    uint32_t block = is_shared ? WCLK_UNKNOWN_32 : span->block;
    const uint32_t key[] = {span->device, kind, span->sm, block, span->warp, span->role};
    uint32_t id = (uint32_t)tracks->groups.count;
    if (!wclk_map_get(&tracks->group_ids, key, sizeof key, &id)) {
        track_group added = {.block = block};
        WCLK_TRY(find_sm_track(tracks, span, &added.sm_track));
        WCLK_TRY(WCLK_PUSH(tracks->groups, added));
        WCLK_TRY(wclk_map_put(&tracks->group_ids, key, sizeof key, id));
    }
    *found = &tracks->groups.items[id];
    return WCLK_OK;
}

/* The slot that its warp has, or else the first that is free. */
static wclk_status find_slot(track_group *group, const wclk_trace_span *span, uint32_t kernel, track_slot **found) {
    size_t chosen = group->slots.count;
    for (size_t i = 0; i < group->slots.count; i++) {
        const track_slot *one = &group->slots.items[i];
        if (one->launch == span->launch && one->block == span->block && one->kernel == kernel) {
            chosen = i;
            break;
        }
        if (chosen == group->slots.count && one->free_at_ns <= span->start_ns)
            chosen = i;
    }
    if (chosen == WCLK_MAX_SIDE_BY_SIDE)
        return too_many_at_once();
    if (chosen == group->slots.count)
        WCLK_TRY(WCLK_PUSH(group->slots, (track_slot){0}));
    track_slot *taken = *found = &group->slots.items[chosen];
    uint64_t free_at_ns = span->end_ns > taken->free_at_ns ? span->end_ns : taken->free_at_ns;
    *taken = (track_slot){span->launch, span->block, kernel, free_at_ns, taken->subtracks};
    return WCLK_OK;
}

/* The subtrack of the innermost span that holds this one, or else the first that is idle, or else one past the last. */
static size_t choose_subtrack(track_slot *slot, const wclk_trace_span *span) {
    size_t chosen = slot->subtracks.count;
    const open_span *holder = NULL;
    for (size_t i = 0; i < slot->subtracks.count; i++) {
        subtrack *one = &slot->subtracks.items[i];
        while (one->open.count && one->open.items[one->open.count - 1].end_ns <= span->start_ns)
            one->open.count--;
        if (one->open.count == 0) {
            chosen = chosen == slot->subtracks.count ? i : chosen;
            continue;
        }
        const open_span *top = &one->open.items[one->open.count - 1];
        if (span->end_ns <= top->end_ns && one->open.count < MAX_DEPTH &&
            (!holder || top->start_ns > holder->start_ns)) {
            holder = top;
            chosen = i;
        }
    }
    return chosen;
}

static uint32_t extend_rank(uint32_t rank, size_t place) {
    return rank * RANKED + (uint32_t)(place < RANKED ? place : RANKED - 1);
}

/* Returns its length. */
static int name_group(const wclk_tracks *tracks, const track_group *group, const wclk_trace_span *span,
                      char name[NAME_BYTES]) {
    wclk_track_kind kind = kind_of(tracks, span);
    if (kind != WCLK_TRACK_WARP)
        return snprintf(name, NAME_BYTES, group->block == WCLK_UNKNOWN_32 ? "%s" : "%s %u",
                        kind == WCLK_TRACK_HOST ? "thread" : "stream", group->block);
    int at = group->block == WCLK_UNKNOWN_32 ? 0 : snprintf(name, NAME_BYTES, "block %u ", group->block);
    at += snprintf(name + at, NAME_BYTES - at, span->warp == WCLK_UNKNOWN_32 ? "spans" : "warp %u", span->warp);
    if (span->role < tracks->catalog->roles.count)
        at += snprintf(name + at, NAME_BYTES - at, " %.256s", tracks->catalog->roles.items[span->role]);
    return at;
}

/* "warp 3 producer #2, overlap 1" */
static wclk_status add_subtrack(wclk_tracks *tracks, const track_group *group, track_slot *slot,
                                const wclk_trace_span *span) {
    size_t slot_index = (size_t)(slot - group->slots.items);
    if (slot->subtracks.count == WCLK_MAX_SIDE_BY_SIDE)
        return too_many_at_once();
    char name[NAME_BYTES];
    int at = name_group(tracks, group, span, name);
    if (slot_index)
        at += snprintf(name + at, sizeof name - at, " #%zu", slot_index + 1);
    if (slot->subtracks.count)
        (void)snprintf(name + at, sizeof name - at, ", overlap %zu", slot->subtracks.count);
    /* The warps of one block take the same slots, as a rule, so this keeps them together. */
    uint32_t rank =
        extend_rank(extend_rank(extend_rank(group->block + 1, slot_index), span->warp), slot->subtracks.count);
    subtrack added = {0};
    WCLK_TRY(add_track(tracks, (wclk_trace_track){WCLK_TRACE_WARP, 0, group->sm_track, rank, name, NULL, span},
                       &added.track));
    return WCLK_PUSH(slot->subtracks, added);
}

wclk_status wclk_tracks_place(wclk_tracks *tracks, const wclk_trace_span *span) {
    track_group *group = NULL;
    track_slot *slot = NULL;
    WCLK_TRY(find_group(tracks, span, &group));
    WCLK_TRY(find_slot(group, span, tracks->catalog->sections.items[span->section].kernel, &slot));
    size_t index = choose_subtrack(slot, span);
    if (index == slot->subtracks.count)
        WCLK_TRY(add_subtrack(tracks, group, slot, span));
    subtrack *chosen = &slot->subtracks.items[index];
    WCLK_TRY(WCLK_PUSH(chosen->open, (open_span){span->start_ns, span->end_ns}));
    return tracks->sink->span(tracks->sink->context, span, group->sm_track, chosen->track);
}

static void free_group(track_group *gone) {
    for (size_t i = 0; i < gone->slots.count; i++) {
        track_slot *one = &gone->slots.items[i];
        for (size_t j = 0; j < one->subtracks.count; j++)
            free(one->subtracks.items[j].open.items);
        free(one->subtracks.items);
    }
    free(gone->slots.items);
}

void wclk_tracks_free(wclk_tracks *tracks) {
    for (size_t i = 0; i < tracks->groups.count; i++)
        free_group(&tracks->groups.items[i]);
    free(tracks->groups.items);
    wclk_map_free(&tracks->group_ids);
    wclk_map_free(&tracks->parents);
}
