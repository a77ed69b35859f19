#include "rewrite/abutting.h"

enum { MOST_HELD = 3 }; /* each takes two registers, or three with a value */

static const wclk_source_marker *marker_of(const wclk_regions *regions, const wclk_placeholder *placeholder) {
    return &regions->placeholders.markers.items[placeholder->marker];
}

static bool is_filled_as(const wclk_regions *regions, const wclk_placeholder *placeholder, wclk_marker_kind kind) {
    return marker_of(regions, placeholder)->is_filled && marker_of(regions, placeholder)->kind == kind;
}

static bool is_straight(const wclk_graph *graph, uint32_t first, uint32_t last) {
    for (uint32_t node = first; node < last; node++)
        if (graph->nodes.items[node].statement->kind != WCLK_STATEMENT_INSTRUCTION || wclk_node_jumps(graph, node))
            return false;
    return true;
}

static bool are_neighbours(const wclk_graph *graph, uint32_t before, uint32_t after) {
    for (uint32_t node = before; node < after; node++)
        if (!wclk_node_is_light(graph, node))
            return false;
    return after - before - 1 <= WCLK_FEW_LIGHT_NODES;
}

static bool can_be_held(const wclk_regions *regions, const wclk_placeholder *end) {
    const wclk_placeholder *begin = end + 1;
    const wclk_placeholder *next_end = end + 2;
    return is_filled_as(regions, end, WCLK_ENDS) && is_filled_as(regions, begin, WCLK_BEGINS) &&
           is_filled_as(regions, next_end, WCLK_ENDS) &&
           marker_of(regions, begin)->span == marker_of(regions, next_end)->span &&
           are_neighbours(regions->graph, end->node, begin->node) &&
           is_straight(regions->graph, end->node, next_end->node);
}

/* Records have to come in the order of their ends, so a region, which may end anywhere, rules it out. */
void wclk_abutting_find(wclk_regions *regions) {
    wclk_placeholder *all = regions->placeholders.all.items;
    if (!regions->lean_for || regions->all.count > 0)
        return;
    for (size_t i = 0, held = 0; i + 2 < regions->placeholders.all.count; i += 1 + all[i].is_held) {
        all[i].is_held = held < MOST_HELD && can_be_held(regions, &all[i]);
        held = all[i].is_held ? held + 1 : 0;
    }
}
