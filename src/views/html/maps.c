/* The heat maps and the map of SMs. */
#include "views/html/data.h"

static json_t *heat_json(const wclk_section_map *map, wclk_scope scope) {
    json_t *counts = json_array();
    for (uint32_t row = 0; row < map->rows; row++)
        wclk_page_push_numbers(&counts, map->heat[scope].counts[row], map->heat[scope].columns);
    return json_pack("{so so}", "column_width", wclk_json_count(map->heat[scope].column_width), "counts", counts);
}

static json_t *map_json(const wclk_pictures *pictures, uint32_t section) {
    const wclk_section_map *map = pictures->maps.items[section];
    json_t *edges = json_array();
    wclk_page_push_numbers(&edges, map->edges, map->rows + 1);
    json_t *cells = json_array();
    for (const wclk_sm_cell *cell = map->sms; cell < map->sms + pictures->sms.count; cell++) {
        WCLK_PAGE_PUSH_NUMBERS(&cells, cell->count, cell->max);
        cells = wclk_json_append(cells, wclk_json_real((double)cell->sum));
    }
    return json_pack("{sI so so so so}", "id", (json_int_t)section, "edges", edges, "launch",
                     heat_json(map, WCLK_SCOPE_LAUNCH), "run",
                     map->is_relaunched ? heat_json(map, WCLK_SCOPE_RUN) : json_null(), "cells", cells);
}

json_t *wclk_page_maps(const wclk_page *page) {
    const wclk_pictures *pictures = &page->pictures;
    json_t *sms = json_array();
    for (size_t i = 0; i < pictures->sms.count; i++)
        WCLK_PAGE_PUSH_NUMBERS(&sms, wclk_widen(pictures->sms.items[i].device), pictures->sms.items[i].sm);
    json_t *sections = json_array();
    for (uint32_t i = 0; i < pictures->maps.count; i++)
        if (pictures->maps.items[i])
            sections = wclk_json_append(sections, map_json(pictures, i));
    return json_pack("{so sb so}", "sms", sms, "has_more_sms", pictures->has_more_sms, "sections", sections);
}
