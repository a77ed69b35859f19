#include "views/where/text.h"

#include "table/figure.h"
#include "table/grid.h"
#include "views/where/tables.h"

#include <math.h>
#include <string.h>

enum {
    SHOWN_SNAPSHOTS = 8,
    SHOWN_GROUPS = 10,
    LONGEST_OF_MANY = 3,
    SHOWN_AROUND = 8,
    SHOWN_NEIGHBOURS = 4,
    LANES = 32
};

typedef struct printer {
    FILE *out;
    const wclk_where *where;
    const wclk_catalog *catalog;
    bool all;
    bool colour;
} printer;

#define SAY(p, style, ...) wclk_print_styled((p)->out, (p)->colour, style, __VA_ARGS__)

static void end_line(const printer *p) {
    (void)fputc('\n', p->out);
}

static wclk_figure time_of(double ns) {
    return isnan(ns) ? (wclk_figure){"an unknown time"} : wclk_figure_time(ns, WCLK_UNIT_TIME);
}

static void say_count(const printer *p, int style, uint64_t count, const char *noun) {
    SAY(p, style, "%s", wclk_figure_quantity(count, noun).text);
}

static void say_gpu(const printer *p, int style, uint32_t device) {
    SAY(p, style, "GPU %u", device);
    if (wclk_where_rank(p->where, device) != WCLK_UNKNOWN_32)
        SAY(p, style, " (rank %u)", wclk_where_rank(p->where, device));
}

static bool has_line(const wclk_section *section) {
    return *section->file && section->line != 0 && section->line != WCLK_UNKNOWN_32;
}

static void say_section(const printer *p, int style, const wclk_timed_span *span) {
    const wclk_section *section = &p->catalog->sections.items[span->section];
    SAY(p, style, "`%.200s`", section->name);
    if (has_line(section))
        SAY(p, WCLK_PLAIN, " (%s)", wclk_location_of(section->file, section->line).text);
}

/* "lanes 0-3,7" */
static void say_lanes(const printer *p, int style, uint32_t lanes) {
    const char *before = lanes & (lanes - 1) ? "lanes " : "lane ";
    for (int first = 0, end = 1; first < LANES; first = end++) {
        if (!(lanes >> first & 1))
            continue;
        while (end < LANES && lanes >> end & 1)
            end++;
        SAY(p, style, end - first > 1 ? "%s%d-%d" : "%s%d", before, first, end - 1);
        before = ",";
    }
}

static void say_warp(const printer *p, int style, const wclk_warp_position *position) {
    if (p->catalog->devices.count > 1) {
        say_gpu(p, style, position->snapshot->device);
        SAY(p, style, " ");
    }
    SAY(p, style, "block %u warp %u", position->warp->track.block, position->warp->track.warp);
    if (position->lanes == position->warp->live_lanes)
        return;
    SAY(p, style, " (");
    say_lanes(p, style, position->lanes);
    SAY(p, style, ")");
}

static void say_warp_details(const printer *p, const wclk_warp_position *position) {
    if (position->warp->track.sm != WCLK_UNKNOWN_32)
        SAY(p, WCLK_PLAIN, " · SM %u", position->warp->track.sm);
    if (position->warp->live_lanes == WCLK_ALL_LANES)
        return;
    SAY(p, WCLK_PLAIN, " · only ");
    say_lanes(p, WCLK_PLAIN, position->warp->live_lanes);
    SAY(p, WCLK_PLAIN, " alive");
}

static void say_place(const printer *p, int style, const wclk_warp_position *position) {
    const wclk_timed_span *span = position->innermost ? position->innermost : wclk_position_last_ended(position);
    if (!position->warp->knows_open)
        SAY(p, WCLK_PLAIN, span ? "past " : "past no known span");
    else
        SAY(p, WCLK_PLAIN, position->innermost ? "in " : span ? "in no section, after " : "in no section yet");
    if (span)
        say_section(p, style, span);
}

static void print_headline(const printer *p, const wclk_where_group *group) {
    if (group->count == 1)
        say_warp(p, WCLK_BOLD, group->positions);
    else
        say_count(p, WCLK_BOLD, group->count, "warp");
    if (group->count > 1 && group->is_one_device && p->catalog->devices.count > 1) {
        SAY(p, WCLK_PLAIN, " of ");
        say_gpu(p, WCLK_BOLD, group->positions->snapshot->device);
    }
    SAY(p, WCLK_PLAIN, group->count == 1 ? " is " : " are ");
    say_place(p, WCLK_ACCENT, group->positions);
    wclk_figure shortest = time_of(group->shortest_ns);
    wclk_figure longest = time_of(group->positions->ns);
    SAY(p, WCLK_PLAIN, "%s for ", group->positions->innermost ? "" : ",");
    if (strcmp(shortest.text, longest.text) != 0)
        SAY(p, WCLK_PLAIN, "%s to ", shortest.text);
    SAY(p, WCLK_PLAIN, "%s", longest.text);
    end_line(p);
    if (!group->outlasted)
        return;
    SAY(p, WCLK_ALERT, "    much longer than ");
    say_count(p, WCLK_ALERT, group->outlasted, "other warp");
    SAY(p, WCLK_ALERT, " there%s: %s at most", p->catalog->devices.count > 1 ? " on that GPU" : "",
        time_of(group->outlasted_ns).text);
    end_line(p);
}

static void print_setting(const printer *p, const wclk_where_group *group) {
    const wclk_warp_position *position = group->positions;
    const wclk_timed_span *span = position->innermost;
    for (size_t depth = 0; span && (span = wclk_position_around(position, span)); depth++) {
        if (depth == SHOWN_AROUND && !p->all) {
            (void)fputs("    inside more, which --all lists\n", p->out);
            break;
        }
        SAY(p, WCLK_PLAIN, "    inside ");
        say_section(p, WCLK_PLAIN, span);
        if (group->count == 1)
            SAY(p, WCLK_PLAIN, " for %s", time_of(wclk_ns_of_ps(span->ps)).text);
        end_line(p);
    }
    SAY(p, WCLK_PLAIN, "    kernel %.200s", p->catalog->kernels.items[position->warp->track.kernel].name);
    if (position->warp->track.role < p->catalog->roles.count)
        SAY(p, WCLK_PLAIN, " · role %.200s", p->catalog->roles.items[position->warp->track.role]);
    if (group->count == 1)
        say_warp_details(p, position);
    end_line(p);
}

static wclk_status print_recent(const printer *p, const wclk_warp_position *position, int indent) {
    wclk_grid grid = {.colour = p->colour};
    for (size_t i = 0; i < position->warp->recent_count; i++) {
        const wclk_timed_span *span = wclk_position_recent(position) + i;
        const wclk_section *section = &p->catalog->sections.items[span->section];
        wclk_grid_cell(&grid, WCLK_DIM | WCLK_LEFT, "%s", i ? "" : "last ended");
        wclk_grid_cell(&grid, WCLK_LEFT, "`%.200s`", section->name);
        wclk_grid_cell(&grid, WCLK_LEFT, "%s",
                       has_line(section) ? wclk_location_of(section->file, section->line).text : "");
        wclk_grid_cell(&grid, WCLK_PLAIN, "%s ago", time_of(wclk_where_ns_since_end(position->snapshot, span)).text);
        wclk_grid_cell(&grid, WCLK_LEFT, span->ps ? "took %s" : "%.0s", time_of(wclk_ns_of_ps(span->ps)).text);
        if (span->flags & WCLK_SPAN_HAS_VALUE)
            wclk_grid_cell(&grid, WCLK_LEFT, "value %u", span->value);
        wclk_grid_end_row(&grid);
    }
    return wclk_grid_print(&grid, p->out, indent);
}

static wclk_status print_warps(const printer *p, const wclk_where_group *group, bool is_odd) {
    size_t shown = p->all || group->count <= WCLK_WHERE_FEW_WARPS ? group->count : LONGEST_OF_MANY;
    for (size_t i = 0; i < shown; i++) {
        SAY(p, WCLK_PLAIN, "    ");
        say_warp(p, WCLK_PLAIN, &group->positions[i]);
        SAY(p, WCLK_PLAIN, " for %s", time_of(group->positions[i].ns).text);
        say_warp_details(p, &group->positions[i]);
        end_line(p);
        if (p->all || (i == 0 && is_odd))
            WCLK_TRY(print_recent(p, &group->positions[i], 8));
    }
    if (shown < group->count)
        (void)fprintf(p->out, "    and %s more, none for longer\n", wclk_figure_count(group->count - shown).text);
    return WCLK_OK;
}

/* A waiting warp most likely waits for another warp of its block. */
static void print_neighbours(const printer *p, const wclk_where_group *own) {
    size_t found = 0;
    for (size_t i = 0; i < p->where->groups.count; i++) {
        const wclk_where_group *group = &p->where->groups.items[i];
        size_t count = group == own ? 0 : wclk_where_count_in_block(group, own->positions);
        if (count == 0)
            continue;
        if (found++ == SHOWN_NEIGHBOURS) {
            (void)fprintf(p->out, "    and more, which --block %u lists\n", own->positions->warp->track.block);
            return;
        }
        SAY(p, WCLK_PLAIN, "    block %u also has ", own->positions->warp->track.block);
        say_count(p, WCLK_PLAIN, count, "warp");
        SAY(p, WCLK_PLAIN, " ");
        say_place(p, WCLK_PLAIN, group->positions);
        end_line(p);
    }
}

static void print_suspicion(const printer *p, const wclk_where_group *group) {
    SAY(p, WCLK_ALERT, "    the last on its SM to begin a section");
    if (group->peers) {
        SAY(p, WCLK_ALERT, ". If that is a long one, suspect the SM's ");
        say_count(p, WCLK_ALERT, group->peers, "other warp");
        SAY(p, WCLK_ALERT, " there too");
    }
    end_line(p);
}

static wclk_status print_group(const printer *p, size_t index) {
    const wclk_where_group *group = &p->where->groups.items[index];
    bool is_odd = index == 0 || group->outlasted || group->count <= WCLK_WHERE_FEW_WARPS;
    end_line(p);
    print_headline(p, group);
    if (index == 0 && group->count == 1 && group->positions->is_suspect)
        print_suspicion(p, group);
    print_setting(p, group);
    WCLK_TRY(group->count == 1 ? print_recent(p, group->positions, 4) : print_warps(p, group, is_odd));
    if (is_odd && index < SHOWN_GROUPS)
        print_neighbours(p, group);
    return WCLK_OK;
}

/* The largest group is always shown, to compare the rare ones with. */
static wclk_status print_groups(const printer *p) {
    size_t count = p->where->groups.count;
    size_t hidden = p->all || count <= SHOWN_GROUPS ? 0 : count - SHOWN_GROUPS;
    for (size_t i = 0; i + 1 < count - hidden; i++)
        WCLK_TRY(print_group(p, i));
    if (hidden) {
        end_line(p);
        say_count(p, WCLK_DIM, hidden, "more group");
        SAY(p, WCLK_DIM, ", which --all lists");
        end_line(p);
    }
    return count ? print_group(p, count - 1) : WCLK_OK;
}

static void print_snapshot(const printer *p, const wclk_where_snapshot *snapshot) {
    say_gpu(p, WCLK_PLAIN, snapshot->device);
    SAY(p, WCLK_PLAIN, ": ");
    if (!snapshot->cause) {
        (void)fputs("no snapshot\n", p->out);
        return;
    }
    say_count(p, WCLK_PLAIN, snapshot->warps.count, "running warp");
    SAY(p, WCLK_PLAIN, " seen at the ");
    SAY(p, WCLK_BOLD, "%.200s", snapshot->cause);
    if (snapshot->earlier)
        SAY(p, WCLK_PLAIN, ", the last of %s snapshots", wclk_figure_count(snapshot->earlier + 1).text);
    end_line(p);
}

static bool is_fault(const wclk_where_snapshot *snapshot) {
    return wclk_where_has_cause(snapshot, "fault") || wclk_where_has_cause(snapshot, "assert");
}

/* Among many GPUs, those that faulted and then those that gave nothing are the ones to name. */
static void print_snapshots(const printer *p) {
    size_t shown = 0;
    for (int urgency = 2; urgency >= 0; urgency--)
        for (size_t i = 0; i < p->where->snapshots.count && (p->all || shown < SHOWN_SNAPSHOTS); i++) {
            const wclk_where_snapshot *snapshot = &p->where->snapshots.items[i];
            if (urgency != (is_fault(snapshot) ? 2 : !snapshot->cause))
                continue;
            print_snapshot(p, snapshot);
            shown++;
        }
    if (shown < p->where->snapshots.count)
        (void)fprintf(p->out, "and %zu more, which --all lists\n", p->where->snapshots.count - shown);
}

static void print_caveats(const printer *p) {
    uint64_t left_out = 0;
    bool has_fault = false;
    bool has_assert = false;
    for (size_t i = 0; i < p->where->snapshots.count; i++) {
        left_out += p->where->snapshots.items[i].left_out_warps;
        has_fault |= wclk_where_has_cause(&p->where->snapshots.items[i], "fault");
        has_assert |= wclk_where_has_cause(&p->where->snapshots.items[i], "assert");
    }
    if (left_out) {
        SAY(p, WCLK_ALERT, "Left out: ");
        say_count(p, WCLK_ALERT, left_out, "warp");
        SAY(p, WCLK_ALERT, ", because two wrote to one place after pre-emption. The odd one may be missing.");
        end_line(p);
    }
    if (p->where->is_filtered)
        (void)fprintf(p->out, "The filters leave %s.\n", wclk_figure_count(p->where->warps).text);
    if (p->where->lacks_open)
        (void)fputs("Of a warp that is past a span, only the spans that it ended are known. -DWCLK_FLIGHT shows open "
                    "sections.\n",
                    p->out);
    if (p->where->warps == 0)
        (void)fputs("Only kernels with markers are seen, and after a fault only those built with -DWCLK_FLIGHT.\n",
                    p->out);
    else if (has_fault || has_assert)
        (void)fprintf(p->out,
                      "CUDA does not say which warp faulted. Suspect %s.\nTimes end at the GPU's last sign of life.\n",
                      has_fault ? "the SM that stopped first, and there the last warp to begin a section"
                                : "the one that has stood longest");
}

wclk_status wclk_where_write_text(FILE *out, const wclk_where *where, bool all, bool colour) {
    const printer p = {out, where, &where->recording->catalog, all, colour};
    print_snapshots(&p);
    print_caveats(&p);
    return print_groups(&p);
}
