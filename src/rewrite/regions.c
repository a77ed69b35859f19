#include "rewrite/regions.h"

#include <stdio.h>
#include <stdlib.h>

wclk_status wclk_refuse_ends(void) {
    return wclk_fail(WCLK_ERR_LIMIT, "its spans would end in more than %d places", WCLK_MOST_ENDS);
}

static wclk_status add_region(wclk_regions *regions, const wclk_node_list *nodes, uint32_t head, uint32_t section) {
    if (regions->all.count == WCLK_MOST_ENDS)
        return wclk_refuse_ends();
    WCLK_TRY(WCLK_PUSH(regions->all, (wclk_region){.head = head, .section = section}));
    wclk_node_list *copy = &regions->all.items[regions->all.count - 1].nodes;
    for (size_t i = 0; i < nodes->count; i++)
        WCLK_TRY(WCLK_PUSH(*copy, nodes->items[i]));
    return WCLK_OK;
}

wclk_status wclk_regions_add(wclk_regions *regions, const wclk_node_list *nodes, const wclk_auto_section *section) {
    WCLK_TRY(WCLK_PUSH(regions->sections, *section));
    return add_region(regions, nodes, 0, (uint32_t)regions->sections.count - 1);
}

/* "barrier at 12"; "barrier after 11" in a helper whose call is not known; "barrier" with no line information. */
static wclk_auto_section describe(const wclk_graph *graph, const char *kind, uint32_t node) {
    wclk_auto_section section = {.file = WCLK_PTX_FILE, .line = graph->nodes.items[node].statement->line};
    uint32_t known = node;
    while (known > 0 && (!wclk_node_own_place(graph, known).line || (known < node && wclk_node_is_light(graph, known))))
        known--;
    const wclk_place place = known > 0 ? wclk_node_own_place(graph, known)
                                       : wclk_places_outermost(&graph->ptx->places, graph->kernel->place);
    if (place.line == 0) {
        (void)snprintf(section.name, sizeof section.name, "%s", kind);
        return section;
    }
    (void)snprintf(section.name, sizeof section.name, "%s %s %u", kind, known == node ? "at" : "after", place.line);
    section.file = wclk_places_path(&graph->ptx->places, place.file);
    section.line = place.line;
    return section;
}

/* The second of one name ends in " #2". */
static wclk_status add_numbered(wclk_regions *regions, wclk_auto_section section) {
    const size_t bytes = strlen(section.name);
    uint32_t count = 0;
    (void)wclk_map_get(&regions->count_of_name, section.name, bytes, &count);
    WCLK_TRY(wclk_map_put(&regions->count_of_name, section.name, bytes, ++count));
    if (count > 1)
        (void)snprintf(section.name + bytes, sizeof section.name - bytes, " #%u", count);
    return WCLK_PUSH(regions->sections, section);
}

wclk_status wclk_regions_add_found(wclk_regions *regions, const wclk_node_list *nodes, uint32_t head, const char *kind,
                                   uint32_t named_by) {
    const wclk_graph *graph = regions->graph;
    const wclk_auto_section section = describe(graph, kind, named_by);
    const wclk_place innermost = wclk_places_at(&graph->ptx->places, graph->nodes.items[named_by].statement->place);
    char origin[sizeof section.name + 40];
    (void)snprintf(origin, sizeof origin, "%s %u %u %u", section.name, innermost.file, innermost.line,
                   head || innermost.line == 0 ? named_by : 0);
    uint32_t index = (uint32_t)regions->sections.count;
    if (!wclk_map_get(&regions->section_by_origin, origin, strlen(origin), &index)) {
        WCLK_TRY(add_numbered(regions, section));
        WCLK_TRY(wclk_map_put(&regions->section_by_origin, origin, strlen(origin), index));
    }
    return add_region(regions, nodes, head, index);
}

void wclk_regions_free(wclk_regions *regions) {
    for (size_t i = 0; i < regions->all.count; i++)
        free(regions->all.items[i].nodes.items);
    free(regions->all.items);
    free(regions->sections.items);
    wclk_map_free(&regions->section_by_origin);
    wclk_map_free(&regions->count_of_name);
    wclk_placeholders_free(&regions->placeholders);
}
