#include "ring/repeats.h"

#include <stdlib.h>

/* Beyond a boundary's stated error: enough doubt for a warp in another slot to outweigh it. */
enum { LATE_BOUNDARY_NS = 8000 };

typedef struct wclk_kernel_history {
    wclk_expired_launch expired; /* its latest, until the grid id comes again; zeroed if there is none */
    uint64_t still_passes;       /* when that expired */
    bool enters_once;            /* as each warp did in the last launch that is sure to have been replayed */
} kernel_history;

wclk_status wclk_repeats_prepare(wclk_repeats *repeats, uint32_t sm_count) {
    const size_t count = (size_t)sm_count * WCLK_ARENA_KINDS * WCLK_SLOTS_AN_SM;
    if (!repeats->occupants && (repeats->occupants = calloc(count, sizeof *repeats->occupants)))
        repeats->occupant_count = count;
    if (!repeats->histories)
        repeats->histories = calloc(WCLK_KERNEL_NUMBERS, sizeof *repeats->histories);
    return repeats->occupants && repeats->histories ? WCLK_OK : wclk_out_of_memory();
}

void wclk_repeats_free(wclk_repeats *repeats) {
    for (size_t i = 0; i < repeats->occupant_count; i++)
        free(repeats->occupants[i].entries.items);
    free(repeats->occupants);
    free(repeats->histories);
    *repeats = (wclk_repeats){0};
}

static bool has_boundary_in(const wclk_replay_hints *hints, uint64_t from_ns, uint64_t to_ns) {
    size_t low = 0;
    for (size_t high = hints->boundary_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (hints->boundaries_ns[middle] < from_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low < hints->boundary_count && hints->boundaries_ns[low] <= to_ns;
}

bool wclk_hints_hold_boundary(const wclk_replay_hints *hints, uint64_t from_ns, uint64_t to_ns) {
    return to_ns >= from_ns + 2 * hints->error_ns &&
           has_boundary_in(hints, from_ns + hints->error_ns, to_ns - hints->error_ns);
}

bool wclk_hints_may_follow(const wclk_replay_hints *hints, uint64_t ns) {
    return hints->boundary_count > 0 && hints->boundaries_ns[hints->boundary_count - 1] + hints->error_ns >= ns;
}

/* Whether a graph's launch may have ended between this one's start and so long after the gap. */
static bool is_near_boundary(const wclk_replay_hints *hints, const wclk_idle_gap *gap, uint64_t margin_ns) {
    return has_boundary_in(hints, gap->launch_start_ns, gap->to_ns + hints->error_ns + margin_ns);
}

/* Whether the host knows that the launch went on after the gap. */
static bool is_within_launch(const wclk_replay_hints *hints, const wclk_idle_gap *gap, uint64_t margin_ns) {
    return hints->has_all_boundaries && (gap->is_covered || gap->to_ns < gap->from_ns + WCLK_WRAP_GAP_NS) &&
           !is_near_boundary(hints, gap, margin_ns);
}

/* A warp that enters again is where it was, unless it was pre-empted. That is allowed for where a loop is likely. */
static bool shows_replay(const wclk_site *site, const wclk_replay_hints *hints, const wclk_idle_gap *gap) {
    return gap->has_displaced_repeat && !(site->is_in_device_function &&
                                          (gap->follows_moved_warps || is_within_launch(hints, gap, LATE_BOUNDARY_NS)));
}

static void assume(const wclk_repeats *repeats, const wclk_sites *sites, const wclk_kernel_sites *kernel,
                   wclk_assumption assumed) {
    if (!repeats->histories[kernel->number].enters_once ||
        wclk_sites_numbered(sites, kernel->number)->is_in_device_function)
        sites->catalog->kernels.items[kernel->kernel].ambiguous_calls |= assumed;
}

bool wclk_repeats_judge(wclk_repeats *repeats, const wclk_sites *sites, const wclk_replay_hints *hints,
                        const wclk_idle_gap *gap) {
    const wclk_site *site = wclk_sites_numbered(sites, gap->kernel->number);
    kernel_history *history = &repeats->histories[gap->kernel->number];
    /* The rewriter puts its WCLK_KERNEL before any loop. */
    if (wclk_hints_hold_boundary(hints, gap->from_ns, gap->to_ns) || shows_replay(site, hints, gap) ||
        (gap->has_repeat && site->is_rewritten)) {
        history->enters_once = !gap->follows_repeats;
        return true;
    }
    if (!gap->has_repeat || is_within_launch(hints, gap, 0))
        return false;
    /* An unfinished warp is running: had it left by a PTX exit, a replay would have ended it by taking its slot. */
    if (gap->follows_unfinished_warps && !gap->has_displaced_repeat && !history->enters_once)
        return false;
    const bool is_replay = history->enters_once || !site->is_in_device_function ||
                           (!gap->follows_repeats && is_near_boundary(hints, gap, 0));
    assume(repeats, sites, gap->kernel, is_replay ? WCLK_ASSUMED_REPLAY : WCLK_ASSUMED_LOOP);
    return is_replay;
}

void wclk_repeats_note_expiry(wclk_repeats *repeats, const wclk_kernel_sites *kernel, wclk_expired_launch launch) {
    repeats->histories[kernel->number].expired = launch;
    repeats->histories[kernel->number].still_passes = repeats->still_passes;
}

void wclk_repeats_check_launch(wclk_repeats *repeats, const wclk_sites *sites, const wclk_replay_hints *hints,
                               const wclk_new_launch *launch) {
    kernel_history *history = &repeats->histories[launch->kernel->number];
    const wclk_expired_launch before = history->expired;
    if (before.start_ns == 0 || before.grid != launch->grid || history->still_passes != repeats->still_passes)
        return;
    history->expired = (wclk_expired_launch){0};
    if (wclk_is_displaced(launch->least_previous_entry_ns, before.start_ns) ||
        wclk_hints_hold_boundary(hints, before.end_ns, launch->start_ns) ||
        wclk_sites_numbered(sites, launch->kernel->number)->is_rewritten)
        history->enters_once = !before.has_repeats;
    else
        assume(repeats, sites, launch->kernel, WCLK_ASSUMED_LATE_REPLAY);
}
