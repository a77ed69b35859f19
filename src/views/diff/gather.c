/* Each kernel's launches, and each timer's calls, are split into runs of consecutive ones. Their number is not known in
 * advance, so when all runs are full, adjacent pairs are merged and the length of a run doubles. */
#include "core/map.h"
#include "views/diff/steps.h"

#include <stdlib.h>

typedef struct section_state {
    wclk_diff_row *row; /* NULL unless it is compared */
    unsigned doublings;
    uint64_t calls; /* of a timer */
} section_state;

typedef struct kernel_state {
    uint32_t numbered;
    uint32_t with_spans;
} kernel_state;

enum { HAS_SPANS = WCLK_MAX_DIFF_LAUNCHES }; /* a bit above every ordinal */

typedef struct gatherer {
    int side;
    const wclk_catalog *catalog;
    section_state *sections;
    kernel_state *kernels;
    wclk_map ordinals;
    size_t histograms;
} gatherer;

/* `mark` is HAS_SPANS or 0. */
static wclk_status find_ordinal(gatherer *gather, const wclk_track *track, uint32_t kernel, uint32_t mark,
                                uint32_t *ordinal) {
    const uint64_t key[] = {track->launch, (uint64_t)track->device << 32 | kernel};
    uint32_t entry = gather->kernels[kernel].numbered;
    bool is_new = !wclk_map_get(&gather->ordinals, key, sizeof key, &entry);
    *ordinal = entry % HAS_SPANS;
    if (!is_new && (entry | mark) == entry)
        return WCLK_OK;
    if (is_new && gather->ordinals.count == WCLK_MAX_DIFF_LAUNCHES)
        return wclk_fail(WCLK_ERR_LIMIT, "there are more than %d launches. Narrow them with --launch or --kernel.",
                         WCLK_MAX_DIFF_LAUNCHES);
    gather->kernels[kernel].numbered += is_new;
    gather->kernels[kernel].with_spans += mark != 0;
    return wclk_map_put(&gather->ordinals, key, sizeof key, entry | mark);
}

/* Launches come in order of start, which the spans of those that overlap need not. A CSV has only spans. */
static wclk_status add_launch(void *context, const wclk_launch *launch) {
    uint32_t ordinal = 0;
    return find_ordinal(context, &(wclk_track){.launch = launch->number, .device = launch->device}, launch->kernel, 0,
                        &ordinal);
}

static wclk_status join_neighbours(wclk_sample *sample) {
    for (size_t i = 1; i < sample->group_count; i++) {
        WCLK_TRY(wclk_histogram_merge(&sample->groups[i / 2], &sample->groups[i]));
        wclk_histogram_free(&sample->groups[i]);
    }
    return WCLK_OK;
}

static wclk_status add_span(gatherer *gather, section_state *state, uint64_t ordinal, const wclk_timed_span *span) {
    wclk_sample *sample = &state->row->sides[gather->side].sample;
    if (!sample->groups) {
        sample->groups = calloc(WCLK_MAX_REPLICATES, sizeof *sample->groups);
        if (!sample->groups)
            return wclk_out_of_memory();
        sample->group_count = WCLK_MAX_REPLICATES;
    }
    for (; ordinal >> state->doublings >= WCLK_MAX_REPLICATES; state->doublings++) {
        for (size_t i = 0; i < WCLK_MAX_REPLICATES; i += 2)
            gather->histograms -= sample->groups[i].count && sample->groups[i + 1].count;
        WCLK_TRY(join_neighbours(sample));
    }
    wclk_histogram *group = &sample->groups[ordinal >> state->doublings];
    if (group->count == 0 && ++gather->histograms > WCLK_MAX_DIFF_HISTOGRAMS)
        return wclk_fail(WCLK_ERR_LIMIT,
                         "the sections' launches need more than %d histograms. Narrow them with --kernel or --section.",
                         WCLK_MAX_DIFF_HISTOGRAMS);
    return wclk_histogram_add(group, state->row->in_cycles ? span->cycles : span->ps);
}

static wclk_status add_slice(void *context, const wclk_slice *slice) {
    gatherer *gather = context;
    uint32_t kernel = WCLK_UNKNOWN_32;
    uint32_t ordinal = 0;
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        const wclk_section *section = &gather->catalog->sections.items[span->section];
        section_state *state = &gather->sections[span->section];
        if (section->kernel != kernel && !wclk_section_is_timer(section)) {
            kernel = section->kernel;
            WCLK_TRY(find_ordinal(gather, &slice->batch.track, kernel, HAS_SPANS, &ordinal));
        }
        if (state->row)
            WCLK_TRY(add_span(gather, state, wclk_section_is_timer(section) ? state->calls++ : ordinal, span));
    }
    return WCLK_OK;
}

static wclk_status finish_sample(wclk_sample *sample) {
    size_t kept = 0;
    for (size_t i = 0; i < sample->group_count; i++) {
        wclk_histogram group = sample->groups[i];
        sample->groups[i] = (wclk_histogram){0};
        sample->groups[kept] = group;
        kept += group.count != 0;
        WCLK_TRY(wclk_histogram_merge(&sample->all, &group));
    }
    sample->group_count = kept;
    return WCLK_OK;
}

static wclk_status scan(wclk_diff *diff, gatherer *gather) {
    for (size_t i = 0; i < diff->rows.count; i++) {
        const wclk_section *section = diff->rows.items[i].sides[gather->side].section;
        if (section)
            gather->sections[section - gather->catalog->sections.items].row = &diff->rows.items[i];
    }
    wclk_scan_options options = {.filter = diff->filter, .progress = diff->progress, .timers = true};
    WCLK_TRY(wclk_scan_spans(diff->recordings[gather->side], &options, &(wclk_visitor){gather, add_launch, add_slice}));
    for (size_t i = 0; i < diff->rows.count; i++) {
        wclk_diff_side *side = &diff->rows.items[i].sides[gather->side];
        WCLK_TRY(finish_sample(&side->sample));
        if (side->section)
            side->launches = wclk_section_is_timer(side->section) ? side->sample.all.count
                                                                  : gather->kernels[side->section->kernel].with_spans;
    }
    return WCLK_OK;
}

static uint64_t launches_of(const wclk_recording *recording, const wclk_section *section) {
    if (wclk_section_is_timer(section))
        return recording->sections.items[section - recording->catalog.sections.items].count;
    return recording->kernels.items[section->kernel].calls;
}

static wclk_status copy_summaries(wclk_diff *diff, int side) {
    const wclk_recording *recording = diff->recordings[side];
    for (size_t i = 0; i < diff->rows.count; i++) {
        wclk_diff_row *row = &diff->rows.items[i];
        const wclk_section *section = row->sides[side].section;
        if (!section)
            continue;
        const wclk_section_summary *summary = &recording->sections.items[section - recording->catalog.sections.items];
        row->sides[side].launches = launches_of(recording, section);
        WCLK_TRY(wclk_histogram_merge(&row->sides[side].sample.all, row->in_cycles ? &summary->cycles : &summary->ps));
    }
    return WCLK_OK;
}

/* Summaries do not tell launches apart. Those of a CSV do not count them either. Where spans are only in histograms,
 * the summaries have to do. */
static bool gains_by_scan(const wclk_diff *diff, int side) {
    for (size_t i = 0; i < diff->rows.count; i++) {
        const wclk_section *section = diff->rows.items[i].sides[side].section;
        if (section && launches_of(diff->recordings[side], section) != 1)
            return wclk_scan_check(diff->recordings[side],
                                   &(wclk_scan_options){.filter = diff->filter, .timers = true}) == WCLK_OK;
    }
    return false;
}

wclk_status wclk_diff_gather(wclk_diff *diff, int side) {
    if (!wclk_filter_picks_tracks(diff->filter) && !gains_by_scan(diff, side))
        return copy_summaries(diff, side);
    const wclk_catalog *catalog = &diff->recordings[side]->catalog;
    gatherer gather = {side, catalog, calloc(catalog->sections.count + 1, sizeof(section_state)),
                       .kernels = calloc(catalog->kernels.count + 1, sizeof(kernel_state))};
    wclk_status status = gather.sections && gather.kernels ? scan(diff, &gather) : wclk_out_of_memory();
    wclk_map_free(&gather.ordinals);
    free(gather.sections);
    free(gather.kernels);
    return status;
}
