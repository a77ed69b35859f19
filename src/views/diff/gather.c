/* Each kernel's launches, and each timer's calls, are split into runs of consecutive ones. Their number is not known in
 * advance, so when all runs are full, adjacent pairs are merged and the length of a run doubles. */
#include "views/diff/launches.h"
#include "views/diff/steps.h"

#include <stdlib.h>
#include <string.h>

/* A side's rows make do with fewer groups each, down to FEWEST_GROUPS, rather than have more than GROUP_BUDGET. */
enum { GROUP_BUDGET = 1 << 19, FEWEST_GROUPS = 8 };

typedef struct row_state {
    wclk_diff_row *row;
    struct row_state *next; /* of the same section or kernel, which may be in several pairs */
    unsigned doublings;
} row_state;

typedef struct kernel_state {
    row_state *rows; /* its time and tail */
    uint64_t with_spans;
} kernel_state;

typedef struct gatherer {
    wclk_diff *diff;
    int side;
    size_t most_groups;
    const wclk_recording *recording;
    bool picks_warps;
    row_state *rows;
    row_state **sections;
    kernel_state *kernels;
    wclk_launch_times launches;
} gatherer;

static const wclk_section_summary *section_summary(const wclk_recording *recording, const wclk_diff_side *side) {
    return &recording->sections.items[side->section - recording->catalog.sections.items];
}

static const wclk_kernel_summary *kernel_summary(const wclk_recording *recording, const wclk_diff_side *side) {
    return &recording->kernels.items[side->kernel - recording->catalog.kernels.items];
}

/* Before any filter. It is 0 for a CSV's sections. */
static uint64_t launches_of(const wclk_recording *recording, const wclk_diff_side *side) {
    if (side->section && wclk_section_is_timer(side->section))
        return section_summary(recording, side)->count;
    return kernel_summary(recording, side)->calls;
}

static size_t groups_needed(const wclk_diff *diff, int which, size_t most_groups) {
    size_t groups = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const wclk_diff_side *side = &diff->rows.items[i].sides[which];
        uint64_t launches = side->kernel ? launches_of(diff->recordings[which], side) : 0;
        if (launches == 0 && side->section)
            launches = section_summary(diff->recordings[which], side)->count;
        groups += launches < most_groups ? launches : most_groups;
    }
    return groups;
}

static size_t choose_most_groups(const wclk_diff *diff) {
    size_t most = WCLK_MAX_REPLICATES;
    for (int side = 0; side < WCLK_SIDES; side++)
        while (most > FEWEST_GROUPS && groups_needed(diff, side, most) > GROUP_BUDGET)
            most /= 2;
    return most;
}

static wclk_status join_neighbours(wclk_sample *sample) {
    for (size_t i = 1; i < sample->group_count; i++) {
        WCLK_TRY(wclk_histogram_merge(&sample->groups[i / 2], &sample->groups[i]));
        wclk_histogram_free(&sample->groups[i]);
    }
    return WCLK_OK;
}

static wclk_status make_group(const gatherer *gather, row_state *state, uint64_t ordinal) {
    wclk_diff_side *side = &state->row->sides[gather->side];
    wclk_sample *sample = &side->sample;
    for (; ordinal >> state->doublings >= gather->most_groups; state->doublings++)
        WCLK_TRY(join_neighbours(sample));
    uint64_t count = launches_of(gather->recording, side);
    count = count < gather->most_groups ? count : gather->most_groups;
    count = count > ordinal >> state->doublings ? count : (ordinal >> state->doublings) + 1;
    if (count <= sample->group_count)
        return WCLK_OK;
    wclk_histogram *groups = realloc(sample->groups, count * sizeof *groups);
    if (!groups)
        return wclk_out_of_memory();
    memset(groups + sample->group_count, 0, (count - sample->group_count) * sizeof *groups);
    sample->groups = groups;
    sample->group_count = count;
    return WCLK_OK;
}

static inline wclk_status add_value(const gatherer *gather, row_state *state, uint64_t ordinal, uint64_t value) {
    wclk_sample *sample = &state->row->sides[gather->side].sample;
    if (ordinal >> state->doublings >= sample->group_count)
        WCLK_TRY(make_group(gather, state, ordinal));
    return wclk_histogram_add(&sample->groups[ordinal >> state->doublings], value);
}

/* Launches come in order of start, which the spans of those that overlap need not. A CSV has only spans. */
static wclk_status add_launch(void *context, const wclk_launch *launch) {
    gatherer *gather = context;
    return wclk_launch_times_add(&gather->launches, launch);
}

static wclk_status add_slice(void *context, const wclk_slice *slice) {
    gatherer *gather = context;
    const wclk_batch *batch = &slice->batch;
    wclk_seen_launch *launch = NULL;
    for (const wclk_timed_span *span = batch->spans; span < batch->spans + batch->span_count; span++) {
        const wclk_section *section = &gather->recording->catalog.sections.items[span->section];
        bool is_timer = wclk_section_is_timer(section);
        if (!is_timer && (!launch || launch->kernel != section->kernel)) {
            WCLK_TRY(wclk_launch_times_find(&gather->launches, &batch->track, section->kernel, &launch));
            gather->kernels[section->kernel].with_spans += !launch->has_spans;
            launch->has_spans = true;
        }
        for (row_state *state = gather->sections[span->section]; state; state = state->next)
            WCLK_TRY(add_value(gather, state, is_timer ? state->row->sides[gather->side].launches++ : launch->ordinal,
                               state->row->in_cycles ? span->cycles : span->ps));
    }
    bool wants_tail = launch && !gather->picks_warps && gather->kernels[launch->kernel].rows &&
                      gather->recording->kernels.items[launch->kernel].timed_calls;
    return wants_tail ? wclk_launch_times_add_exit(&gather->launches, launch, batch) : WCLK_OK;
}

/* A filter of warps leaves a launch's time as it is, unless it leaves none of its warps. */
static wclk_status add_times_and_tails(gatherer *gather) {
    wclk_launch_times_close(&gather->launches);
    for (size_t i = 0; i < gather->launches.seen.count; i++) {
        const wclk_seen_launch *launch = &gather->launches.seen.items[i];
        if (launch->ns == WCLK_UNKNOWN_64 || (gather->picks_warps && !launch->has_spans))
            continue;
        for (row_state *state = gather->kernels[launch->kernel].rows; state; state = state->next) {
            uint64_t ns = state->row->subject == WCLK_OF_TIME ? launch->ns : launch->tail_ns;
            if (ns == WCLK_UNKNOWN_64)
                continue;
            WCLK_TRY(add_value(gather, state, launch->ordinal, ns * 1000));
            state->row->sides[gather->side].launches++;
        }
    }
    return WCLK_OK;
}

static wclk_status scan(gatherer *gather, const wclk_scan_options *options) {
    wclk_diff *diff = gather->diff;
    const wclk_catalog *catalog = &gather->recording->catalog;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const wclk_diff_side *side = &diff->rows.items[i].sides[gather->side];
        if (!side->kernel)
            continue;
        row_state **first = side->section ? &gather->sections[side->section - catalog->sections.items]
                                          : &gather->kernels[side->kernel - catalog->kernels.items].rows;
        gather->rows[i] = (row_state){.row = &diff->rows.items[i], .next = *first};
        *first = &gather->rows[i];
    }
    WCLK_TRY(wclk_scan_spans(gather->recording, options, &(wclk_visitor){gather, add_launch, add_slice}));
    WCLK_TRY(add_times_and_tails(gather));
    for (size_t i = 0; i < diff->rows.count; i++) {
        wclk_diff_side *side = &diff->rows.items[i].sides[gather->side];
        if (side->section && !wclk_section_is_timer(side->section))
            side->launches = gather->kernels[side->section->kernel].with_spans;
    }
    return WCLK_OK;
}

static wclk_status copy_summary(const wclk_recording *recording, const wclk_diff_row *row, wclk_diff_side *side) {
    side->launches = launches_of(recording, side);
    if (side->section) {
        const wclk_section_summary *summary = section_summary(recording, side);
        return wclk_histogram_merge(&side->sample.all, row->in_cycles ? &summary->cycles : &summary->ps);
    }
    const wclk_kernel_summary *summary = kernel_summary(recording, side);
    if (row->subject == WCLK_OF_TAIL || summary->timed_calls == 0)
        return WCLK_OK;
    side->sample.has_only_mean = summary->min_ns != summary->max_ns;
    return wclk_histogram_add_many(
        &side->sample.all, (uint64_t)((wclk_sum)summary->sum_ns * 1000 / summary->timed_calls), summary->timed_calls);
}

/* Summaries do not tell launches apart, but where spans are only in histograms they have to do. */
static wclk_status gather_side(wclk_diff *diff, int side, size_t most_groups) {
    const wclk_recording *recording = diff->recordings[side];
    const wclk_filter *filter = diff->filter;
    const wclk_scan_options options = {.filter = filter, .progress = diff->progress, .timers = true};
    if (!wclk_filter_picks_tracks(filter) && wclk_scan_check(recording, &options) != WCLK_OK) {
        for (size_t i = 0; i < diff->rows.count; i++)
            if (diff->rows.items[i].sides[side].kernel)
                WCLK_TRY(copy_summary(recording, &diff->rows.items[i], &diff->rows.items[i].sides[side]));
        return WCLK_OK;
    }
    wclk_filter of_warps = *filter;
    of_warps.launches.count = 0;
    gatherer gather = {diff,
                       side,
                       most_groups,
                       recording,
                       wclk_filter_picks_tracks(&of_warps),
                       .rows = calloc(diff->rows.count + 1, sizeof(row_state)),
                       .sections = (row_state **)calloc(recording->sections.count + 1, sizeof(row_state *)),
                       .kernels = calloc(recording->kernels.count + 1, sizeof(kernel_state))};
    wclk_status status =
        gather.rows && gather.sections && gather.kernels ? scan(&gather, &options) : wclk_out_of_memory();
    wclk_launch_times_free(&gather.launches);
    free(gather.rows);
    free((void *)gather.sections);
    free(gather.kernels);
    return status;
}

wclk_status wclk_diff_gather(wclk_diff *diff) {
    size_t most_groups = choose_most_groups(diff);
    WCLK_TRY(gather_side(diff, WCLK_BEFORE, most_groups));
    return gather_side(diff, WCLK_AFTER, most_groups);
}
