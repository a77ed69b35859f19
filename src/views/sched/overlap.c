/* The share of an SM's time in which one of two sections, both or neither is open. */
#include "views/sched/measures.h"
#include "views/sched/steps.h"

static const wclk_sched_column overlap_columns[] = {
    {"device", "device", WCLK_TYPE_ID},
    {"sm", "SM", WCLK_TYPE_ID},
    WCLK_OVERLAP_COLUMNS,
};

const wclk_sched_schema wclk_overlap_schema = {"overlap", "Overlap of two sections on an SM", overlap_columns,
                                               WCLK_COUNT(overlap_columns)};

/* FIRST and SECOND are bits that say which glob a section matches. All four also index the sets of intervals. */
enum { RESIDENT, FIRST, SECOND, EITHER, COVERS };

typedef struct picks {
    unsigned char *sides; /* for each section */
    bool *kernels;        /* those that have either section */
} picks;

static wclk_status add_intervals(const wclk_sched *sched, const wclk_layout *layout, const wclk_layout_sm *sm,
                                 const picks *picked, wclk_steps covers[COVERS]) {
    for (size_t i = 0; i < sm->warps.count; i++) {
        const wclk_layout_warp *warp = &sm->warps.items[i];
        uint32_t kernel = layout->launches.items[warp->launch].kernel;
        if (kernel >= sched->recording->catalog.kernels.count || picked->kernels[kernel])
            WCLK_TRY(wclk_steps_add(&covers[RESIDENT], warp->extent.start_cycles, warp->extent.end_cycles));
    }
    for (size_t i = 0; i < sm->spans.count; i++) {
        const wclk_layout_span *span = &sm->spans.items[i];
        for (int cover = FIRST; cover <= EITHER; cover++)
            if (picked->sides[span->section] & cover)
                WCLK_TRY(wclk_steps_add(&covers[cover], span->start_cycles, span->end_cycles));
    }
    return WCLK_OK;
}

static wclk_status add_row(wclk_sched *sched, const wclk_layout *layout, const wclk_layout_sm *sms, size_t count,
                           const picks *picked) {
    double cycles[COVERS] = {0};
    for (size_t i = 0; i < count; i++) {
        wclk_steps covers[COVERS] = {0};
        wclk_status status = add_intervals(sched, layout, &sms[i], picked, covers);
        for (int cover = 0; cover < COVERS; cover++) {
            wclk_steps_close(&covers[cover], 1);
            cycles[cover] += covers[cover].area;
            wclk_steps_free(&covers[cover]);
        }
        WCLK_TRY(status);
    }
    double all = cycles[RESIDENT];
    if (all == 0)
        return WCLK_OK;
    return WCLK_SCHED_ROW(
        sched, WCLK_SCHED_OVERLAP, wclk_cell_32(sms->device), sched->query->per_sm ? (double)sms->sm : NAN,
        WCLK_OVERLAP_CELLS(all, cycles[FIRST], cycles[SECOND], cycles[FIRST] + cycles[SECOND] - cycles[EITHER]));
}

static wclk_status add_rows(wclk_sched *sched, const wclk_layout *layout, const picks *picked) {
    const char *const *globs = sched->query->overlap.items;
    for (uint32_t id = 0; id < sched->recording->catalog.sections.count; id++) {
        picked->sides[id] =
            (wclk_sched_picks(sched, id, globs[0]) ? FIRST : 0) | (wclk_sched_picks(sched, id, globs[1]) ? SECOND : 0);
        picked->kernels[wclk_sched_section(sched, id)->kernel] |= picked->sides[id] != 0;
    }
    for (size_t first = 0, end = 0; first < layout->sms.count; first = end) {
        end = wclk_layout_pool_end(layout, first, sched->query->per_sm);
        WCLK_TRY(add_row(sched, layout, &layout->sms.items[first], end - first, picked));
    }
    return WCLK_OK;
}

wclk_status wclk_measure_overlap(wclk_sched *sched, const wclk_layout *layout) {
    const wclk_catalog *catalog = &sched->recording->catalog;
    picks picked = {calloc(catalog->sections.count + 1, sizeof *picked.sides),
                    calloc(catalog->kernels.count + 1, sizeof *picked.kernels)};
    wclk_status status = picked.sides && picked.kernels ? add_rows(sched, layout, &picked) : wclk_out_of_memory();
    free(picked.sides);
    free(picked.kernels);
    return status;
}
