#include "views/report/disturbance.h"

#include "table/figure.h"

#include <stdio.h>
#include <stdlib.h>

static const double tolerated_slowdown = 1.1;

/* From a kernel's summaries, for when no scan has counted. */
typedef struct marker_sums {
    wclk_marker_tally tally;
    bool has_sections;
    bool is_split;
    bool has_partial; /* lifetimes, as after a PTX exit */
    bool needs_scan;  /* to tell its markers' time from its own; if not, the next two tell it */
    double section_cycles;
    double floor_cycles;
} marker_sums;

/* The mean of the GPUs whose costs were measured, or NaN. */
static double cost_cycles(const wclk_catalog *catalog, bool is_lean, bool is_mark) {
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < catalog->devices.count; i++) {
        const wclk_device *device = &catalog->devices.items[i];
        const uint32_t span_cycles = is_lean ? device->lean_span_cost_cycles : device->span_cost_cycles;
        const uint32_t mark_cycles = is_lean ? device->lean_mark_cost_cycles : device->mark_cost_cycles;
        if (span_cycles == 0)
            continue;
        sum += is_mark ? mark_cycles : (double)span_cycles + device->floor_cycles;
        count++;
    }
    return count ? sum / (double)count : NAN;
}

/* The fewest spans that a lean warp is sure to keep on any of the GPUs. Its chunk is a power of two above 5/16 of the
 * arena's share for its slot, and half of that is its own, less a reserve. */
static double lean_spans(const wclk_catalog *catalog) {
    enum { SLOTS_PER_SM = 64, RECORD_BYTES = 16, RESERVE_SPANS = 32, FEWEST_SPANS = 96 };
    double fewest = INFINITY;
    for (size_t i = 0; i < catalog->devices.count; i++) {
        const wclk_device *device = &catalog->devices.items[i];
        const double slot_bytes = device->sm_count ? (double)device->arena_bytes / device->sm_count / SLOTS_PER_SM : 0;
        fewest = fmin(fewest, slot_bytes * 5 / 16 / 2 / RECORD_BYTES - RESERVE_SPANS);
    }
    return fmax(fewest, FEWEST_SPANS);
}

/* No warp has more spans than the longest lifetime has time for. */
static void add_sections(const wclk_report *report, marker_sums *sums) {
    const wclk_recording *recording = report->recording;
    const wclk_catalog *catalog = &recording->catalog;
    const double span_cycles[] = {cost_cycles(catalog, false, false), cost_cycles(catalog, true, false)};
    const double mark_cycles[] = {cost_cycles(catalog, false, true), cost_cycles(catalog, true, true)};
    for (size_t i = 0; i < recording->sections.count; i++) {
        const wclk_section *section = &catalog->sections.items[i];
        const wclk_section_summary *summary = &recording->sections.items[i];
        const bool is_lean = catalog->kernels.items[section->kernel].is_lean;
        marker_sums *into = &sums[section->kernel];
        into->is_split |= recording->overlaps.items[i].split != 0;
        into->has_partial |= summary->partial != 0;
        into->needs_scan |= summary->count != 0 && section->kind != WCLK_SECTION_OVERHEAD &&
                            !wclk_is_flat_and_bare(&report->explanation, (uint32_t)i);
        if (section->kind == WCLK_SECTION_LIFETIME && summary->cycles.count) {
            const uint64_t cheapest_cycles = (uint64_t)fmax(1, fmin(span_cycles[is_lean], mark_cycles[is_lean]));
            const uint64_t most_spans = wclk_histogram_percentile(&summary->cycles, 100) / cheapest_cycles;
            into->tally.warp_cycles += (double)summary->cycles.sum;
            into->tally.most_spans = most_spans > into->tally.most_spans ? most_spans : into->tally.most_spans;
        } else if (section->kind == WCLK_SECTION_OVERHEAD) {
            into->tally.cycles += (double)summary->cycles.sum;
        } else if (wclk_section_is_marked(section)) {
            into->has_sections = true;
            into->section_cycles += (double)summary->cycles.sum;
            into->floor_cycles += (double)summary->floor_cycles;
            into->tally.cycles +=
                (double)summary->count * (section->kind == WCLK_SECTION_MARK ? mark_cycles : span_cycles)[is_lean];
        }
    }
}

/* Where sections follow each other with only markers between, all of the time outside them is the markers'. */
static void tally_from_summaries(const wclk_kernel *kernel, const marker_sums *sums, wclk_kernel_row *row) {
    const double outer_cycles = sums->tally.warp_cycles - sums->section_cycles;
    row->markers = sums->tally;
    if (sums->needs_scan || sums->is_split || kernel->leaves_apart || kernel->lost_spans || outer_cycles < 0)
        return;
    row->markers.outer_cycles = outer_cycles;
    row->markers.cycles = outer_cycles + sums->floor_cycles;
    row->uncovered_share = outer_cycles / sums->tally.warp_cycles;
}

/* A warp's entry and exit are not counted, so a kernel with no section has no share. */
static void weigh(const wclk_report *report, const marker_sums *sums, wclk_kernel_row *row) {
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_kernel *kernel = &catalog->kernels.items[row->kernel];
    const bool was_scanned = row->markers.warp_cycles > 0;
    const bool picks_warps = wclk_filter_picks_tracks(&report->query->filter);
    row->marker_share = row->outer_marker_share = NAN;
    if (kernel->is_debug || kernel->has_slow_markers || !(row->warp_cycles > 0) || !(sums->tally.warp_cycles > 0) ||
        isnan(cost_cycles(catalog, kernel->is_lean, false)))
        return;
    if (!was_scanned && !picks_warps)
        tally_from_summaries(kernel, sums, row);
    if (!sums->has_sections)
        return;
    if (!isnan(row->uncovered_share) && !report->query->subtract_overhead)
        row->outer_marker_share = row->markers.outer_cycles / row->warp_cycles;
    if (row->markers.warp_cycles > 0)
        row->marker_share = fmin(1, row->markers.cycles / row->markers.warp_cycles);
    const uint64_t most_spans = (picks_warps ? &sums->tally : &row->markers)->most_spans;
    row->fits_lean = !kernel->is_lean && !kernel->is_rewritten && !kernel->lost_spans && !sums->is_split &&
                     !kernel->exceeds_lean && !sums->has_partial && (double)most_spans <= lean_spans(catalog);
}

wclk_status wclk_report_weigh_markers(wclk_report *report) {
    marker_sums *sums = calloc(report->kernels.count + 1, sizeof *sums);
    if (!sums)
        return wclk_out_of_memory();
    add_sections(report, sums);
    for (size_t i = 0; i < report->kernels.count; i++)
        weigh(report, &sums[i], &report->kernels.items[i]);
    free(sums);
    return WCLK_OK;
}

static bool spills_more(const wclk_kernel *kernel) {
    return kernel->baseline.registers != 0 && kernel->local_bytes != WCLK_UNKNOWN_32 &&
           kernel->local_bytes > kernel->baseline.local_bytes;
}

static bool has_lost_occupancy(const wclk_kernel *kernel) {
    return kernel->blocks_per_sm != 0 && kernel->blocks_per_sm < kernel->baseline.blocks_per_sm;
}

bool wclk_is_disturbed(const wclk_kernel *kernel) {
    return wclk_slowdown(&kernel->baseline) > tolerated_slowdown || spills_more(kernel) || has_lost_occupancy(kernel);
}

uint64_t wclk_unrecorded_calls(const wclk_catalog *catalog) {
    uint64_t calls = 0;
    for (size_t i = 0; i < catalog->kernels.count; i++)
        calls += catalog->kernels.items[i].unrecorded_calls;
    return calls;
}

bool wclk_is_all_debug(const wclk_catalog *catalog) {
    bool has_any = false;
    for (size_t i = 0; i < catalog->sections.count; i++) {
        if (catalog->sections.items[i].kind != WCLK_SECTION_LIFETIME)
            continue;
        if (!catalog->kernels.items[catalog->sections.items[i].kernel].is_debug)
            return false;
        has_any = true;
    }
    return has_any;
}

wclk_time_change wclk_change_in_time(const wclk_kernel *kernel) {
    const wclk_baseline *baseline = &kernel->baseline;
    wclk_time_change change;
    const double slowdown = wclk_slowdown(baseline);
    const double percent = 100 * fabs(slowdown - 1);
    (void)snprintf(change.text, sizeof change.text, "%.32s%s (%.32s to %.32s%s)",
                   wclk_figure_decimal(slowdown >= 2 ? slowdown : percent, slowdown >= 2 || percent < 20).text,
                   slowdown >= 2   ? " times as slow"
                   : slowdown >= 1 ? "% slower"
                                   : "% faster",
                   wclk_figure_time((double)baseline->ns, WCLK_UNIT_TIME).text,
                   wclk_figure_time((double)baseline->marked_ns, WCLK_UNIT_TIME).text,
                   baseline->calls == 1 && kernel->unrecorded_calls == 0 ? ", in one cold call" : "");
    return change;
}

static bool has_sections(const wclk_catalog *catalog, uint32_t kernel) {
    for (size_t i = 0; i < catalog->sections.count; i++)
        if (catalog->sections.items[i].kernel == kernel && wclk_section_is_marked(&catalog->sections.items[i]))
            return true;
    return false;
}

/* Sampling leaves the code as it is, so it is no remedy for spills. */
static const char *advice_for(const wclk_catalog *catalog, uint32_t id) {
    const wclk_kernel *kernel = &catalog->kernels.items[id];
    if (has_sections(catalog, id))
        return kernel->is_rewritten ? "Its sections describe the changed kernel. Ask for fewer and longer sections."
                                    : "Its sections describe the changed kernel. Mark fewer and longer sections, "
                                      "outside its inner loops.";
    return wclk_slowdown(&kernel->baseline) > tolerated_slowdown
               ? "Its warps' lifetimes describe the changed kernel. With `record --sample 1/N`, fewer warps pay for "
                 "being recorded."
               : "Its warps' lifetimes describe the changed kernel.";
}

wclk_status wclk_warn_of_disturbance(wclk_catalog *warnings, const wclk_catalog *catalog, uint32_t id, bool fits_lean) {
    const wclk_kernel *kernel = &catalog->kernels.items[id];
    const char *name = *kernel->label ? kernel->label : kernel->name;
    char slowdown[200] = "";
    char spills[80] = "";
    char occupancy[80] = "";
    if (kernel->is_debug)
        WCLK_TRY(wclk_catalog_add_diagnostic(
            warnings, "debug_build",
            "%.200s was built with -G, where an empty section can read thousands of cycles, so no floor and no cost of "
            "markers is given. To time it, build with -lineinfo in place of -G.",
            name));
    if (!wclk_is_disturbed(kernel))
        return WCLK_OK;
    if (kernel->baseline.ns)
        (void)snprintf(slowdown, sizeof slowdown, "made this kernel %s", wclk_change_in_time(kernel).text);
    if (spills_more(kernel))
        (void)snprintf(spills, sizeof spills, "%sadded %u bytes of spills a thread", *slowdown ? ", and " : "",
                       kernel->local_bytes - kernel->baseline.local_bytes);
    if (has_lost_occupancy(kernel))
        (void)snprintf(occupancy, sizeof occupancy, "%scut its blocks an SM from %u to %u",
                       *slowdown || *spills ? ", and " : "", kernel->baseline.blocks_per_sm, kernel->blocks_per_sm);
    return wclk_catalog_add_diagnostic(warnings, "disturbed", "%.200s: the markers %s%s%s. %s%s", name, slowdown,
                                       spills, occupancy, advice_for(catalog, id),
                                       fits_lean ? " This run fits -DWCLK_LEAN, which disturbs less." : "");
}

void wclk_put_resources(wclk_row *row, const wclk_kernel *kernel, bool is_shown) {
    const wclk_baseline *baseline = &kernel->baseline;
    const char *registers = is_shown ? "registers" : NULL;
    const char *local_bytes = is_shown ? "local bytes" : NULL;
    const char *blocks = is_shown ? "blocks an SM" : NULL;
    WCLK_PUT(row, "registers", registers, WCLK_TYPE_COUNT, wclk_nonzero(wclk_widen(kernel->registers)));
    WCLK_PUT(row, "local_bytes", local_bytes, WCLK_TYPE_COUNT,
             wclk_known_32(kernel->registers || kernel->local_bytes ? kernel->local_bytes : WCLK_UNKNOWN_32));
    WCLK_PUT(row, "blocks_per_sm", blocks, WCLK_TYPE_COUNT, wclk_nonzero(kernel->blocks_per_sm));
    WCLK_PUT(row, "slowdown", is_shown ? "slowdown" : NULL, WCLK_TYPE_FINE, wclk_slowdown(baseline));
    wclk_open_struct(row, "baseline", "unmarked", WCLK_TYPE_STRUCT, wclk_baseline_is_known(baseline) ? baseline : NULL);
    WCLK_PUT(row, "ns", is_shown ? "median" : NULL, WCLK_TYPE_WHOLE_NS, wclk_nonzero(baseline->ns));
    WCLK_PUT(row, "calls", NULL, WCLK_TYPE_COUNT, baseline->calls);
    WCLK_PUT(row, "registers", registers, WCLK_TYPE_COUNT, wclk_nonzero(baseline->registers));
    WCLK_PUT(row, "local_bytes", local_bytes, WCLK_TYPE_COUNT,
             wclk_known_32(baseline->registers ? baseline->local_bytes : WCLK_UNKNOWN_32));
    WCLK_PUT(row, "blocks_per_sm", blocks, WCLK_TYPE_COUNT, wclk_nonzero(baseline->blocks_per_sm));
    wclk_close_struct(row);
}
