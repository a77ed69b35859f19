#include "rewrite/placeholders.h"

#include "core/order.h"
#include "rewrite/regions.h"

#include <stdlib.h>

typedef struct finder {
    wclk_placeholders *found;
    wclk_map marker_of_register;
} finder;

static wclk_substring trimmed(wclk_substring text) {
    while (text.start < text.end && (unsigned char)*text.start <= ' ')
        text.start++;
    return text;
}

bool wclk_is_placeholder(const wclk_statement *statement) {
    return statement->kind == WCLK_STATEMENT_INSTRUCTION && wclk_substring_is(statement->opcode, "mov.b32") &&
           wclk_substring_begins(trimmed(wclk_statement_operands(statement)), WCLK_PLACEHOLDER_PREFIX);
}

static wclk_status refuse(const wclk_statement *statement) {
    (void)wclk_fail(WCLK_ERR_FORMAT, "line %u of its PTX has a marker from another version of warpclock",
                    statement->line);
    return WCLK_ERR_FORMAT;
}

static bool decode(char *to, wclk_substring hex) {
    static const char digits[] = "0123456789abcdef";
    for (; wclk_substring_bytes(hex) >= 2; hex.start += 2) {
        const char *high = strchr(digits, hex.start[0]);
        const char *low = strchr(digits, hex.start[1]);
        if (!high || !low)
            return false;
        *to++ = (char)((high - digits) << 4 | (low - digits));
    }
    return hex.start == hex.end;
}

/* Two more NULs follow the text, so a field that it lacks is empty. */
static bool read_marker(wclk_source_marker *marker) {
    static const char *const kinds[] = {
        [WCLK_BEGINS] = "begin ", [WCLK_ENDS] = "end ", [WCLK_MARKS] = "mark ", [WCLK_NAMES_ROLE] = "role "};
    char *at = marker->text;
    marker->name = at + strlen(at) + 1;
    marker->file = marker->name + strlen(marker->name) + 1;
    marker->is_displaced = *at == '!';
    at += marker->is_displaced;
    size_t kind = 0;
    while (kind < WCLK_COUNT(kinds) && strncmp(at, kinds[kind], strlen(kinds[kind])) != 0)
        kind++;
    if (kind == WCLK_COUNT(kinds))
        return false;
    marker->kind = (wclk_marker_kind)kind;
    marker->line = (uint32_t)strtoul(at + strlen(kinds[kind]), &at, 10);
    marker->last_line = (uint32_t)strtoul(at, &at, 10);
    return !*at && *marker->name && strlen(marker->name) < WCLK_RANGE_NAME_BYTES;
}

static bool go_together(const wclk_source_marker *a, const wclk_source_marker *b) {
    return a->kind <= WCLK_ENDS && b->kind <= WCLK_ENDS && strcmp(a->name, b->name) == 0 &&
           a->last_line == b->last_line && (a->last_line == 0 || (a->line == b->line && strcmp(a->file, b->file) == 0));
}

static wclk_status add_marker(finder *f, const wclk_statement *statement, wclk_substring name) {
    const wclk_substring hex = {name.start + strlen(WCLK_PLACEHOLDER_PREFIX), name.end};
    const uint32_t index = (uint32_t)f->found->markers.count;
    if (index == 4 * WCLK_MOST_ENDS)
        return wclk_refuse_ends();
    WCLK_TRY(WCLK_PUSH(f->found->markers, (wclk_source_marker){0}));
    wclk_source_marker *marker = &f->found->markers.items[index];
    marker->text = calloc(wclk_substring_bytes(hex) / 2 + 3, 1);
    if (!marker->text)
        return wclk_out_of_memory();
    if (!decode(marker->text, hex) || !read_marker(marker))
        return refuse(statement);
    while (marker->span < index && !go_together(&f->found->markers.items[marker->span], marker))
        marker->span++;
    return wclk_map_put(&f->marker_of_register, name.start, wclk_substring_bytes(name), index);
}

/* `node` is 0 in another function than the kernel. */
static wclk_status take(finder *f, const wclk_statement *statement, uint32_t node) {
    wclk_substring rest = wclk_statement_operands(statement);
    wclk_substring name;
    if (!wclk_substring_next_identifier(&rest, &name) || !wclk_substring_begins(rest, ","))
        return refuse(statement);
    wclk_placeholder made = {.node = node,
                             .marker = (uint32_t)f->found->markers.count,
                             .value = trimmed((wclk_substring){rest.start + 1, rest.end})};
    if (!wclk_map_get(&f->marker_of_register, name.start, wclk_substring_bytes(name), &made.marker))
        WCLK_TRY(add_marker(f, statement, name));
    if (wclk_substring_begins(made.value, WCLK_PLACEHOLDER_PREFIX))
        made.value.end = made.value.start;
    f->found->markers.items[made.marker].is_in_function |= node == 0;
    return node ? WCLK_PUSH(f->found->all, made) : WCLK_OK;
}

static wclk_status find(finder *f, const wclk_graph *graph, const bool *is_needed) {
    const wclk_ptx *ptx = graph->ptx;
    for (uint32_t node = 1; node < graph->nodes.count; node++)
        if (graph->nodes.items[node].is_reached && wclk_is_placeholder(graph->nodes.items[node].statement))
            WCLK_TRY(take(f, graph->nodes.items[node].statement, node));
    for (size_t i = 0; i < ptx->declarations.count; i++) {
        const wclk_declaration *function = &ptx->declarations.items[i];
        for (uint32_t j = 0; is_needed[i] && function != graph->kernel && j < function->count; j++)
            if (wclk_is_placeholder(&ptx->statements.items[function->first + j]))
                WCLK_TRY(take(f, &ptx->statements.items[function->first + j], 0));
    }
    return f->found->all.count > (size_t)2 * WCLK_MOST_ENDS ? wclk_refuse_ends() : WCLK_OK;
}

wclk_status wclk_placeholders_find(wclk_placeholders *found, const wclk_graph *graph, const bool *is_needed) {
    finder f = {.found = found};
    const wclk_status status = find(&f, graph, is_needed);
    wclk_map_free(&f.marker_of_register);
    return status;
}

void wclk_placeholders_free(wclk_placeholders *found) {
    for (size_t i = 0; i < found->markers.count; i++)
        free(found->markers.items[i].text);
    free(found->markers.items);
    free(found->all.items);
}

static int by_node(const void *node, const void *placeholder) {
    WCLK_ORDER_BY(*(const uint32_t *)node, ((const wclk_placeholder *)placeholder)->node);
    return 0;
}

const wclk_placeholder *wclk_placeholder_at(const wclk_placeholders *found, uint32_t node) {
    return found->all.count ? bsearch(&node, found->all.items, found->all.count, sizeof *found->all.items, by_node)
                            : NULL;
}
