#include "views/explain/explain.h"

#include <stdio.h>

/* ptxas leaves a few moves and sums in a section that has lost all its work. */
enum { STRAY_INSTRUCTIONS = 4 };

typedef struct quoted {
    char text[208];
} quoted;

typedef struct subject {
    const wclk_catalog *catalog;
    const wclk_section_code *code;
    const char *kernel;
    const char *section;
    wclk_catalog *warnings;
    bool is_rewritten;
} subject;

/* A rewritten kernel has no macros to add to. */
static const char *advice(const subject *it, const char *text) {
    return it->is_rewritten ? "" : text;
}

static quoted place(const subject *it, uint32_t section) {
    quoted name = {"no section"};
    if (section != WCLK_UNKNOWN_32)
        (void)snprintf(name.text, sizeof name.text, "'%.200s'", it->catalog->sections.items[section].name);
    return name;
}

static wclk_status warn_of_loads(const subject *it) {
    const uint32_t loads = it->code->loads_in_flight;
    if (!it->code->has_hasty_load || 2 * loads < it->code->kinds[WCLK_OP_GLOBAL_LOAD])
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        it->warnings, "loads_in_flight",
        "%.200s: '%.200s' ends with %u load%s in flight, needed just after it. So it reads too short, and the wait is "
        "counted in %s.%s",
        it->kernel, it->section, loads, loads == 1 ? "" : "s", place(it, it->code->awaited_in).text,
        advice(it, " End it with WCLK_END_AFTER(span, loaded values)."));
}

static wclk_status warn_of_moves(const subject *it) {
    const wclk_section_code *code = it->code;
    if (code->has_lost_work)
        return wclk_catalog_add_diagnostic(
            it->warnings, "moved_work",
            "%.200s: the compiler moved %u instructions of '%.200s' out of it, so their time is counted in %s.%s",
            it->kernel, code->moved_out, it->section, place(it, code->moved_to).text,
            advice(it,
                   " Hold its inputs with WCLK_PIN after its start, and its results with WCLK_PIN before its end."));
    if (code->guarded_work == 0)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        it->warnings, "maybe_moved_work",
        "%.200s: '%.200s' holds %u arithmetic instructions behind a branch. The compiler moves work there from earlier "
        "sections, such as %s.%s",
        it->kernel, it->section, code->guarded_work, place(it, code->guarded_from).text,
        advice(it, " If it has, hold that work's results with WCLK_PIN. A build with -lineinfo will tell."));
}

static wclk_status warn_of_wgmma(const subject *it) {
    if (!it->code->splits_wgmma)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        it->warnings, "split_wgmma",
        "%.200s: a marker of '%.200s' stands between a wgmma and its commit. The commit becomes a group of its own, so "
        "a later wait_group waits for work that it would have left in flight. Move the marker past the commit.",
        it->kernel, it->section);
}

/* A section with a pin may be there to wait for a value. */
static wclk_status warn_if_emptied(const subject *it) {
    const wclk_section_code *code = it->code;
    const uint32_t own = wclk_own_instructions(code);
    if (own > code->kinds[WCLK_OP_INTEGER] || code->has_pin || code->earlier_loads > 0 ||
        (code->body.count > STRAY_INSTRUCTIONS && !(code->has_no_own_line && code->moved_out > 0)))
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        it->warnings, "at_floor",
        "%.200s: '%.200s' has next to no work between its clock reads, so it reads only its warp's wait for a turn.%s",
        it->kernel, it->section,
        advice(
            it,
            " If it should have more, end it with WCLK_END_AFTER(span, result), and hold its inputs with WCLK_PIN."));
}

wclk_status wclk_warn_of_code(const wclk_explanation *explanation, uint32_t section, bool is_at_floor,
                              wclk_catalog *warnings) {
    const wclk_catalog *catalog = explanation->catalog;
    const wclk_section *row = &catalog->sections.items[section];
    for (size_t i = 0; i < explanation->sections.count; i++) {
        if (explanation->sections.items[i].section != section)
            continue;
        const subject it = {catalog,
                            &explanation->sections.items[i],
                            catalog->kernels.items[row->kernel].name,
                            row->name,
                            warnings,
                            catalog->kernels.items[row->kernel].is_rewritten};
        WCLK_TRY(warn_of_loads(&it));
        WCLK_TRY(warn_of_moves(&it));
        WCLK_TRY(warn_of_wgmma(&it));
        if (!is_at_floor)
            WCLK_TRY(warn_if_emptied(&it));
    }
    return WCLK_OK;
}
