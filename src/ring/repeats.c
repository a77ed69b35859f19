#include "ring/repeats.h"

#include <stdlib.h>

enum {
    LATE_BOUNDARY_NS = 8000, /* beyond its stated error: enough doubt for a warp in another slot to outweigh it */
    NAMED_KERNELS = 16,
    KERNEL_NAME_BYTES = 200
};

typedef enum assumption { LOOP, REPLAY, LATE_REPLAY, ASSUMPTIONS } assumption;

static const char *const assumption_texts[ASSUMPTIONS] = {
    [LOOP] = "and nothing showed whether a loop or a graph's replay brought them. They were counted as one call, since "
             "it is in a device function. If a graph replays it, there are too few calls and they read long. To be "
             "sure, put it at the top of the __global__ function and pass a wclk_ctx.",
    [REPLAY] =
        "and nothing showed whether a loop or a graph's replay brought them. They were counted as replays. If it "
        "is in a loop, there are too many calls and they read short: put it before the loop.",
    [LATE_REPLAY] =
        "so long that their call had been closed. They were counted as another, as for a graph's replay. If "
        "it is in a loop, there are too many calls and they read short: put it before the loop."};

typedef struct wclk_kernel_history {
    wclk_expired_launch expired; /* its latest, until the grid id comes again; zeroed if there is none */
    uint64_t still_passes;       /* when that expired */
    bool enters_once;            /* as each warp did in the last launch that is sure to have been replayed */
    bool was_warned[ASSUMPTIONS];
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

static wclk_status warn(wclk_repeats *repeats, const wclk_sites *sites, const wclk_kernel_sites *kernel,
                        assumption assumed) {
    kernel_history *history = &repeats->histories[kernel->number];
    const bool is_safe = history->enters_once && !wclk_sites_numbered(sites, kernel->number)->is_in_device_function;
    if (is_safe || history->was_warned[assumed])
        return WCLK_OK;
    history->was_warned[assumed] = true;
    const wclk_kernel *row = &sites->catalog->kernels.items[kernel->kernel];
    const char *name = *row->label ? row->label : row->name;
    return wclk_catalog_add_diagnostic(
        sites->catalog, "ambiguous_calls", "%.*s: warps entered WCLK_KERNEL again after a pause, %s", KERNEL_NAME_BYTES,
        ++repeats->warnings > NAMED_KERNELS ? "Other kernels" : name, assumption_texts[assumed]);
}

wclk_status wclk_repeats_judge(wclk_repeats *repeats, const wclk_sites *sites, const wclk_replay_hints *hints,
                               const wclk_idle_gap *gap, bool *is_replay) {
    const wclk_site *site = wclk_sites_numbered(sites, gap->kernel->number);
    kernel_history *history = &repeats->histories[gap->kernel->number];
    /* The rewriter puts its WCLK_KERNEL before any loop. */
    *is_replay = wclk_hints_hold_boundary(hints, gap->from_ns, gap->to_ns) || shows_replay(site, hints, gap) ||
                 (gap->has_repeat && site->is_rewritten);
    if (*is_replay)
        history->enters_once = !gap->follows_repeats;
    if (*is_replay || !gap->has_repeat || is_within_launch(hints, gap, 0))
        return WCLK_OK;
    /* An unfinished warp is running: had it left by a PTX exit, a replay would have ended it by taking its slot. */
    if (gap->follows_unfinished_warps && !gap->has_displaced_repeat && !history->enters_once)
        return WCLK_OK;
    *is_replay = history->enters_once || !site->is_in_device_function ||
                 (!gap->follows_repeats && is_near_boundary(hints, gap, 0));
    return warn(repeats, sites, gap->kernel, *is_replay ? REPLAY : LOOP);
}

void wclk_repeats_note_expiry(wclk_repeats *repeats, const wclk_kernel_sites *kernel, wclk_expired_launch launch) {
    repeats->histories[kernel->number].expired = launch;
    repeats->histories[kernel->number].still_passes = repeats->still_passes;
}

wclk_status wclk_repeats_check_launch(wclk_repeats *repeats, const wclk_sites *sites, const wclk_replay_hints *hints,
                                      const wclk_new_launch *launch) {
    kernel_history *history = &repeats->histories[launch->kernel->number];
    const wclk_expired_launch before = history->expired;
    if (before.start_ns == 0 || before.grid != launch->grid || history->still_passes != repeats->still_passes)
        return WCLK_OK;
    history->expired = (wclk_expired_launch){0};
    if (wclk_is_displaced(launch->least_previous_entry_ns, before.start_ns) ||
        wclk_hints_hold_boundary(hints, before.end_ns, launch->start_ns) ||
        wclk_sites_numbered(sites, launch->kernel->number)->is_rewritten) {
        history->enters_once = !before.has_repeats;
        return WCLK_OK;
    }
    return warn(repeats, sites, launch->kernel, LATE_REPLAY);
}
