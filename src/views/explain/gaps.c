/* What a warp runs from one marker's clock read to the next marker's. Where that is only the markers themselves, the
 * cycles between the two are their cost, as measured in this very kernel. */
#include "views/explain/analysis.h"

enum {
    MOST_IN_GAP = 96,
    MOST_READS = 8,
    MOST_LOOKED_BACK = 1024,
    STRAY_INSTRUCTIONS = 12, /* moves, addresses and a loop's counter, which cannot be told from the markers' own */
    /* WCLK_KERNEL says who has come and claims a ring. No record leads to these, so they have kinds of their own. */
    ENTRY_STORES = 4,
    ENTRY_ATOMICS = 2,
    ENTRY_INSTRUCTIONS = 21
};

typedef struct gap {
    uint32_t at[MOST_IN_GAP];
    uint32_t count;
    uint32_t atomics;
    uint32_t reads[MOST_READS]; /* the markers' clock reads at which it ends */
    uint32_t read_count;
    bool is_open; /* it is too long, or ends at a clock read of the kernel's own */
} gap;

static bool is_claim(const wclk_instruction *it) {
    return wclk_op_is(it, "ATOMG") && (wclk_op_has(it, ".EXCH") || it->kind == WCLK_OP_MARKER);
}

/* Each marker waits for barriers before it reads the clock. */
static bool is_markers_read(const wclk_flow *flow, uint32_t from, uint32_t read) {
    for (uint32_t at = flow->came_from[read]; at != from; at = flow->came_from[at])
        if (flow->code[at].kind == WCLK_OP_MARKER && wclk_op_is(&flow->code[at], "DEPBAR STS"))
            return true;
    return false;
}

/* Fewer than 32 lanes take a detour before their claim, to wait for the clock. Gives its start, or WCLK_NOWHERE. */
static uint32_t entrys_detour(const wclk_flow *flow, uint32_t from) {
    uint32_t start = WCLK_NOWHERE;
    for (uint32_t at = from + 1; at < flow->count && !is_claim(&flow->code[at]); at++) {
        if (wclk_op_reads_clock(&flow->code[at]))
            return start;
        start = wclk_op_is(&flow->code[at], "BRA") ? at + 1 : start;
    }
    return WCLK_NOWHERE;
}

static gap gap_after(wclk_flow *flow, uint32_t from, uint32_t detour) {
    gap found = {0};
    uint32_t at = 0;
    for (wclk_walk_start(flow, from, WCLK_FORWARD); found.count < MOST_IN_GAP && wclk_walk_next(flow, &at);) {
        if (at == detour)
            continue;
        if (wclk_op_reads_clock(&flow->code[at])) {
            found.is_open |= !is_markers_read(flow, from, at) || found.read_count == MOST_READS;
            if (!found.is_open)
                found.reads[found.read_count++] = at;
            continue;
        }
        found.at[found.count++] = at;
        found.atomics += is_claim(&flow->code[at]);
        wclk_walk_pass(flow, at);
    }
    found.is_open |= found.count == MOST_IN_GAP;
    return found;
}

static bool is_in_own_loop(wclk_flow *flow, uint32_t branch) {
    uint32_t at = WCLK_NOWHERE;
    for (wclk_walk_start(flow, branch, WCLK_FORWARD); at != branch && wclk_walk_next(flow, &at);)
        if (!wclk_op_reads_clock(&flow->code[at]))
            wclk_walk_pass(flow, at);
    return at == branch;
}

/* A marker may share a scoreboard or a register with one of the kernel's loads, and then waits in its stead. */
static bool awaits_kernels_load(wclk_flow *flow, uint32_t waiter, uint32_t scoreboard) {
    uint32_t at = 0;
    for (wclk_walk_start(flow, waiter, WCLK_BACKWARD); wclk_walk_next(flow, &at);) {
        const wclk_instruction *it = &flow->code[at];
        if (flow->taken > MOST_LOOKED_BACK ||
            (it->scoreboard == scoreboard && it->kind == WCLK_OP_GLOBAL_LOAD && !is_claim(it)))
            return true;
        if (!(it->awaited >> scoreboard & 1))
            wclk_walk_pass(flow, at);
    }
    return false;
}

static bool may_take_long(wclk_flow *flow, uint32_t at) {
    for (uint32_t scoreboard = 0; scoreboard < WCLK_NO_SCOREBOARD; scoreboard++)
        if (flow->code[at].awaited >> scoreboard & 1 && awaits_kernels_load(flow, at, scoreboard))
            return true;
    return wclk_flow_jumps_back(flow, at) && is_in_own_loop(flow, at);
}

/* Whether a marker has these two clock reads. WCLK_NOWHERE stands for any. */
static bool has_marker(const wclk_markers *markers, uint32_t begin, uint32_t end) {
    for (size_t i = 0; i < markers->count; i++) {
        const wclk_marker *marker = &markers->items[i];
        for (uint32_t j = 0; j < marker->begins.count && (end == WCLK_NOWHERE || marker->end == end); j++)
            if (begin == WCLK_NOWHERE || marker->begins.at[j] == begin)
                return true;
    }
    return false;
}

/* A span that a `return` or a `continue` leaves open has no record, so its work looks like part of the gap before it.
 */
static bool is_always_recorded(wclk_analysis *analysis, uint32_t read) {
    wclk_flow *flow = &analysis->flow;
    uint32_t at = 0;
    if (!has_marker(&analysis->markers, read, WCLK_NOWHERE) || has_marker(&analysis->markers, WCLK_NOWHERE, read))
        return true;
    for (wclk_walk_start(flow, read, WCLK_FORWARD); wclk_walk_next(flow, &at);) {
        if (at == read || wclk_op_is(&flow->code[at], "EXIT"))
            return false;
        if (!wclk_op_reads_clock(&flow->code[at]) || !has_marker(&analysis->markers, read, at))
            wclk_walk_pass(flow, at);
    }
    return true;
}

/* Any reconvergence but the entry's may wait for lanes that are at work. */
static bool is_bare(wclk_analysis *analysis, const gap *it, bool is_entry) {
    wclk_flow *flow = &analysis->flow;
    for (uint32_t i = 0; i < it->read_count; i++)
        if (!is_always_recorded(analysis, it->reads[i]))
            return false;
    uint32_t strays = 0;
    uint32_t stores = 0;
    uint32_t reconvergences = 0;
    for (uint32_t i = 0; i < it->count; i++) {
        const wclk_instruction *instruction = &flow->code[it->at[i]];
        if (may_take_long(flow, it->at[i]))
            return false;
        if (instruction->kind == WCLK_OP_MARKER || (is_entry && is_claim(instruction)))
            continue;
        if (wclk_op_is(instruction, "STG"))
            stores++;
        else if (wclk_op_is(instruction, "BSYNC"))
            reconvergences++;
        else if (instruction->kind == WCLK_OP_INTEGER || wclk_op_is(instruction, "BRA BSSY EXIT"))
            strays++;
        else
            return false;
    }
    return !it->is_open && !wclk_flow_is_spent(flow) && stores <= (is_entry ? ENTRY_STORES : 0) &&
           reconvergences <= is_entry && strays <= STRAY_INSTRUCTIONS + (is_entry ? ENTRY_INSTRUCTIONS : 0);
}

/* A section's gap is bare only if that of each of its copies is. */
static void note(wclk_gap *into, bool is_bare) {
    *into = is_bare && *into != WCLK_GAP_HAS_WORK ? WCLK_GAP_IS_BARE : WCLK_GAP_HAS_WORK;
}

/* An entry reads the clock, globaltimer and the clock again, and then makes its claim. */
static wclk_gap entry_gap(wclk_analysis *analysis) {
    wclk_flow *flow = &analysis->flow;
    wclk_gap result = WCLK_GAP_UNKNOWN;
    bool has_read_globaltimer = false;
    for (uint32_t at = 0; at < flow->count; at++) {
        const wclk_instruction *it = &flow->code[at];
        has_read_globaltimer |= !it->is_rare && strstr(it->op, "SR_GLOBALTIMER");
        if (!has_read_globaltimer || !wclk_op_reads_clock(it))
            continue;
        has_read_globaltimer = false;
        const gap found = gap_after(flow, at, entrys_detour(flow, at));
        if (found.atomics >= ENTRY_ATOMICS)
            note(&result, found.atomics == ENTRY_ATOMICS && is_bare(analysis, &found, true));
    }
    return result;
}

static bool may_hold_markers(const wclk_flow *flow, const wclk_sass_indexes *body) {
    for (size_t i = 0; i < body->count; i++)
        if (wclk_op_reads_clock(&flow->code[body->items[i]]) || wclk_op_calls(&flow->code[body->items[i]]))
            return true;
    return false;
}

bool wclk_is_flat_and_bare(const wclk_explanation *explanation, uint32_t section) {
    for (size_t i = 0; i < explanation->sections.count; i++)
        if (explanation->sections.items[i].section == section && explanation->sections.items[i].holds_markers)
            return false;
    return explanation->gaps[section] == WCLK_GAP_IS_BARE;
}

void wclk_find_gaps(wclk_analysis *analysis, uint32_t kernel, wclk_gap *gaps) {
    bool knows_all_markers = true;
    for (size_t i = 0; i < analysis->markers.count; i++)
        knows_all_markers &= analysis->markers.items[i].head != WCLK_NOWHERE;
    for (size_t i = 0; i < analysis->copies.count; i++) {
        const wclk_section_copy *copy = &analysis->copies.items[i];
        const gap found = gap_after(&analysis->flow, copy->marker->end, WCLK_NOWHERE);
        copy->code->holds_markers |= may_hold_markers(&analysis->flow, &copy->body);
        note(&gaps[copy->code->section], knows_all_markers && is_bare(analysis, &found, false));
    }
    const bool is_entry_bare = entry_gap(analysis) == WCLK_GAP_IS_BARE;
    for (size_t id = 0; id < analysis->catalog->sections.count; id++) {
        const wclk_section *section = &analysis->catalog->sections.items[id];
        if (section->kernel == kernel && section->kind == WCLK_SECTION_LIFETIME)
            note(&gaps[id], is_entry_bare);
    }
}
