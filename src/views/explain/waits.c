/* Waits that fall outside the section that caused them. */
#include "views/explain/analysis.h"

#include <string.h>

/* So few instructions hide nothing of a load's hundreds of cycles. */
enum { HASTY_INSTRUCTIONS = 24 };

static bool is_load(const wclk_instruction *it) {
    return it->kind == WCLK_OP_GLOBAL_LOAD && it->scoreboard != WCLK_NO_SCOREBOARD && !it->is_rare;
}

static bool uses(const wclk_instruction *it, const wclk_instruction *load) {
    const wclk_operand result = load->outputs[load->output_count ? load->output_count - 1 : 0];
    for (size_t i = 0; i < it->input_count; i++)
        for (uint32_t word = 0; word < result.width; word++)
            if (wclk_operand_covers(it->inputs[i], result.value + word))
                return true;
    return false;
}

/* The nearest instruction that stalls for it. A scoreboard is shared, so that may come before its first use. */
static uint32_t wait_for(wclk_flow *flow, uint32_t load) {
    uint32_t at = 0;
    for (wclk_walk_start(flow, load, WCLK_FORWARD); wclk_walk_next(flow, &at); wclk_walk_pass(flow, at))
        if (flow->code[at].awaited >> flow->code[load].scoreboard & 1 || uses(&flow->code[at], &flow->code[load]))
            return at;
    return WCLK_NOWHERE;
}

/* A load is in flight on purpose if work follows it, or if it is for a loop's next turn or its first. */
static bool is_needed_at_once(wclk_analysis *analysis, uint32_t load) {
    wclk_flow *flow = &analysis->flow;
    uint32_t use = 0;
    bool is_used = false;
    for (wclk_walk_start(flow, load, WCLK_FORWARD); !is_used && wclk_walk_next(flow, &use); wclk_walk_pass(flow, use))
        is_used = uses(&flow->code[use], &flow->code[load]);
    if (!is_used || use <= load)
        return false;
    uint32_t work = 0;
    for (uint32_t at = flow->came_from[use]; at != load; at = flow->came_from[at]) {
        const wclk_instruction *it = &flow->code[at];
        if (analysis->is_inside[at] || it->kind == WCLK_OP_MARKER || it->kind == WCLK_OP_GLOBAL_LOAD)
            continue;
        work += it->kind == WCLK_OP_TENSOR || wclk_flow_jumps_back(flow, at) ? HASTY_INSTRUCTIONS : 1;
    }
    if (work >= HASTY_INSTRUCTIONS)
        return false;
    const wclk_instruction *it = &flow->code[load];
    const wclk_few writers =
        wclk_flow_writers(flow, use, it->outputs[it->output_count ? it->output_count - 1 : 0].value);
    for (uint32_t i = 0; i < writers.count; i++)
        if (writers.at[i] >= use && flow->code[writers.at[i]].kind != WCLK_OP_FLOAT)
            return false;
    return true;
}

void wclk_follow_loads(wclk_analysis *analysis, const wclk_section_copy *copy) {
    wclk_section_code *code = copy->code;
    wclk_set_inside(analysis, &copy->body, true);
    for (uint32_t load = 0; load < analysis->flow.count; load++, analysis->flow.steps++) {
        const uint32_t wait = is_load(&analysis->flow.code[load]) ? wait_for(&analysis->flow, load) : WCLK_NOWHERE;
        if (wait == WCLK_NOWHERE)
            continue;
        /* A clock read waits before it reads. */
        const bool waits_inside = analysis->is_inside[wait] || wait == copy->marker->end;
        code->earlier_loads += waits_inside && !analysis->is_inside[load];
        bool has_left = !waits_inside;
        for (uint32_t at = wait; !has_left && analysis->is_inside[load] && at != load;) {
            at = analysis->flow.came_from[at];
            has_left = at == copy->marker->end;
        }
        if (!has_left || !analysis->is_inside[load])
            continue;
        code->loads_in_flight++;
        if (analysis->innermost[load] == copy && !code->has_hasty_load && is_needed_at_once(analysis, load)) {
            code->has_hasty_load = true;
            code->awaited_in = wclk_section_at(analysis, wait);
        }
    }
    wclk_set_inside(analysis, &copy->body, false);
}

static bool is_wgmma(const wclk_instruction *it) {
    return wclk_op_has(it, "GMMA");
}

/* A commit is a flag on the last wgmma of its group. One that a marker has cut off becomes an empty wgmma. */
static bool is_lone_commit(const wclk_instruction *it) {
    return is_wgmma(it) && strstr(it->op, " RZ, gdesc[URZ]");
}

static void blame_marker(wclk_analysis *analysis, uint32_t clock_read) {
    for (size_t i = 0; i < analysis->copies.count; i++) {
        const wclk_section_copy *copy = &analysis->copies.items[i];
        copy->code->splits_wgmma |= copy->marker->end == clock_read;
        for (uint32_t j = 0; j < copy->marker->begins.count; j++)
            copy->code->splits_wgmma |= copy->marker->begins.at[j] == clock_read;
    }
}

void wclk_find_split_wgmma(wclk_analysis *analysis) {
    wclk_flow *flow = &analysis->flow;
    for (uint32_t commit = 0; commit < flow->count; commit++) {
        if (!is_lone_commit(&flow->code[commit]))
            continue;
        uint32_t at = 0;
        bool has_met = false;
        for (wclk_walk_start(flow, commit, WCLK_BACKWARD); !has_met && wclk_walk_next(flow, &at);) {
            has_met = is_wgmma(&flow->code[at]);
            if (strncmp(flow->code[at].op, "WARPGROUP.DEPBAR", 16) != 0)
                wclk_walk_pass(flow, at);
        }
        if (!has_met || is_lone_commit(&flow->code[at]))
            continue;
        for (; at != commit; at = flow->came_from[at])
            if (wclk_op_reads_clock(&flow->code[at]))
                blame_marker(analysis, at);
    }
}
