#include "rewrite/fusing.h"

#include <stdlib.h>

enum { MOST_COPIES = 3 }; /* moves and negations between a product and its sum */

typedef struct wclk_fusing_node {
    uint32_t run;       /* its first node */
    uint32_t markers;   /* that come before it in the text */
    uint32_t other_use; /* the first node of its run that uses its result, and not in a sum; or 0 */
} fusing_node;

bool wclk_may_be_fused(wclk_substring opcode) {
    static const char *const opcodes[] = {"add", "sub", "mul"};
    static const char *const roundings[] = {".rn", ".rz", ".rm", ".rp"};
    bool may = wclk_opcode_is_among(opcode, opcodes, WCLK_COUNT(opcodes)) && wclk_opcode_is_real(opcode);
    for (size_t i = 0; i < WCLK_COUNT(roundings) && may; i++)
        may = !wclk_substring_find(opcode, roundings[i]);
    return may;
}

static bool is_product(const wclk_statement *statement) {
    return wclk_opcode_is(statement->opcode, "mul") && wclk_may_be_fused(statement->opcode);
}

static bool is_sum(const wclk_statement *statement) {
    return !wclk_opcode_is(statement->opcode, "mul") && wclk_may_be_fused(statement->opcode);
}

static bool is_one_name(wclk_substring text, wclk_substring *name) {
    return wclk_substring_next_identifier(&text, name) && !wclk_substring_next_identifier(&text, &(wclk_substring){0});
}

static bool is_copy(const wclk_statement *statement, wclk_substring *source) {
    return (wclk_opcode_is(statement->opcode, "neg") || wclk_opcode_is(statement->opcode, "mov")) &&
           is_one_name(wclk_statement_results(statement), source) &&
           is_one_name(wclk_statement_sources(statement), source);
}

static uint32_t look_up(const wclk_map *map, wclk_substring name) {
    uint32_t node = 0;
    (void)wclk_map_get(map, name.start, wclk_substring_bytes(name), &node);
    return node;
}

/* Going backwards. It also makes room for the definitions, so that writing cannot fail. */
static wclk_status note_uses(wclk_fusing *fusing, wclk_map *other_uses, uint32_t node) {
    const wclk_statement *statement = fusing->graph->nodes.items[node].statement;
    fusing_node *own = &fusing->nodes[node];
    wclk_substring name;
    for (wclk_substring results = wclk_statement_results(statement); wclk_substring_next_identifier(&results, &name);) {
        const uint32_t use = look_up(other_uses, name);
        own->other_use = fusing->nodes[use].run == own->run ? use : 0;
        WCLK_TRY(wclk_map_put(&fusing->definitions, name.start, wclk_substring_bytes(name), 0));
    }
    const uint32_t use = is_sum(statement) ? 0 : is_copy(statement, &name) ? own->other_use : node;
    for (wclk_substring sources = wclk_statement_sources(statement);
         use && wclk_substring_next_identifier(&sources, &name);)
        WCLK_TRY(wclk_map_put(other_uses, name.start, wclk_substring_bytes(name), use));
    return WCLK_OK;
}

static void find_runs(const wclk_graph *graph, const wclk_placement *placement, fusing_node *nodes) {
    for (size_t i = 0; i < placement->count; i++)
        nodes[placement->items[i].node + (placement->items[i].position >= WCLK_ON_EDGE)].markers++;
    for (uint32_t node = 1; node < graph->nodes.count; node++) {
        const wclk_statement *before = graph->nodes.items[node - 1].statement;
        const bool is_instruction = before->kind == WCLK_STATEMENT_INSTRUCTION;
        nodes[node].run = is_instruction && !wclk_node_jumps(graph, node - 1) ? nodes[node - 1].run : node;
        nodes[node].markers += nodes[node - 1].markers + (is_instruction && wclk_is_placeholder(before));
    }
}

wclk_status wclk_fusing_start(wclk_fusing *fusing, const wclk_graph *graph, const wclk_placement *placement) {
    *fusing = (wclk_fusing){graph, .nodes = calloc(graph->nodes.count + 1, sizeof(fusing_node))};
    if (!fusing->nodes)
        return wclk_out_of_memory();
    find_runs(graph, placement, fusing->nodes);
    wclk_map other_uses = {0};
    wclk_status status = WCLK_OK;
    for (uint32_t node = (uint32_t)graph->nodes.count; node-- > 0 && status == WCLK_OK;)
        if (graph->nodes.items[node].statement->kind == WCLK_STATEMENT_INSTRUCTION)
            status = note_uses(fusing, &other_uses, node);
    wclk_map_free(&other_uses);
    return status;
}

void wclk_fusing_free(wclk_fusing *fusing) {
    free(fusing->nodes);
    wclk_map_free(&fusing->definitions);
}

/* Its sources are as they were, and it has no guard and no name that may have gone out of scope. */
static bool can_repeat(const wclk_fusing *fusing, uint32_t node) {
    const wclk_statement *statement = fusing->graph->nodes.items[node].statement;
    wclk_substring name;
    if (*statement->text.start == '@' || !is_one_name(wclk_statement_results(statement), &name) || *name.start != '%')
        return false;
    for (wclk_substring sources = wclk_statement_sources(statement); wclk_substring_next_identifier(&sources, &name);)
        if (*name.start != '%' || look_up(&fusing->definitions, name) >= node)
            return false;
    return true;
}

/* Gives whether the register holds a product that a marker has parted from this sum. */
static bool repeat_product(const wclk_fusing *fusing, FILE *out, wclk_substring name, const fusing_node *sum,
                           int copies) {
    const uint32_t node = look_up(&fusing->definitions, name);
    if (node < sum->run || fusing->nodes[node].other_use != 0 || !can_repeat(fusing, node))
        return false;
    const wclk_statement *statement = fusing->graph->nodes.items[node].statement;
    const bool is_parted = is_copy(statement, &name)
                               ? copies < MOST_COPIES && repeat_product(fusing, out, name, sum, copies + 1)
                               : fusing->nodes[node].markers < sum->markers && is_product(statement);
    if (is_parted)
        (void)fprintf(out, "%.*s;\n", WCLK_SUBSTRING_ARGUMENTS(statement->text));
    return is_parted;
}

bool wclk_fusing_arrive(wclk_fusing *fusing, FILE *out, uint32_t node) {
    const wclk_statement *statement = fusing->graph->nodes.items[node].statement;
    const fusing_node *own = &fusing->nodes[node];
    wclk_substring name;
    if (fusing->graph->ptx->forbids_fusing)
        return true;
    if (own->markers > fusing->nodes[own->run].markers && is_sum(statement))
        for (wclk_substring sources = wclk_statement_sources(statement);
             wclk_substring_next_identifier(&sources, &name);)
            (void)repeat_product(fusing, out, name, own, 0);
    for (wclk_substring results = wclk_statement_results(statement); wclk_substring_next_identifier(&results, &name);)
        (void)wclk_map_put(&fusing->definitions, name.start, wclk_substring_bytes(name), node);
    return fusing->nodes[own->other_use].markers > own->markers && is_product(statement);
}
