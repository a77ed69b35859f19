#include "rewrite/waits.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const kind_names[] = {"wgmma",    "tcgen05", "cp.async", "cp.async.bulk",
                                         "mbarrier", "barrier", "cluster"};
enum { WGMMA = 1, TCGEN05 = 2, CP_ASYNC = 4, BULK = 8, MBARRIER = 16, BARRIER = 32, CLUSTER = 64 };

typedef struct wait_group {
    wclk_node_list nodes;
    unsigned kinds;
    uint32_t first_wait;
} wait_group;

/* A guarded wait is passed over: the warps that skip it would give spans as well. */
static unsigned kind_of(const wclk_statement *statement) {
    static const struct {
        const char *opcode;
        unsigned kind;
    } waits[] = {{"wgmma.wait_group", WGMMA},
                 {"tcgen05.wait::ld", TCGEN05},
                 {"tcgen05.wait::st", TCGEN05},
                 {"cp.async.wait_group", CP_ASYNC},
                 {"cp.async.wait_all", CP_ASYNC},
                 {"bar.sync", BARRIER},
                 {"bar.red", BARRIER},
                 {"bar.cta.sync", BARRIER},
                 {"bar.cta.red", BARRIER},
                 {"barrier.sync", BARRIER},
                 {"barrier.red", BARRIER},
                 {"barrier.cta.sync", BARRIER},
                 {"barrier.cta.red", BARRIER},
                 {"cp.async.bulk.wait_group", BULK},
                 {"barrier.cluster.wait", CLUSTER}};
    if (wclk_substring_bytes(wclk_statement_guard(statement)) > 0)
        return 0;
    for (size_t i = 0; i < WCLK_COUNT(waits); i++)
        if (wclk_opcode_is(statement->opcode, waits[i].opcode))
            return waits[i].kind;
    return wclk_polls_mbarrier(statement) ? MBARRIER : 0;
}

/* Not one among wgmma that are still to be committed, nor any other that would part glued nodes. */
static bool is_lone_wait(const wclk_graph *graph, uint32_t node) {
    const wclk_node *nodes = graph->nodes.items;
    if (!nodes[node].is_reached || !kind_of(nodes[node].statement))
        return false;
    for (uint32_t at = node; nodes[at].is_glued; at--)
        if (wclk_opcode_is(nodes[at - 1].statement->opcode, "wgmma.mma_async"))
            return false;
    return true;
}

static bool leads_to_next(const wclk_graph *graph, uint32_t node) {
    for (uint32_t i = 0; i < graph->nodes.items[node].out_count; i++)
        if (wclk_graph_out(graph, node, i)->to == node + 1)
            return true;
    return false;
}

typedef struct wait_search {
    const wclk_graph *graph;
    const wclk_nest *nests;
    bool *is_taken;
    wait_group group;
} wait_search;

static bool begins_wait(const wait_search *s, uint32_t node) {
    return !s->is_taken[node] && (s->nests[node].spin || is_lone_wait(s->graph, node));
}

static wclk_status take_node(wait_search *s, uint32_t node) {
    const wclk_statement *statement = s->graph->nodes.items[node].statement;
    const unsigned kind = wclk_polls_mbarrier(statement) ? MBARRIER : kind_of(statement);
    s->is_taken[node] = true;
    s->group.first_wait = kind && !s->group.kinds ? node : s->group.first_wait;
    s->group.kinds |= kind;
    return WCLK_PUSH(s->group.nodes, node);
}

/* Takes the wait that begins here, and moves *node to its end. */
static wclk_status take_wait(wait_search *s, uint32_t *node) {
    const uint32_t spin = s->nests[*node].spin;
    if (!spin)
        return take_node(s, *node);
    for (uint32_t at = *node; at < s->graph->nodes.count; at++) {
        if (s->nests[at].spin == spin) {
            WCLK_TRY(take_node(s, at));
            *node = at;
        }
    }
    return WCLK_OK;
}

/* Where the wait begins that follows this node closely, in the same pass of the same loop; or 0. */
static uint32_t find_neighbour(const wait_search *s, uint32_t last) {
    for (uint32_t at = last + 1; at <= last + 1 + WCLK_FEW_LIGHT_NODES && at + 1 < s->graph->nodes.count; at++) {
        if (!leads_to_next(s->graph, at - 1) || s->nests[at].loop != s->nests[last].loop || s->nests[at].loop == at)
            return 0;
        if (begins_wait(s, at))
            return at;
        if (s->is_taken[at] || !wclk_node_is_light(s->graph, at) ||
            wclk_is_placeholder(s->graph->nodes.items[at].statement))
            return 0;
    }
    return 0;
}

static wclk_status take_group(wait_search *s, wclk_regions *regions, uint32_t node) {
    s->group.nodes.count = s->group.kinds = 0;
    WCLK_TRY(take_wait(s, &node));
    for (uint32_t next = 0; (next = find_neighbour(s, node));) {
        while (++node < next)
            WCLK_TRY(take_node(s, node));
        WCLK_TRY(take_wait(s, &node));
    }
    char name[80] = "";
    for (size_t i = 0; i < WCLK_COUNT(kind_names); i++)
        if (s->group.kinds >> i & 1)
            (void)snprintf(name + strlen(name), sizeof name - strlen(name), "%s%s", *name ? "+" : "", kind_names[i]);
    return wclk_regions_add_found(regions, &s->group.nodes, 0, name, s->group.first_wait);
}

wclk_status wclk_waits_find(wclk_regions *regions, const wclk_nest *nests) {
    bool *is_taken = calloc(regions->graph->nodes.count, sizeof *is_taken);
    wait_search s = {.graph = regions->graph, .nests = nests, .is_taken = is_taken};
    wclk_status status = is_taken ? WCLK_OK : wclk_out_of_memory();
    for (uint32_t node = 1; node + 1 < s.graph->nodes.count && status == WCLK_OK; node++)
        if (begins_wait(&s, node))
            status = take_group(&s, regions, node);
    free(is_taken);
    free(s.group.nodes.items);
    return status;
}
