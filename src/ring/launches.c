#include "ring/launches.h"

#include "core/order.h"
#include "ring/sort.h"

#include <stdlib.h>
#include <string.h>

enum {
    MARKED_WARPS = 1 << 16,         /* a grid starts with its first blocks, so those show a replay first */
    RETURN_NS = 10000000,           /* a warp may enter a WCLK_KERNEL's block again, but is not waited for any longer */
    PATIENT_RETURN_NS = 1000000000, /* unless the host can tell that from a replay */
    MOST_OPEN_LAUNCHES = 4096
};

static wclk_status begin_launch(wclk_launches *launches, const wclk_warp_run *warp, wclk_open_launch **begun) {
    WCLK_TRY(WCLK_RESERVE(launches->open, launches->open.count + 1));
    wclk_open_launch *open = malloc(sizeof *open);
    if (!open)
        return wclk_out_of_memory();
    *open = (wclk_open_launch){.kernel = warp->kernel,
                               .next_of_grid = launches->by_grid[warp->id.grid],
                               .tally.lowest_warp = UINT64_MAX,
                               .tally.least_previous_entry_ns = UINT64_MAX,
                               .calls_before = launches->launch_calls,
                               .grid = warp->id.grid};
    memset(&open->tally.launch, 0xff, sizeof open->tally.launch);
    open->tally.launch.kernel = warp->kernel->kernel;
    open->tally.launch.end_ns = open->tally.launch.warps = 0;
    *begun = launches->by_grid[warp->id.grid] = launches->open.items[launches->open.count++] = open;
    return WCLK_OK;
}

static void unlist(wclk_launches *launches, const wclk_open_launch *open) {
    wclk_open_launch **link = &launches->by_grid[open->grid];
    while (*link != open)
        link = &(*link)->next_of_grid;
    *link = open->next_of_grid;
}

static void read_shape(const wclk_record *shape, wclk_launch *launch) {
    launch->grid[0] = shape->word[0];
    launch->grid[1] = shape->word[2] & 0xffff;
    launch->grid[2] = shape->word[2] >> 16;
    launch->block[0] = shape->word[1] % (1U << WCLK_SHAPE_Y_SHIFT);
    launch->block[1] = (shape->word[1] & 0xffffff) >> WCLK_SHAPE_Y_SHIFT;
    launch->block[2] = shape->word[3] >> 16;
}

static void stretch(wclk_open_launch *open, const wclk_warp_run *warp) {
    wclk_launch *launch = &open->tally.launch;
    launch->end_ns = warp->end_ns > launch->end_ns ? warp->end_ns : launch->end_ns;
    open->is_active |= !warp->launch || warp->first_segment != WCLK_NO_SEGMENT || warp->is_over;
    const bool is_partial = wclk_lacks_an_end(warp);
    open->tally.partial_warps += is_partial;
    open->tally.partial_warps -= warp->was_partial;
    open->tally.may_lack_spans |= warp->may_lack_spans || is_partial;
    open->tally.has_moved_warps |= warp->is_moved;
    open->tally.has_unfinished_warps |= !warp->has_exit && (!warp->is_over || warp->is_cut_short);
    open->tally.has_new_absence |= warp->is_absent;
    if (warp->shape)
        read_shape(warp->shape, launch);
}

static uint64_t place_in_grid(const wclk_warp_run *warp) {
    return (uint64_t)warp->id.block * 32 + warp->id.warp;
}

static bool has_seen(const wclk_open_launch *open, uint64_t place) {
    return place / 64 < open->seen.count ? open->seen.items[place / 64] >> place % 64 & 1
                                         : place == open->tally.lowest_warp;
}

static wclk_status mark_seen(wclk_open_launch *open, uint64_t place) {
    open->tally.distinct_warps += !has_seen(open, place);
    if (place >= MARKED_WARPS) {
        open->tally.lowest_warp = place < open->tally.lowest_warp ? place : open->tally.lowest_warp;
        return WCLK_OK;
    }
    WCLK_TRY(WCLK_RESERVE(open->seen, place / 64 + 1));
    while (open->seen.count <= place / 64)
        open->seen.items[open->seen.count++] = 0;
    open->seen.items[place / 64] |= UINT64_C(1) << place % 64;
    return WCLK_OK;
}

/* The first warp may be read a pass after others, and one of the replay before may be too. */
static void join(wclk_open_launch *open, wclk_warp_run *warp) {
    if (warp->start_ns >= open->previous_end_ns)
        open->tally.launch.start_ns = wclk_min(open->tally.launch.start_ns, warp->start_ns);
    stretch(open, warp);
    open->tally.launch.warps++;
    if (warp->previous_entry_ns < open->tally.least_previous_entry_ns)
        open->tally.least_previous_entry_ns = warp->previous_entry_ns;
    warp->launch = open;
    warp->recent = NULL;
}

typedef WCLK_ARRAY(wclk_warp_run *) warp_list;

static uint64_t start_key(const void *item) {
    return (*(wclk_warp_run *const *)item)->start_ns;
}

/* The arrivals of one kernel and grid id by their starts, on their way into launches. */
typedef struct parting {
    wclk_launches *launches;
    const wclk_sites *sites;
    const wclk_replay_hints *hints;
    warp_list list;
} parting;

static uint64_t least_gap_ns(const parting *p, const wclk_open_launch *open) {
    return wclk_hints_allow_graph(p->hints, open->kernel->number) ? WCLK_REPLAY_GAP_NS : WCLK_WRAP_GAP_NS;
}

/* Replays never overlap, so one can begin only where no warp is running. Gives the next such place after `first`. */
static size_t find_next_gap(const parting *p, const wclk_open_launch *open, size_t first) {
    uint64_t busy_until_ns = open->tally.launch.end_ns;
    for (size_t i = first; i < p->list.count; i++) {
        const wclk_warp_run *warp = p->list.items[i];
        if (i > first && (warp->start_ns >= busy_until_ns + least_gap_ns(p, open) ||
                          wclk_hints_part(p->hints, busy_until_ns, warp->start_ns)))
            return i;
        busy_until_ns = warp->end_ns > busy_until_ns ? warp->end_ns : busy_until_ns;
    }
    return p->list.count;
}

/* What is known of the time before the warps from `first` to `end`. */
static wclk_idle_gap describe_gap(const parting *p, const wclk_open_launch *open, size_t first, size_t end) {
    const wclk_launch_tally *tally = &open->tally;
    wclk_idle_gap gap = {.kernel = open->kernel,
                         .launch_start_ns = tally->launch.start_ns,
                         .from_ns = tally->launch.end_ns,
                         .to_ns = p->list.items[first]->start_ns,
                         .calls_before = open->calls_before,
                         .follows_moved_warps = tally->has_moved_warps,
                         .follows_unfinished_warps = tally->has_unfinished_warps};
    const bool is_long = gap.to_ns >= gap.from_ns + least_gap_ns(p, open);
    for (size_t i = first; is_long && i < end && !gap.has_displaced_repeat; i++) {
        const wclk_warp_run *warp = p->list.items[i];
        if (!has_seen(open, place_in_grid(warp)))
            continue;
        gap.has_repeat = true;
        gap.has_displaced_repeat = wclk_is_displaced(warp->previous_entry_ns, gap.launch_start_ns);
    }
    return gap;
}

static wclk_status part_replays(parting *p, wclk_open_launch *open) {
    warp_list *list = &p->list;
    list->count = 0;
    for (wclk_warp_run *warp = open->arrivals; warp; warp = warp->next_arrival)
        WCLK_TRY(WCLK_PUSH(*list, warp));
    WCLK_TRY(wclk_sort((void *)list->items, list->count, sizeof(wclk_warp_run *), (wclk_sort_key[]){start_key}, 1));
    for (size_t next = 0; next < list->count;) {
        const size_t end = find_next_gap(p, open, next);
        bool is_replay = false;
        if (open->tally.launch.warps > 0) {
            const wclk_idle_gap gap = describe_gap(p, open, next, end);
            is_replay = wclk_repeats_judge(&p->launches->repeats, p->sites, p->hints, &gap);
        }
        if (is_replay) {
            const uint64_t end_ns = wclk_min(open->tally.launch.end_ns, list->items[next]->start_ns);
            unlist(p->launches, open);
            open->is_replayed = true;
            WCLK_TRY(begin_launch(p->launches, list->items[next], &open));
            open->previous_end_ns = end_ns;
        }
        /* Only a second entry in one slot shows a loop: a warp that was given up may come again. */
        bool has_looped = false;
        for (; next < end; next++) {
            WCLK_TRY(mark_seen(open, place_in_grid(list->items[next])));
            join(open, list->items[next]);
            has_looped |= !wclk_is_displaced(list->items[next]->previous_entry_ns, open->tally.launch.start_ns);
        }
        if (has_looped)
            wclk_repeats_note_loop(&p->launches->repeats, p->sites, open->kernel);
    }
    return WCLK_OK;
}

/* A pass may bring millions of warps, and nearly all are of launches without replays. So each joins its launch at once,
 * in the order of memory, and that is undone where it proves wrong. */
static wclk_status admit(wclk_launches *launches, wclk_warp_run *warp, const wclk_replay_hints *hints) {
    wclk_open_launch *open = launches->by_grid[warp->id.grid];
    while (open && open->kernel != warp->kernel)
        open = open->next_of_grid;
    if (!open)
        WCLK_TRY(begin_launch(launches, warp, &open));
    if (!open->has_arrivals)
        open->before_arrivals = open->tally;
    open->has_arrivals = warp->is_new = true;
    warp->is_marked = !has_seen(open, place_in_grid(warp));
    open->may_repeat |= !warp->is_marked || hints->boundary_count > 0;
    join(open, warp);
    return mark_seen(open, place_in_grid(warp));
}

static void list_again(wclk_warp_run *warp) {
    wclk_open_launch *open = warp->launch;
    if (warp->is_marked && place_in_grid(warp) < MARKED_WARPS)
        open->seen.items[place_in_grid(warp) / 64] &= ~(UINT64_C(1) << place_in_grid(warp) % 64);
    warp->launch = NULL;
    warp->next_arrival = open->arrivals;
    open->arrivals = warp;
}

static wclk_status part_all_replays(wclk_launches *launches, const wclk_sites *sites, wclk_sm *sms, uint32_t sm_count,
                                    const wclk_replay_hints *hints) {
    bool may_repeat = false;
    for (size_t i = 0; i < launches->open.count; i++)
        may_repeat |= launches->open.items[i]->may_repeat;
    for (wclk_sm *sm = sms; may_repeat && sm < sms + sm_count; sm++)
        for (size_t i = 0; i < sm->warps.count; i++)
            if (sm->warps.items[i].is_new && sm->warps.items[i].launch->may_repeat)
                list_again(&sm->warps.items[i]);
    parting p = {launches, sites, hints, .list.count = 0};
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < launches->open.count && status == WCLK_OK; i++) {
        wclk_open_launch *open = launches->open.items[i];
        if (!open->arrivals)
            continue;
        open->tally = open->before_arrivals;
        status = part_replays(&p, open);
        open->arrivals = NULL;
    }
    free((void *)p.list.items);
    return status;
}

static uint64_t launch_key(const void *item) {
    return (*(wclk_open_launch *const *)item)->tally.launch.start_ns;
}

static wclk_status number_by_start(wclk_launches *launches, size_t first_new, wclk_launch_count *count) {
    if (first_new == launches->open.count)
        return WCLK_OK;
    WCLK_TRY(wclk_sort((void *)(launches->open.items + first_new), launches->open.count - first_new,
                       sizeof(wclk_open_launch *), (wclk_sort_key[]){launch_key}, 1));
    for (size_t i = first_new; i < launches->open.count; i++) {
        wclk_open_launch *open = launches->open.items[i];
        open->tally.launch.number = count->seen++;
        open->is_wanted = wclk_launch_is_wanted(count, open->tally.launch.number);
        count->kept += open->is_wanted;
        if (open->tally.launch.start_ns > launches->latest_start_ns)
            launches->latest_start_ns = open->tally.launch.start_ns;
    }
    return WCLK_OK;
}

/* A replay shows that a warp has left. But the rings of lanes that ran no exit may be yet to be read. */
static void count_running(wclk_warp_run *warp) {
    warp->is_over = warp->launch->is_replayed && warp->has_exit && wclk_has_all_exits(warp);
    warp->has_exit &= !warp->is_over || !warp->may_lack_exit;
    warp->launch->running_warps += !warp->is_over;
}

static bool had_begun(const wclk_open_launch *open, const wclk_moved_exit *exit) {
    return open->grid == exit->grid && open->kernel == exit->kernel && open->tally.launch.start_ns <= exit->ns;
}

/* Its launch is the last to have begun, since replays never overlap. They are in the order of their starts. */
static void take_moved_exit(const wclk_launches *launches, const wclk_moved_exit *exit) {
    size_t end = launches->open.count;
    while (end > 0 && !had_begun(launches->open.items[end - 1], exit))
        end--;
    if (end == 0)
        return;
    wclk_open_launch *open = launches->open.items[end - 1];
    if (exit->ns > open->tally.launch.end_ns)
        open->tally.launch.end_ns = exit->ns;
}

/* Nothing says of which launch such a warp was. It had left by then, so the end of one that began later holds. */
static void take_unseen_warps(const wclk_launches *launches, const wclk_sm *sms, uint32_t sm_count) {
    uint64_t before_ns = 0;
    for (const wclk_sm *sm = sms; sm < sms + sm_count; sm++)
        if (sm->unseen_before_cycles != 0 && sm->clock.pairs.count > 0)
            before_ns = wclk_max(before_ns, wclk_sm_clock_ns(&sm->clock, sm->unseen_before_cycles, &(size_t){0}));
    for (size_t i = 0; i < launches->open.count; i++)
        launches->open.items[i]->has_unseen_warp |= launches->open.items[i]->tally.launch.start_ns < before_ns;
}

/* Those that outlasted the last pass come first in each SM. */
static wclk_status gather(wclk_launches *launches, wclk_sm *sms, uint32_t sm_count, const wclk_replay_hints *hints,
                          warp_list *running) {
    for (wclk_sm *sm = sms; sm < sms + sm_count; sm++)
        for (size_t i = 0; i < sm->warps.count && sm->warps.items[i].launch; i++)
            if (!sm->warps.items[i].is_still_away)
                stretch(sm->warps.items[i].launch, &sm->warps.items[i]);
    for (wclk_sm *sm = sms; sm < sms + sm_count; sm++) {
        for (size_t i = 0; i < sm->warps.count; i++) {
            wclk_warp_run *warp = &sm->warps.items[i];
            warp->is_new = false;
            if (!warp->launch) {
                WCLK_TRY(wclk_repeats_note_entry(&launches->repeats, (size_t)(sm - sms), warp));
                WCLK_TRY(admit(launches, warp, hints));
            }
            if (!warp->is_over)
                WCLK_TRY(WCLK_PUSH(*running, warp));
        }
    }
    return WCLK_OK;
}

wclk_status wclk_launches_take_in(wclk_launches *launches, const wclk_sites *sites, wclk_sm *sms, uint32_t sm_count,
                                  const wclk_replay_hints *hints, wclk_launch_count *count) {
    if (!launches->by_grid &&
        !(launches->by_grid = (wclk_open_launch **)calloc(WCLK_GRID_IDS, sizeof(wclk_open_launch *))))
        return wclk_out_of_memory();
    WCLK_TRY(wclk_repeats_prepare(&launches->repeats, sm_count));
    const size_t first_new = launches->open.count;
    for (size_t i = 0; i < first_new; i++) {
        wclk_open_launch *open = launches->open.items[i];
        open->running_warps = 0;
        open->is_active = open->has_arrivals = open->may_repeat = false;
        open->tally.has_unfinished_warps = open->tally.has_new_absence = false;
    }
    warp_list running = {0};
    wclk_status status = gather(launches, sms, sm_count, hints, &running);
    if (status == WCLK_OK)
        status = part_all_replays(launches, sites, sms, sm_count, hints);
    for (size_t i = 0; i < running.count && status == WCLK_OK; i++)
        count_running(running.items[i]);
    free((void *)running.items);
    WCLK_TRY(status);
    launches->launch_calls = hints->launch_calls;
    WCLK_TRY(number_by_start(launches, first_new, count));
    for (const wclk_sm *sm = sms; sm < sms + sm_count; sm++)
        for (size_t i = 0; i < sm->moved_exits.count; i++)
            take_moved_exit(launches, &sm->moved_exits.items[i]);
    take_unseen_warps(launches, sms, sm_count);
    for (size_t i = first_new; i < launches->open.count; i++) {
        const wclk_open_launch *open = launches->open.items[i];
        wclk_repeats_check_launch(&launches->repeats, sites, hints,
                                  &(wclk_new_launch){open->kernel, open->tally.launch.start_ns,
                                                     open->tally.least_previous_entry_ns, open->grid});
    }
    return WCLK_OK;
}

bool wclk_launch_has_all_warps(const wclk_open_launch *open) {
    const wclk_launch *launch = &open->tally.launch;
    return launch->grid[0] != WCLK_UNKNOWN_32 &&
           open->tally.distinct_warps >= (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2] *
                                             ((launch->block[0] * launch->block[1] * launch->block[2] + 31) / 32);
}

bool wclk_launch_is_whole(const wclk_open_launch *open) {
    return wclk_launch_has_all_warps(open) && open->running_warps == 0 && !open->tally.may_lack_spans;
}

/* How long a launch's warps may stay away. Few __global__ functions have their WCLK_KERNEL in a loop, so a later launch
 * ends the wait for one that has shown no loop. The latest launch of a loop in no graph holds nothing up by waiting. */
static uint64_t patience_ns(const wclk_launches *launches, const wclk_sites *sites, const wclk_replay_hints *hints,
                            const wclk_open_launch *open) {
    const wclk_site *site = wclk_sites_numbered(sites, open->kernel->number);
    const wclk_launch *launch = &open->tally.launch;
    const bool is_followed = launches->latest_start_ns > launch->end_ns;
    const bool may_loop = site->is_in_device_function || wclk_repeats_has_looped(&launches->repeats, open->kernel);
    if (site->is_rewritten || (is_followed && !may_loop) || !wclk_hints_exclude_wrap(hints, open->calls_before) ||
        !wclk_hints_exclude_replay(hints, open->kernel, launch->start_ns - hints->error_ns, UINT64_MAX))
        return RETURN_NS;
    return may_loop && !is_followed && !wclk_hints_allow_graph(hints, open->kernel->number) ? INT64_MAX
                                                                                            : PATIENT_RETURN_NS;
}

void wclk_launches_judge(wclk_launches *launches, const wclk_sites *sites, const wclk_replay_hints *hints,
                         uint64_t now_ns, bool is_still) {
    for (size_t i = 0; i < launches->open.count; i++) {
        wclk_open_launch *open = launches->open.items[i];
        const wclk_launch_tally *tally = &open->tally;
        const bool is_old = launches->open.count - i > MOST_OPEN_LAUNCHES;
        const bool is_complete = wclk_launch_has_all_warps(open) &&
                                 (is_old || now_ns > tally->launch.end_ns + patience_ns(launches, sites, hints, open));
        open->is_over = open->running_warps == 0 && !tally->has_new_absence &&
                        (is_still || open->is_replayed || is_complete || (is_old && !open->is_active));
        if (open->is_over && !open->is_replayed)
            wclk_repeats_note_expiry(
                &launches->repeats, open->kernel,
                (wclk_expired_launch){tally->launch.start_ns, tally->launch.end_ns, open->calls_before, open->grid});
    }
    launches->repeats.still_passes += is_still;
}

bool wclk_launch_has_known_end(const wclk_open_launch *open) {
    if ((open->has_met_loss || open->has_unseen_warp) && !wclk_launch_has_all_warps(open))
        return false;
    return open->tally.partial_warps == 0;
}

static wclk_status send(const wclk_open_launch *open, uint32_t device, wclk_launch_stage stage, const wclk_sink *sink) {
    wclk_launch launch = open->tally.launch;
    launch.device = device;
    launch.stage = stage;
    launch.is_lean = open->kernel->use == WCLK_SITE_LEAN_KERNEL;
    if (stage == WCLK_LAUNCH_BEGUN)
        launch.end_ns = launch.warps = WCLK_UNKNOWN_64;
    else if (!wclk_launch_has_known_end(open))
        launch.end_ns = WCLK_UNKNOWN_64;
    return open->is_wanted && sink->launch ? sink->launch(sink->context, &launch) : WCLK_OK;
}

wclk_status wclk_launches_announce(const wclk_launches *launches, uint32_t device, const wclk_sink *sink) {
    for (size_t i = 0; i < launches->open.count; i++) {
        const wclk_open_launch *open = launches->open.items[i];
        if (!open->is_sent)
            WCLK_TRY(send(open, device, open->is_over ? WCLK_LAUNCH_WHOLE : WCLK_LAUNCH_BEGUN, sink));
    }
    return WCLK_OK;
}

bool wclk_launches_have_late_ends(const wclk_launches *launches) {
    for (size_t i = 0; i < launches->open.count; i++)
        if (launches->open.items[i]->is_over && launches->open.items[i]->is_sent)
            return true;
    return false;
}

static void free_launch(wclk_open_launch *open) {
    free(open->seen.items);
    free(open);
}

wclk_status wclk_launches_end(wclk_launches *launches, uint32_t device, const wclk_sink *sink) {
    wclk_status status = WCLK_OK;
    size_t kept = 0;
    for (size_t i = 0; i < launches->open.count; i++) {
        wclk_open_launch *open = launches->open.items[i];
        if (!open->is_over) {
            open->is_sent = true;
            launches->open.items[kept++] = open;
            continue;
        }
        if (open->is_sent && status == WCLK_OK)
            status = send(open, device, WCLK_LAUNCH_ENDED, sink);
        if (!wclk_launch_is_whole(open))
            open->kernel->ring_use.is_irregular = true;
        open->kernel->ring_use.launches++;
        if (!open->is_replayed)
            unlist(launches, open);
        free_launch(open);
    }
    launches->open.count = kept;
    return status;
}

void wclk_launches_free(wclk_launches *launches) {
    for (size_t i = 0; i < launches->open.count; i++)
        free_launch(launches->open.items[i]);
    free((void *)launches->open.items);
    free((void *)launches->by_grid);
    wclk_repeats_free(&launches->repeats);
    *launches = (wclk_launches){0};
}
