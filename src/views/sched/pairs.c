/* The overlap of every two of a kernel's largest sections, for a reader who has not yet chosen a pair. */
#include "views/sched/measures.h"
#include "views/sched/steps.h"

static const wclk_sched_column pair_columns[] = {
    {"kernel", "kernel", WCLK_TYPE_KERNEL},
    {"first", "first", WCLK_TYPE_TEXT},
    {"second", "second", WCLK_TYPE_TEXT},
    WCLK_OVERLAP_COLUMNS,
};

const wclk_sched_schema wclk_pairs_schema = {"pairs", "Overlap of a kernel's largest sections on an SM", pair_columns,
                                             WCLK_COUNT(pair_columns)};

enum { PAIRED = 4 };

/* The cycles are sums over all SMs. The intervals are those of the current SM. */
typedef struct kernel_study {
    uint32_t sections[PAIRED]; /* the largest first */
    size_t count;
    wclk_steps resident;
    wclk_steps open[PAIRED];
    double resident_cycles;
    double both_cycles[PAIRED][PAIRED]; /* [i][i] is the time in which section i was open */
} kernel_study;

static void rank_section(const wclk_sched *sched, kernel_study *kernel, uint32_t id) {
    const wclk_section_summary *summaries = sched->recording->sections.items;
    size_t at = kernel->count;
    for (; at > 0 && summaries[kernel->sections[at - 1]].cycles.sum < summaries[id].cycles.sum; at--)
        if (at < PAIRED)
            kernel->sections[at] = kernel->sections[at - 1];
    if (at < PAIRED)
        kernel->sections[at] = id;
    kernel->count += kernel->count < PAIRED;
}

/* NULL unless the kernel has a pair. */
static kernel_study *study_of(const wclk_sched *sched, kernel_study *kernels, uint32_t kernel) {
    return kernel < sched->recording->catalog.kernels.count && kernels[kernel].count > 1 ? &kernels[kernel] : NULL;
}

static wclk_status add_intervals(const wclk_sched *sched, const wclk_layout *layout, const wclk_layout_sm *sm,
                                 kernel_study *kernels) {
    for (size_t i = 0; i < sm->warps.count; i++) {
        const wclk_layout_warp *warp = &sm->warps.items[i];
        kernel_study *kernel = study_of(sched, kernels, layout->launches.items[warp->launch].kernel);
        if (kernel)
            WCLK_TRY(wclk_steps_add(&kernel->resident, warp->extent.start_cycles, warp->extent.end_cycles));
    }
    for (size_t i = 0; i < sm->spans.count; i++) {
        const wclk_layout_span *span = &sm->spans.items[i];
        uint32_t launch = sm->warps.items[span->warp].launch;
        kernel_study *kernel = study_of(sched, kernels, layout->launches.items[launch].kernel);
        for (size_t rank = 0; kernel && rank < kernel->count; rank++)
            if (kernel->sections[rank] == span->section)
                WCLK_TRY(wclk_steps_add(&kernel->open[rank], span->start_cycles, span->end_cycles));
    }
    return WCLK_OK;
}

/* Adds the current SM's intervals to the sums, and empties them. */
static void settle(kernel_study *kernel) {
    wclk_steps_close(&kernel->resident, 1);
    kernel->resident_cycles += kernel->resident.area;
    wclk_steps_free(&kernel->resident);
    for (size_t second = 0; second < kernel->count; second++) {
        wclk_steps_close(&kernel->open[second], 1);
        for (size_t first = 0; first <= second; first++)
            kernel->both_cycles[first][second] += wclk_steps_area_within(&kernel->open[first], &kernel->open[second]);
    }
    for (size_t rank = 0; rank < kernel->count; rank++)
        wclk_steps_free(&kernel->open[rank]);
}

static wclk_status add_rows(wclk_sched *sched, uint32_t id, const kernel_study *kernel) {
    for (size_t first = 0; first < kernel->count; first++)
        for (size_t second = first + 1; second < kernel->count; second++) {
            double first_cycles = kernel->both_cycles[first][first];
            double second_cycles = kernel->both_cycles[second][second];
            if (first_cycles > 0 && second_cycles > 0)
                WCLK_TRY(WCLK_SCHED_ROW(sched, WCLK_SCHED_PAIRS, id, kernel->sections[first], kernel->sections[second],
                                        WCLK_OVERLAP_CELLS(kernel->resident_cycles, first_cycles, second_cycles,
                                                           kernel->both_cycles[first][second])));
        }
    return WCLK_OK;
}

wclk_status wclk_measure_pairs(wclk_sched *sched, const wclk_layout *layout) {
    const wclk_catalog *catalog = &sched->recording->catalog;
    kernel_study *kernels = calloc(catalog->kernels.count + 1, sizeof *kernels);
    if (!kernels)
        return wclk_out_of_memory();
    for (uint32_t id = 0; id < catalog->sections.count; id++)
        if (sched->recording->sections.items[id].count && wclk_sched_picks(sched, id, "*"))
            rank_section(sched, &kernels[wclk_sched_section(sched, id)->kernel], id);
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < layout->sms.count && status == WCLK_OK; i++) {
        const wclk_layout_sm *sm = &layout->sms.items[i];
        status = add_intervals(sched, layout, sm, kernels);
        for (size_t residency = 0; residency < sm->residencies.count; residency++) {
            kernel_study *kernel =
                study_of(sched, kernels, layout->launches.items[sm->residencies.items[residency].launch].kernel);
            if (kernel)
                settle(kernel);
        }
    }
    for (uint32_t id = 0; id < catalog->kernels.count && status == WCLK_OK; id++)
        status = add_rows(sched, id, &kernels[id]);
    free(kernels);
    return status;
}
