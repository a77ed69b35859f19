/* Makes the report benchmark's input: seeded noise, in launches of 1,024 warps that each pass through the sections in
 * turn. Durations run from 30 to 3,000 cycles, and one in 1,024 is up to ten times that.
 *
 *   bench_report_input spans|histograms|csv FILE WARPS SPANS_A_WARP SECTIONS RANK [KERNELS]
 *
 * With KERNELS, each has that many sections, and they take turns in launches of one block.
 * It prints the CPU seconds that the writer took. */
#include "core/clock.h"
#include "format/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LAUNCH_WARPS = 1024, BLOCK_WARPS = 8, SMS = 132, CYCLE_FS = 505051, GROUP_WARPS = 16, MOST_SPANS = 1023 };

typedef struct plan {
    const char *kind;
    const char *path;
    uint64_t warps;
    uint32_t spans; /* a warp, without its lifetime */
    uint32_t sections;
    uint32_t rank;
    uint32_t kernels;
    uint32_t launch_warps;
} plan;

typedef struct warp_data {
    wclk_timed_span spans[MOST_SPANS + 1];
    wclk_clock_pair pairs[2];
    wclk_batch batch;
} warp_data;

static uint64_t noise_state;

static uint64_t noise(uint64_t low, uint64_t high) {
    noise_state = noise_state * 6364136223846793005U + 1442695040888963407U;
    return low + ((noise_state >> 32) * (high - low + 1) >> 32);
}

static wclk_clock_pair pair_at(uint64_t cycles) {
    return (wclk_clock_pair){cycles, (uint64_t)((wclk_sum)cycles * CYCLE_FS / 1000000), CYCLE_FS};
}

static void make_warp(warp_data *warp, const plan *of, uint64_t number) {
    uint32_t block = (uint32_t)(number % of->launch_warps / BLOCK_WARPS);
    uint64_t launch = number / of->launch_warps;
    uint32_t kernel = (uint32_t)(launch % of->kernels);
    uint32_t first_section = kernel * (of->sections + 1);
    uint64_t start = launch * of->spans * 4000 + noise(0, 2000);
    uint64_t now = start;
    for (uint32_t i = 0, section = 0; i < of->spans; i++, section = section + 1 < of->sections ? section + 1 : 0) {
        now += noise(10, 70);
        uint64_t cycles = noise(30, noise(0, 1023) ? 3000 : 30000);
        warp->spans[i] = (wclk_timed_span){now, cycles, .section = first_section + section};
        now += cycles;
    }
    warp->spans[of->spans] = (wclk_timed_span){start, now - start, .section = first_section + of->sections};
    warp->pairs[0] = pair_at(start);
    warp->pairs[1] = pair_at(now);
    wclk_track track = {launch,      WCLK_TRACK_WARP,     0, kernel, WCLK_UNKNOWN_32, block, number % BLOCK_WARPS,
                        block % SMS, number % BLOCK_WARPS};
    warp->batch = (wclk_batch){track, true, warp->spans, of->spans + 1, warp->pairs, 2};
    wclk_clock_apply(warp->pairs, 2, warp->spans, warp->batch.span_count);
}

static wclk_status add_kernel(wclk_catalog *catalog, const plan *of, uint32_t number) {
    char name[32];
    (void)snprintf(name, sizeof name, "synthetic<%u>", number);
    wclk_section section = {.name = name};
    WCLK_TRY(wclk_catalog_add_kernel(catalog, &(wclk_kernel){.name = name}, &section.kernel));
    for (uint32_t i = 0, id = 0; i <= of->sections; i++) {
        (void)snprintf(name, sizeof name, "step %u", i);
        section.kind = i == of->sections ? WCLK_SECTION_LIFETIME : WCLK_SECTION_SPAN;
        WCLK_TRY(wclk_catalog_add_section(catalog, &section, &id));
    }
    return WCLK_OK;
}

static wclk_status make_catalog(wclk_catalog *catalog, const plan *of) {
    uint32_t id = 0;
    WCLK_TRY(wclk_catalog_add_source(catalog, &(wclk_source){.rank = of->rank}, &id));
    WCLK_TRY(wclk_catalog_add_device(catalog, &(wclk_device){.name = "synthetic", .floor_cycles = 8}, &id));
    for (uint32_t i = 0; i < of->kernels; i++)
        WCLK_TRY(add_kernel(catalog, of, i));
    return WCLK_OK;
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static wclk_status write_warp(wclk_writer *writer, wclk_encoder *encoder, const plan *of, const warp_data *warp) {
    const wclk_track *track = &warp->batch.track;
    wclk_launch launch = {.number = track->launch,
                          .start_ns = warp->pairs[0].ns,
                          .end_ns = warp->pairs[1].ns,
                          .warps = of->launch_warps,
                          .kernel = track->kernel};
    if (track->block == 0 && track->warp == 0)
        WCLK_TRY(wclk_writer_launch(writer, &launch));
    return wclk_encoder_add(encoder, &warp->batch);
}

/* Warps are made a group at a time, so that the clock is read seldom and their making is not timed. */
static wclk_status write_warps(wclk_writer *writer, const plan *of) {
    static warp_data warps[GROUP_WARPS];
    wclk_encoder *encoder = NULL;
    if (strcmp(of->kind, "histograms") == 0)
        wclk_writer_keep_histograms_only(writer);
    WCLK_TRY(wclk_writer_sync(writer));
    WCLK_TRY(wclk_writer_new_encoder(writer, &encoder));
    double seconds = 0;
    for (uint64_t first = 0; first < of->warps; first += GROUP_WARPS) {
        uint64_t count = of->warps - first < GROUP_WARPS ? of->warps - first : GROUP_WARPS;
        for (uint64_t i = 0; i < count; i++)
            make_warp(&warps[i], of, first + i);
        seconds -= cpu_seconds();
        for (uint64_t i = 0; i < count; i++)
            WCLK_TRY(write_warp(writer, encoder, of, &warps[i]));
        seconds += cpu_seconds();
    }
    printf("%f\n", seconds);
    return WCLK_OK;
}

static wclk_status write_recording(const plan *of) {
    wclk_catalog catalog = {0};
    wclk_writer *writer = NULL;
    wclk_status status = make_catalog(&catalog, of);
    if (status == WCLK_OK)
        status = wclk_writer_open(&writer, of->path, &catalog);
    if (status == WCLK_OK)
        status = write_warps(writer, of);
    wclk_status closed = wclk_writer_close(writer);
    wclk_catalog_free(&catalog);
    return status == WCLK_OK ? closed : status;
}

static wclk_status write_csv(const plan *of) {
    static warp_data warp;
    const wclk_track *track = &warp.batch.track;
    FILE *out = fopen(of->path, "we");
    if (!out)
        return wclk_fail(WCLK_ERR_IO, "cannot create %s", of->path);
    (void)fputs("kernel,section,launch,block,warp,sm,start,end\n", out);
    for (uint64_t number = 0; number < of->warps; number++) {
        make_warp(&warp, of, number);
        for (const wclk_timed_span *span = warp.spans; span < warp.spans + of->spans; span++)
            (void)fprintf(out, "synthetic,step %u,%" PRIu64 ",%u,%u,%u,%" PRIu64 ",%" PRIu64 "\n", span->section,
                          track->launch, track->block, track->warp, track->sm, span->start_cycles,
                          span->start_cycles + span->cycles);
    }
    bool failed = ferror(out);
    return fclose(out) == 0 && !failed ? WCLK_OK : wclk_fail(WCLK_ERR_IO, "cannot write %s", of->path);
}

int main(int argc, char **argv) {
    uint32_t kernels = argc == 8 ? (uint32_t)strtoul(argv[7], NULL, 10) : 1;
    if (argc < 7 || argc > 8 || kernels == 0 || strtoull(argv[4], NULL, 10) > MOST_SPANS) {
        (void)fputs("usage: bench_report_input spans|histograms|csv FILE WARPS SPANS_A_WARP SECTIONS RANK [KERNELS]\n",
                    stderr);
        return EXIT_FAILURE;
    }
    plan of = {argv[1],
               argv[2],
               strtoull(argv[3], NULL, 10),
               (uint32_t)strtoul(argv[4], NULL, 10),
               (uint32_t)strtoul(argv[5], NULL, 10),
               (uint32_t)strtoul(argv[6], NULL, 10),
               kernels,
               argc == 8 ? BLOCK_WARPS : LAUNCH_WARPS};
    noise_state = of.rank;
    if ((strcmp(of.kind, "csv") == 0 ? write_csv(&of) : write_recording(&of)) == WCLK_OK)
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "%s\n", wclk_error_message());
    return EXIT_FAILURE;
}
