#include "views/export/run_pairs.h"

#include "core/order.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLACK_NS = 2000,        /* by which the two may disagree on one launch */
    GROUP_EVENTS = 256,     /* at most, in one vote */
    GROUP_NS = 10000000,    /* likewise, so that drift stays within the slack */
    NS_PER_DRIFT_NS = 5000, /* 200 ppm */
    SEED_TRIES = 32
};

/* Offsets, to be added to a launch's times. */
typedef struct range {
    int64_t low_ns;
    int64_t high_ns;
} range;

typedef struct edge {
    int64_t at_ns;
    int change;
} edge;

typedef struct vote_result {
    int64_t offset_ns;
    size_t votes;
    bool is_tied;
} vote_result;

typedef struct pairer {
    const wclk_run_pairing *of;
    int64_t slack_ns;
    WCLK_ARRAY(size_t) groups; /* the first event of each, and last the number of events */
    WCLK_ARRAY(edge) edges;
    bool *is_paired; /* for each launch */
    bool is_ambiguous;
} pairer;

static int64_t clamp(int64_t value, range within) {
    value = value > within.high_ns ? within.high_ns : value;
    return value < within.low_ns ? within.low_ns : value;
}

/* The offsets that put the launch inside the event. False if it cannot be that event's. */
static bool fit(const pairer *pairs, const wclk_kernel_run *launch, const wclk_kernel_run *event, range *offsets) {
    *offsets = (range){event->start_ns - launch->start_ns, event->end_ns - launch->end_ns};
    return launch->name == event->name && offsets->low_ns <= offsets->high_ns + pairs->slack_ns &&
           (!launch->grid[0] || !event->grid[0] || memcmp(launch->grid, event->grid, sizeof event->grid) == 0);
}

static size_t launches_before(const wclk_run_pairing *of, int64_t ns) {
    size_t low = 0;
    for (size_t high = of->launch_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (of->launches[middle].start_ns < ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Launches come with rising offsets, and ranges that overlap are joined, so an event votes once for an offset. */
static wclk_status add_votes(pairer *pairs, const wclk_kernel_run *event, range window) {
    size_t first_edge = pairs->edges.count;
    size_t first = launches_before(pairs->of, event->start_ns - window.high_ns - pairs->slack_ns);
    for (size_t i = launches_before(pairs->of, event->end_ns - window.low_ns + pairs->slack_ns); i-- > first;) {
        range offsets;
        if (pairs->is_paired[i] || !fit(pairs, &pairs->of->launches[i], event, &offsets) ||
            offsets.high_ns + pairs->slack_ns < window.low_ns)
            continue;
        offsets = (range){offsets.low_ns - pairs->slack_ns, offsets.high_ns + pairs->slack_ns + 1};
        edge *latest = pairs->edges.count > first_edge ? &pairs->edges.items[pairs->edges.count - 1] : NULL;
        if (latest && offsets.low_ns <= latest->at_ns) {
            latest->at_ns = offsets.high_ns > latest->at_ns ? offsets.high_ns : latest->at_ns;
            continue;
        }
        WCLK_TRY(WCLK_PUSH(pairs->edges, (edge){offsets.low_ns, 1}));
        WCLK_TRY(WCLK_PUSH(pairs->edges, (edge){offsets.high_ns, -1}));
    }
    return WCLK_OK;
}

static int by_offset(const void *left, const void *right) {
    const edge *a = left;
    const edge *b = right;
    WCLK_ORDER_BY(a->at_ns, b->at_ns);
    return a->change - b->change;
}

/* Of offsets with equal votes, the nearest to the expected one, and clear of the slack if it can be. */
static void consider(const pairer *pairs, vote_result *best, size_t votes, range level, int64_t expected_ns) {
    int64_t width_ns = level.high_ns - level.low_ns;
    int64_t inset_ns = width_ns < 2 * pairs->slack_ns ? width_ns / 2 : pairs->slack_ns;
    int64_t offset_ns = clamp(expected_ns, (range){level.low_ns + inset_ns, level.high_ns - inset_ns});
    if (votes < best->votes)
        return;
    best->is_tied = votes == best->votes;
    if (!best->is_tied || llabs(offset_ns - expected_ns) < llabs(best->offset_ns - expected_ns))
        best->offset_ns = offset_ns;
    best->votes = votes;
}

static wclk_status vote(pairer *pairs, size_t group, int64_t expected_ns, int64_t reach_ns, vote_result *best) {
    pairs->edges.count = 0;
    for (size_t i = pairs->groups.items[group]; i < pairs->groups.items[group + 1]; i++)
        WCLK_TRY(add_votes(pairs, &pairs->of->events[i], (range){expected_ns - reach_ns, expected_ns + reach_ns}));
    edge *edges = pairs->edges.items;
    WCLK_SORT(pairs->edges, by_offset);
    *best = (vote_result){.offset_ns = expected_ns};
    for (size_t i = 0, votes = 0; i + 1 < pairs->edges.count; i++) {
        votes += (size_t)edges[i].change;
        if (edges[i].change > 0)
            consider(pairs, best, votes, (range){edges[i].at_ns, edges[i + 1].at_ns - 1}, expected_ns);
    }
    return WCLK_OK;
}

/* Takes the launch that has to move least from the offset. */
static wclk_status pair_event(pairer *pairs, const wclk_kernel_run *event, int64_t offset_ns) {
    const wclk_run_pairing *of = pairs->of;
    size_t best = SIZE_MAX;
    int64_t shift_ns = offset_ns + pairs->slack_ns + 1;
    size_t end = launches_before(of, event->end_ns - offset_ns + pairs->slack_ns + 1);
    for (size_t i = launches_before(of, event->start_ns - offset_ns - pairs->slack_ns); i < end; i++) {
        range offsets;
        if (pairs->is_paired[i] || !fit(pairs, &of->launches[i], event, &offsets) ||
            llabs(clamp(offset_ns, offsets) - offset_ns) >= llabs(shift_ns - offset_ns))
            continue;
        best = i;
        shift_ns = clamp(offset_ns, offsets);
    }
    if (best == SIZE_MAX)
        return WCLK_OK;
    pairs->is_paired[best] = true;
    return of->pair(of->context, &of->launches[best], event, shift_ns);
}

static wclk_status pair_group(pairer *pairs, size_t group, const vote_result *result) {
    pairs->is_ambiguous |= result->is_tied;
    for (size_t i = pairs->groups.items[group]; i < pairs->groups.items[group + 1]; i++)
        WCLK_TRY(pair_event(pairs, &pairs->of->events[i], result->offset_ns));
    return WCLK_OK;
}

static int64_t start_of(const pairer *pairs, size_t group) {
    return pairs->of->events[pairs->groups.items[group]].start_ns;
}

/* `step` is 1 or -1. */
static wclk_status follow(pairer *pairs, size_t seed, int64_t offset_ns, int step) {
    size_t known = seed;
    for (size_t group = seed + (size_t)step; group < pairs->groups.count - 1; group += (size_t)step) {
        vote_result result;
        int64_t reach_ns = llabs(start_of(pairs, group) - start_of(pairs, known)) / NS_PER_DRIFT_NS;
        WCLK_TRY(vote(pairs, group, offset_ns, reach_ns, &result));
        if (result.votes == 0)
            continue;
        WCLK_TRY(pair_group(pairs, group, &result));
        known = group;
        offset_ns = result.offset_ns;
    }
    return WCLK_OK;
}

/* The start of a trace may have no launches, or lie near launches that are not its own, so the vote that all others
 * follow is the clearest of several. */
static wclk_status find_seed(pairer *pairs, size_t *seed, vote_result *best) {
    for (size_t group = 0, tries = 0; group + 1 < pairs->groups.count && tries < SEED_TRIES; group++) {
        vote_result result;
        WCLK_TRY(vote(pairs, group, 0, WCLK_MAX_CLOCK_GAP_NS + pairs->of->sync_error_ns, &result));
        tries += result.votes > 0;
        if (2 * result.votes - result.is_tied > 2 * best->votes - best->is_tied) {
            *seed = group;
            *best = result;
        }
        if (best->votes == GROUP_EVENTS && !best->is_tied)
            break;
    }
    return WCLK_OK;
}

static wclk_status run(pairer *pairs) {
    const wclk_run_pairing *of = pairs->of;
    for (size_t i = 0; i < of->event_count; i++)
        if (i == 0 || i - pairs->groups.items[pairs->groups.count - 1] == GROUP_EVENTS ||
            of->events[i].start_ns - start_of(pairs, pairs->groups.count - 1) > GROUP_NS)
            WCLK_TRY(WCLK_PUSH(pairs->groups, i));
    WCLK_TRY(WCLK_PUSH(pairs->groups, of->event_count));
    size_t seed = 0;
    vote_result result = {0};
    WCLK_TRY(find_seed(pairs, &seed, &result));
    if (result.votes == 0)
        return WCLK_OK;
    WCLK_TRY(pair_group(pairs, seed, &result));
    WCLK_TRY(follow(pairs, seed, result.offset_ns, 1));
    return follow(pairs, seed, result.offset_ns, -1);
}

wclk_status wclk_pair_runs(const wclk_run_pairing *pairing, bool *is_ambiguous) {
    pairer pairs = {.of = pairing,
                    .slack_ns = SLACK_NS + pairing->timeline_error_ns,
                    .is_paired = calloc(pairing->launch_count + 1, sizeof(bool))};
    wclk_status status = pairs.is_paired ? run(&pairs) : wclk_out_of_memory();
    *is_ambiguous |= pairs.is_ambiguous;
    free(pairs.is_paired);
    free(pairs.groups.items);
    free(pairs.edges.items);
    return status;
}
