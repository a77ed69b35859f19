/* Summaries of a stream for each device apart, so that a summary alone can still tell ranks from one another.
 * A zeroed table is empty. It holds only the sections and kernels that each device ran. */
#ifndef WCLK_FORMAT_SUMMARY_TABLE_H
#define WCLK_FORMAT_SUMMARY_TABLE_H

#include "core/array.h"
#include "core/coverage.h"
#include "core/map.h"
#include "core/summary.h"

typedef struct wclk_summary_key {
    uint32_t device;
    uint32_t id;
} wclk_summary_key;

typedef struct wclk_section_entry {
    wclk_summary_key key;
    wclk_section_summary summary;
    wclk_overlap overlap;
    uint64_t latest_batch; /* of its latest span, and where that ended */
    uint64_t latest_end_cycles;
} wclk_section_entry;

typedef struct wclk_kernel_entry {
    wclk_summary_key key;
    wclk_kernel_summary summary;
} wclk_kernel_entry;

/* What one batch is adding to a section's entry. A zeroed one takes nothing. */
typedef struct wclk_section_tally {
    wclk_histogram_tally cycles;
    wclk_histogram_tally ps;
    uint64_t latest_end_cycles;
    uint64_t count;
    uint32_t section;
    uint32_t unused[7]; /* a size of 128 makes the index a shift */
} wclk_section_tally;

enum { WCLK_SECTION_TALLIES = 64 };

typedef struct wclk_summary_table {
    WCLK_ARRAY(wclk_section_entry) sections;
    WCLK_ARRAY(wclk_kernel_entry) kernels;
    wclk_map section_places;
    wclk_map kernel_places;
    WCLK_ARRAY(uint32_t) latest_places; /* by section: spares each span a look-up while the device stays the same */
    wclk_coverage coverage;
    uint64_t batches;
    wclk_section_tally tallies[WCLK_SECTION_TALLIES]; /* by the section's low bits */
    uint64_t open_tallies;                            /* a bit for each; none between batches */
} wclk_summary_table;

/* Fails with WCLK_ERR_ARGUMENT at a span whose section is not below `section_count`. */
wclk_status wclk_summary_table_add_batch(wclk_summary_table *table, const wclk_batch *batch, size_t section_count);
wclk_status wclk_summary_table_add_launch(wclk_summary_table *table, const wclk_launch *launch);
wclk_status wclk_summary_table_add_section(wclk_summary_table *table, wclk_summary_key key,
                                           const wclk_section_summary *summary, const wclk_overlap *overlap);
wclk_status wclk_summary_table_add_kernel(wclk_summary_table *table, wclk_summary_key key,
                                          const wclk_kernel_summary *summary);

/* Adds `from` to `into` and zeroes its summaries, which keep their places. */
wclk_status wclk_summary_table_move(wclk_summary_table *into, wclk_summary_table *from);
void wclk_summary_table_free(wclk_summary_table *table);

#endif
