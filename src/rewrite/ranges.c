#include "rewrite/ranges.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum side {
    UNPLACED,
    OUTSIDE,
    INSIDE,
    FILLED,   /* inside, though its own line is not */
    IN_HELPER /* whose call is not known */
} side;

typedef struct range_search {
    const wclk_graph *graph;
    const wclk_line_range *range;
    side *sides;
    uint32_t exit;    /* the last node; it and the first stay outside */
    const char *path; /* of the range's file, as the module spells it */
    bool is_unsure;
} range_search;

static bool is_in(side s) {
    return s == INSIDE || s == FILLED;
}

static bool is_label(const range_search *s, uint32_t node) {
    return s->graph->nodes.items[node].statement->kind == WCLK_STATEMENT_LABEL;
}

/* The range may hold the instruction's own line, or that of any call by which it was inlined. */
static side side_of(range_search *s, uint32_t node) {
    const wclk_places *places = &s->graph->ptx->places;
    const uint32_t first = s->graph->nodes.items[node].statement->place;
    if (first == 0 || is_label(s, node))
        return UNPLACED;
    for (uint32_t at = first; at != 0; at = wclk_places_at(places, at).caller) {
        const wclk_place place = wclk_places_at(places, at);
        if (place.line >= s->range->first && place.line <= s->range->last &&
            wclk_line_range_is_in(s->range, wclk_places_path(places, place.file))) {
            s->path = wclk_places_path(places, place.file);
            return INSIDE;
        }
    }
    return wclk_node_own_place(s->graph, node).line ? OUTSIDE : IN_HELPER;
}

/* What has no line goes with the instruction before it or, after a label, with the next. */
static void place_all(range_search *s) {
    s->sides[0] = s->sides[s->exit] = OUTSIDE;
    for (uint32_t node = 1; node < s->exit; node++) {
        s->sides[node] = side_of(s, node);
        if (s->sides[node] == UNPLACED && !is_label(s, node))
            s->sides[node] = s->sides[node - 1];
    }
    for (uint32_t node = s->exit; node-- > 1;)
        if (s->sides[node] == UNPLACED)
            s->sides[node] = s->sides[node + 1];
}

/* The end of the run of nodes that are on this one's side. */
static uint32_t end_of_run(const range_search *s, uint32_t first) {
    uint32_t end = first + 1;
    while (end < s->exit && s->sides[end] == s->sides[first])
        end++;
    return end;
}

static void set_sides(range_search *s, uint32_t first, uint32_t end, side to) {
    for (uint32_t node = first; node < end; node++)
        s->sides[node] = to;
}

/* A helper was called from the range if the kernel's own work on both sides of it is the range's. */
static void settle_helpers(range_search *s) {
    uint32_t before = 0;
    bool has_work = false;
    for (uint32_t after = 1; after <= s->exit; after++) {
        const bool is_work = !wclk_node_is_light(s->graph, after);
        has_work |= is_work && s->sides[after] == IN_HELPER;
        if (after < s->exit && (!is_work || s->sides[after] == IN_HELPER))
            continue;
        const int sides_in = is_in(s->sides[before]) + is_in(s->sides[after]);
        s->is_unsure |= sides_in == 1 && has_work;
        while (++before < after)
            if (s->sides[before] == IN_HELPER)
                s->sides[before] = sides_in == 2 ? INSIDE : OUTSIDE;
        has_work = false;
    }
}

/* Not a jump or a loop's head, or the passes of a loop's body would become one span. */
static bool is_trifle(const range_search *s, uint32_t first, uint32_t end) {
    for (uint32_t node = first; node < end; node++)
        if (!wclk_node_is_light(s->graph, node) || wclk_node_jumps(s->graph, node) || wclk_node_is_head(s->graph, node))
            return false;
    return end - first <= WCLK_FEW_LIGHT_NODES;
}

static void fill_gaps(range_search *s) {
    for (uint32_t first = 1, end = 0; first < s->exit; first = end) {
        end = end_of_run(s, first);
        if (s->sides[first] == OUTSIDE && is_in(s->sides[first - 1]) && is_in(s->sides[end]) &&
            is_trifle(s, first, end))
            set_sides(s, first, end, FILLED);
    }
}

/* Glued nodes are inside if some of their work is, or all of them are. */
static void keep_glued(range_search *s) {
    for (uint32_t first = 1, end = 1; first < s->exit; first = end) {
        bool has_work = false;
        bool are_all_in = true;
        do {
            has_work |= s->sides[end] == INSIDE && !wclk_node_is_light(s->graph, end);
            are_all_in &= is_in(s->sides[end]);
        } while (s->graph->nodes.items[++end].is_glued);
        if (!are_all_in)
            set_sides(s, first, end, has_work ? INSIDE : OUTSIDE);
    }
}

typedef struct piece {
    wclk_node_list nodes;
    size_t own_nodes;
    bool has_work;
} piece;

static wclk_status take_node(range_search *s, piece *p, uint32_t node) {
    if (!is_in(s->sides[node]) || !s->graph->nodes.items[node].is_reached)
        return WCLK_OK;
    p->own_nodes += s->sides[node] == INSIDE;
    p->has_work |= !wclk_node_is_light(s->graph, node);
    s->sides[node] = OUTSIDE;
    return WCLK_PUSH(p->nodes, node);
}

/* Whether it has every node from a loop's head to a jump back there. */
static bool holds_loop(const range_search *s, const piece *p) {
    for (size_t i = 0; i < p->nodes.count; i++) {
        const uint32_t last = p->nodes.items[i];
        if (!wclk_node_jumps(s->graph, last))
            continue;
        const uint32_t head = wclk_graph_out(s->graph, last, 0)->to;
        size_t held = 0;
        for (size_t j = 0; j < p->nodes.count; j++)
            held += p->nodes.items[j] >= head && p->nodes.items[j] <= last;
        if (head <= last && held == last - head + 1)
            return true;
    }
    return false;
}

/* A few light instructions on their own are no piece, unless they are a whole loop. */
static wclk_status take_piece(range_search *s, wclk_regions *regions, piece *p, uint32_t first) {
    *p = (piece){.nodes = {p->nodes.items, 0, p->nodes.capacity}};
    WCLK_TRY(take_node(s, p, first));
    for (size_t i = 0; i < p->nodes.count; i++) {
        const uint32_t node = p->nodes.items[i];
        for (uint32_t j = 0; j < s->graph->nodes.items[node].out_count; j++)
            WCLK_TRY(take_node(s, p, wclk_graph_out(s->graph, node, j)->to));
        for (uint32_t j = 0; j < s->graph->nodes.items[node].in_count; j++)
            WCLK_TRY(take_node(s, p, wclk_graph_in(s->graph, node, j)->from));
    }
    if (!p->has_work && p->own_nodes <= WCLK_FEW_LIGHT_NODES && !holds_loop(s, p))
        return WCLK_OK;
    return wclk_regions_add(regions, &p->nodes, &(wclk_auto_section){.file = s->path, .line = s->range->first});
}

static wclk_status take_pieces(range_search *s, wclk_regions *regions) {
    const size_t earlier = regions->sections.count;
    piece p = {0};
    wclk_status status = WCLK_OK;
    for (uint32_t node = 1; node < s->exit && status == WCLK_OK; node++)
        status = take_piece(s, regions, &p, node);
    free(p.nodes.items);
    const unsigned count = (unsigned)(regions->sections.count - earlier);
    for (unsigned i = 0; i < count; i++) {
        wclk_auto_section *section = &regions->sections.items[earlier + i];
        (void)snprintf(section->name, sizeof section->name, count > 1 ? "%s (%u of %u)" : "%s", s->range->name, i + 1,
                       count);
    }
    return status;
}

wclk_status wclk_range_find(wclk_regions *regions, const wclk_line_range *range, bool *is_unsure) {
    const wclk_graph *graph = regions->graph;
    side *sides = calloc(graph->nodes.count, sizeof *sides);
    if (!sides)
        return wclk_out_of_memory();
    range_search s = {graph, range, sides, (uint32_t)graph->nodes.count - 1, "", false};
    place_all(&s);
    settle_helpers(&s);
    fill_gaps(&s);
    keep_glued(&s);
    const wclk_status status = take_pieces(&s, regions);
    *is_unsure = s.is_unsure;
    free(sides);
    return status;
}
