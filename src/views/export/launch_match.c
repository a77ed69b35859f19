#include "views/export/launch_match.h"

#include "core/order.h"
#include "core/sync_lines.h"
#include "views/export/run_pairs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Two years: no trace is that long, and sums of such times cannot overflow. */
static const int64_t FAR_NS = 1LL << 56;

typedef struct matcher {
    wclk_matching *matching;
    const wclk_catalog *catalog;
    wclk_sync_lines lines;
    uint32_t *names; /* for each kernel */
    wclk_kernel_runs launches;
    uint64_t calls; /* those that cannot be placed too */
    int64_t largest_shift_ns;
    bool is_ambiguous;
} matcher;

static int64_t bounded(int64_t ns) {
    return ns > FAR_NS ? FAR_NS : ns < -FAR_NS ? -FAR_NS : ns;
}

static wclk_status take_launch(void *context, const wclk_launch *launch) {
    matcher *match = context;
    const wclk_other_trace *trace = match->matching->trace;
    const wclk_sync_line *line = wclk_sync_line_of(&match->lines, launch->device);
    match->calls += launch->stage != WCLK_LAUNCH_ENDED;
    if (!line || launch->end_ns == WCLK_UNKNOWN_64 || !wclk_other_trace_covers(trace, match->catalog, launch->device))
        return WCLK_OK;
    wclk_kernel_run run = {
        .start_ns = bounded((int64_t)(wclk_sync_line_unix_ns(line, launch->start_ns) - trace->base_unix_ns)),
        .end_ns = bounded((int64_t)(wclk_sync_line_unix_ns(line, launch->end_ns) - trace->base_unix_ns)),
        .number = launch->number,
        .ordinal = match->catalog->devices.items[launch->device].ordinal,
        .device = launch->device,
        .name = match->names[launch->kernel]};
    for (size_t i = 0; i < WCLK_COUNT(run.grid) && launch->grid[0] != WCLK_UNKNOWN_32; i++)
        run.grid[i] = launch->grid[i];
    return WCLK_PUSH(match->launches, run);
}

static wclk_status skip_batch(void *context, const wclk_batch *batch) {
    (void)context;
    (void)batch;
    return WCLK_OK;
}

static wclk_status add_match(void *context, const wclk_kernel_run *launch, const wclk_kernel_run *event,
                             int64_t shift_ns) {
    matcher *match = context;
    wclk_matching *matching = match->matching;
    const uint64_t key[] = {launch->device, launch->number};
    match->largest_shift_ns = llabs(shift_ns) > match->largest_shift_ns ? llabs(shift_ns) : match->largest_shift_ns;
    WCLK_TRY(WCLK_PUSH(matching->matches, (wclk_match){shift_ns, event->number}));
    return wclk_map_put(&matching->indices, key, sizeof key, (uint32_t)matching->matches.count - 1);
}

static int by_gpu_and_start(const void *left, const void *right) {
    const wclk_kernel_run *a = left;
    const wclk_kernel_run *b = right;
    WCLK_ORDER_BY(a->ordinal, b->ordinal);
    WCLK_ORDER_BY(a->start_ns, b->start_ns);
    return 0;
}

static void sort(wclk_kernel_runs *runs) {
    WCLK_SORT(*runs, by_gpu_and_start);
}

/* Events of kernels that were not recorded would only dilute the votes. */
static wclk_status keep_known_events(const matcher *match) {
    wclk_other_trace *trace = match->matching->trace;
    bool *is_recorded = calloc(trace->names.count + 1, sizeof *is_recorded);
    if (!is_recorded)
        return wclk_out_of_memory();
    for (size_t i = 0; i < match->launches.count; i++)
        is_recorded[match->launches.items[i].name] = true;
    size_t kept = 0;
    for (size_t i = 0; i < trace->events.count; i++)
        if (is_recorded[trace->events.items[i].name])
            trace->events.items[kept++] = trace->events.items[i];
    trace->events.count = kept;
    free(is_recorded);
    return WCLK_OK;
}

/* Takes the launches of the GPU that launches[0] is on, and says how many those are. */
static wclk_status match_gpu(matcher *match, const wclk_kernel_run *launches, size_t left, size_t *count) {
    const wclk_device *devices = match->catalog->devices.items;
    const wclk_kernel_runs *events = &match->matching->trace->events;
    for (*count = 0; *count < left && launches[*count].ordinal == launches->ordinal; ++*count)
        if (devices[launches[*count].device].source != devices[launches->device].source)
            return wclk_fail(WCLK_ERR_ARGUMENT,
                             "a trace is of one process, and the input has several that used a GPU %u. Give the "
                             "recording of the process that wrote %s.",
                             launches->ordinal, match->matching->trace->path);
    size_t first = 0;
    while (first < events->count && events->items[first].ordinal < launches->ordinal)
        first++;
    wclk_run_pairing pairing = {.launches = launches,
                                .launch_count = *count,
                                .events = events->items + first,
                                .sync_error_ns = bounded((int64_t)match->lines.items[launches->device].error_ns),
                                .timeline_error_ns =
                                    llabs(bounded((int64_t)devices[launches->device].timeline_error_ns)),
                                .context = match,
                                .pair = add_match};
    while (first + pairing.event_count < events->count &&
           pairing.events[pairing.event_count].ordinal == launches->ordinal)
        pairing.event_count++;
    return wclk_pair_runs(&pairing, &match->is_ambiguous);
}

static wclk_status refuse_unpairable(const matcher *match) {
    const wclk_other_trace *trace = match->matching->trace;
    if (match->catalog->clock_syncs.count == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "--merge-with needs launches that are tied to the host's clock, and the "
                                            "input has none. A CSV never does; use the recording.");
    if (match->launches.count == 0 && match->calls && trace->rank != WCLK_UNKNOWN_32)
        return wclk_fail(WCLK_ERR_ARGUMENT, "%s is of rank %u, and the input has no finished launch of that rank",
                         trace->path, trace->rank);
    if (match->launches.count == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "the input has no finished launch to look for in %s", trace->path);
    if (trace->events.count == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "%s has no kernel with the name of a recorded one. WCLK_KERNEL has to stand in the kernel "
                         "itself, because that gives the name.",
                         trace->path);
    return WCLK_OK;
}

static wclk_status warn_of_matches(const matcher *match, wclk_catalog *warnings) {
    const wclk_other_trace *trace = match->matching->trace;
    size_t matched = match->matching->matches.count;
    if (matched == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "no launch fits a kernel of %s that has its name, GPU and grid and lies within %d ms. The "
                         "first of each are %.3f s apart: are they of one run?",
                         trace->path, WCLK_MAX_CLOCK_GAP_NS / 1000000,
                         fabs((double)(trace->events.items[0].start_ns - match->launches.items[0].start_ns)) / 1e9);
    WCLK_TRY(wclk_catalog_add_diagnostic(
        warnings, "aligned",
        "%zu of %" PRIu64 " launches are placed inside their kernels of %s, after a move of "
        "up to %.1f µs%s",
        matched, match->calls, trace->path, (double)match->largest_shift_ns / 1000,
        matched < match->calls ? ". The others have no kernel there, and are left out." : ""));
    if (!match->is_ambiguous)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        warnings, "doubtful_match",
        "some launches fit other calls of their kernel as well, so they may be under the wrong "
        "call: the nearest was taken. Record and profile the same calls to settle it.");
}

/* All launches vote, whatever the filters, since the fewer they are the more offsets fit. */
static wclk_status run(matcher *match, wclk_selection *selection) {
    wclk_other_trace *trace = match->matching->trace;
    WCLK_TRY(wclk_sync_lines_build(&match->lines, match->catalog));
    /* An export shows short names, which leaves the function's own in the alias. */
    for (size_t i = 0; i < match->catalog->kernels.count; i++)
        WCLK_TRY(wclk_other_trace_name(trace, match->catalog->kernels.items[i].alias, &match->names[i]));
    WCLK_TRY(
        wclk_recording_scan(selection->recording, &(wclk_sink){match, take_launch, skip_batch}, selection->progress));
    WCLK_TRY(keep_known_events(match));
    WCLK_TRY(refuse_unpairable(match));
    sort(&match->launches);
    sort(&trace->events);
    for (size_t first = 0, count = 0; first < match->launches.count; first += count)
        WCLK_TRY(match_gpu(match, &match->launches.items[first], match->launches.count - first, &count));
    return warn_of_matches(match, &selection->warnings);
}

wclk_status wclk_matching_build(wclk_matching *matching, wclk_selection *selection) {
    const wclk_catalog *catalog = &selection->recording->catalog;
    WCLK_TRY(wclk_scan_check(selection->recording, &(wclk_scan_options){.filter = selection->filter}));
    matcher match = {matching, catalog, .names = calloc(catalog->kernels.count + 1, sizeof(uint32_t))};
    wclk_status status = match.names ? run(&match, selection) : wclk_out_of_memory();
    wclk_sync_lines_free(&match.lines);
    free(match.names);
    free(match.launches.items);
    return status;
}

const wclk_match *wclk_matching_find(const wclk_matching *matching, uint32_t device, uint64_t launch) {
    const uint64_t key[] = {device, launch};
    uint32_t index = 0;
    return wclk_map_get(&matching->indices, key, sizeof key, &index) ? &matching->matches.items[index] : NULL;
}

void wclk_matching_free(wclk_matching *matching) {
    free(matching->matches.items);
    wclk_map_free(&matching->indices);
}
