#include "rewrite/body.h"

#include "rewrite/fusing.h"
#include "rewrite/paste.h"

static void write_slice(FILE *out, wclk_substring slice) {
    (void)fwrite(slice.start, 1, wclk_substring_bytes(slice), out);
}

static const wclk_declaration *find_global(const wclk_ptx *ptx, wclk_substring operands, wclk_substring *name) {
    while (wclk_substring_next_identifier(&operands, name)) {
        const wclk_declaration *used = wclk_ptx_find(ptx, *name);
        if (used && used->kind == WCLK_DECLARES_GLOBAL)
            return used;
    }
    return NULL;
}

static void write_instruction(FILE *out, const wclk_ptx *ptx, const wclk_statement *statement, bool is_unfused) {
    wclk_substring rest = statement->text;
    wclk_substring name;
    const wclk_declaration *global = find_global(ptx, wclk_statement_operands(statement), &name);
    if (global) {
        (void)fprintf(out, "{ .reg .b64 wclk_variable; ld.const.u64 wclk_variable, [" WCLK_ADDRESS_SYMBOL "%td];\n",
                      global - ptx->declarations.items);
        (void)fprintf(out, "%.*swclk_variable", (int)(name.start - rest.start), rest.start);
        rest.start = name.end;
    } else if (is_unfused && wclk_may_be_fused(statement->opcode)) {
        const char *modifiers = statement->opcode.start + strlen("add");
        (void)fprintf(out, "%.*s.rn", (int)(modifiers - rest.start), rest.start);
        rest.start = modifiers;
    }
    write_slice(out, rest);
    (void)fputs(global ? "; }\n" : ";\n", out);
}

static void write_statement(FILE *out, const wclk_ptx *ptx, const wclk_statement *statement) {
    if (statement->kind == WCLK_STATEMENT_INSTRUCTION) {
        write_instruction(out, ptx, statement, ptx->forbids_fusing);
        return;
    }
    write_slice(out, statement->text);
    (void)fputs(statement->kind == WCLK_STATEMENT_LABEL       ? ":\n"
                : statement->kind == WCLK_STATEMENT_DIRECTIVE ? ";\n"
                                                              : "\n",
                out);
}

void wclk_body_write_plain(FILE *out, const wclk_ptx *ptx, const wclk_declaration *function) {
    for (uint32_t i = 0; i < function->count; i++)
        write_statement(out, ptx, &ptx->statements.items[function->first + i]);
}

typedef struct body_writer {
    FILE *out;
    const wclk_regions *regions;
    const wclk_placement *placement;
    size_t next_marker;
    uint32_t node;
    const wclk_statement *next_statement;
    wclk_fusing fusing;
} body_writer;

/* Whether the next marker is at this node, no further on than this. */
static bool has_marker_by(const body_writer *w, uint32_t position) {
    return w->next_marker < w->placement->count && w->placement->items[w->next_marker].node == w->node &&
           w->placement->items[w->next_marker].position <= position;
}

static void write_markers_up_to(body_writer *w, uint32_t position) {
    for (; has_marker_by(w, position); w->next_marker++) {
        const wclk_placed_marker *marker = &w->placement->items[w->next_marker];
        (marker->is_begin ? wclk_paste_begin : wclk_paste_end)(w->out, w->regions, marker->region);
    }
}

static void write_jump_along(const body_writer *w, const wclk_graph_edge *edge) {
    if (edge->label.start)
        (void)fprintf(w->out, "bra %.*s;\n", WCLK_SUBSTRING_ARGUMENTS(edge->label));
    else
        (void)fputs("bra wclk_exit;\n", w->out);
}

/* Each jump goes to a detour, which holds its markers and then goes on to where the jump went. */
static void write_detours(body_writer *w, const wclk_statement *statement, uint32_t jumps) {
    const wclk_substring guard = wclk_statement_guard(statement);
    if (wclk_opcode_is(statement->opcode, "brx")) {
        const char *comma = memchr(statement->text.start, ',', wclk_substring_bytes(statement->text));
        (void)fprintf(w->out, "wclk_table_%u: .branchtargets", w->node);
        for (uint32_t i = 0; i < jumps; i++)
            (void)fprintf(w->out, " wclk_detour_%u_%u%s", w->node, i, i + 1 < jumps ? "," : ";\n");
        write_slice(w->out, (wclk_substring){guard.start, comma ? comma : statement->text.end});
        (void)fprintf(w->out, ", wclk_table_%u;\n", w->node);
    } else {
        (void)fprintf(w->out, "%.*sbra%s wclk_detour_%u_0;\n", WCLK_SUBSTRING_ARGUMENTS(guard),
                      wclk_substring_find(statement->opcode, ".uni") ? ".uni" : "", w->node);
    }
    (void)fprintf(w->out, "bra wclk_past_%u;\n", w->node);
    for (uint32_t i = 0; i < jumps; i++) {
        (void)fprintf(w->out, "wclk_detour_%u_%u:\n", w->node, i);
        write_markers_up_to(w, WCLK_ON_EDGE + i);
        write_jump_along(w, wclk_graph_out(w->regions->graph, w->node, i));
    }
    (void)fprintf(w->out, "wclk_past_%u:\n", w->node);
}

static void write_marked_instruction(body_writer *w, const wclk_statement *statement) {
    const wclk_graph *graph = w->regions->graph;
    uint32_t jumps = 0;
    while (jumps < graph->nodes.items[w->node].out_count && wclk_graph_out(graph, w->node, jumps)->is_jump)
        jumps++;
    write_markers_up_to(w, WCLK_BEFORE_JUMPING);
    const bool is_unfused = wclk_fusing_arrive(&w->fusing, w->out, w->node);
    if (jumps > 0 && has_marker_by(w, WCLK_ON_EDGE + jumps - 1)) {
        write_detours(w, statement, jumps);
    } else if (jumps > 0 && !wclk_graph_out(graph, w->node, 0)->label.start) {
        write_slice(w->out, wclk_statement_guard(statement));
        write_jump_along(w, wclk_graph_out(graph, w->node, 0));
    } else if (wclk_is_placeholder(statement)) {
        wclk_paste_placeholder(w->out, w->regions, w->node);
    } else {
        write_instruction(w->out, graph->ptx, statement, is_unfused);
    }
}

/* A loop's pragma must come straight after its label. */
static void write_with_directives(body_writer *w, const wclk_statement *statement) {
    write_statement(w->out, w->regions->graph->ptx, statement);
    for (; w->next_statement->kind == WCLK_STATEMENT_DIRECTIVE; w->next_statement++)
        write_statement(w->out, w->regions->graph->ptx, w->next_statement);
}

static void write_node(body_writer *w, const wclk_statement *statement) {
    if (statement->kind == WCLK_STATEMENT_INSTRUCTION) {
        write_marked_instruction(w, statement);
    } else if (statement->kind == WCLK_STATEMENT_CLOSE) {
        (void)fputs("wclk_exit:\n", w->out);
        write_markers_up_to(w, WCLK_ON_ARRIVING);
        wclk_paste_exit(w->out, w->regions);
        (void)fputs("ret;\n}\n", w->out);
    } else {
        write_with_directives(w, statement);
    }
    if (statement->kind == WCLK_STATEMENT_OPEN)
        wclk_paste_entry(w->out, w->regions);
    write_markers_up_to(w, UINT32_MAX);
}

wclk_status wclk_body_write_marked(FILE *out, const wclk_regions *regions, const wclk_placement *placement) {
    const wclk_graph *graph = regions->graph;
    body_writer w = {out, regions, placement, 0, 0, graph->ptx->statements.items + graph->kernel->first, {0}};
    const wclk_status status = wclk_fusing_start(&w.fusing, graph, placement);
    for (; status == WCLK_OK && w.node < graph->nodes.count; w.node++) {
        const wclk_statement *statement = graph->nodes.items[w.node].statement;
        for (; w.next_statement < statement; w.next_statement++)
            write_statement(out, graph->ptx, w.next_statement);
        w.next_statement++;
        write_node(&w, statement);
    }
    wclk_fusing_free(&w.fusing);
    return status;
}
