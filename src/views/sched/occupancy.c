/* Resident warps: each one, their mean and peak, their number over time, and how they affect a section's latency. */
#include "views/sched/measures.h"
#include "views/sched/steps.h"
#include "views/sched/totals.h"

#include <string.h>

static const wclk_sched_column warp_columns[] = {
    {"kernel", "kernel", WCLK_TYPE_KERNEL},  {"device", "device", WCLK_TYPE_ID},
    {"launch", "launch", WCLK_TYPE_ID},      {"block", "block", WCLK_TYPE_ID},
    {"warp", "warp in block", WCLK_TYPE_ID}, {"sm", "SM", WCLK_TYPE_ID},
    {"slot", "hardware slot", WCLK_TYPE_ID}, {"scheduler", "scheduler", WCLK_TYPE_ID},
    {"start_ns", "start", WCLK_TYPE_NS},     {"ns", "time", WCLK_TYPE_NS},
    {"cycles", "cycles", WCLK_TYPE_COUNT},
};

static const wclk_sched_column occupancy_columns[] = {
    {"device", "device", WCLK_TYPE_ID},       {"sm", "SM", WCLK_TYPE_ID},
    {"scheduler", "scheduler", WCLK_TYPE_ID}, {"warps", "warps run", WCLK_TYPE_COUNT},
    {"mean_warps", "mean", WCLK_TYPE_REAL},   {"max_warps", "peak", WCLK_TYPE_COUNT},
};

static const wclk_sched_column timeline_columns[] = {
    {"device", "device", WCLK_TYPE_ID},  {"sm", "SM", WCLK_TYPE_ID},     {"scheduler", "scheduler", WCLK_TYPE_ID},
    {"start_ns", "start", WCLK_TYPE_NS}, {"ns", "length", WCLK_TYPE_NS}, {"mean_warps", "mean", WCLK_TYPE_REAL},
};

static const wclk_sched_column crowding_columns[] = {
    WCLK_SECTION_COLUMNS,
    {"resident_warps", "resident warps", WCLK_TYPE_COUNT},
    {"count", "spans", WCLK_TYPE_COUNT},
    {"mean_cycles", "mean cycles", WCLK_TYPE_REAL},
    {"p50_cycles", "p50", WCLK_TYPE_COUNT},
    {"p99_cycles", "p99", WCLK_TYPE_COUNT},
};

const wclk_sched_schema wclk_warps_schema = {"warps", "Warps, SM by SM", warp_columns, WCLK_COUNT(warp_columns)};
const wclk_sched_schema wclk_occupancy_schema = {"occupancy", "Occupancy: warps resident on an SM, and on a scheduler",
                                                 occupancy_columns, WCLK_COUNT(occupancy_columns)};
const wclk_sched_schema wclk_timeline_schema = {"timeline", "Resident warps over time", timeline_columns,
                                                WCLK_COUNT(timeline_columns)};
const wclk_sched_schema wclk_crowding_schema = {"crowding", "Latency against the warps resident on the scheduler",
                                                crowding_columns, WCLK_COUNT(crowding_columns)};

/* One less than scheduler 0, so that a loop can begin with it. */
#define WHOLE_SM WCLK_UNKNOWN_32

/* SMs that are reported as one. */
typedef struct pool {
    const wclk_layout_sm *sms;
    size_t count;
    double sm; /* as the tables give it: NaN for a whole device */
} pool;

static pool pool_at(const wclk_sched *sched, const wclk_layout *layout, size_t first) {
    bool per_sm = sched->query->per_sm;
    const wclk_layout_sm *sms = &layout->sms.items[first];
    return (pool){sms, wclk_layout_pool_end(layout, first, per_sm) - first, per_sm ? (double)sms->sm : NAN};
}

static bool is_on(const wclk_layout_warp *warp, uint32_t scheduler) {
    return scheduler == WHOLE_SM || warp->scheduler == scheduler;
}

/* Fills and closes `steps`, in cycles. */
static wclk_status count_resident(const wclk_layout_sm *sm, uint32_t scheduler, int64_t ceiling, wclk_steps *steps) {
    for (const wclk_layout_warp *warp = sm->warps.items; warp < sm->warps.items + sm->warps.count; warp++)
        if (is_on(warp, scheduler))
            WCLK_TRY(wclk_steps_add(steps, warp->extent.start_cycles, warp->extent.end_cycles));
    wclk_steps_close(steps, ceiling);
    return WCLK_OK;
}

wclk_status wclk_measure_warps(wclk_sched *sched, const wclk_layout *layout) {
    for (const wclk_layout_sm *sm = layout->sms.items; sm < layout->sms.items + layout->sms.count; sm++)
        for (const wclk_layout_warp *warp = sm->warps.items; warp < sm->warps.items + sm->warps.count; warp++) {
            const wclk_layout_launch *launch = &layout->launches.items[warp->launch];
            const wclk_extent *extent = &warp->extent;
            WCLK_TRY(WCLK_SCHED_ROW(
                sched, WCLK_SCHED_WARPS, wclk_cell_32(launch->kernel), wclk_cell_32(sm->device),
                wclk_cell_64(launch->number), wclk_cell_32(warp->block), warp->warp, sm->sm, wclk_cell_32(warp->slot),
                wclk_cell_32(warp->scheduler), wclk_cell_timed(layout, (double)(extent->start_ns - sm->origin_ns)),
                wclk_cell_whole(warp->is_partial, wclk_cell_timed(layout, (double)(extent->end_ns - extent->start_ns))),
                wclk_cell_whole(warp->is_partial, (double)(extent->end_cycles - extent->start_cycles))));
        }
    return WCLK_OK;
}

static wclk_status add_occupancy_row(wclk_sched *sched, const pool *of, uint32_t scheduler, double active_cycles) {
    double warps = 0;
    double warp_cycles = 0;
    double peak = 0;
    for (const wclk_layout_sm *sm = of->sms; sm < of->sms + of->count; sm++) {
        for (size_t i = 0; i < sm->warps.count; i++)
            warps += is_on(&sm->warps.items[i], scheduler);
        wclk_steps resident = {0};
        wclk_status status = count_resident(sm, scheduler, INT64_MAX, &resident);
        warp_cycles += resident.area;
        peak = fmax(peak, (double)resident.peak);
        wclk_steps_free(&resident);
        WCLK_TRY(status);
    }
    return WCLK_SCHED_ROW(sched, WCLK_SCHED_OCCUPANCY, wclk_cell_32(of->sms->device), of->sm, wclk_cell_32(scheduler),
                          warps, wclk_cell_ratio(warp_cycles, active_cycles), peak);
}

static wclk_status add_occupancy_rows(wclk_sched *sched, const wclk_layout *layout, const pool *of) {
    double active_cycles = 0;
    for (size_t i = 0; i < of->count; i++) {
        wclk_steps active = {0};
        wclk_status status = count_resident(&of->sms[i], WHOLE_SM, 1, &active);
        active_cycles += active.area;
        wclk_steps_free(&active);
        WCLK_TRY(status);
    }
    for (uint32_t scheduler = WHOLE_SM; scheduler != layout->schedulers; scheduler++)
        WCLK_TRY(add_occupancy_row(sched, of, scheduler, active_cycles));
    return WCLK_OK;
}

wclk_status wclk_measure_occupancy(wclk_sched *sched, const wclk_layout *layout) {
    wclk_status status = WCLK_OK;
    for (size_t first = 0; first < layout->sms.count && status == WCLK_OK;) {
        pool of = pool_at(sched, layout, first);
        status = add_occupancy_rows(sched, layout, &of);
        first += of.count;
    }
    return status;
}

/* Equal steps of the time in which any SM of a device was busy. The pauses between launches often last a hundred times
 * as long as the launches, and would leave each a sliver of one step. */
typedef struct time_axis {
    wclk_steps busy;
    size_t steps;
    double step_ns;
    double *warp_ns; /* scratch, for each step */
} time_axis;

static void spread_over_steps(time_axis *axis, const wclk_extent *extent) {
    double start_ns = wclk_steps_area_between(&axis->busy, 0, extent->start_ns);
    double end_ns = start_ns + (double)(extent->end_ns - extent->start_ns);
    double step_ns = axis->step_ns;
    for (size_t i = (size_t)(start_ns / step_ns); i < axis->steps && (double)i * step_ns < end_ns; i++)
        axis->warp_ns[i] += fmin(end_ns, (double)(i + 1) * step_ns) - fmax(start_ns, (double)i * step_ns);
}

static wclk_status add_timeline_rows(wclk_sched *sched, const wclk_layout *layout, const pool *of, time_axis *axis) {
    double first_ns = (double)(axis->busy.steps.items->at - of->sms->origin_ns);
    for (uint32_t scheduler = WHOLE_SM; scheduler != layout->schedulers; scheduler++) {
        memset(axis->warp_ns, 0, axis->steps * sizeof *axis->warp_ns);
        for (const wclk_layout_sm *sm = of->sms; sm < of->sms + of->count; sm++)
            for (size_t i = 0; i < sm->warps.count; i++)
                if (is_on(&sm->warps.items[i], scheduler))
                    spread_over_steps(axis, &sm->warps.items[i].extent);
        for (size_t i = 0; i < axis->steps; i++)
            WCLK_TRY(WCLK_SCHED_ROW(sched, WCLK_SCHED_TIMELINE, wclk_cell_32(of->sms->device), of->sm,
                                    wclk_cell_32(scheduler),
                                    first_ns + wclk_steps_time_of_area(&axis->busy, (double)i * axis->step_ns),
                                    axis->step_ns, axis->warp_ns[i] / axis->step_ns / (double)of->count));
    }
    return WCLK_OK;
}

/* Of the SMs from `first` to before `end`, which are one device's. */
static wclk_status add_device_timeline(wclk_sched *sched, const wclk_layout *layout, size_t first, size_t end,
                                       time_axis *axis) {
    for (const wclk_layout_sm *sm = &layout->sms.items[first]; sm < layout->sms.items + end; sm++)
        for (const wclk_residency *residency = sm->residencies.items;
             residency < sm->residencies.items + sm->residencies.count; residency++)
            WCLK_TRY(wclk_steps_add(&axis->busy, residency->extent.start_ns, residency->extent.end_ns));
    wclk_steps_close(&axis->busy, 1);
    axis->step_ns = axis->busy.area / (double)axis->steps;
    while (first < end && axis->step_ns > 0) {
        pool of = pool_at(sched, layout, first);
        WCLK_TRY(add_timeline_rows(sched, layout, &of, axis));
        first += of.count;
    }
    return WCLK_OK;
}

wclk_status wclk_measure_timeline(wclk_sched *sched, const wclk_layout *layout) {
    time_axis axis = {.steps = sched->query->timeline_steps ? sched->query->timeline_steps : WCLK_SCHED_TIMELINE_STEPS};
    axis.warp_ns = calloc(axis.steps, sizeof *axis.warp_ns);
    wclk_status status = axis.warp_ns ? WCLK_OK : wclk_out_of_memory();
    for (size_t first = 0, end = 0; layout->has_timeline && first < layout->sms.count && status == WCLK_OK;
         first = end) {
        end = wclk_layout_pool_end(layout, first, false);
        status = add_device_timeline(sched, layout, first, end, &axis);
        wclk_steps_free(&axis.busy);
    }
    free(axis.warp_ns);
    return status;
}

static wclk_status enter_crowding(const wclk_layout_sm *sm, uint32_t scheduler, wclk_totals *totals) {
    wclk_steps resident = {0};
    wclk_status status = count_resident(sm, scheduler, INT64_MAX, &resident);
    for (size_t i = 0; i < sm->spans.count && status == WCLK_OK; i++) {
        const wclk_layout_span *span = &sm->spans.items[i];
        if (sm->warps.items[span->warp].scheduler != scheduler || span->end_cycles <= span->start_cycles)
            continue;
        uint64_t cycles = span->end_cycles - span->start_cycles;
        double warps = wclk_steps_area_between(&resident, span->start_cycles, span->end_cycles) / (double)cycles;
        status = wclk_totals_add_cycles(totals, span->section, (uint32_t)lround(warps), cycles);
    }
    wclk_steps_free(&resident);
    return status;
}

wclk_status wclk_measure_crowding(wclk_sched *sched, const wclk_layout *layout) {
    wclk_totals totals = {.refusal = &sched->refusal};
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < layout->sms.count; i++)
        for (uint32_t scheduler = 0; scheduler < layout->schedulers && status == WCLK_OK; scheduler++)
            status = enter_crowding(&layout->sms.items[i], scheduler, &totals);
    wclk_totals_sort(&totals);
    for (size_t i = 0; i < totals.entries.count && status == WCLK_OK; i++) {
        const wclk_total *total = &totals.entries.items[i];
        status = WCLK_SCHED_ROW(sched, WCLK_SCHED_CROWDING, WCLK_SECTION_CELLS(sched, total->section), total->number,
                                (double)total->cycles.count, wclk_histogram_mean(&total->cycles),
                                wclk_cell_percentile(&total->cycles, 50), wclk_cell_percentile(&total->cycles, 99));
    }
    wclk_totals_free(&totals);
    return status;
}
