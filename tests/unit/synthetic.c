#include "synthetic.h"

#include "core/clock.h"
#include "format/writer.h"
#include "unit.h"

enum { SECTIONS = 20, PAIRS = 3 };

typedef struct digester {
    const wclk_catalog *catalog;
    digest sum;
} digester;

static uint64_t hash_numbers(uint64_t hash, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash ^= numbers[i];
        hash = wclk_random(&hash);
    }
    return hash;
}

#define HASH(hash, ...) hash_numbers(hash, (uint64_t[]){__VA_ARGS__}, WCLK_COUNT(((uint64_t[]){__VA_ARGS__})))

static uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        hash = HASH(hash, (unsigned char)*text);
    return hash;
}

static wclk_status digest_launch(void *context, const wclk_launch *launch) {
    digester *into = context;
    into->sum.hash += HASH(hash_text(into->catalog->kernels.items[launch->kernel].name), launch->number,
                           launch->start_ns, launch->end_ns, launch->warps, launch->grid[0], launch->grid[1],
                           launch->grid[2], launch->block[0], launch->block[1], launch->block[2]);
    into->sum.launches++;
    return WCLK_OK;
}

static wclk_status digest_batch(void *context, const wclk_batch *batch) {
    digester *into = context;
    const wclk_catalog *catalog = into->catalog;
    const wclk_track *track = &batch->track;
    uint64_t hash = HASH(0, track->launch, track->kind, track->block, track->warp, track->sm, track->slot, batch->last);
    if (track->role != WCLK_UNKNOWN_32)
        hash = HASH(hash, hash_text(catalog->roles.items[track->role]));
    if (track->kernel != WCLK_UNKNOWN_32)
        hash = HASH(hash, hash_text(catalog->kernels.items[track->kernel].name));
    if (track->device != WCLK_UNKNOWN_32)
        hash = HASH(hash, catalog->sources.items[catalog->devices.items[track->device].source].pid);
    for (size_t i = 0; i < batch->pair_count; i++)
        hash = HASH(hash, batch->pairs[i].cycles, batch->pairs[i].ns, batch->pairs[i].cycle_fs);
    for (size_t i = 0; i < batch->span_count; i++) {
        const wclk_timed_span *span = &batch->spans[i];
        hash = HASH(hash, catalog->sections.items[span->section].line, span->start_cycles, span->cycles, span->start_ns,
                    span->ps, span->value, span->flags);
        into->sum.cycles += span->cycles == WCLK_UNKNOWN_64 ? 0 : span->cycles;
        into->sum.ps += span->ps == WCLK_UNKNOWN_64 ? 0 : span->ps;
    }
    into->sum.hash += hash;
    into->sum.spans += batch->span_count;
    return WCLK_OK;
}

wclk_status digest_scan(const wclk_recording *recording, digest *of_stream) {
    digester into = {.catalog = &recording->catalog};
    wclk_status status = wclk_recording_scan(recording, &(wclk_sink){&into, digest_launch, digest_batch}, NULL);
    *of_stream = into.sum;
    return status;
}

bool digest_matches_summaries(const wclk_recording *recording, const digest *of_stream) {
    digest summed = {.hash = of_stream->hash, .launches = recording->launches};
    for (size_t i = 0; i < recording->sections.count; i++) {
        summed.spans += recording->sections.items[i].count;
        summed.cycles += recording->sections.items[i].cycles.sum;
        summed.ps += recording->sections.items[i].ps.sum;
    }
    return digest_equal(&summed, of_stream);
}

bool digest_equal(const digest *left, const digest *right) {
    return left->hash == right->hash && left->spans == right->spans && left->launches == right->launches &&
           left->cycles == right->cycles && left->ps == right->ps;
}

static wclk_status make_catalog(wclk_catalog *catalog, const synthetic_plan *plan) {
    uint32_t id = 0;
    wclk_source source = {"./synthetic --seed",
                          "nowhere",
                          (uint32_t)plan->seed,
                          3,
                          1700000000000000000U,
                          plan->capture_filter,
                          5000000,
                          true};
    WCLK_TRY(wclk_catalog_add_source(catalog, &source, &id));
    WCLK_TRY(wclk_catalog_add_device(catalog, &(wclk_device){.name = "synthetic"}, &id));
    for (uint64_t i = plan->seed; i < plan->seed + 2; i++) {
        WCLK_TRY(wclk_catalog_add_kernel(
            catalog, &(wclk_kernel){.name = i % 2 ? "scan<int>" : "gemm", .label = i % 2 ? NULL : "tiles"}, &id));
        WCLK_TRY(wclk_catalog_add_role(catalog, i % 2 ? "producer" : "consumer", &id));
    }
    for (uint64_t i = plan->seed; i < plan->seed + SECTIONS; i++) {
        wclk_section section = {plan->seed % 2, WCLK_SECTION_SPAN, "step", "gemm.cu", i % SECTIONS};
        WCLK_TRY(wclk_catalog_add_section(catalog, &section, &id));
    }
    return WCLK_OK;
}

static uint64_t any_size(uint64_t *seed) {
    uint64_t shift = wclk_random(seed) % 72;
    return shift < 64 ? wclk_random(seed) >> shift : WCLK_UNKNOWN_64;
}

/* Half of the batches are timed by clock pairs. In the rest any field may be anything. */
static wclk_batch make_batch(uint64_t *seed, uint64_t launch, uint32_t most_spans) {
    static wclk_timed_span spans[WCLK_BATCH_SPANS];
    static wclk_clock_pair pairs[PAIRS];
    uint64_t bits = wclk_random(seed);
    wclk_batch batch = {{launch, bits % 3, bits & 4 ? 0 : WCLK_UNKNOWN_32, bits >> 3 & 1,
                         bits & 16 ? bits >> 5 & 1 : WCLK_UNKNOWN_32, 0, 0, 0, 0},
                        bits >> 6 & 1,
                        spans,
                        wclk_random(seed) % (most_spans + 1),
                        pairs,
                        bits & 128 ? PAIRS : 0};
    batch.track.block = (uint32_t)any_size(seed);
    batch.track.warp = (uint32_t)any_size(seed);
    batch.track.sm = (uint32_t)any_size(seed);
    batch.track.slot = (uint32_t)any_size(seed);
    for (uint64_t i = 0; i < PAIRS; i++)
        pairs[i] = (wclk_clock_pair){(bits >> 20) + i * 400000, (bits >> 4) + i * 202016, 505050 + i};
    for (wclk_timed_span *span = spans; span < spans + batch.span_count; span++) {
        *span = (wclk_timed_span){.section = wclk_random(seed) % SECTIONS};
        span->flags = wclk_random(seed) % 16;
        if (span->flags & WCLK_SPAN_MIXED)
            span->flags &= ~(uint32_t)WCLK_SPAN_HAS_VALUE;
        span->value = span->flags & WCLK_SPAN_HAS_VALUE ? (uint32_t)any_size(seed) : 0;
        span->start_cycles = batch.pair_count ? pairs[0].cycles + any_size(seed) % 900000 : any_size(seed);
        span->cycles = batch.pair_count ? any_size(seed) % 400000 : any_size(seed);
        span->start_ns = any_size(seed);
        span->ps = any_size(seed);
    }
    if (batch.pair_count)
        wclk_clock_apply(pairs, PAIRS, spans, batch.span_count);
    return batch;
}

static wclk_status write_stream(wclk_writer *writer, wclk_catalog *catalog, const synthetic_plan *plan,
                                digest *prefixes) {
    wclk_encoder *encoder = NULL;
    digester into = {.catalog = catalog};
    uint64_t seed = plan->seed;
    if (plan->histograms_only)
        wclk_writer_keep_histograms_only(writer);
    WCLK_TRY(wclk_writer_sync(writer));
    WCLK_TRY(wclk_writer_new_encoder(writer, &encoder));
    for (uint32_t n = 0; n < plan->launches; n++) {
        wclk_launch launch = {n,     1000ULL * n, 1001ULL * n + 50, plan->warps,       0,
                              n % 2, {n, 2, 3},   {32, 4, 5},       WCLK_LAUNCH_WHOLE, 0};
        WCLK_TRY(wclk_writer_launch(writer, &launch));
        WCLK_TRY(digest_launch(&into, &launch));
        for (uint32_t warp = 0; warp < plan->warps; warp++) {
            wclk_batch batch = make_batch(&seed, n, plan->most_spans);
            WCLK_TRY(wclk_encoder_add(encoder, &batch));
            WCLK_TRY(digest_batch(&into, &batch));
        }
        if (plan->flush_each_launch)
            WCLK_TRY(wclk_encoder_flush(encoder));
        if (prefixes) {
            digest *prefix = &prefixes[n + 1];
            *prefix = (digest){prefix->hash + into.sum.hash, prefix->spans + into.sum.spans, prefix->launches + n + 1,
                               prefix->cycles + into.sum.cycles, prefix->ps + into.sum.ps};
        }
    }
    /* Learned late, as a recorder learns it. */
    catalog->devices.items[0] = plan->device;
    catalog->kernels.items[plan->seed % 2].lost_spans = plan->lost_spans ? plan->lost_spans : WCLK_LOST_SOMEHOW;
    WCLK_TRY(wclk_writer_sync(writer));
    return wclk_encoder_flush(encoder);
}

wclk_status synthetic_write(const char *path, const synthetic_plan *plan, digest *prefixes) {
    wclk_catalog catalog = {0};
    wclk_writer *writer = NULL;
    wclk_status status = make_catalog(&catalog, plan);
    if (status == WCLK_OK)
        status = wclk_writer_open(&writer, path, &catalog);
    if (status == WCLK_OK)
        status = write_stream(writer, &catalog, plan, prefixes);
    if (status != WCLK_OK || plan->unfinished)
        wclk_writer_abandon(writer);
    else
        status = wclk_writer_close(writer);
    wclk_catalog_free(&catalog);
    return status;
}
