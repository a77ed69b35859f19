#include "ring/decoder.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BYTES_A_THREAD = 1 << 20, TRUSTED_RATE_NS = 1000000000 };

typedef wclk_status (*sm_job)(struct wclk_decoder_worker *self, wclk_sm *sm, uint32_t number);

typedef struct shared_work {
    wclk_decoder *decoder;
    wclk_scan scan;
    atomic_uint next_sm;
    sm_job job;
    wclk_status (*job_ended)(void *sink_context);
} shared_work;

typedef struct wclk_decoder_worker {
    shared_work *work;
    const wclk_sink *sink;
    wclk_emitter emitter;
    wclk_sm_scanner scanner;
} worker;

wclk_status wclk_decoder_open(wclk_decoder *decoder, wclk_catalog *catalog, uint32_t device, uint32_t sm_count,
                              const wclk_timers *timers, uint64_t now_ns, const wclk_device_io *io) {
    *decoder = (wclk_decoder){.sites.catalog = catalog,
                              .device = device,
                              .timers = *timers,
                              .measured_at_ns = now_ns,
                              .staging.io = *io,
                              .sms = calloc(sm_count, sizeof(wclk_sm)),
                              .time.near_ns = now_ns,
                              .decoded_near_ns = now_ns,
                              .seen_ns = now_ns,
                              .workers = calloc(WCLK_MOST_THREADS, sizeof(worker)),
                              .threads = wclk_thread_pool_new()};
    decoder->sm_count = decoder->sms ? sm_count : 0;
    return decoder->sms && decoder->workers && decoder->threads ? WCLK_OK : wclk_out_of_memory();
}

void wclk_decoder_free(wclk_decoder *decoder) {
    for (size_t i = 0; decoder->workers && i < WCLK_MOST_THREADS; i++) {
        wclk_emitter_free(&decoder->workers[i].emitter);
        wclk_sm_scanner_free(&decoder->workers[i].scanner);
    }
    for (uint32_t i = 0; i < decoder->sm_count; i++)
        wclk_sm_free(&decoder->sms[i]);
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS; kind++)
        wclk_arena_free(decoder->arenas[kind]);
    wclk_launches_free(&decoder->launches);
    wclk_staging_free(&decoder->staging);
    wclk_sites_free(&decoder->sites);
    wclk_thread_pool_free(decoder->threads);
    free(decoder->workers);
    free(decoder->sms);
    *decoder = (wclk_decoder){0};
}

wclk_status wclk_decoder_add_arena(wclk_decoder *decoder, wclk_arena_kind kind, uint64_t bytes, uint64_t address,
                                   wclk_module_control *control) {
    wclk_staging_reset(&decoder->staging);
    WCLK_TRY(wclk_arena_open(&decoder->arenas[kind], kind, bytes, decoder->sm_count, address, &decoder->staging,
                             decoder->seen_ns));
    wclk_arena_describe(decoder->arenas[kind], control);
    return WCLK_OK;
}

void wclk_decoder_remove_arena(wclk_decoder *decoder, wclk_arena_kind kind) {
    wclk_arena_free(decoder->arenas[kind]);
    decoder->arenas[kind] = NULL;
}

wclk_status wclk_decoder_copy(wclk_decoder *decoder, uint64_t near_ns, bool is_thorough) {
    decoder->time.near_ns = near_ns > decoder->seen_ns ? near_ns : decoder->seen_ns;
    WCLK_TRY(wclk_read_chunks(decoder->arenas, &decoder->staging, &decoder->time, is_thorough));
    return wclk_losses_read(&decoder->account, decoder->arenas, &decoder->staging);
}

void wclk_decoder_skip_copy(wclk_decoder *decoder) {
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS; kind++) {
        wclk_arena *arena = decoder->arenas[kind];
        for (uint32_t i = 0; arena && i < arena->slot_count; i++)
            arena->slots[i].has_changed = arena->slots[i].has_new_entry = false;
        for (size_t pool = 0; arena && pool < arena->pool_count; pool++)
            for (uint32_t i = 0; i < arena->pools[pool].chunk_count; i++)
                arena->pools[pool].chunks[i].copy_from = arena->pools[pool].chunks[i].copy_to = 0;
    }
}

bool wclk_decoder_saw_change(const wclk_decoder *decoder) {
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS; kind++)
        for (uint32_t i = 0; decoder->arenas[kind] && i < decoder->arenas[kind]->slot_count; i++)
            if (decoder->arenas[kind]->slots[i].has_changed || !decoder->arenas[kind]->slots[i].is_steady)
                return true;
    return false;
}

static wclk_status scan_sm(worker *self, wclk_sm *sm, uint32_t number) {
    return wclk_scan_sm(&self->work->scan, &self->scanner, sm, number);
}

static wclk_status emit_sm(worker *self, wclk_sm *sm, uint32_t number) {
    return wclk_emit_sm(&self->emitter, sm, self->work->decoder->device, number, self->sink);
}

static wclk_status carry_over_sm(worker *self, wclk_sm *sm, uint32_t number) {
    (void)self, (void)number;
    wclk_sm_carry_over(sm);
    return WCLK_OK;
}

static wclk_status take_sms(void *argument) {
    worker *self = argument;
    shared_work *work = self->work;
    for (uint32_t number = 0; (number = atomic_fetch_add(&work->next_sm, 1)) < work->decoder->sm_count;)
        WCLK_TRY(work->job(self, &work->decoder->sms[number], number));
    return work->job_ended ? work->job_ended(self->sink->context) : WCLK_OK;
}

static wclk_status for_each_sm(shared_work *work, sm_job job, size_t bytes, const wclk_decoder_output *output) {
    worker *workers = work->decoder->workers;
    const size_t threads = wclk_threads_for(bytes, BYTES_A_THREAD, output->sink_count);
    work->job = job;
    work->job_ended = job == emit_sm ? output->sink_ended : NULL;
    work->next_sm = 0;
    for (size_t i = 0; i < threads; i++) {
        workers[i].work = work;
        workers[i].sink = &output->sinks[i];
    }
    return wclk_thread_pool_run(work->decoder->threads, take_sms, workers, threads, sizeof *workers);
}

void wclk_decoder_measure(wclk_decoder *decoder, double cycles, double ns) {
    decoder->timers.cycle_fs = (uint64_t)fmin(fmax(ns * 1e6 / cycles, 1), 1e12);
    wclk_clock_range_add(&decoder->range, ns / cycles, cycles, cycles);
}

static uint64_t hz_of(double cycle_fs) {
    return cycle_fs >= 1 ? (uint64_t)(1e15 / cycle_fs) : 0;
}

void wclk_decoder_account_for_clock(const wclk_decoder *decoder) {
    wclk_device *device = &decoder->sites.catalog->devices.items[decoder->device];
    const wclk_clock_range *range = &decoder->range;
    device->clock_mean_hz =
        hz_of(range->lived_cycles > 0 ? range->lived_ns * 1e6 / range->lived_cycles : (double)decoder->timers.cycle_fs);
    const bool has_range = range->shortest_cycle_fs != 0;
    device->clock_min_hz = has_range ? hz_of((double)range->longest_cycle_fs) : device->clock_mean_hz;
    device->clock_max_hz = has_range ? hz_of((double)range->shortest_cycle_fs) : device->clock_mean_hz;
    device->timeline_error_ns = decoder->timers.tick_ns + (uint64_t)ceil(range->worst_error_ns);
    device->typical_error_ns = (uint64_t)llround(range->weighted_error_ns / fmax(range->error_weight, 1));
}

static wclk_status take_in_rates(wclk_decoder *decoder) {
    wclk_clock_range range = {0};
    for (worker *one = decoder->workers; one < decoder->workers + WCLK_MOST_THREADS; one++) {
        wclk_clock_range_join(&range, &one->scanner.range);
        one->scanner.range = (wclk_clock_range){0};
    }
    wclk_clock_range_join(&decoder->range, &range);
    if (range.cycles > 0) {
        decoder->timers.cycle_fs = (uint64_t)fmin(fmax(range.ns * 1e6 / range.cycles, 1), 1e12);
        decoder->measured_at_ns = decoder->seen_ns;
    }
    wclk_decoder_account_for_clock(decoder);
    if (range.unconfirmed == 0 || decoder->seen_ns < decoder->measured_at_ns + TRUSTED_RATE_NS)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        decoder->sites.catalog, "clock_unmeasured",
        "Some launches were too short and too far apart for the SM clock's rate to be measured, so their times rest on "
        "an earlier rate. Their cycles are exact. Launch them closer together.");
}

static void sum_up_scan(wclk_decoder *decoder) {
    decoder->records = 0;
    decoder->decoded_near_ns = decoder->time.near_ns;
    decoder->is_behind = false;
    decoder->seen_ns = decoder->time.watermark_ns > decoder->seen_ns ? decoder->time.watermark_ns : decoder->seen_ns;
    for (const wclk_sm *sm = decoder->sms; sm < decoder->sms + decoder->sm_count; sm++) {
        const wclk_pair_list *pairs = &sm->clock.pairs;
        decoder->records += sm->records + sm->warps.count;
        decoder->is_behind |= sm->is_behind;
        if (pairs->count > 0 && pairs->items[pairs->count - 1].ns > decoder->seen_ns)
            decoder->seen_ns = pairs->items[pairs->count - 1].ns;
    }
}

/* With no pass to come, the running warps end where they were last seen, and their launches do not end at all. */
static void cut_short(wclk_decoder *decoder) {
    for (wclk_sm *sm = decoder->sms; sm < decoder->sms + decoder->sm_count; sm++)
        for (size_t i = 0; i < sm->warps.count; i++)
            sm->warps.items[i].launch->running_warps +=
                sm->warps.items[i].is_cut_short && !sm->warps.items[i].launch->is_replayed;
    for (size_t i = 0; i < decoder->launches.open.count; i++)
        decoder->was_cut_short |= !wclk_launch_has_all_warps(decoder->launches.open.items[i]);
}

/* A warp that is carried over counts as one record. */
static size_t carry_over_bytes(const wclk_decoder *decoder) {
    size_t warps = 0;
    for (const wclk_sm *sm = decoder->sms; sm < decoder->sms + decoder->sm_count; sm++)
        warps += sm->warps.count;
    return warps * sizeof(wclk_record);
}

static wclk_status send_pass(shared_work *work, const wclk_pass *pass, const wclk_decoder_output *output) {
    wclk_decoder *decoder = work->decoder;
    WCLK_TRY(wclk_launches_take_in(&decoder->launches, &decoder->sites, decoder->sms, decoder->sm_count, &pass->replays,
                                   output->launches));
    if (pass->is_final && !pass->is_still)
        cut_short(decoder);
    wclk_launches_judge(&decoder->launches, &decoder->sites, &pass->replays, decoder->time.near_ns,
                        pass->is_still || pass->is_final);
    const wclk_loss_scene scene = {&decoder->sites,
                                   decoder->device,
                                   decoder->sms,
                                   decoder->sm_count,
                                   &decoder->launches,
                                   output->launches,
                                   pass->is_still || pass->is_final};
    wclk_losses_mark_launches(&decoder->account, &scene);
    if (output->catalog_grew)
        WCLK_TRY(output->catalog_grew(output->context));
    WCLK_TRY(wclk_launches_announce(&decoder->launches, decoder->device, output->sinks));
    WCLK_TRY(for_each_sm(work, emit_sm, 2 * decoder->records * sizeof(wclk_record), output));
    wclk_losses_account(&decoder->account, &scene);
    if (output->spans_ended && wclk_launches_have_late_ends(&decoder->launches))
        WCLK_TRY(output->spans_ended(output->context));
    WCLK_TRY(for_each_sm(work, carry_over_sm, carry_over_bytes(decoder), output));
    return wclk_launches_end(&decoder->launches, decoder->device, output->sinks);
}

/* Once the device is still, a chunk whose header never came is of no ring. */
static void release_unlinked(wclk_arena *arena) {
    for (wclk_pool *pool = arena->pools; pool < arena->pools + arena->pool_count; pool++)
        for (; pool->taken.count > 0; pool->taken.count--)
            wclk_pool_release(pool, pool->taken.items[pool->taken.count - 1], WCLK_TAG_MASK / 2);
}

wclk_status wclk_decoder_decode(wclk_decoder *decoder, const wclk_pass *pass, const wclk_decoder_output *output) {
    pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;
    shared_work work = {decoder,
                        {decoder->arenas, &decoder->sites, &sites_lock, &decoder->time, decoder->timers, pass->is_still,
                         pass->is_final},
                        .next_sm = 0};
    WCLK_TRY(for_each_sm(&work, scan_sm, wclk_staging_bytes(&decoder->staging), output));
    sum_up_scan(decoder);
    if (pass->is_still)
        decoder->time.still_ns = decoder->seen_ns;
    WCLK_TRY(take_in_rates(decoder));
    WCLK_TRY(send_pass(&work, pass, output));
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS; kind++)
        if (decoder->arenas[kind] && pass->is_still)
            release_unlinked(decoder->arenas[kind]);
    return WCLK_OK;
}

/* The decoding took time, so the queue is looked at again. */
static wclk_status refill_pool(wclk_decoder *decoder, wclk_pool *pool) {
    decoder->is_pressed |= pool->free_count > pool->capacity / 16;
    if (pool->free_count == 0 && !pool->has_moved)
        return WCLK_OK;
    wclk_pool_begin_look(pool, &decoder->staging);
    WCLK_TRY(wclk_staging_wait(&decoder->staging));
    WCLK_TRY(wclk_pool_finish_look(pool, &decoder->staging));
    WCLK_TRY(wclk_pool_refill(pool, &decoder->staging, decoder->seen_ns));
    decoder->is_low |= wclk_pool_is_low(pool);
    decoder->is_pressed |= pool->taken.count > pool->capacity / 16;
    return wclk_staging_wait(&decoder->staging);
}

wclk_status wclk_decoder_refill(wclk_decoder *decoder) {
    wclk_staging_reset(&decoder->staging);
    decoder->is_low = decoder->is_pressed = false;
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS; kind++)
        for (size_t i = 0; decoder->arenas[kind] && i < decoder->arenas[kind]->pool_count; i++)
            WCLK_TRY(refill_pool(decoder, &decoder->arenas[kind]->pools[i]));
    return WCLK_OK;
}

bool wclk_decoder_has_running_warps(const wclk_decoder *decoder) {
    for (size_t i = 0; i < decoder->launches.open.count; i++)
        if (decoder->launches.open.items[i]->running_warps > 0)
            return true;
    return false;
}

bool wclk_decoder_has_wanted_launches(const wclk_decoder *decoder) {
    for (size_t i = 0; i < decoder->launches.open.count; i++)
        if (decoder->launches.open.items[i]->is_wanted)
            return true;
    return false;
}
