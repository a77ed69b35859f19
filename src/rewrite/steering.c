/* A backward slice from every branch, by registers' names. Names that scopes reuse only make it larger. */
#include "rewrite/steering.h"

#include "rewrite/loops.h"

#include <stdlib.h>

/* A sweep follows any number of uses back through straight code, and one round each loop. */
enum { MOST_SWEEPS = 32, MOST_PARAMETER_BYTES = 1 << 15 };

typedef struct slice {
    const wclk_graph *graph;
    wclk_steering *steering;
    wclk_map wanted;
    bool *is_taken; /* by node */
} slice;

/* Its result follows from its operands. */
static bool is_pure(wclk_substring opcode) {
    static const char *const pure[] = {"abs",  "add", "and",   "bfe", "bfi",  "bfind", "brev", "clz", "cvt",
                                       "cvta", "div", "elect", "fma", "lop3", "mad",   "max",  "min", "mov",
                                       "mul",  "neg", "not",   "or",  "popc", "prmt",  "rcp",  "rem", "selp",
                                       "setp", "shf", "shfl",  "shl", "shr",  "sub",   "vote", "xor"};
    return wclk_opcode_is_among(opcode, pure, WCLK_COUNT(pure));
}

/* Special registers that differ between two such launches. No compiler gives its own registers these beginnings. */
static bool varies(wclk_substring name) {
    static const char *const beginnings[] = {"%clock",   "%globaltimer", "%smid", "%warpid", "%gridid",
                                             "%cluster", "%ncluster",    "%is_",  "%envreg", "%pm",
                                             "%current", "%aggr_",       "%nsmid"};
    for (size_t i = 0; i < WCLK_COUNT(beginnings); i++)
        if (wclk_substring_begins(name, beginnings[i]))
            return true;
    return false;
}

static wclk_status want(slice *s, wclk_substring names) {
    for (wclk_substring name; wclk_substring_next_identifier(&names, &name);) {
        s->steering->is_complete &= !varies(name);
        WCLK_TRY(wclk_map_put(&s->wanted, name.start, wclk_substring_bytes(name), 0));
    }
    return WCLK_OK;
}

static bool is_wanted(const slice *s, wclk_substring names) {
    for (wclk_substring name; wclk_substring_next_identifier(&names, &name);)
        if (wclk_map_get(&s->wanted, name.start, wclk_substring_bytes(name), &(uint32_t){0}))
            return true;
    return false;
}

static bool find_parameter(const wclk_graph *graph, wclk_substring name, uint32_t *index) {
    wclk_substring list = {graph->kernel->name.end, graph->kernel->head.end};
    *index = 0;
    for (wclk_substring own; wclk_substring_next_identifier(&list, &own); ++*index)
        if (wclk_substring_bytes(own) == wclk_substring_bytes(name) &&
            memcmp(own.start, name.start, wclk_substring_bytes(name)) == 0)
            return true;
    return false;
}

/* Every opcode of a load ends in its type. */
static uint32_t bytes_loaded(wclk_substring opcode) {
    const char *digits = opcode.end;
    while (digits > opcode.start && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    const uint32_t bits = opcode.end - digits <= 2 && digits[-1] != 'x' ? (uint32_t)strtoul(digits, NULL, 10) : 0;
    return bits / 8 * (wclk_substring_find(opcode, ".v4") ? 4 : wclk_substring_find(opcode, ".v2") ? 2 : 1);
}

/* Gives false unless `address` is "[parameter]" or "[parameter+offset]", and there is room for it. */
static bool add_field(const slice *s, wclk_substring opcode, wclk_substring address) {
    wclk_steering *steering = s->steering;
    wclk_parameter_field field = {.bytes = bytes_loaded(opcode)};
    wclk_substring name;
    if (!wclk_substring_next_identifier(&address, &name) || !find_parameter(s->graph, name, &field.parameter))
        return false;
    char *end = NULL;
    const unsigned long offset = strtoul(name.end, &end, 0);
    field.offset = (uint32_t)offset;
    if (*end != ']' || offset >= MOST_PARAMETER_BYTES || field.bytes == 0)
        return false;
    for (uint32_t i = 0; i < steering->field_count; i++)
        if (memcmp(&steering->fields[i], &field, sizeof field) == 0)
            return true;
    if (steering->field_count == WCLK_MOST_STEERING_FIELDS || steering->bytes + field.bytes > WCLK_MOST_STEERING_BYTES)
        return false;
    steering->fields[steering->field_count++] = field;
    steering->bytes += field.bytes;
    return true;
}

static wclk_status take_definition(slice *s, const wclk_statement *statement) {
    const wclk_substring sources = wclk_statement_sources(statement);
    WCLK_TRY(want(s, wclk_statement_guard(statement)));
    if (is_pure(statement->opcode))
        return want(s, sources);
    s->steering->is_complete &=
        wclk_opcode_is(statement->opcode, "ld.param") && add_field(s, statement->opcode, sources);
    return WCLK_OK;
}

/* A label, a poll and this jump back: however often they run, they change nothing else. */
static bool closes_spin(const wclk_graph *graph, uint32_t node) {
    for (uint32_t i = 0; node >= 2 && i < graph->nodes.items[node].out_count; i++)
        if (wclk_graph_out(graph, node, i)->to == node - 2)
            return graph->nodes.items[node - 2].statement->kind == WCLK_STATEMENT_LABEL &&
                   wclk_polls_mbarrier(graph->nodes.items[node - 1].statement);
    return false;
}

/* A function that is called may branch or exit as it likes. */
static wclk_status want_branches(slice *s) {
    for (uint32_t node = 0; node < s->graph->nodes.count; node++) {
        const wclk_statement *statement = s->graph->nodes.items[node].statement;
        if (statement->kind != WCLK_STATEMENT_INSTRUCTION)
            continue;
        s->steering->is_complete &= !wclk_opcode_is(statement->opcode, "call");
        if (wclk_node_jumps(s->graph, node) && !closes_spin(s->graph, node))
            WCLK_TRY(
                want(s, wclk_opcode_is(statement->opcode, "brx") ? statement->text : wclk_statement_guard(statement)));
    }
    return WCLK_OK;
}

static wclk_status sweep(slice *s) {
    for (size_t node = s->graph->nodes.count; node-- > 0;) {
        const wclk_statement *statement = s->graph->nodes.items[node].statement;
        if (s->is_taken[node] || statement->kind != WCLK_STATEMENT_INSTRUCTION ||
            !is_wanted(s, wclk_statement_results(statement)))
            continue;
        s->is_taken[node] = true;
        WCLK_TRY(take_definition(s, statement));
    }
    return WCLK_OK;
}

wclk_status wclk_steering_find(wclk_steering *steering, const wclk_graph *graph) {
    *steering = (wclk_steering){.is_complete = true};
    slice s = {graph, steering, .is_taken = calloc(graph->nodes.count, sizeof(bool))};
    wclk_status status = s.is_taken ? want_branches(&s) : wclk_out_of_memory();
    size_t swept = 0;
    for (int sweeps = 0; status == WCLK_OK && swept < s.wanted.count && sweeps < MOST_SWEEPS; sweeps++) {
        swept = s.wanted.count;
        status = sweep(&s);
    }
    steering->is_complete &= swept == s.wanted.count;
    wclk_map_free(&s.wanted);
    free(s.is_taken);
    return status;
}
