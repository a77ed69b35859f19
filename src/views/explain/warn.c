#include "views/explain/explain.h"

#include <stdio.h>

/* ptxas leaves a few moves and sums in a section that has lost all its work. */
enum { STRAY_INSTRUCTIONS = 4, PLACE_BYTES = 208 };

static void name_place(char *place, const wclk_catalog *catalog, uint32_t section) {
    if (section == WCLK_UNKNOWN_32)
        (void)snprintf(place, PLACE_BYTES, "no section");
    else
        (void)snprintf(place, PLACE_BYTES, "'%.200s'", catalog->sections.items[section].name);
}

static bool is_emptied(const wclk_section_code *code) {
    const uint32_t own = wclk_own_instructions(code);
    return own == code->kinds[WCLK_OP_INTEGER] && code->body.count <= STRAY_INSTRUCTIONS && code->earlier_loads == 0;
}

static wclk_status warn(const wclk_catalog *catalog, const wclk_section_code *code, bool is_at_floor,
                        wclk_catalog *warnings) {
    const wclk_section *section = &catalog->sections.items[code->section];
    const char *kernel = catalog->kernels.items[section->kernel].alias;
    char place[PLACE_BYTES];
    name_place(place, catalog, code->awaited_in);
    if (code->hasty_loads > 0 && 2 * code->hasty_loads >= code->kinds[WCLK_OP_GLOBAL_LOAD])
        WCLK_TRY(wclk_catalog_add_diagnostic(
            warnings, "loads_in_flight",
            "%.200s: '%.200s' ends with %u load%s in flight, needed just after it. So it reads too short, and the wait "
            "is counted in %s. End it with WCLK_END_AFTER(span, loaded values).",
            kernel, section->name, code->hasty_loads, code->hasty_loads == 1 ? "" : "s", place));
    name_place(place, catalog, code->moved_to);
    if (code->has_lost_work)
        WCLK_TRY(wclk_catalog_add_diagnostic(
            warnings, "moved_work",
            "%.200s: the compiler moved %u instructions of '%.200s' out of it, so their time is counted in %s. Hold "
            "its "
            "inputs with WCLK_PIN after its start, and its results with WCLK_PIN before its end.",
            kernel, code->moved_out, section->name, place));
    if (code->splits_wgmma)
        WCLK_TRY(wclk_catalog_add_diagnostic(
            warnings, "split_wgmma",
            "%.200s: a marker of '%.200s' stands between a wgmma and its commit. The commit becomes a group of its "
            "own, "
            "so a later wait_group waits for work that it would have left in flight. Move the marker past the commit.",
            kernel, section->name));
    if (is_at_floor || code->has_lost_work || !is_emptied(code))
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        warnings, "at_floor",
        "%.200s: '%.200s' has next to no work between its clock reads, so it reads only its warp's wait for a turn. If "
        "it should have more, end it with WCLK_END_AFTER(span, result), and hold its inputs with WCLK_PIN.",
        kernel, section->name);
}

wclk_status wclk_warn_of_code(const wclk_explanation *explanation, uint32_t section, bool is_at_floor,
                              wclk_catalog *warnings) {
    for (size_t i = 0; i < explanation->sections.count; i++)
        if (explanation->sections.items[i].section == section)
            WCLK_TRY(warn(explanation->catalog, &explanation->sections.items[i], is_at_floor, warnings));
    return WCLK_OK;
}
