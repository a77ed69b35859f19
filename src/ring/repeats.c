#include "ring/repeats.h"

#include <stdlib.h>

enum {
    STRAY_BOUNDARY_NS = 8000, /* beyond its stated error: enough doubt for a warp in another slot to outweigh it */
    PREEMPTION_NS = 100000    /* to save a context, run another and restore the first takes longer */
};

/* What a gap is. The values are also weights of evidence, so two likely replays count as one that is sure. */
typedef enum gap_reading { SAME_LAUNCH = -1, UNKNOWN, LIKELY_REPLAY, SURE_REPLAY } gap_reading;

typedef struct wclk_kernel_history {
    wclk_expired_launch expired; /* its latest, until the grid id comes again; zeroed if there is none */
    uint64_t still_passes;       /* when that expired */
    uint64_t replay_weight;      /* the sum of its gaps' readings */
    uint32_t assumed;            /* each wclk_assumption that is safe unless it loops */
    bool has_looped;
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

static bool has_boundary_in(const wclk_replay_hints *hints, uint64_t from_ns, uint64_t to_ns, bool may_be_shared) {
    size_t low = 0;
    for (size_t high = hints->boundary_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (hints->boundaries[middle].ns < from_ns)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < hints->boundary_count && hints->boundaries[low].ns <= to_ns; low++)
        if (may_be_shared || !hints->boundaries[low].is_shared)
            return true;
    return false;
}

static bool holds_boundary(const wclk_replay_hints *hints, uint64_t from_ns, uint64_t to_ns, bool may_be_shared) {
    return to_ns >= from_ns + 2 * hints->error_ns &&
           has_boundary_in(hints, from_ns + hints->error_ns, to_ns - hints->error_ns, may_be_shared);
}

bool wclk_hints_part(const wclk_replay_hints *hints, uint64_t from_ns, uint64_t to_ns) {
    return holds_boundary(hints, from_ns, to_ns, false);
}

bool wclk_hints_exclude_replay(const wclk_replay_hints *hints, const wclk_kernel_sites *kernel, uint64_t from_ns,
                               uint64_t to_ns) {
    return !wclk_hints_allow_graph(hints, kernel->number) ||
           (hints->has_all_boundaries && !has_boundary_in(hints, from_ns, to_ns, true));
}

/* Whether the host knows that the launch went on after the gap. A warp in another slot widens the margin around
 * boundaries, unless this looks like the pre-emption of a loop. */
static bool is_within_launch(const kernel_history *history, const wclk_replay_hints *hints, const wclk_idle_gap *gap) {
    uint64_t from_ns = gap->launch_start_ns;
    uint64_t to_ns = gap->to_ns + hints->error_ns;
    if (gap->has_displaced_repeat && !(history->has_looped && gap->to_ns >= gap->from_ns + PREEMPTION_NS)) {
        const uint64_t earliest_ns = gap->from_ns - hints->error_ns - STRAY_BOUNDARY_NS;
        from_ns = earliest_ns < from_ns ? earliest_ns : from_ns;
        to_ns += STRAY_BOUNDARY_NS;
    }
    return (gap->to_ns < gap->from_ns + WCLK_WRAP_GAP_NS || wclk_hints_exclude_wrap(hints, gap->calls_before)) &&
           wclk_hints_exclude_replay(hints, gap->kernel, from_ns, to_ns);
}

/* At any time in the launch: a warp that is moved within one entry shows that only at its next. */
static bool may_follow_preemption(const wclk_replay_hints *hints, const wclk_idle_gap *gap) {
    return (gap->follows_moved_warps || gap->to_ns >= gap->launch_start_ns + PREEMPTION_NS) &&
           !wclk_hints_part(hints, gap->launch_start_ns, gap->to_ns);
}

static gap_reading read_gap(const wclk_site *site, const kernel_history *history, const wclk_replay_hints *hints,
                            const wclk_idle_gap *gap) {
    if (wclk_hints_part(hints, gap->from_ns, gap->to_ns))
        return SURE_REPLAY;
    /* If all ends are marked, no two graphs have overlapped. So only a direct launch can run across a boundary. */
    const bool has_own_boundary = hints->has_all_boundaries && hints->is_in_graph &&
                                  hints->is_in_graph[gap->kernel->number] &&
                                  holds_boundary(hints, gap->from_ns, gap->to_ns, true);
    if (!gap->has_repeat)
        return has_own_boundary ? UNKNOWN : SAME_LAUNCH;
    /* The rewriter puts its WCLK_KERNEL before any loop, and only pre-emption takes a warp out of its slot. */
    if (site->is_rewritten || (gap->has_displaced_repeat && !may_follow_preemption(hints, gap)))
        return SURE_REPLAY;
    if (is_within_launch(history, hints, gap))
        return SAME_LAUNCH;
    if (gap->has_displaced_repeat)
        return site->is_in_device_function && gap->follows_moved_warps ? UNKNOWN : LIKELY_REPLAY;
    return has_own_boundary && !history->has_looped ? LIKELY_REPLAY : UNKNOWN;
}

static bool enters_once(const kernel_history *history) {
    return !history->has_looped && history->replay_weight >= SURE_REPLAY;
}

static void flag(const wclk_sites *sites, const wclk_kernel_sites *kernel, uint32_t assumed) {
    sites->catalog->kernels.items[kernel->kernel].ambiguous_calls |= assumed;
}

/* Ordinary replays that lie far apart are only likely, so those draw a warning only once their kernel has looped. */
static void note_replay(kernel_history *history, const wclk_sites *sites, const wclk_kernel_sites *kernel,
                        gap_reading reading, wclk_assumption assumed) {
    history->replay_weight += (uint64_t)reading;
    if (reading == SURE_REPLAY)
        return;
    history->assumed |= assumed;
    const bool is_likely =
        reading == LIKELY_REPLAY || (enters_once(history) && !wclk_sites_is_in_device_function(sites, kernel->number));
    if (history->has_looped || !is_likely)
        flag(sites, kernel, assumed);
}

void wclk_repeats_note_loop(wclk_repeats *repeats, const wclk_sites *sites, const wclk_kernel_sites *kernel) {
    repeats->histories[kernel->number].has_looped = true;
    flag(sites, kernel, repeats->histories[kernel->number].assumed);
}

bool wclk_repeats_has_looped(const wclk_repeats *repeats, const wclk_kernel_sites *kernel) {
    return repeats->histories[kernel->number].has_looped;
}

bool wclk_repeats_judge(wclk_repeats *repeats, const wclk_sites *sites, const wclk_replay_hints *hints,
                        const wclk_idle_gap *gap) {
    const wclk_site *site = wclk_sites_numbered(sites, gap->kernel->number);
    kernel_history *history = &repeats->histories[gap->kernel->number];
    const gap_reading reading = read_gap(site, history, hints, gap);
    if (reading == SAME_LAUNCH)
        return false;
    if (reading == UNKNOWN && !enters_once(history)) {
        /* An unfinished warp is running: had it left by a PTX exit, a replay would have ended it by taking its slot. */
        if (gap->follows_unfinished_warps && !gap->has_displaced_repeat)
            return false;
        if (site->is_in_device_function &&
            (history->has_looped ||
             !has_boundary_in(hints, gap->launch_start_ns, gap->to_ns + hints->error_ns, false))) {
            flag(sites, gap->kernel, WCLK_ASSUMED_LOOP);
            return false;
        }
    }
    note_replay(history, sites, gap->kernel, reading, WCLK_ASSUMED_REPLAY);
    return true;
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
    const wclk_idle_gap gap = {.kernel = launch->kernel,
                               .launch_start_ns = before.start_ns,
                               .from_ns = before.end_ns,
                               .to_ns = launch->start_ns,
                               .calls_before = before.calls_before,
                               .has_repeat = true,
                               .has_displaced_repeat =
                                   wclk_is_displaced(launch->least_previous_entry_ns, before.start_ns)};
    const gap_reading reading = read_gap(wclk_sites_numbered(sites, launch->kernel->number), history, hints, &gap);
    if (reading == SAME_LAUNCH)
        wclk_repeats_note_loop(repeats, sites, launch->kernel);
    note_replay(history, sites, launch->kernel, reading == SAME_LAUNCH ? UNKNOWN : reading, WCLK_ASSUMED_LATE_REPLAY);
}
