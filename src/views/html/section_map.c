#include "views/html/section_map.h"

#include <math.h>

/* Rows widen in proportion to their values plus a cycle or a nanosecond, and none is narrower than one value. */
static void lay_out_rows(wclk_section_map *map, const wclk_histogram *histogram) {
    double knee = map->in_cycles ? 1 : 1000;
    uint64_t top = histogram->max + 1;
    map->edges[0] = histogram->min;
    while (map->rows < WCLK_HEAT_ROWS && map->edges[map->rows] < top) {
        uint64_t edge = map->edges[map->rows];
        double growth = pow(((double)top + knee) / ((double)edge + knee), 1.0 / (WCLK_HEAT_ROWS - map->rows));
        double next = round(((double)edge + knee) * growth - knee);
        uint64_t whole = next < (double)top ? (uint64_t)next : top;
        map->edges[++map->rows] = whole > edge ? whole : edge + 1;
    }
    map->edges[map->rows] = top;
}

void wclk_section_map_lay_out(wclk_section_map *map, const wclk_histogram *latencies,
                              const wclk_time_ranges *time_ranges, uint32_t kernel) {
    lay_out_rows(map, latencies);
    for (size_t scope = 0; scope < WCLK_SCOPES; scope++) {
        uint64_t longest = 0;
        for (size_t i = 0; i < time_ranges->of[scope].count; i++) {
            const wclk_time_range *time_range = &time_ranges->of[scope].items[i];
            if (time_range->kernel != kernel && time_range->kernel != WCLK_UNKNOWN_32)
                continue;
            longest = time_range->end - time_range->start > longest ? time_range->end - time_range->start : longest;
            map->is_relaunched |= time_range->launches > 1;
        }
        map->heat[scope].column_width = longest / WCLK_HEAT_COLUMNS + 1;
        map->heat[scope].columns = (uint32_t)(longest / map->heat[scope].column_width) + 1;
    }
}

static uint32_t row_of(const wclk_section_map *map, uint64_t latency) {
    uint32_t row = 0;
    for (uint32_t step = WCLK_HEAT_ROWS / 2; step > 0; step /= 2)
        row += step * ((row + step < map->rows) & (map->edges[row + step] <= latency));
    return row;
}

void wclk_section_map_add(wclk_section_map *map, const wclk_frame *frame, uint32_t sm_index,
                          const wclk_timed_span *span) {
    uint64_t latency = map->in_cycles ? span->cycles : span->ps;
    if (sm_index < WCLK_MAX_MAPPED_SMS) {
        wclk_sm_cell *cell = &map->sms[sm_index];
        cell->sum += latency;
        cell->count++;
        cell->max = latency > cell->max ? latency : cell->max;
    }
    uint64_t start = wclk_frame_start(frame, span);
    uint32_t row = row_of(map, latency);
    for (size_t scope = 0; scope < WCLK_SCOPES && start != WCLK_UNKNOWN_64; scope++) {
        if (!frame->time_range[scope])
            continue;
        uint64_t column = (start - frame->time_range[scope]->start) / map->heat[scope].column_width;
        if (column < map->heat[scope].columns)
            map->heat[scope].counts[row][column]++;
    }
}
