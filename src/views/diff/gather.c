/* Each kernel's launches, and each timer's calls, are split into runs of consecutive ones. Their number is not known in
 * advance, so when all runs are full, the length of a run doubles. A run's values go to the spool in parts, each under
 * a launch of its own. */
#include "views/diff/launches.h"
#include "views/diff/steps.h"

#include <stdlib.h>
#include <string.h>

/* A side's rows make do with fewer groups each, down to FEWEST_GROUPS, rather than have more than GROUP_BUDGET. */
enum { GROUP_BUDGET = 1 << 19, FEWEST_GROUPS = 8 };

typedef struct row_state {
    wclk_diff_row *row;
    struct row_state *next; /* of the same section or kernel, which may be in several pairs */
    wclk_histogram *groups; /* what is not yet in the spool */
    uint32_t first_group;
    uint32_t group_count;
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
    size_t values_to_check; /* until memory is next checked */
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

static void free_groups(row_state *state) {
    for (size_t i = 0; i < state->group_count; i++)
        wclk_histogram_free(&state->groups[i]);
    free(state->groups);
    *state = (row_state){state->row, .next = state->next};
}

static wclk_status spool_groups(const gatherer *gather, row_state *state) {
    if (state->group_count == 0)
        return WCLK_OK;
    wclk_diff_side *side = &state->row->sides[gather->side];
    const uint64_t step = UINT64_C(1) << side->doublings;
    WCLK_TRY(wclk_spool_put(&gather->diff->histograms->spool, &side->values, state->groups, state->group_count,
                            state->first_group * step, step));
    free_groups(state);
    return WCLK_OK;
}

static wclk_status spool_all(const gatherer *gather) {
    for (size_t i = 0; i < gather->diff->rows.count; i++)
        WCLK_TRY(spool_groups(gather, &gather->rows[i]));
    return WCLK_OK;
}

/* It visits every row, so it is done the more seldom the more there are. */
static wclk_status check_memory(gatherer *gather) {
    size_t bytes = 0;
    for (const row_state *state = gather->rows; state < gather->rows + gather->diff->rows.count; state++)
        for (size_t i = 0; i < state->group_count; i++)
            bytes += sizeof(wclk_histogram) + wclk_histogram_bytes(&state->groups[i]);
    gather->values_to_check = 2 * gather->diff->rows.count + gather->diff->memory_bytes / 512;
    return bytes > gather->diff->memory_bytes ? spool_all(gather) : WCLK_OK;
}

static wclk_status make_group(const gatherer *gather, row_state *state, uint64_t ordinal) {
    wclk_diff_side *side = &state->row->sides[gather->side];
    for (; ordinal >> side->doublings >= gather->most_groups; side->doublings++)
        WCLK_TRY(spool_groups(gather, state));
    const uint32_t group = (uint32_t)(ordinal >> side->doublings);
    const uint32_t old_first = state->group_count ? state->first_group : group;
    const uint32_t first = group < old_first ? group : old_first;
    const uint32_t end = group < old_first ? old_first + state->group_count : group + 1;
    wclk_histogram *groups = calloc(end - first, sizeof *groups);
    if (!groups)
        return wclk_out_of_memory();
    if (state->group_count)
        memcpy(groups + (old_first - first), state->groups, state->group_count * sizeof *groups);
    free(state->groups);
    state->groups = groups;
    state->first_group = first;
    state->group_count = end - first;
    return WCLK_OK;
}

static inline wclk_status add_value(gatherer *gather, row_state *state, uint64_t ordinal, uint64_t value) {
    const wclk_diff_side *side = &state->row->sides[gather->side];
    if (gather->values_to_check-- == 0)
        WCLK_TRY(check_memory(gather));
    if ((ordinal >> side->doublings) - state->first_group >= state->group_count)
        WCLK_TRY(make_group(gather, state, ordinal));
    return wclk_histogram_add(&state->groups[(ordinal >> side->doublings) - state->first_group], value);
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

static void link_rows(gatherer *gather) {
    const wclk_diff *diff = gather->diff;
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
}

static wclk_status scan(gatherer *gather, const wclk_scan_options *options) {
    const wclk_diff *diff = gather->diff;
    WCLK_TRY(wclk_scan_spans(gather->recording, options, &(wclk_visitor){gather, add_launch, add_slice}));
    WCLK_TRY(add_times_and_tails(gather));
    for (size_t i = 0; i < diff->rows.count; i++) {
        wclk_diff_side *side = &diff->rows.items[i].sides[gather->side];
        if (side->section && !wclk_section_is_timer(side->section))
            side->launches = gather->kernels[side->section->kernel].with_spans;
    }
    return spool_all(gather);
}

static wclk_status add_summary(void *context, uint32_t device, uint32_t section, const wclk_section_summary *part,
                               const wclk_overlap *overlap) {
    (void)device;
    (void)overlap;
    const gatherer *gather = context;
    for (const row_state *state = gather->sections[section]; state; state = state->next)
        WCLK_TRY(wclk_spool_put(&gather->diff->histograms->spool, &state->row->sides[gather->side].values,
                                state->row->in_cycles ? &part->cycles : &part->ps, 1, 0, 0));
    return WCLK_OK;
}

static wclk_status add_mean_time(const gatherer *gather, wclk_diff_side *side) {
    const wclk_kernel_summary *summary = kernel_summary(gather->recording, side);
    if (summary->timed_calls == 0)
        return WCLK_OK;
    side->has_only_mean = summary->min_ns != summary->max_ns;
    wclk_histogram times = {0};
    wclk_status status = wclk_histogram_add_many(
        &times, (uint64_t)((wclk_sum)summary->sum_ns * 1000 / summary->timed_calls), summary->timed_calls);
    if (status == WCLK_OK)
        status = wclk_spool_put(&gather->diff->histograms->spool, &side->values, &times, 1, 0, 0);
    wclk_histogram_free(&times);
    return status;
}

static wclk_status copy_summaries(gatherer *gather) {
    for (size_t i = 0; i < gather->diff->rows.count; i++) {
        wclk_diff_row *row = &gather->diff->rows.items[i];
        wclk_diff_side *side = &row->sides[gather->side];
        side->launches = side->kernel ? launches_of(gather->recording, side) : 0;
        if (side->kernel && row->subject == WCLK_OF_TIME)
            WCLK_TRY(add_mean_time(gather, side));
    }
    return wclk_recording_scan_summaries(gather->recording, &(wclk_summary_sink){gather, add_summary, NULL},
                                         gather->diff->progress);
}

/* Summaries do not tell launches apart, but where spans are only in histograms they have to do. */
static wclk_status gather_values(gatherer *gather) {
    const wclk_filter *filter = gather->diff->filter;
    const wclk_scan_options options = {.filter = filter, .progress = gather->diff->progress, .timers = true};
    link_rows(gather);
    if (!wclk_filter_picks_tracks(filter) && wclk_scan_check(gather->recording, &options) != WCLK_OK)
        return copy_summaries(gather);
    return scan(gather, &options);
}

static wclk_status gather_side(wclk_diff *diff, int side, size_t most_groups) {
    const wclk_recording *recording = diff->recordings[side];
    wclk_filter of_warps = *diff->filter;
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
        gather.rows && gather.sections && gather.kernels ? gather_values(&gather) : wclk_out_of_memory();
    for (size_t i = 0; gather.rows && i < diff->rows.count; i++)
        free_groups(&gather.rows[i]);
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
