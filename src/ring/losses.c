#include "ring/losses.h"

#include "core/limits.h"

#include <math.h>
#include <stddef.h>

static wclk_status read_lean_missed(wclk_loss_account *account, wclk_arena *arena, wclk_staging *staging) {
    const uint64_t *missed =
        wclk_staging_read(staging, arena->pools->control.counters + offsetof(wclk_pool_counters, lean_missed),
                          WCLK_KERNEL_NUMBERS * sizeof *missed);
    WCLK_TRY(wclk_staging_wait(staging));
    for (size_t number = 0; number < WCLK_KERNEL_NUMBERS; number++) {
        account->lean_missed += missed[number] - arena->lean_missed[number];
        account->lean_losers[number] |= missed[number] != arena->lean_missed[number];
        arena->lean_missed[number] = missed[number];
    }
    return WCLK_OK;
}

wclk_status wclk_losses_read(wclk_loss_account *account, wclk_arena *const arenas[WCLK_ARENA_KINDS],
                             wclk_staging *staging) {
    account->is_pressed = false;
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS; kind++) {
        account->turns_warps_away[kind] -= account->turns_warps_away[kind] > 0;
        for (size_t i = 0; arenas[kind] && i < arenas[kind]->pool_count; i++) {
            wclk_pool *pool = &arenas[kind]->pools[i];
            /* Once more, so that they cover every warp whose exit is in the copies. */
            const wclk_pool_counts *counts = wclk_staging_read(staging, pool->control.counters, sizeof *counts);
            WCLK_TRY(wclk_staging_wait(staging));
            account->dropped += counts->dropped - pool->accounted.dropped;
            account->ringless_warps +=
                i == WCLK_OWNER_POOL ? counts->ringless_warps - pool->accounted.ringless_warps : 0;
            account->lean_warps += counts->lean_warps - pool->accounted.lean_warps;
            account->is_pressed |= pool->tail - pool->head < pool->capacity - pool->capacity / 8;
            const bool has_lost = wclk_pool_has_lost_since(counts, &pool->accounted);
            pool->losing_passes = has_lost ? 2 : pool->losing_passes - (pool->losing_passes > 0);
            if (counts->ringless_warps != pool->accounted.ringless_warps)
                account->turns_warps_away[kind] = 2;
            pool->accounted = *counts;
            if (kind == WCLK_LEAN_ARENA)
                WCLK_TRY(read_lean_missed(account, arenas[kind], staging));
        }
    }
    return WCLK_OK;
}

static void flag(const wclk_loss_scene *scene, uint32_t kernel, wclk_loss_cause cause) {
    scene->sites->catalog->kernels.items[kernel].lost_spans |= cause;
}

static bool overlaps(const wclk_open_launch *open, wclk_gap_times gaps) {
    return gaps.to_ns != 0 && open->tally.launch.start_ns <= gaps.to_ns && open->tally.launch.end_ns >= gaps.from_ns;
}

/* From the first of this pass's gaps in the rings to the last. */
static wclk_gap_times find_gaps(const wclk_loss_scene *scene) {
    wclk_gap_times gaps = {UINT64_MAX, 0};
    for (const wclk_sm *sm = scene->sms; sm < scene->sms + scene->sm_count; sm++) {
        if (sm->gap_to_cycles == 0 || sm->clock.pairs.count == 0)
            continue;
        size_t hint = 0;
        const uint64_t from_ns = wclk_sm_clock_ns(&sm->clock, sm->gap_from_cycles, &hint);
        const uint64_t to_ns = wclk_sm_clock_ns(&sm->clock, sm->gap_to_cycles, &hint);
        gaps.from_ns = from_ns < gaps.from_ns ? from_ns : gaps.from_ns;
        gaps.to_ns = to_ns > gaps.to_ns ? to_ns : gaps.to_ns;
    }
    return gaps;
}

/* The device counts overwritten spans, but not warps, and a kernel may have no spans. */
void wclk_losses_mark_launches(wclk_loss_account *account, const wclk_loss_scene *scene) {
    const wclk_gap_times earlier = account->overwritten;
    bool was_overwritten = false;
    for (const wclk_sm *sm = scene->sms; sm < scene->sms + scene->sm_count; sm++)
        was_overwritten |= sm->was_overwritten;
    account->gaps = find_gaps(scene);
    account->overwritten = was_overwritten ? account->gaps : (wclk_gap_times){0};
    for (size_t i = 0; i < scene->launches->open.count; i++) {
        wclk_open_launch *open = scene->launches->open.items[i];
        wclk_kernel *kernel = &scene->sites->catalog->kernels.items[open->kernel->kernel];
        kernel->exceeds_lean |= open->kernel->ring_use.exceeds_lean;
        kernel->leaves_apart |= open->kernel->ring_use.leaves_apart;
        if (open->kernel->use == WCLK_SITE_LEAN_KERNEL) {
            open->has_met_loss |= account->turns_warps_away[WCLK_LEAN_ARENA] > 0;
            continue;
        }
        open->has_met_loss |= account->turns_warps_away[WCLK_DEFAULT_ARENA] > 0 ||
                              overlaps(open, account->overwritten) || overlaps(open, earlier);
        if (open->has_met_loss && open->is_over && open->is_wanted && !wclk_launch_has_known_end(open)) {
            scene->sites->catalog->devices.items[scene->device].losses.short_launches++;
            flag(scene, open->tally.launch.kernel, WCLK_LOST_TO_FULL_ARENA);
        }
    }
}

static wclk_losses sum_up(wclk_loss_account *account, const wclk_loss_scene *scene) {
    wclk_losses lost = {0};
    for (const wclk_sm *sm = scene->sms; sm < scene->sms + scene->sm_count; sm++) {
        wclk_losses_add(&lost, &sm->losses);
        account->credit += sm->spans_read_too_late;
        account->records += (double)sm->records + (double)sm->warps.count;
        account->spans += (double)sm->spans;
        for (size_t i = 0; sm->has_set_aside && i < sm->warps.count; i++)
            if (sm->warps.items[i].has_lost)
                flag(scene, sm->warps.items[i].kernel->kernel, WCLK_LOST_SET_ASIDE);
    }
    lost.overwritten += account->dropped;
    lost.ringless_warps = account->ringless_warps;
    lost.broken_promises += account->lean_warps;
    lost.lean_missed = account->lean_missed;
    return lost;
}

/* What was lost is taken to need as many records a span as what was kept. Rings hold part of an arena for good, and a
 * long warp may leave a quarter of a chunk unused. */
static uint64_t needed_arena_bytes(const wclk_loss_account *account, uint64_t arena_bytes) {
    const double records_a_span = account->spans > 0 ? fmin(account->records / account->spans, 4) : 2;
    const double bytes = 3 * sizeof(wclk_record) * (account->records + account->lost_spans * records_a_span);
    const uint64_t rounded = UINT64_C(1) << (int)fmin(ceil(log2(fmax(bytes, 2 * (double)arena_bytes + 1))), 62);
    return rounded < WCLK_MAX_ARENA_BYTES ? rounded : WCLK_MAX_ARENA_BYTES;
}

/* A ring passes from kernel to kernel, so those that ran during a gap may have lost spans. Where no ring shows one, any
 * that ran in this pass may have. */
static void flag_losers(wclk_loss_account *account, const wclk_loss_scene *scene, const wclk_losses *lost) {
    const wclk_gap_times gaps = account->gaps;
    const bool has_dropped = lost->overwritten > account->credit || lost->ringless_warps != 0;
    const bool has_unclosed = lost->broken_promises > account->lean_warps || lost->unclosed != 0;
    for (size_t i = 0; (has_dropped || has_unclosed) && i < scene->launches->open.count; i++) {
        const wclk_open_launch *open = scene->launches->open.items[i];
        if (!open->is_wanted || wclk_launch_is_whole(open))
            continue;
        const bool was_there = gaps.to_ns != 0 ? overlaps(open, gaps) : open->is_active;
        if (has_dropped && was_there)
            flag(scene, open->tally.launch.kernel, WCLK_LOST_TO_FULL_ARENA);
        /* An unclosed warp's spans may lie past the last that was seen of its launch. */
        const bool is_lean = open->kernel->use == WCLK_SITE_LEAN_KERNEL;
        const bool have_all_left =
            wclk_launch_has_all_warps(open) && open->running_warps + open->tally.partial_warps == 0;
        if (lost->unclosed != 0 && !have_all_left && (was_there || open->tally.may_lack_spans || open->has_unseen_warp))
            flag(scene, open->tally.launch.kernel, WCLK_LOST_UNCLOSED);
        if (has_unclosed && is_lean && (was_there || open->tally.may_lack_spans))
            flag(scene, open->tally.launch.kernel, WCLK_LOST_TO_BROKEN_PROMISE);
    }
    /* A count may be read a pass before its kernel's first warp is. */
    for (uint32_t number = 1; wclk_sites_has_number(scene->sites, number); number++) {
        wclk_kernel_sites *kernel = scene->sites->numbered.items[number - 1].sites;
        if (account->lean_losers[number] && kernel) {
            flag(scene, kernel->kernel, WCLK_LOST_TO_BROKEN_PROMISE);
            kernel->ring_use.is_irregular = true;
        }
        account->lean_losers[number] &= !kernel;
    }
}

typedef enum verdict { COUNTED, PASSED_OVER, NOT_KNOWN_YET } verdict;

/* The counts are read after the rings, so where no launch shows in this pass they may be of the next. */
static verdict judge(const wclk_loss_scene *scene) {
    bool has_active = false;
    for (size_t i = 0; i < scene->launches->open.count; i++) {
        const wclk_open_launch *open = scene->launches->open.items[i];
        if (open->is_wanted && (open->is_active || open->running_warps > 0))
            return COUNTED;
        has_active |= open->is_active;
    }
    const uint64_t next = scene->count->seen;
    const bool wants_last = wclk_launch_is_wanted(scene->count, next - (next > 0));
    const bool wants_next = wclk_launch_is_wanted(scene->count, next);
    if (wants_last != wants_next && !has_active && !scene->is_last_look)
        return NOT_KNOWN_YET;
    return wants_next && (wants_last || !has_active) ? COUNTED : PASSED_OVER;
}

void wclk_losses_account(wclk_loss_account *account, const wclk_loss_scene *scene) {
    const verdict found = judge(scene);
    if (found == NOT_KNOWN_YET)
        return;
    const bool counts = found == COUNTED;
    wclk_losses lost = sum_up(account, scene);
    wclk_device *device = &scene->sites->catalog->devices.items[scene->device];
    account->lost_spans += (double)(lost.overwritten + lost.ringless_warps);
    if (lost.overwritten != 0 || lost.ringless_warps != 0)
        lost.needed_arena_bytes = needed_arena_bytes(account, device->arena_bytes);
    else if (!account->is_pressed)
        account->records = account->spans = account->lost_spans = 0;
    if (counts) {
        wclk_losses_add(&device->losses, &lost);
        flag_losers(account, scene, &lost);
    }
    const uint64_t settled =
        account->credit < device->losses.overwritten ? account->credit : device->losses.overwritten;
    device->losses.overwritten -= counts ? settled : 0;
    account->credit = counts ? account->credit - settled : 0;
    account->dropped = account->ringless_warps = account->lean_warps = account->lean_missed = 0;
}
