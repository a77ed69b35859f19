/* Where a section's instructions came from, and where those of its source lines went. Both need -lineinfo. */
#include "views/explain/analysis.h"

#include <stdlib.h>
#include <string.h>

/* ptxas always lifts some address arithmetic out of a section, so it takes more of that to matter. */
enum { LEAST_MOVED_WORK = 8, LEAST_MOVED_INTEGER = 64 };

/* What WCLK_END_AFTER folds, and what ptxas has taken out of a marker, looks like any other arithmetic. In a function
 * that is not inlined, a marker also loads its state through a pointer. */
void wclk_claim_header_lines(wclk_analysis *analysis) {
    const wclk_sass *sass = analysis->sass;
    for (uint32_t at = 0; at < analysis->flow.count; at++) {
        wclk_instruction *it = &analysis->flow.code[at];
        if ((it->kind == WCLK_OP_INTEGER || wclk_op_is(it, "LD ST")) && it->frames > 0 &&
            strstr(sass->files.items[sass->frames.items[it->first_frame].file], "warpclock/detail/"))
            it->kind = WCLK_OP_MARKER;
    }
}

/* Depth 0 is the kernel's own line, and each inlined call is one deeper. */
static wclk_inline_frame frame_at(const wclk_sass *sass, const wclk_instruction *it, uint32_t depth) {
    return sass->frames.items[it->first_frame + it->frames - 1 - depth];
}

/* That of the marker's own line, or WCLK_NOWHERE. */
static uint32_t depth_of(const wclk_analysis *analysis, const wclk_section_copy *copy) {
    const wclk_section *section = &analysis->catalog->sections.items[copy->code->section];
    const wclk_instruction *begin = &analysis->flow.code[copy->marker->begins.at[0]];
    for (uint32_t depth = 0; depth < begin->frames; depth++) {
        const wclk_inline_frame frame = frame_at(analysis->sass, begin, depth);
        if (frame.line == section->line &&
            strcmp(wclk_base_name(analysis->sass->files.items[frame.file]), wclk_base_name(section->file)) == 0)
            return depth;
    }
    return WCLK_NOWHERE;
}

/* How many calls, up to `most`, the two were both inlined through. */
static uint32_t shared_depth(const wclk_sass *sass, const wclk_instruction *a, const wclk_instruction *b,
                             uint32_t most) {
    uint32_t depth = 0;
    while (depth < most && depth + 1 < a->frames && depth + 1 < b->frames &&
           frame_at(sass, a, depth).line == frame_at(sass, b, depth).line &&
           frame_at(sass, a, depth).file == frame_at(sass, b, depth).file)
        depth++;
    return depth;
}

static int by_place(const void *left, const void *right) {
    const wclk_source_line *a = left;
    const wclk_source_line *b = right;
    const int order = strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* An instruction counts for its line in the function that has the marker, not for one in a helper that this calls. */
wclk_status wclk_count_lines(const wclk_analysis *analysis, const wclk_section_copy *copy) {
    const wclk_sass *sass = analysis->sass;
    const wclk_instruction *begin = &sass->code.items[copy->marker->begins.at[0]];
    const uint32_t depth = depth_of(analysis, copy);
    wclk_section_code *code = copy->code;
    for (size_t i = 0; i < copy->body.count && depth != WCLK_NOWHERE; i++) {
        const wclk_instruction *it = &sass->code.items[copy->body.items[i]];
        if (it->kind == WCLK_OP_MARKER || it->frames == 0)
            continue;
        const wclk_inline_frame frame = frame_at(sass, it, shared_depth(sass, it, begin, depth));
        WCLK_TRY(WCLK_PUSH(code->lines, (wclk_source_line){sass->files.items[frame.file], frame.line, 1}));
    }
    if (code->lines.count == 0)
        return WCLK_OK;
    wclk_source_line *lines = code->lines.items;
    qsort(lines, code->lines.count, sizeof *lines, by_place);
    size_t last = 0;
    for (size_t i = 1; i < code->lines.count; i++) {
        if (by_place(&lines[last], &lines[i]) == 0)
            lines[last].instructions++;
        else
            lines[++last] = lines[i];
    }
    code->lines.count = last + 1;
    return WCLK_OK;
}

/* Its line in the function where `begin` has its marker, or 0. */
static uint32_t line_beside(const wclk_sass *sass, const wclk_instruction *it, const wclk_instruction *begin,
                            uint32_t depth) {
    if (it->frames == 0 || shared_depth(sass, it, begin, depth) != depth)
        return 0;
    const wclk_inline_frame frame = frame_at(sass, it, depth);
    return frame.file == frame_at(sass, begin, depth).file ? frame.line : 0;
}

static void set_copies_inside(wclk_analysis *analysis, const wclk_section_code *code, bool is_inside) {
    for (size_t i = 0; i < analysis->copies.count; i++)
        if (analysis->copies.items[i].code == code)
            wclk_set_inside(analysis, &analysis->copies.items[i].body, is_inside);
}

void wclk_find_moved_work(wclk_analysis *analysis, const wclk_section_copy *copy) {
    const wclk_sass *sass = analysis->sass;
    const wclk_instruction *begin = &sass->code.items[copy->marker->begins.at[0]];
    const uint32_t depth = depth_of(analysis, copy);
    if (depth == WCLK_NOWHERE)
        return;
    wclk_section_code *code = copy->code;
    const uint32_t first_line = frame_at(sass, begin, depth).line;
    const uint32_t last_line = line_beside(sass, &sass->code.items[copy->marker->end], begin, depth);
    code->has_line_range = last_line > first_line;
    uint32_t work[2] = {0}; /* outside, and inside */
    uint32_t all[2] = {0};
    uint32_t lead = 0;
    set_copies_inside(analysis, code, true);
    for (uint32_t at = 0; at < sass->code.count && code->has_line_range; at++, analysis->flow.steps++) {
        const wclk_instruction *it = &sass->code.items[at];
        const uint32_t line = line_beside(sass, it, begin, depth);
        if (line <= first_line || line >= last_line || it->is_rare || it->kind == WCLK_OP_MARKER ||
            it->kind == WCLK_OP_BRANCH || it->kind == WCLK_OP_SPILL)
            continue;
        all[analysis->is_inside[at]]++;
        work[analysis->is_inside[at]] += it->kind != WCLK_OP_INTEGER;
        if (analysis->is_inside[at])
            continue;
        /* A running vote finds the section that has most of them. */
        code->moved_to = lead == 0 ? wclk_section_at(analysis, at) : code->moved_to;
        lead = code->moved_to == wclk_section_at(analysis, at) ? lead + 1 : lead - 1;
    }
    set_copies_inside(analysis, code, false);
    code->moved_out = (all[0] + code->copies - 1) / code->copies;
    code->has_no_own_line = code->has_line_range && all[1] == 0;
    /* What is lifted out of a loop runs once, and what stays runs many times. */
    code->has_lost_work = !code->has_loop && ((work[0] > work[1] && work[0] >= LEAST_MOVED_WORK) ||
                                              (work[1] == 0 && all[0] > all[1] && all[0] >= LEAST_MOVED_INTEGER));
}
