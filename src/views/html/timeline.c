/* The timeline's launches, tracks and spans, as flat arrays of numbers. timeline_data.js names their columns. */
#include "views/html/data.h"

#include <stdlib.h>

enum { NAMED_ROLES = 256, NAMED_LAUNCHES = 4096 };

typedef struct packer {
    const wclk_pictures *pictures;
    const wclk_catalog *catalog;
    uint64_t *origins;       /* each device's earliest start; one more at the end is for spans with no device */
    uint64_t *latest_cycles; /* for each warp, the start of its latest row */
    uint32_t *warp_of_track;
    wclk_map launch_indices;
    wclk_map track_indices;
    wclk_map warp_indices;
    json_t *launches;
    json_t *tracks;
    bool out_of_memory;
} packer;

static uint64_t *origin_of(const packer *pack, uint32_t device) {
    return &pack->origins[device < pack->catalog->devices.count ? device : pack->catalog->devices.count];
}

static void find_origins(packer *pack) {
    const wclk_time_ranges *time_ranges = &pack->pictures->time_ranges;
    for (size_t i = 0; i <= pack->catalog->devices.count; i++)
        pack->origins[i] = WCLK_UNKNOWN_64;
    for (size_t i = 0; i < time_ranges->of[WCLK_SCOPE_RUN].count; i++) {
        const wclk_time_range *run = &time_ranges->of[WCLK_SCOPE_RUN].items[i];
        if (run->start < *origin_of(pack, run->device))
            *origin_of(pack, run->device) = run->start;
    }
}

/* A warp has a track for each of its roles. Where no warp is named, as in a trace of streams, each role is drawn as
 * one. */
static uint32_t find_warp(packer *pack, wclk_track track) {
    if (track.warp != WCLK_UNKNOWN_32)
        track.role = WCLK_UNKNOWN_32;
    uint32_t index = 0;
    if (wclk_map_get(&pack->warp_indices, &track, sizeof track, &index))
        return index;
    index = (uint32_t)pack->warp_indices.count;
    pack->latest_cycles[index] = WCLK_UNKNOWN_64;
    pack->out_of_memory |= wclk_map_put(&pack->warp_indices, &track, sizeof track, index) != WCLK_OK;
    return index;
}

/* These two give a launch's or a track's index, and add it if it is new. They return false past the limit. */
static bool find_launch(packer *pack, const wclk_track *track, uint32_t *index) {
    const uint64_t key[] = {track->launch, track->device, track->kernel};
    if (wclk_map_get(&pack->launch_indices, key, sizeof key, index))
        return true;
    const wclk_time_range *launch =
        wclk_time_ranges_frame(&pack->pictures->time_ranges, track).time_range[WCLK_SCOPE_LAUNCH];
    *index = (uint32_t)pack->launch_indices.count;
    if (!launch || *index == NAMED_LAUNCHES)
        return false;
    uint64_t origin = *origin_of(pack, track->device);
    WCLK_PAGE_PUSH_NUMBERS(&pack->launches, track->launch, wclk_widen(track->device), wclk_widen(track->kernel),
                           launch->launch_index, launch->start - origin, launch->end - origin);
    pack->out_of_memory |= wclk_map_put(&pack->launch_indices, key, sizeof key, *index) != WCLK_OK;
    return true;
}

static bool find_track(packer *pack, const wclk_track *track, uint32_t *index) {
    if (wclk_map_get(&pack->track_indices, track, sizeof *track, index))
        return true;
    uint32_t launch = 0;
    *index = (uint32_t)pack->track_indices.count;
    if (*index == WCLK_TIMELINE_WARPS || !find_launch(pack, track, &launch))
        return false;
    pack->warp_of_track[*index] = find_warp(pack, *track);
    WCLK_PAGE_PUSH_NUMBERS(&pack->tracks, pack->warp_of_track[*index], launch, wclk_widen(track->sm),
                           wclk_widen(track->slot), wclk_widen(track->block), wclk_widen(track->warp),
                           wclk_widen(track->role));
    pack->out_of_memory |= wclk_map_put(&pack->track_indices, track, sizeof *track, *index) != WCLK_OK;
    return true;
}

static json_t *cut_json(const packer *pack, const wclk_excerpt *excerpt) {
    const wclk_span_priority *cut = &excerpt->cut;
    if (!excerpt->is_cut)
        return json_null();
    return json_pack("{sI so so so}", "launch_index", (json_int_t)cut->launch_index, "sm",
                     wclk_json_count(wclk_widen(cut->sm)), "device", wclk_json_count(wclk_widen(cut->device)), "start",
                     wclk_json_count(cut->start - *origin_of(pack, cut->device)));
}

/* A lifetime has no value, so that column says whether it is partial. */
static uint64_t value_of(const wclk_timed_span *span, uint32_t kind) {
    if (kind == WCLK_SECTION_LIFETIME)
        return (span->flags & WCLK_SPAN_PARTIAL) != 0;
    return span->flags & WCLK_SPAN_HAS_VALUE ? span->value : WCLK_UNKNOWN_64;
}

/* The page nests spans by cycles, since in time a span's start plus its duration may pass its parent's end. */
static json_t *cycle_step_json(uint64_t *latest_cycles, const wclk_ranked_span *kept) {
    uint64_t start = kept->span.start_cycles;
    if (start == WCLK_UNKNOWN_64 || kept->span.cycles == WCLK_UNKNOWN_64 || kept->track.warp == WCLK_UNKNOWN_32)
        return json_null();
    uint64_t step = *latest_cycles == WCLK_UNKNOWN_64 ? 0 : start - *latest_cycles;
    *latest_cycles = start;
    return json_integer((json_int_t)step);
}

static json_t *excerpt_json(packer *pack, wclk_excerpt *excerpt) {
    json_t *rows = json_array();
    uint64_t previous = 0;
    for (size_t i = 0; i < excerpt->kept.count; i++) {
        const wclk_ranked_span *kept = &excerpt->kept.items[i];
        uint32_t track = 0;
        if (!find_track(pack, &kept->track, &track)) {
            wclk_excerpt_trim(excerpt, i);
            break;
        }
        uint32_t kind = pack->catalog->sections.items[kept->span.section].kind;
        uint64_t start = kept->rank.start - *origin_of(pack, kept->track.device);
        rows = wclk_json_append(rows, json_integer((json_int_t)(start - previous)));
        WCLK_PAGE_PUSH_NUMBERS(&rows, track, kind == WCLK_SECTION_OVERHEAD ? WCLK_UNKNOWN_64 : kept->span.section,
                               kept->span.cycles, kept->span.ps, value_of(&kept->span, kind));
        rows = wclk_json_append(rows, cycle_step_json(&pack->latest_cycles[pack->warp_of_track[track]], kept));
        previous = start;
    }
    return json_pack("{so so}", "rows", rows, "cut", cut_json(pack, excerpt));
}

json_t *wclk_page_timeline(wclk_page *page) {
    wclk_pictures *pictures = &page->pictures;
    packer pack = {.pictures = pictures, .catalog = &page->report->recording->catalog};
    pack.origins = calloc(pack.catalog->devices.count + 1, sizeof *pack.origins);
    pack.latest_cycles = calloc(WCLK_TIMELINE_WARPS, sizeof *pack.latest_cycles);
    pack.warp_of_track = calloc(WCLK_TIMELINE_WARPS, sizeof *pack.warp_of_track);
    if (!pack.origins || !pack.latest_cycles || !pack.warp_of_track) {
        free(pack.warp_of_track);
        free(pack.origins);
        free(pack.latest_cycles);
        return NULL;
    }
    find_origins(&pack);
    pack.launches = json_array();
    pack.tracks = json_array();
    json_t *lifetimes = excerpt_json(&pack, &pictures->lifetimes);
    json_t *spans = excerpt_json(&pack, &pictures->spans);
    json_t *roles = json_array();
    for (size_t i = 0; i < pack.catalog->roles.count && i < NAMED_ROLES; i++)
        roles = wclk_json_append(roles, wclk_json_text(pack.catalog->roles.items[i]));
    free(pack.origins);
    free(pack.latest_cycles);
    free(pack.warp_of_track);
    wclk_map_free(&pack.launch_indices);
    wclk_map_free(&pack.track_indices);
    wclk_map_free(&pack.warp_indices);
    return json_pack("{so so so so so so so so}", "in_cycles",
                     pack.out_of_memory ? NULL : json_boolean(pictures->time_ranges.in_cycles), "launches",
                     pack.launches, "tracks", pack.tracks, "roles", roles, "lifetimes", lifetimes, "spans", spans,
                     "placed", wclk_json_count(pictures->placed), "unplaced", wclk_json_count(pictures->unplaced));
}
