#include "rewrite/placement.h"

#include "core/order.h"

#include <stdlib.h>

typedef struct placer {
    const wclk_graph *graph;
    const wclk_region *region;
    uint32_t index;
    bool *is_inside;
    wclk_placement *placement;
} placer;

static bool crosses(const placer *p, const wclk_graph_edge *edge, bool is_begin) {
    return p->is_inside[is_begin ? edge->to : edge->from] &&
           (!p->is_inside[is_begin ? edge->from : edge->to] || edge->to == p->region->head);
}

/* Lanes that a loop's last jump parts are still together before it, and give one span. */
static bool ends_before_jumping(const placer *p, uint32_t node) {
    bool all_end = wclk_node_jumps(p->graph, node);
    for (uint32_t i = 0; i < p->graph->nodes.items[node].out_count; i++)
        all_end &= crosses(p, wclk_graph_out(p->graph, node, i), false);
    return all_end;
}

/* Then one marker serves all the ways in, and lanes that came apart have met again. */
static bool is_on_every_way_in(const placer *p, uint32_t node, bool is_begin) {
    for (uint32_t i = 0; i < p->graph->nodes.items[node].in_count; i++) {
        const wclk_graph_edge *edge = wclk_graph_in(p->graph, node, i);
        if (!crosses(p, edge, is_begin) || (!is_begin && ends_before_jumping(p, edge->from)))
            return false;
    }
    return true;
}

static wclk_status put(const placer *p, uint32_t node, uint32_t position, bool is_begin) {
    return WCLK_PUSH(*p->placement,
                     (wclk_placed_marker){node, position, is_begin, p->index, (uint32_t)p->region->nodes.count});
}

static wclk_status place_on_edge(const placer *p, const wclk_graph_edge *edge, bool is_begin) {
    if (!crosses(p, edge, is_begin))
        return WCLK_OK;
    if (!is_on_every_way_in(p, edge->to, is_begin))
        return put(p, edge->from, WCLK_ON_EDGE + (uint32_t)(edge - wclk_graph_out(p->graph, edge->from, 0)), is_begin);
    return edge == wclk_graph_in(p->graph, edge->to, 0) ? put(p, edge->to, WCLK_ON_ARRIVING, is_begin) : WCLK_OK;
}

static wclk_status place_around(const placer *p, uint32_t node) {
    for (uint32_t i = 0; i < p->graph->nodes.items[node].in_count; i++)
        WCLK_TRY(place_on_edge(p, wclk_graph_in(p->graph, node, i), true));
    if (ends_before_jumping(p, node))
        return put(p, node, WCLK_BEFORE_JUMPING, false);
    for (uint32_t i = 0; i < p->graph->nodes.items[node].out_count; i++)
        WCLK_TRY(place_on_edge(p, wclk_graph_out(p->graph, node, i), false));
    return WCLK_OK;
}

static wclk_status place_region(const placer *p) {
    const wclk_node_list *nodes = &p->region->nodes;
    for (size_t i = 0; i < nodes->count; i++)
        p->is_inside[nodes->items[i]] = true;
    for (size_t i = 0; i < nodes->count; i++)
        WCLK_TRY(place_around(p, nodes->items[i]));
    for (size_t i = 0; i < nodes->count; i++)
        p->is_inside[nodes->items[i]] = false;
    return WCLK_OK;
}

static int by_position(const void *left, const void *right) {
    const wclk_placed_marker *a = left;
    const wclk_placed_marker *b = right;
    WCLK_ORDER_BY(a->node, b->node);
    WCLK_ORDER_BY(a->position, b->position);
    WCLK_ORDER_BY(a->is_begin, b->is_begin);
    const wclk_placed_marker *outer = a->is_begin ? a : b;
    const wclk_placed_marker *inner = a->is_begin ? b : a;
    WCLK_ORDER_BY(inner->region_nodes, outer->region_nodes);
    WCLK_ORDER_BY(outer->region, inner->region);
    return 0;
}

wclk_status wclk_place_markers(const wclk_regions *regions, wclk_placement *placement) {
    bool *is_inside = calloc(regions->graph->nodes.count, sizeof *is_inside);
    wclk_status status = is_inside ? WCLK_OK : wclk_out_of_memory();
    for (uint32_t i = 0; i < regions->all.count && status == WCLK_OK; i++)
        status = place_region(&(placer){regions->graph, &regions->all.items[i], i, is_inside, placement});
    free(is_inside);
    size_t ends = 0;
    for (size_t i = 0; i < placement->count; i++)
        ends += !placement->items[i].is_begin;
    WCLK_SORT(*placement, by_position);
    return status == WCLK_OK && ends > WCLK_MOST_ENDS ? wclk_refuse_ends() : status;
}
