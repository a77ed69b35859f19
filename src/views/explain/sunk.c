/* Moved work, where there are no source lines to show it. The C++ compiler sinks arithmetic into the one branch that
 * uses its result, past any number of clock reads. A kernel may also be written that way, so this is only a suspicion.
 */
#include "views/explain/analysis.h"

/* An epilogue does a few operations for each store. */
enum { LEAST_WORK = 64, LEAST_WORK_A_STORE = 32 };

static bool only_computes_and_stores(const wclk_section_code *code) {
    const uint32_t *kinds = code->kinds;
    return !code->has_loop && kinds[WCLK_OP_GLOBAL_STORE] > 0 &&
           kinds[WCLK_OP_TENSOR] + kinds[WCLK_OP_GLOBAL_LOAD] + kinds[WCLK_OP_SHARED] + kinds[WCLK_OP_ASYNC_COPY] == 0;
}

/* The arithmetic on the shortest way through the section. */
static uint32_t unguarded_work(wclk_flow *flow, const wclk_marker *marker) {
    const uint32_t begin = marker->begins.at[0];
    if (wclk_flow_steps(flow, begin, marker->end) == WCLK_NOWHERE)
        return WCLK_NOWHERE;
    uint32_t work = 0;
    for (uint32_t at = marker->end; at != begin; at = flow->came_from[at])
        work += flow->code[at].kind == WCLK_OP_FLOAT;
    return work;
}

/* The section whose end is nearest before this one's start. */
static uint32_t section_before(const wclk_analysis *analysis, const wclk_section_copy *copy) {
    const wclk_section_copy *nearest = NULL;
    for (size_t i = 0; i < analysis->copies.count; i++) {
        const wclk_section_copy *other = &analysis->copies.items[i];
        if (other->code != copy->code && other->marker->end < copy->marker->begins.at[0] &&
            (!nearest || other->marker->end > nearest->marker->end))
            nearest = other;
    }
    return nearest ? nearest->code->section : WCLK_UNKNOWN_32;
}

void wclk_find_guarded_work(wclk_analysis *analysis, const wclk_section_copy *copy) {
    wclk_section_code *code = copy->code;
    const uint32_t work = code->kinds[WCLK_OP_FLOAT];
    if (code->has_line_range || work < LEAST_WORK || !only_computes_and_stores(code) ||
        work < LEAST_WORK_A_STORE * code->kinds[WCLK_OP_GLOBAL_STORE])
        return;
    const uint32_t unguarded = unguarded_work(&analysis->flow, copy->marker);
    code->guarded_from = section_before(analysis, copy);
    if (unguarded <= work - LEAST_WORK && code->guarded_from != WCLK_UNKNOWN_32)
        code->guarded_work = work - unguarded;
}
