#include "views/explain/markers.h"

#include <stdlib.h>
#include <warpclock/detail/ring.h>

/* The entry takes its slot's ring with two atomics, and then stores its clock read at the same address. */
static void claim_entry(wclk_flow *flow, uint32_t store) {
    const wclk_operand slot = flow->code[store].inputs[0];
    for (uint32_t at = store; at-- > 0 && !wclk_op_is(&flow->code[at], "CS2R"); flow->steps++) {
        wclk_instruction *it = &flow->code[at];
        if (wclk_op_is(it, "ATOMG") && it->inputs[0].value == slot.value)
            it->kind = WCLK_OP_MARKER;
    }
}

/* A record is four words: the first is from the first clock read, and the last has the second one and the head. */
static wclk_status try_store(wclk_flow *flow, uint32_t store, wclk_markers *markers) {
    const wclk_instruction *it = &flow->code[store];
    if (!wclk_op_is(it, "STG") || it->inputs[1].width != 4)
        return WCLK_OK;
    const uint32_t words = it->inputs[1].value;
    wclk_marker marker = {.begins = wclk_flow_clock_reads(flow, store, words), .store = store};
    if (marker.begins.count == 0)
        return WCLK_OK;
    claim_entry(flow, store);
    marker.head = wclk_flow_low_half(flow, store, words + 3);
    const uint32_t kind = marker.head & WCLK_KIND_MASK;
    const bool is_mark = marker.head != WCLK_NOWHERE && (kind & ~WCLK_KIND_VALUED) == WCLK_KIND_MARK;
    const wclk_few ends = is_mark ? marker.begins : wclk_flow_clock_reads(flow, store, words + 3);
    for (uint32_t i = 0; i < ends.count; i++) {
        marker.end = ends.at[i];
        marker.steps = wclk_flow_steps(flow, marker.end, store);
        if (marker.steps != WCLK_NOWHERE && (marker.head != WCLK_NOWHERE || it->op != it->text))
            WCLK_TRY(WCLK_PUSH(*markers, marker));
    }
    return WCLK_OK;
}

static int by_end_and_steps(const void *left, const void *right) {
    const wclk_marker *a = left;
    const wclk_marker *b = right;
    return a->end != b->end ? (a->end > b->end) - (a->end < b->end) : (a->steps > b->steps) - (a->steps < b->steps);
}

/* Goes back along the usual path. What feeds its branches and its store is the marker's, and the rest is the kernel's
 * own work, which ptxas has put in between. */
static void claim_usual_path(wclk_flow *flow, const wclk_marker *marker) {
    bool is_needed[WCLK_FIRST_STACK_WORD] = {0};
    if (wclk_flow_steps(flow, marker->end, marker->store) == WCLK_NOWHERE)
        return;
    for (uint32_t at = marker->store; at != marker->end; at = flow->came_from[at]) {
        wclk_instruction *it = &flow->code[at];
        bool is_ours = at == marker->store || it->kind == WCLK_OP_BRANCH || wclk_op_is(it, "VOTE VOTEU MATCH");
        it->is_rare = false;
        for (size_t i = 0; i < it->output_count; i++)
            for (uint32_t reg = it->outputs[i].value; reg < WCLK_COUNT(is_needed); reg++) {
                if (!wclk_operand_covers(it->outputs[i], reg))
                    break;
                is_ours |= is_needed[reg] && it->kind == WCLK_OP_INTEGER;
                is_needed[reg] &= it->op != it->text;
            }
        if (!is_ours)
            continue;
        it->kind = WCLK_OP_MARKER;
        for (size_t i = 0; i < it->input_count; i++)
            for (uint32_t reg = it->inputs[i].value;
                 reg < WCLK_COUNT(is_needed) && wclk_operand_covers(it->inputs[i], reg); reg++)
                is_needed[reg] = true;
    }
}

/* A kernel has no branch of its own between a marker's last clock read and its store. So the shortest way from one to
 * the other is the usual path, and all others are rare. */
static wclk_status flag_rare_paths(wclk_flow *flow, const wclk_markers *markers) {
    wclk_sass_indexes between = {0};
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < markers->count && status == WCLK_OK; i++) {
        between.count = 0;
        status = wclk_flow_between(flow, markers->items[i].end, markers->items[i].store, &between);
        for (size_t j = 0; j < between.count; j++)
            flow->code[between.items[j]].is_rare = true;
        flow->code[markers->items[i].store].is_rare = true;
    }
    free(between.items);
    return status;
}

wclk_status wclk_find_markers(wclk_flow *flow, wclk_markers *markers) {
    flow->takes_rare_paths = true;
    for (uint32_t at = 0; at < flow->count; at++)
        WCLK_TRY(try_store(flow, at, markers));
    WCLK_TRY(flag_rare_paths(flow, markers));
    if (markers->count)
        qsort(markers->items, markers->count, sizeof *markers->items, by_end_and_steps);
    /* ptxas may give the rare path a store of its own. */
    size_t kept = 0;
    for (size_t i = 0; i < markers->count; i++)
        if (kept == 0 || markers->items[i].end != markers->items[kept - 1].end)
            markers->items[kept++] = markers->items[i];
    markers->count = kept;
    for (size_t i = 0; i < markers->count; i++)
        claim_usual_path(flow, &markers->items[i]);
    flow->takes_rare_paths = false;
    return WCLK_OK;
}
