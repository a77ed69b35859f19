#include "ring/live/follower.h"

#include "ring/chunk.h"

#include <stdlib.h>

/* A warp that left no word of its exit is given up once others have had its slot for so long. */
enum { ABANDONED_NS = 1000000000, RECORDS_PER_THREAD = 1 << 16 };

typedef struct pass {
    wclk_follower *follower;
    wclk_decoder *decoder;
    bool is_quiet;
    bool is_last;
    uint64_t due_ns;
    wclk_scan scan;
    wclk_groups groups;
    wclk_losses set_aside;
} pass;

static void take_pieces(pass *p) {
    wclk_follower *follower = p->follower;
    p->scan.pieces = follower->harvest.pieces;
    for (size_t i = 0; i < p->scan.pieces.count; i++)
        p->scan.records += p->scan.pieces.items[i].record_count;
    p->scan.may_lack_exits = follower->overwritten_before + follower->dropped.overwritten > 0;
    p->scan.has_gaps = p->scan.may_lack_exits || follower->dropped.ringless + follower->dropped.ringless_warps > 0;
}

static size_t slot_of(const wclk_visit *visit) {
    const wclk_record *pair = &visit->pieces[visit->piece_count - 1].last_pair;
    return (pair_sm(pair) * 64 + pair_slot(pair)) % WCLK_SLOTS;
}

static bool has_exited(const wclk_visit *visit) {
    uint32_t lanes = 0;
    for (const wclk_piece *piece = visit->pieces; piece < visit->pieces + visit->piece_count; piece++)
        lanes = (lanes & ~(1U << piece->lane)) | (uint32_t)(pair_why(&piece->last_pair) != WCLK_PAIR_EXIT)
                                                     << piece->lane;
    return lanes == 0;
}

/* A lane that has written nothing may outlive all that have. So a warp has gone only when another has its slot. */
static wclk_status find_open_visits(pass *p) {
    uint64_t *taken_ns = calloc(WCLK_SLOTS, sizeof *taken_ns);
    if (!taken_ns)
        return wclk_out_of_memory();
    wclk_visit *visits = p->groups.visits.items;
    for (size_t i = 0; i < p->groups.visits.count; i++)
        if (visits[i].launch != WCLK_UNKNOWN_64 && visits[i].start_ns > taken_ns[slot_of(&visits[i])])
            taken_ns[slot_of(&visits[i])] = visits[i].start_ns;
    for (size_t i = 0; i < p->groups.visits.count; i++) {
        wclk_visit *visit = &visits[i];
        uint64_t next_ns = taken_ns[slot_of(visit)];
        visit->is_open = next_ns <= visit->start_ns || next_ns < visit->end_ns + (has_exited(visit) ? 0 : ABANDONED_NS);
        if (visit->launch != WCLK_UNKNOWN_64)
            p->follower->launches.open.items[visit->launch].is_busy |= visit->is_open;
    }
    free(taken_ns);
    return WCLK_OK;
}

/* A launch's first warp is carried for as long as the launch is open: a replay shows as its second coming. */
static void settle(wclk_visit *visit, wclk_open_launch *open) {
    bool is_witness = !open->has_witness && visit->start_ns == open->launch.start_ns;
    open->has_witness |= is_witness;
    visit->is_open = !open->is_over && (visit->is_open || is_witness);
    visit->launch = open->launch.number;
    open->launch.warps += !visit->is_open;
    open->launch.end_ns = !visit->is_open && visit->end_ns > open->launch.end_ns ? visit->end_ns : open->launch.end_ns;
}

/* One thread's. */
typedef struct share {
    const pass *pass;
    size_t first;
    size_t end;
    wclk_carrier *carrier;
} share;

/* Leaves each visit the pieces that are to go out. A lean warp's times are known only at its exit. */
static wclk_status carry_share(void *argument) {
    share *self = argument;
    const pass *p = self->pass;
    for (size_t i = self->first; i < self->end; i++) {
        wclk_visit *visit = &p->groups.visits.items[i];
        wclk_piece *pieces = p->scan.pieces.items + (visit->pieces - p->scan.pieces.items);
        bool is_lean = p->decoder->sites.kernels.items[pieces->kernel]->use == WCLK_SITE_LEAN_KERNEL;
        if (visit->launch == WCLK_UNKNOWN_64 || (visit->is_open && is_lean)) {
            WCLK_TRY(wclk_carry_whole(self->carrier, visit));
            visit->piece_count = 0;
        } else if (visit->is_open) {
            WCLK_TRY(wclk_carry_rest(self->carrier, visit, pieces, p->due_ns));
        }
    }
    return WCLK_OK;
}

static wclk_status carry(const pass *p, size_t most_threads) {
    wclk_follower *follower = p->follower;
    const size_t threads = wclk_threads_for(p->scan.records, RECORDS_PER_THREAD, most_threads);
    const size_t visits = p->groups.visits.count;
    share shares[WCLK_DECODER_THREADS];
    for (size_t i = 0; i < threads; i++) {
        follower->carriers[i].tape = &follower->reels[follower->reel][i];
        follower->carriers[i].timers = &p->decoder->timers;
        shares[i] = (share){p, visits * i / threads, visits * (i + 1) / threads, &follower->carriers[i]};
    }
    return wclk_in_parallel(carry_share, shares, threads, sizeof *shares);
}

/* What was carried takes the place of this pass's pieces. */
static wclk_status keep_carried(wclk_follower *follower, wclk_status status) {
    follower->harvest.pieces.count = 0;
    for (wclk_carrier *one = follower->carriers; one < follower->carriers + WCLK_DECODER_THREADS; one++) {
        if (status == WCLK_OK)
            status = wclk_pieces_append(&follower->harvest.pieces, &one->carried);
        one->carried.count = 0;
    }
    return status;
}

/* Leaves in the groups only the visits that have something to send. */
static wclk_status sort_out(pass *p, size_t most_threads) {
    wclk_visit *visits = p->groups.visits.items;
    for (size_t i = 0; i < p->groups.visits.count; i++) {
        if (visits[i].launch != WCLK_UNKNOWN_64)
            settle(&visits[i], &p->follower->launches.open.items[visits[i].launch]);
        visits[i].may_lack_exit = p->scan.may_lack_exits && !has_exited(&visits[i]);
        visits[i].is_open &= !(p->is_last && has_exited(&visits[i]));
    }
    WCLK_TRY(carry(p, most_threads));
    size_t kept = 0;
    for (size_t i = 0; i < p->groups.visits.count; i++)
        if (visits[i].piece_count > 0)
            visits[kept++] = visits[i];
    p->groups.visits.count = kept;
    return WCLK_OK;
}

static wclk_status send(pass *p, const wclk_decoder_output *output) {
    wclk_follower *follower = p->follower;
    const wclk_launch_count before = *output->launches;
    follower->has_passed_over |= !wclk_launch_is_wanted(&before, before.seen);
    WCLK_TRY(wclk_launches_match(&follower->launches, &p->groups, p->due_ns, output->launches));
    follower->has_kept |= output->launches->kept > before.kept;
    WCLK_TRY(find_open_visits(p));
    wclk_launches_judge(&follower->launches, p->is_quiet);
    WCLK_TRY(sort_out(p, output->sink_count));
    if (output->catalog_grew)
        WCLK_TRY(output->catalog_grew(output->context));
    WCLK_TRY(wclk_launches_announce(&follower->launches, p->decoder->device, output));
    if (p->groups.visits.count > 0)
        WCLK_TRY(wclk_decode_visits(p->decoder, &p->scan, &p->groups, output, 0, &p->set_aside));
    if (output->spans_ended)
        WCLK_TRY(output->spans_ended(output->context));
    return wclk_launches_end(&follower->launches, p->decoder->device, output);
}

/* While kernels run, one pass's count may be off by what a ring was just adding to it. So the lower of two stands. */
static wclk_status count_drops(pass *p, const wclk_arena_image *image) {
    wclk_follower *follower = p->follower;
    int64_t missing = (int64_t)(follower->harvest.emitted - follower->harvest.taken);
    if (p->is_quiet && missing < 0)
        return wclk_arena_damaged("it holds more spans than were written");
    uint64_t reckoned = missing > 0 ? (uint64_t)missing : 0;
    uint64_t agreed = reckoned < follower->overwritten_before ? reckoned : follower->overwritten_before;
    wclk_losses now = {.overwritten = agreed > follower->dropped.overwritten ? agreed : follower->dropped.overwritten};
    now.overwritten = p->is_quiet ? reckoned : now.overwritten;
    for (size_t i = 0; i < WCLK_RINGLESS_PLACES; i++) {
        now.ringless += image->ringless[i].spans;
        now.ringless_warps += image->ringless[i].warps;
    }
    follower->dropped = now;
    follower->overwritten_before = reckoned;
    follower->harvest.emitted = 0;
    return WCLK_OK;
}

/* As in a quiet drain, a loss may have touched any kernel since the arena was empty, and is none if all their launches
 * were passed over. */
static wclk_status book_losses(const pass *p) {
    wclk_follower *follower = p->follower;
    wclk_catalog *catalog = p->decoder->sites.catalog;
    while (follower->has_run.count < catalog->kernels.count)
        WCLK_TRY(WCLK_PUSH(follower->has_run, false));
    for (size_t i = 0; i < p->groups.launches.count; i++)
        follower->has_run.items[p->groups.launches.items[i].kernel] = true;
    if (follower->has_passed_over && !follower->has_kept)
        return WCLK_OK;
    wclk_losses *losses = &catalog->devices.items[p->decoder->device].losses;
    wclk_losses_add(losses, &p->set_aside);
    losses->overwritten += follower->dropped.overwritten - follower->booked.overwritten;
    losses->ringless += follower->dropped.ringless - follower->booked.ringless;
    losses->ringless_warps += follower->dropped.ringless_warps - follower->booked.ringless_warps;
    follower->booked = follower->dropped;
    bool was_overtaken = (p->is_quiet || p->is_last) && follower->dropped.overwritten > 0;
    bool has_lost = was_overtaken || follower->dropped.ringless || follower->dropped.ringless_warps ||
                    p->set_aside.moved || p->set_aside.backwards || p->set_aside.broken_promises;
    for (size_t i = 0; has_lost && i < catalog->kernels.count; i++)
        catalog->kernels.items[i].lost_spans |= follower->has_run.items[i];
    if (!was_overtaken)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        catalog, "overtaken",
        "Warps wrote faster than the live drain could follow, so the spans that were "
        "overwritten are missing from anywhere in the run. Use a larger --arena, or --sample.");
}

static wclk_status run_pass(pass *p, const wclk_arena_image *image, const wclk_decoder_output *output) {
    if (!p->is_last)
        WCLK_TRY(count_drops(p, image));
    take_pieces(p);
    WCLK_TRY(wclk_group_pieces(&p->scan, &p->decoder->sites, p->decoder->timers.cycle_fs, &p->groups));
    WCLK_TRY(send(p, output));
    return book_losses(p);
}

/* Chunks are copied one after another, so a ring's later chunk may be seen before the end of its earlier one. But all
 * that is older than a time that one pass saw has been seen by the next, and taken by the one after. */
wclk_status wclk_follow_pass(wclk_follower *follower, wclk_decoder *decoder, const wclk_arena_image *image,
                             wclk_pass_kind kind, const wclk_decoder_output *output) {
    pass p = {follower, decoder, kind == WCLK_PASS_QUIET, kind == WCLK_PASS_LAST,
              .due_ns = kind == WCLK_PASS_RUNNING ? follower->latest_ns[0] : UINT64_MAX};
    follower->latest_ns[0] = follower->latest_ns[1];
    follower->latest_ns[1] = follower->harvest.latest_ns;
    wclk_status status = keep_carried(follower, run_pass(&p, image, output));
    free(p.groups.launches.items);
    free(p.groups.visits.items);
    follower->reel = (follower->reel + 1) % WCLK_REELS;
    for (size_t i = 0; i < WCLK_DECODER_THREADS; i++)
        follower->reels[follower->reel][i].end = 0;
    return status;
}

void wclk_follower_free(wclk_follower *follower) {
    wclk_harvest_free(&follower->harvest);
    wclk_launches_free(&follower->launches);
    for (size_t i = 0; i < (size_t)WCLK_REELS * WCLK_DECODER_THREADS; i++)
        wclk_tape_free(&follower->reels[i % WCLK_REELS][i / WCLK_REELS]);
    for (size_t i = 0; i < WCLK_DECODER_THREADS; i++) {
        free(follower->carriers[i].carried.items);
        free(follower->carriers[i].stretches.items);
    }
    free(follower->has_run.items);
    *follower = (wclk_follower){0};
}
