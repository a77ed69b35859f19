#include "rewrite/graph.h"

#include <stdlib.h>

#define NONE UINT32_MAX

/* What is known of one statement of the body. */
typedef struct statement_links {
    uint32_t scope;    /* the opening brace around it */
    uint32_t namesake; /* of a label: the previous one of its name */
    uint32_t node;     /* its own, or the next one */
    bool is_target;
} statement_links;

typedef struct builder {
    wclk_graph *graph;
    const wclk_statement *body;
    uint32_t count;
    statement_links *links;
    wclk_map last_label; /* by name */
} builder;

static bool is_instruction(const wclk_statement *statement, const char *name) {
    return statement->kind == WCLK_STATEMENT_INSTRUCTION && wclk_opcode_is(statement->opcode, name);
}

static bool is_guarded(const wclk_statement *statement) {
    return wclk_substring_bytes(wclk_statement_guard(statement)) > 0;
}

static wclk_status link_scopes(builder *b) {
    for (uint32_t i = 0, scope = NONE; i < b->count; i++) {
        const wclk_statement *statement = &b->body[i];
        b->links[i] = (statement_links){.scope = scope, .namesake = NONE};
        if (statement->kind == WCLK_STATEMENT_OPEN)
            scope = i;
        if (statement->kind == WCLK_STATEMENT_CLOSE && scope != NONE)
            scope = b->links[scope].scope;
        if (statement->kind != WCLK_STATEMENT_LABEL)
            continue;
        const size_t bytes = wclk_substring_bytes(statement->text);
        (void)wclk_map_get(&b->last_label, statement->text.start, bytes, &b->links[i].namesake);
        WCLK_TRY(wclk_map_put(&b->last_label, statement->text.start, bytes, i));
    }
    return WCLK_OK;
}

/* Inline assembly uses one name in many scopes, and the innermost counts. */
static wclk_status find_label(const builder *b, uint32_t from, wclk_substring name, uint32_t *label) {
    uint32_t last = NONE;
    (void)wclk_map_get(&b->last_label, name.start, wclk_substring_bytes(name), &last);
    for (uint32_t scope = b->links[from].scope; scope != NONE; scope = b->links[scope].scope)
        for (*label = last; *label != NONE; *label = b->links[*label].namesake)
            if (b->links[*label].scope == scope)
                return WCLK_OK;
    (void)wclk_fail(WCLK_ERR_FORMAT, "its PTX cannot be read: line %u jumps to no label", b->body[from].line);
    return WCLK_ERR_FORMAT;
}

/* The names that a statement may jump to, and the statement from which they are seen. */
static wclk_status find_targets(const builder *b, uint32_t *from, wclk_substring *names) {
    const wclk_statement *statement = &b->body[*from];
    *names = wclk_statement_operands(statement);
    if (is_instruction(statement, "bra"))
        return WCLK_OK;
    wclk_substring table = {names->end, names->end};
    for (wclk_substring name; is_instruction(statement, "brx") && wclk_substring_next_identifier(names, &name);)
        table = name;
    *names = (wclk_substring){table.end, table.end};
    if (!is_instruction(statement, "brx"))
        return WCLK_OK;
    WCLK_TRY(find_label(b, *from, table, from));
    if (!wclk_substring_is(b->body[*from + 1].opcode, ".branchtargets"))
        return wclk_fail(WCLK_ERR_FORMAT, "its PTX cannot be read: line %u jumps by no table", statement->line);
    *names = wclk_statement_operands(&b->body[*from + 1]);
    return WCLK_OK;
}

static wclk_status mark_targets(builder *b) {
    for (uint32_t i = 0; i < b->count; i++) {
        uint32_t from = i;
        wclk_substring names;
        WCLK_TRY(find_targets(b, &from, &names));
        for (wclk_substring name; wclk_substring_next_identifier(&names, &name);) {
            uint32_t label = 0;
            WCLK_TRY(find_label(b, from, name, &label));
            b->links[label].is_target = true;
        }
    }
    return WCLK_OK;
}

static bool is_second_jump(const builder *b, uint32_t i) {
    return i > 0 && is_instruction(&b->body[i], "bra") && !is_guarded(&b->body[i]) &&
           is_instruction(&b->body[i - 1], "bra") && is_guarded(&b->body[i - 1]);
}

/* A call's parameters must stay beside it, and so must a carry. ptxas serialises wgmma if a branch comes before their
 * commit. All of these are kept whole, and with the first all other inline assembly. */
static wclk_status add_nodes(builder *b) {
    wclk_graph *graph = b->graph;
    bool is_in_scope = false;
    bool is_in_wgmma = false;
    bool has_carry = false;
    for (uint32_t i = 0; i < b->count; i++) {
        const wclk_statement *statement = &b->body[i];
        const bool is_code = statement->kind == WCLK_STATEMENT_INSTRUCTION && !is_second_jump(b, i);
        const bool is_last = i + 1 == b->count;
        b->links[i].node = (uint32_t)graph->nodes.count;
        is_in_scope &= b->links[i].scope != 0;
        if (!is_code && !b->links[i].is_target && i != 0 && !is_last)
            continue;
        WCLK_TRY(
            WCLK_PUSH(graph->nodes, (wclk_node){.statement = statement,
                                                .is_glued = !is_last && (is_in_scope || is_in_wgmma || has_carry)}));
        is_in_scope = i != 0 && b->links[i].scope != 0;
        is_in_wgmma = is_instruction(statement, "wgmma.mma_async") || is_instruction(statement, "wgmma.fence") ||
                      (is_in_wgmma && !is_instruction(statement, "wgmma.commit_group"));
        has_carry = wclk_substring_find(statement->opcode, ".cc") != NULL;
    }
    return WCLK_OK;
}

static wclk_status add_jumps(builder *b, uint32_t node, uint32_t from, bool is_jump) {
    wclk_substring names;
    WCLK_TRY(find_targets(b, &from, &names));
    const size_t before = b->graph->edges.count;
    for (wclk_substring name; wclk_substring_next_identifier(&names, &name);) {
        uint32_t label = 0;
        WCLK_TRY(find_label(b, from, name, &label));
        WCLK_TRY(WCLK_PUSH(b->graph->edges, (wclk_graph_edge){node, b->links[label].node, name, is_jump, false}));
    }
    const size_t count = b->graph->edges.count - before;
    if (count == 0 || (count > 1 && is_instruction(&b->body[from], "bra")))
        return wclk_fail(WCLK_ERR_FORMAT, "its PTX cannot be read: line %u has no one label", b->body[from].line);
    return WCLK_OK;
}

static wclk_status add_edges_of(builder *b, uint32_t node) {
    wclk_graph *graph = b->graph;
    const wclk_statement *statement = graph->nodes.items[node].statement;
    const uint32_t at = (uint32_t)(statement - b->body);
    const bool jumps = is_instruction(statement, "bra") || is_instruction(statement, "brx");
    const bool returns = is_instruction(statement, "ret") || is_instruction(statement, "exit");
    if (jumps)
        WCLK_TRY(add_jumps(b, node, at, true));
    if (returns)
        WCLK_TRY(WCLK_PUSH(graph->edges, (wclk_graph_edge){node, (uint32_t)graph->nodes.count - 1, .is_jump = true}));
    if ((jumps || returns || is_instruction(statement, "trap")) && !is_guarded(statement))
        return WCLK_OK;
    return is_second_jump(b, at + 1) ? add_jumps(b, node, at + 1, false)
                                     : WCLK_PUSH(graph->edges, (wclk_graph_edge){.from = node, .to = node + 1});
}

static wclk_status add_edges(builder *b) {
    wclk_graph *graph = b->graph;
    for (uint32_t node = 0; node + 1 < graph->nodes.count; node++) {
        graph->nodes.items[node].first_out = (uint32_t)graph->edges.count;
        WCLK_TRY(add_edges_of(b, node));
        graph->nodes.items[node].out_count = (uint32_t)graph->edges.count - graph->nodes.items[node].first_out;
    }
    return WCLK_OK;
}

/* Depth first. */
static wclk_status search(wclk_graph *graph) {
    struct {
        uint32_t parent;
        uint32_t edges_tried;
        bool is_left;
    } *visits = calloc(graph->nodes.count + 1, sizeof *visits);
    if (!visits)
        return wclk_out_of_memory();
    wclk_node *nodes = graph->nodes.items;
    visits[0].parent = NONE;
    for (uint32_t at = 0; at < graph->nodes.count;) {
        nodes[at].is_reached = true;
        if (visits[at].edges_tried == nodes[at].out_count) {
            visits[at].is_left = true;
            at = visits[at].parent;
            continue;
        }
        wclk_graph_edge *edge = &graph->edges.items[nodes[at].first_out + visits[at].edges_tried++];
        edge->goes_back = nodes[edge->to].is_reached && !visits[edge->to].is_left;
        nodes[edge->to].in_count++;
        if (!nodes[edge->to].is_reached) {
            visits[edge->to].parent = at;
            at = edge->to;
        }
    }
    free(visits);
    return WCLK_OK;
}

static wclk_status list_incoming(wclk_graph *graph) {
    wclk_node *nodes = graph->nodes.items;
    WCLK_TRY(WCLK_RESERVE(graph->incoming, graph->edges.count));
    for (size_t i = 0; i < graph->nodes.count; i++) {
        nodes[i].first_in = (uint32_t)graph->incoming.count;
        graph->incoming.count += nodes[i].in_count;
        nodes[i].in_count = 0;
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        wclk_node *to = &nodes[graph->edges.items[i].to];
        if (nodes[graph->edges.items[i].from].is_reached)
            graph->incoming.items[to->first_in + to->in_count++] = i;
    }
    return WCLK_OK;
}

static wclk_status build(builder *b) {
    WCLK_TRY(link_scopes(b));
    WCLK_TRY(mark_targets(b));
    WCLK_TRY(add_nodes(b));
    WCLK_TRY(add_edges(b));
    WCLK_TRY(search(b->graph));
    return list_incoming(b->graph);
}

wclk_status wclk_graph_build(wclk_graph *graph, const wclk_ptx *ptx, const wclk_declaration *kernel) {
    *graph = (wclk_graph){.ptx = ptx, .kernel = kernel};
    statement_links *links = calloc(kernel->count, sizeof *links);
    builder b = {graph, ptx->statements.items + kernel->first, kernel->count, links, {0}};
    const wclk_status status = links ? build(&b) : wclk_out_of_memory();
    free(links);
    wclk_map_free(&b.last_label);
    return status;
}

void wclk_graph_free(wclk_graph *graph) {
    free(graph->nodes.items);
    free(graph->edges.items);
    free(graph->incoming.items);
}

bool wclk_node_is_head(const wclk_graph *graph, uint32_t node) {
    for (uint32_t i = 0; i < graph->nodes.items[node].in_count; i++)
        if (wclk_graph_in(graph, node, i)->goes_back)
            return true;
    return false;
}

bool wclk_node_is_light(const wclk_graph *graph, uint32_t node) {
    static const char *const opcodes[] = {"add", "sub", "mul",  "mad",  "shl", "shr",  "and", "or",  "xor",     "not",
                                          "neg", "min", "setp", "selp", "max", "cvta", "cvt", "bfe", "ld.param"};
    const wclk_statement *statement = graph->nodes.items[node].statement;
    if (statement->kind != WCLK_STATEMENT_INSTRUCTION || wclk_node_jumps(graph, node) ||
        is_instruction(statement, "mov"))
        return true;
    return wclk_opcode_is_among(statement->opcode, opcodes, WCLK_COUNT(opcodes)) &&
           !wclk_opcode_is_real(statement->opcode);
}

wclk_place wclk_node_own_place(const wclk_graph *graph, uint32_t node) {
    const wclk_place top = wclk_places_outermost(&graph->ptx->places, graph->kernel->place);
    const wclk_place place = wclk_places_outermost(&graph->ptx->places, graph->nodes.items[node].statement->place);
    return place.file == top.file && place.line >= top.line ? place : (wclk_place){0};
}
