#include "views/sched/layout.h"

#include "core/warps.h"
#include "query/group.h"

#include <inttypes.h>

typedef struct warp_place {
    uint32_t sm; /* indexes; WCLK_UNKNOWN_32 until the warp has a span */
    uint32_t warp;
} warp_place;

typedef struct collector {
    wclk_layout *layout;
    const wclk_catalog *catalog;
    wclk_refusal *refusal;
    wclk_warps open;
    WCLK_ARRAY(warp_place) places; /* for each open warp */
    wclk_map sms;
    wclk_map launches;
    size_t warp_count;
    size_t span_count;
    size_t max_spans;
} collector;

static wclk_status refuse_lack(const collector *c, const char *what) {
    return wclk_refuse(
        c->refusal, WCLK_ERR_ARGUMENT,
        "sched needs each span's SM, warp, and start and end in cycles, and the input has a span with no "
        "%s. Give a CSV the columns sm, warp, start and end, or use `warpclock record`.",
        what);
}

static wclk_status find_sm(collector *c, const wclk_track *track, uint32_t *index) {
    const uint32_t key[] = {track->device, track->sm};
    if (wclk_map_get(&c->sms, key, sizeof key, index))
        return WCLK_OK;
    *index = (uint32_t)c->layout->sms.count;
    if (*index == WCLK_SCHED_MAX_SMS)
        return wclk_refuse(c->refusal, WCLK_ERR_LIMIT,
                           "sched takes at most %d SMs, of all GPUs together. Give it fewer files.",
                           WCLK_SCHED_MAX_SMS);
    WCLK_TRY(WCLK_PUSH(c->layout->sms, (wclk_layout_sm){.device = track->device, .sm = track->sm}));
    return wclk_map_put(&c->sms, key, sizeof key, *index);
}

/* Gives WCLK_UNKNOWN_32 for a new launch, unless it `adds` it. */
static wclk_status find_launch(collector *c, wclk_layout_launch launch, bool adds, uint32_t *index) {
    const uint64_t key[] = {launch.number, (uint64_t)launch.device << 32 | launch.kernel};
    if (wclk_map_get(&c->launches, key, sizeof key, index))
        return WCLK_OK;
    *index = adds ? (uint32_t)c->layout->launches.count : WCLK_UNKNOWN_32;
    if (!adds)
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(c->layout->launches, launch));
    return wclk_map_put(&c->launches, key, sizeof key, *index);
}

static wclk_status add_warp(collector *c, const wclk_slice *slice, warp_place *place) {
    const wclk_track *track = &slice->batch.track;
    wclk_layout *layout = c->layout;
    if (track->sm == WCLK_UNKNOWN_32 || track->warp == WCLK_UNKNOWN_32)
        return refuse_lack(c, track->sm == WCLK_UNKNOWN_32 ? "SM" : "warp");
    if (++c->warp_count > WCLK_SCHED_MAX_WARPS)
        return wclk_refuse(c->refusal, WCLK_ERR_LIMIT,
                           "sched takes at most %d warps. Narrow the input with --launch or --kernel.",
                           WCLK_SCHED_MAX_WARPS);
    wclk_layout_warp warp = {.extent = WCLK_NO_EXTENT,
                             .block = track->block,
                             .warp = track->warp,
                             .slot = track->slot,
                             .scheduler = (uint32_t)wclk_group_of(WCLK_BY_SCHEDULER, c->catalog, slice, 0)};
    if (warp.scheduler == WCLK_UNKNOWN_32)
        layout->lacks_slots = true;
    else if (warp.scheduler >= layout->schedulers)
        layout->schedulers = warp.scheduler + 1;
    const wclk_layout_launch launch = {.number = track->launch, .device = track->device, .kernel = track->kernel};
    WCLK_TRY(find_launch(c, launch, true, &warp.launch));
    WCLK_TRY(find_sm(c, track, &place->sm));
    wclk_layout_sm *sm = &layout->sms.items[place->sm];
    place->warp = warp.arrival = (uint32_t)sm->warps.count;
    return WCLK_PUSH(sm->warps, warp);
}

static void give_up_spans(wclk_layout *layout) {
    for (size_t i = 0; i < layout->sms.count; i++) {
        wclk_layout_sm *sm = &layout->sms.items[i];
        free(sm->spans.items);
        *sm = (wclk_layout_sm){.device = sm->device, .sm = sm->sm, .warps = sm->warps};
    }
    layout->has_spans = false;
}

static wclk_status add_span(collector *c, warp_place place, const wclk_timed_span *span) {
    wclk_layout *layout = c->layout;
    if (span->start_cycles > INT64_MAX || span->cycles > INT64_MAX)
        return refuse_lack(c, "start and end in cycles");
    layout->has_timeline &= span->start_ns <= INT64_MAX && span->ps != WCLK_UNKNOWN_64;
    wclk_extent extent = {span->start_cycles, span->start_cycles + span->cycles, span->start_ns,
                          span->start_ns + (span->ps + 500) / 1000};
    wclk_layout_sm *sm = &layout->sms.items[place.sm];
    wclk_layout_warp *warp = &sm->warps.items[place.warp];
    const wclk_section *section = &c->catalog->sections.items[span->section];
    wclk_extent_join(&warp->extent, &extent);
    warp->has_lifetime |= section->kind == WCLK_SECTION_LIFETIME;
    if (span->flags & WCLK_SPAN_PARTIAL)
        layout->has_partial_warp = layout->launches.items[warp->launch].has_partial_warp = warp->is_partial = true;
    if (!layout->has_spans || !wclk_section_is_marked(section))
        return WCLK_OK;
    if (++c->span_count <= c->max_spans)
        return WCLK_PUSH(sm->spans,
                         (wclk_layout_span){extent.start_cycles, extent.end_cycles, span->section, place.warp});
    give_up_spans(layout);
    return WCLK_OK;
}

static wclk_status take_slice(void *context, const wclk_slice *slice) {
    collector *c = context;
    const wclk_batch *batch = &slice->batch;
    uint32_t number = 0;
    bool is_new = false;
    wclk_status found = wclk_warps_find(&c->open, batch, &number, &is_new);
    if (found == WCLK_ERR_LIMIT)
        return wclk_refuse(
            c->refusal, found,
            "sched takes at most %d unfinished warps at once. Narrow the input with --launch or --block.",
            WCLK_MAX_OPEN_WARPS);
    WCLK_TRY(found);
    WCLK_TRY(WCLK_RESERVE(c->places, (size_t)number + 1));
    warp_place *place = &c->places.items[number];
    if (is_new)
        place->sm = WCLK_UNKNOWN_32;
    if (batch->span_count == 0)
        return WCLK_OK;
    if (place->sm == WCLK_UNKNOWN_32)
        WCLK_TRY(add_warp(c, slice, place));
    if (c->layout->sms.items[place->sm].sm != batch->track.sm)
        return wclk_refuse(c->refusal, WCLK_ERR_ARGUMENT,
                           "warp %" PRIu32 " of block %" PRIu32 " is on two SMs, so the input holds launches that it "
                           "does not tell apart. Give a CSV a launch column.",
                           batch->track.warp, batch->track.block);
    for (size_t i = 0; i < batch->span_count; i++)
        WCLK_TRY(add_span(c, *place, &batch->spans[i]));
    return WCLK_OK;
}

static wclk_status take_launch(void *context, const wclk_launch *launch) {
    collector *c = context;
    const wclk_layout_launch named = {.number = launch->number, .device = launch->device, .kernel = launch->kernel};
    const bool lacks_end = launch->end_ns == WCLK_UNKNOWN_64;
    uint32_t index = 0;
    WCLK_TRY(find_launch(c, named, lacks_end, &index));
    if (index != WCLK_UNKNOWN_32)
        c->layout->launches.items[index].lacks_end = lacks_end;
    c->layout->unended_launches += (launch->stage == WCLK_LAUNCH_BEGUN) - (launch->stage == WCLK_LAUNCH_ENDED);
    return wclk_grids_add(&c->layout->grids, launch);
}

static int compare_sms(const void *left, const void *right) {
    const wclk_layout_sm *a = left;
    const wclk_layout_sm *b = right;
    WCLK_ORDER_BY(a->device, b->device);
    WCLK_ORDER_BY(a->sm, b->sm);
    return 0;
}

static void find_origins(wclk_layout *layout) {
    for (size_t first = 0, end = 0; first < layout->sms.count; first = end) {
        end = wclk_layout_pool_end(layout, first, false);
        wclk_extent extent = WCLK_NO_EXTENT;
        for (const wclk_layout_sm *sm = &layout->sms.items[first]; sm < layout->sms.items + end; sm++)
            for (size_t i = 0; i < sm->residencies.count; i++)
                wclk_extent_join(&extent, &sm->residencies.items[i].extent);
        for (wclk_layout_sm *sm = &layout->sms.items[first]; sm < layout->sms.items + end; sm++)
            sm->origin_ns = extent.start_ns;
    }
}

wclk_status wclk_layout_build(wclk_layout *layout, const wclk_recording *recording, const wclk_filter *filter,
                              size_t max_spans, const wclk_progress *progress, wclk_refusal *refusal) {
    *layout = (wclk_layout){.has_timeline = true, .has_spans = max_spans > 0};
    collector c = {.layout = layout, .catalog = &recording->catalog, .refusal = refusal, .max_spans = max_spans};
    wclk_status status = wclk_scan_spans(recording, &(wclk_scan_options){.filter = filter, .progress = progress},
                                         &(wclk_visitor){&c, take_launch, take_slice});
    wclk_warps_free(&c.open);
    free(c.places.items);
    wclk_map_free(&c.sms);
    wclk_map_free(&c.launches);
    WCLK_TRY(status);
    WCLK_SORT(layout->sms, compare_sms);
    for (size_t i = 0; i < layout->sms.count; i++) {
        wclk_layout_sm *sm = &layout->sms.items[i];
        WCLK_TRY(wclk_layout_arrange(sm, layout->has_timeline));
        for (size_t j = 0; j < sm->warps.count; j++)
            layout->lacks_lifetimes |= !sm->warps.items[j].has_lifetime;
    }
    find_origins(layout);
    return WCLK_OK;
}

void wclk_layout_free(wclk_layout *layout) {
    for (size_t i = 0; i < layout->sms.count; i++) {
        wclk_layout_sm *sm = &layout->sms.items[i];
        free(sm->residencies.items);
        free(sm->blocks.items);
        free(sm->warps.items);
        free(sm->spans.items);
    }
    free(layout->sms.items);
    free(layout->launches.items);
    wclk_grids_free(&layout->grids);
    *layout = (wclk_layout){0};
}

size_t wclk_layout_pool_end(const wclk_layout *layout, size_t first, bool per_sm) {
    size_t end = first + 1;
    while (!per_sm && end < layout->sms.count && layout->sms.items[end].device == layout->sms.items[first].device)
        end++;
    return end;
}
