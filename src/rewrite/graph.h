/* A kernel's control flow, from one instruction to the next. */
#ifndef WCLK_REWRITE_GRAPH_H
#define WCLK_REWRITE_GRAPH_H

#include "rewrite/ptx.h"

typedef WCLK_ARRAY(uint32_t) wclk_node_list;

typedef struct wclk_graph_edge {
    uint32_t from;
    uint32_t to;
    wclk_substring label; /* of a jump; empty for a return */
    bool is_jump;         /* or else its node falls through */
    bool goes_back;       /* to a node that the search from the entry had not yet left */
} wclk_graph_edge;

/* An instruction, or a label that is jumped to, in the order of the text. The first node is the body's opening brace,
 * and the last its closing one, where every return leads. In "@p bra A; bra B;" the second is no node: the first falls
 * through to B. */
typedef struct wclk_node {
    const wclk_statement *statement;
    uint32_t first_out; /* in `edges`: the jumps, and then any fall */
    uint32_t out_count;
    uint32_t first_in; /* in `incoming`, which leaves out what cannot be reached */
    uint32_t in_count;
    bool is_reached;
    bool is_glued; /* no marker may stand between it and the node before */
} wclk_node;

typedef struct wclk_graph {
    const wclk_ptx *ptx;
    const wclk_declaration *kernel;
    WCLK_ARRAY(wclk_node) nodes;
    WCLK_ARRAY(wclk_graph_edge) edges;
    wclk_node_list incoming; /* indices of edges */
} wclk_graph;

/* Fails with WCLK_ERR_FORMAT if a jump has no label to go to. Free *graph whatever this returns. */
wclk_status wclk_graph_build(wclk_graph *graph, const wclk_ptx *ptx, const wclk_declaration *kernel);
void wclk_graph_free(wclk_graph *graph);

static inline const wclk_graph_edge *wclk_graph_out(const wclk_graph *graph, uint32_t node, uint32_t index) {
    return &graph->edges.items[graph->nodes.items[node].first_out + index];
}

static inline const wclk_graph_edge *wclk_graph_in(const wclk_graph *graph, uint32_t node, uint32_t index) {
    return &graph->edges.items[graph->incoming.items[graph->nodes.items[node].first_in + index]];
}

static inline bool wclk_node_jumps(const wclk_graph *graph, uint32_t node) {
    return graph->nodes.items[node].out_count > 0 && wclk_graph_out(graph, node, 0)->is_jump;
}

/* Whether some edge goes back to it. */
bool wclk_node_is_head(const wclk_graph *graph, uint32_t node);

/* Whether it is a label, a jump or the integer arithmetic of addresses and counters, which compilers scatter. */
bool wclk_node_is_light(const wclk_graph *graph, uint32_t node);

/* So many light nodes are taken to cost nothing worth telling apart. */
enum { WCLK_FEW_LIGHT_NODES = 8 };

/* The kernel's own line that a node came from. Zeroed if it has none, or only that of a helper: Triton does not say
 * where it has inlined one. */
wclk_place wclk_node_own_place(const wclk_graph *graph, uint32_t node);

#endif
