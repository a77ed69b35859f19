/* What the files that work out sched's tables share. Each has its tables' columns beside the code that fills them. */
#ifndef WCLK_VIEWS_SCHED_MEASURES_H
#define WCLK_VIEWS_SCHED_MEASURES_H

#include "core/histogram.h"
#include "views/sched/layout.h"

#include <math.h>

extern const wclk_sched_schema wclk_launches_schema, wclk_blocks_schema, wclk_warps_schema, wclk_occupancy_schema,
    wclk_timeline_schema, wclk_fairness_schema, wclk_ages_schema, wclk_slots_schema, wclk_crowding_schema,
    wclk_barriers_schema, wclk_arrivals_schema, wclk_pairs_schema, wclk_overlap_schema;

wclk_status wclk_measure_blocks(wclk_sched *sched, const wclk_layout *layout); /* launches too */
wclk_status wclk_measure_warps(wclk_sched *sched, const wclk_layout *layout);
wclk_status wclk_measure_occupancy(wclk_sched *sched, const wclk_layout *layout);
wclk_status wclk_measure_timeline(wclk_sched *sched, const wclk_layout *layout);
wclk_status wclk_measure_fairness(wclk_sched *sched, const wclk_layout *layout); /* ages and slots too */
wclk_status wclk_measure_crowding(wclk_sched *sched, const wclk_layout *layout);
wclk_status wclk_measure_barriers(wclk_sched *sched, const wclk_layout *layout); /* arrivals too */
wclk_status wclk_measure_pairs(wclk_sched *sched, const wclk_layout *layout);
wclk_status wclk_measure_overlap(wclk_sched *sched, const wclk_layout *layout);

/* Appends a row, with a cell for each column, unless the table is not wanted. */
#define WCLK_SCHED_ROW(sched, id, ...)                                                                                 \
    wclk_sched_add_row(sched, id, (const double[]){__VA_ARGS__}, WCLK_COUNT(((const double[]){__VA_ARGS__})))

wclk_status wclk_sched_add_row(wclk_sched *sched, wclk_sched_table_id id, const double *cells, size_t count);

/* Whether a section has a length, passes the filters and has this name. */
bool wclk_sched_picks(const wclk_sched *sched, uint32_t section, const char *glob);

/* The columns that begin a table of sections, and their cells. */
// clang-format off
#define WCLK_SECTION_COLUMNS                                                                                           \
    {"kernel", "kernel", WCLK_TYPE_KERNEL}, {"section", "section", WCLK_TYPE_TEXT}, {"line", NULL, WCLK_TYPE_ID}
// clang-format on
#define WCLK_SECTION_CELLS(sched, id)                                                                                  \
    wclk_sched_section(sched, id)->kernel, (id),                                                                       \
        wclk_sched_section(sched, id)->line ? wclk_cell_32(wclk_sched_section(sched, id)->line) : NAN

/* Likewise those that end a table of overlap. The cells take the cycles of each state. */
// clang-format off
#define WCLK_OVERLAP_COLUMNS                                                                                           \
    {"cycles", "cycles", WCLK_TYPE_COUNT}, {"both", "both", WCLK_TYPE_SHARE},                                        \
    {"only_first", "only the first", WCLK_TYPE_SHARE}, {"only_second", "only the second", WCLK_TYPE_SHARE},          \
    {"neither", "neither", WCLK_TYPE_SHARE}
// clang-format on
#define WCLK_OVERLAP_CELLS(all, first, second, both)                                                                   \
    (all), (both) / (all), ((first) - (both)) / (all), ((second) - (both)) / (all),                                    \
        ((all) - (first) - (second) + (both)) / (all)

static inline const wclk_section *wclk_sched_section(const wclk_sched *sched, uint32_t id) {
    return &sched->recording->catalog.sections.items[id];
}

static inline double wclk_cell_64(uint64_t number) {
    return number == WCLK_UNKNOWN_64 ? NAN : (double)number;
}

static inline double wclk_cell_32(uint32_t number) {
    return wclk_cell_64(wclk_widen(number));
}

static inline double wclk_cell_ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

static inline double wclk_cell_percentile(const wclk_histogram *histogram, double percent) {
    return histogram->count ? (double)wclk_histogram_percentile(histogram, percent) : NAN;
}

/* For a figure that compares SMs. */
static inline double wclk_cell_timed(const wclk_layout *layout, double figure) {
    return layout->has_timeline ? figure : NAN;
}

/* For a length that a warp's unknown start or end would make too short. */
static inline double wclk_cell_whole(bool is_partial, double figure) {
    return is_partial ? NAN : figure;
}

#endif
