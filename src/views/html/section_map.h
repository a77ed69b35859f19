/* Where and when one section's spans were slow: counted by latency against start, and summed by SM. */
#ifndef WCLK_VIEWS_HTML_SECTION_MAP_H
#define WCLK_VIEWS_HTML_SECTION_MAP_H

#include "query/time_ranges.h"
#include "views/report/report.h"

enum { WCLK_HEAT_COLUMNS = 120, WCLK_HEAT_ROWS = 64, WCLK_MAX_MAPPED_SMS = 1280 /* of all devices together */ };

typedef struct wclk_heat {
    uint64_t column_width; /* in the time_ranges' unit; columns count from the start of a span's own time_range */
    uint32_t columns;      /* in use */
    uint64_t counts[WCLK_HEAT_ROWS][WCLK_HEAT_COLUMNS];
} wclk_heat;

typedef struct wclk_sm_cell {
    wclk_sum sum;
    uint64_t count;
    uint64_t max;
} wclk_sm_cell;

typedef struct wclk_section_map {
    bool in_cycles; /* latencies; else in picoseconds */
    bool is_relaunched;
    uint32_t rows;
    uint64_t edges[WCLK_HEAT_ROWS + 1]; /* a row holds its own edge, and not the next */
    wclk_heat heat[WCLK_SCOPES];
    wclk_sm_cell sms[WCLK_MAX_MAPPED_SMS];
} wclk_section_map;

/* The histogram that a picture shows: of the preferred unit if every span has it. NULL if neither will do. */
static inline const wclk_histogram *wclk_drawn_histogram(const wclk_span_stats *stats, bool prefers_time) {
    const wclk_histogram *preferred = prefers_time ? wclk_span_stats_ps(stats) : wclk_span_stats_cycles(stats);
    const wclk_histogram *other = prefers_time ? wclk_span_stats_cycles(stats) : wclk_span_stats_ps(stats);
    return preferred ? preferred : other;
}

/* `map` is zeroed but for `in_cycles`, which is the unit of `latencies`. */
void wclk_section_map_lay_out(wclk_section_map *map, const wclk_histogram *latencies,
                              const wclk_time_ranges *time_ranges, uint32_t kernel);

/* `sm_index` is the caller's own numbering; one past the limit is left out of the sums. */
void wclk_section_map_add(wclk_section_map *map, const wclk_frame *frame, uint32_t sm_index,
                          const wclk_timed_span *span);

#endif
