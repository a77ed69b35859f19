#include "rewrite/loops.h"

#include <stdlib.h>

typedef struct loop_search {
    const wclk_graph *graph;
    uint32_t *seen_from; /* for each node, the latest head whose loop it was found in */
    wclk_node_list nodes;
    uint32_t head;
    uint32_t latch; /* the last node to go back to it */
} loop_search;

bool wclk_polls_mbarrier(const wclk_statement *statement) {
    return wclk_opcode_is(statement->opcode, "mbarrier.try_wait") ||
           wclk_opcode_is(statement->opcode, "mbarrier.test_wait");
}

static wclk_status include(loop_search *s, uint32_t node) {
    if (s->seen_from[node] == s->head)
        return WCLK_OK;
    s->seen_from[node] = s->head;
    return WCLK_PUSH(s->nodes, node);
}

/* Adds all that leads to a jump back without passing the head. If the kernel's entry does, the jump closes no loop. */
static wclk_status gather_from(loop_search *s, uint32_t latch) {
    const size_t earlier = s->nodes.count;
    WCLK_TRY(include(s, latch));
    for (size_t i = earlier; i < s->nodes.count; i++)
        for (uint32_t j = 0; j < s->graph->nodes.items[s->nodes.items[i]].in_count; j++)
            WCLK_TRY(include(s, wclk_graph_in(s->graph, s->nodes.items[i], j)->from));
    if (s->seen_from[0] != s->head)
        s->latch = latch;
    else
        while (s->nodes.count > earlier)
            s->seen_from[s->nodes.items[--s->nodes.count]] = 0;
    return WCLK_OK;
}

static wclk_status gather(loop_search *s) {
    s->nodes.count = s->latch = 0;
    WCLK_TRY(include(s, s->head));
    for (uint32_t i = 0; i < s->graph->nodes.items[s->head].in_count; i++)
        if (wclk_graph_in(s->graph, s->head, i)->goes_back)
            WCLK_TRY(gather_from(s, wclk_graph_in(s->graph, s->head, i)->from));
    return WCLK_OK;
}

static bool is_spin(const loop_search *s) {
    bool polls = false;
    for (size_t i = 0; i < s->nodes.count; i++) {
        const wclk_statement *statement = s->graph->nodes.items[s->nodes.items[i]].statement;
        if (wclk_polls_mbarrier(statement))
            polls = true;
        else if (!wclk_node_is_light(s->graph, s->nodes.items[i]) && !wclk_opcode_is(statement->opcode, "nanosleep"))
            return false;
    }
    return polls;
}

/* A loop around a spin that does nothing else is a loop still. */
static bool holds_other_loop(const loop_search *s) {
    for (size_t i = 1; i < s->nodes.count; i++)
        if (wclk_node_is_head(s->graph, s->nodes.items[i]))
            return true;
    return false;
}

/* A jump back has the line of its `for`. If its line comes after all of the body's, it is a `do`'s, or in CuTe DSL that
 * of the function that launches the kernel, and the body's first line says more. */
static uint32_t naming_node(const loop_search *s) {
    const uint32_t latch_line = wclk_node_own_place(s->graph, s->latch).line;
    uint32_t first = s->latch;
    for (size_t i = 0; i < s->nodes.count; i++) {
        const uint32_t node = s->nodes.items[i];
        const uint32_t line = wclk_node_own_place(s->graph, node).line;
        if (line > latch_line)
            return s->latch;
        if (line != 0 && !wclk_node_is_light(s->graph, node) && line < wclk_node_own_place(s->graph, first).line)
            first = node;
    }
    return first;
}

static wclk_status take_loop(loop_search *s, wclk_regions *regions, bool is_wanted, wclk_nest *nests) {
    WCLK_TRY(gather(s));
    if (s->latch == 0)
        return WCLK_OK;
    const bool spins = is_spin(s) && !holds_other_loop(s);
    for (size_t i = 0; i < s->nodes.count; i++) {
        wclk_nest *nest = &nests[s->nodes.items[i]];
        if (spins)
            nest->spin = s->head;
        else if (nest->loop == 0 || s->nodes.count < nest->loop_nodes)
            *nest = (wclk_nest){s->head, nest->spin, (uint32_t)s->nodes.count};
    }
    return is_wanted && !spins ? wclk_regions_add_found(regions, &s->nodes, s->head, "loop", naming_node(s)) : WCLK_OK;
}

wclk_status wclk_loops_find(wclk_regions *regions, bool are_wanted, wclk_nest *nests) {
    const wclk_graph *graph = regions->graph;
    uint32_t *seen_from = calloc(graph->nodes.count, sizeof *seen_from);
    loop_search s = {.graph = graph, .seen_from = seen_from};
    wclk_status status = seen_from ? WCLK_OK : wclk_out_of_memory();
    for (s.head = 1; s.head < graph->nodes.count && status == WCLK_OK; s.head++)
        if (wclk_node_is_head(graph, s.head))
            status = take_loop(&s, regions, are_wanted, nests);
    free(seen_from);
    free(s.nodes.items);
    return status;
}
