/* How fast recordings are written and scanned on one thread, and how large they are. The spans are synthetic: seeded
 * noise in the shapes of three workloads. Times are the process's CPU time, the kernel's share included. */
#include "core/clock.h"
#include "format/recording.h"
#include "format/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SECTIONS = 3, LIFETIME = 3, OVERHEAD = 4, SPANS_A_PAIR = 36, SMS = 132, CYCLE_FS = 505051, TICK_NS = 32 };

typedef struct shape {
    const char *name;
    uint32_t launches;
    uint32_t warps; /* a launch */
    uint32_t spans; /* a warp */
} shape;

typedef struct warp_data {
    wclk_timed_span spans[1024];
    wclk_clock_pair pairs[32];
    wclk_batch batch;
} warp_data;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static uint64_t noise(uint64_t low, uint64_t high) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return low + ((state >> 32) * (high - low + 1) >> 32);
}

static void add_pair(warp_data *warp, uint64_t base_cycles, uint64_t now_cycles) {
    uint64_t ns = 1700000000000000000U + now_cycles * CYCLE_FS / 1000000 / TICK_NS * TICK_NS;
    warp->pairs[warp->batch.pair_count++] = (wclk_clock_pair){base_cycles + now_cycles, ns, CYCLE_FS + noise(0, 15)};
}

static void add_span(warp_data *warp, uint32_t section, uint64_t start_cycles, uint64_t cycles) {
    warp->spans[warp->batch.span_count++] = (wclk_timed_span){start_cycles, cycles, .section = section};
}

static void make_warp(warp_data *warp, const shape *of, uint64_t launch, uint32_t index) {
    uint32_t sm = (uint32_t)(launch + index / 8) % SMS;
    wclk_track track = {launch, WCLK_TRACK_WARP,       0, 0, WCLK_UNKNOWN_32, index / 8, index % 8,
                        sm,     (uint32_t)noise(0, 63)};
    warp->batch = (wclk_batch){track, true, warp->spans, 0, warp->pairs, 0};
    uint64_t base = sm * 987654321ULL;
    uint64_t start = launch * 8000 + (uint64_t)index * of->spans / 4 + noise(0, 2000);
    uint64_t now = start;
    add_pair(warp, base, now);
    for (uint32_t i = 0; i < of->spans; i++) {
        now += noise(10, 70);
        uint64_t cycles = noise(30, 3000);
        add_span(warp, i % SECTIONS, base + now, cycles);
        now += cycles;
        if (i % SPANS_A_PAIR == SPANS_A_PAIR - 1) {
            add_pair(warp, base, now + 20);
            add_span(warp, OVERHEAD, base + now + 8, noise(60, 200));
            now += 210;
        }
    }
    now += noise(10, 70);
    add_span(warp, LIFETIME, base + start, now - start);
    add_pair(warp, base, now);
    wclk_clock_apply(warp->pairs, warp->batch.pair_count, warp->spans, warp->batch.span_count);
}

/* With no writer it only makes the data, which gives the time to leave out. */
static wclk_status produce(const shape *of, wclk_writer *writer, wclk_encoder *encoder) {
    static warp_data warp;
    for (uint32_t number = 0; number < of->launches; number++) {
        for (uint32_t index = 0; index < of->warps; index++) {
            make_warp(&warp, of, number, index);
            uint64_t end_ns = warp.pairs[warp.batch.pair_count - 1].ns;
            if (writer && index == 0)
                WCLK_TRY(wclk_writer_launch(writer, &(wclk_launch){number,
                                                                   warp.pairs[0].ns,
                                                                   end_ns,
                                                                   of->warps,
                                                                   0,
                                                                   0,
                                                                   {1, 1, 1},
                                                                   {256, 1, 1},
                                                                   WCLK_LAUNCH_WHOLE,
                                                                   0}));
            if (writer)
                WCLK_TRY(wclk_encoder_add(encoder, &warp.batch));
        }
    }
    return WCLK_OK;
}

static wclk_status make_catalog(wclk_catalog *catalog) {
    uint32_t id = 0;
    WCLK_TRY(wclk_catalog_add_source(catalog, &(wclk_source){0}, &id));
    WCLK_TRY(wclk_catalog_add_device(catalog, &(wclk_device){.name = "synthetic"}, &id));
    WCLK_TRY(wclk_catalog_add_kernel(catalog, &(wclk_kernel){.name = "synthetic"}, &id));
    for (uint32_t i = 0; i <= OVERHEAD; i++) {
        uint32_t kind = i == LIFETIME   ? WCLK_SECTION_LIFETIME
                        : i == OVERHEAD ? WCLK_SECTION_OVERHEAD
                                        : WCLK_SECTION_SPAN;
        WCLK_TRY(wclk_catalog_add_section(catalog, &(wclk_section){.kind = kind, .line = i}, &id));
    }
    return WCLK_OK;
}

static wclk_status write_file(const shape *of, const wclk_catalog *catalog, const char *path) {
    wclk_writer *writer = NULL;
    wclk_encoder *encoder = NULL;
    WCLK_TRY(wclk_writer_open(&writer, path, catalog));
    WCLK_TRY(wclk_writer_sync(writer));
    WCLK_TRY(wclk_writer_new_encoder(writer, &encoder));
    WCLK_TRY(produce(of, writer, encoder));
    return wclk_writer_close(writer);
}

static wclk_status ignore_batch(void *context, const wclk_batch *batch) {
    (void)context;
    (void)batch;
    return WCLK_OK;
}

static wclk_status measure(const shape *of, const wclk_catalog *catalog, const char *path) {
    wclk_recording *recording = NULL;
    double began = cpu_seconds();
    WCLK_TRY(produce(of, NULL, NULL));
    double made = cpu_seconds();
    WCLK_TRY(write_file(of, catalog, path));
    double written = cpu_seconds();
    WCLK_TRY(wclk_recording_open(&recording, &path, 1, NULL));
    double opened = cpu_seconds();
    WCLK_TRY(wclk_recording_scan(recording, &(wclk_sink){.batch = ignore_batch}, NULL));
    double scanned = cpu_seconds();
    double spans = (double)recording->spans;
    printf("%-28s %10.2f %15.1f %14.1f %8.2f\n", of->name, (double)recording->file_bytes / spans,
           spans * 1e-6 / (written - made - (made - began)), spans * 1e-6 / (scanned - opened),
           (opened - written) * 1e3);
    wclk_recording_close(recording);
    return WCLK_OK;
}

int main(void) {
    static const shape shapes[] = {{"32,768 warps of 768 spans", 1, 32768, 768},
                                   {"2,000,000 warps of 1 span", 1, 2000000, 1},
                                   {"1,000,000 launches of 1 span", 1000000, 1, 1}};
    char path[] = P_tmpdir "/warpclock-bench-XXXXXX";
    if (close(mkstemp(path)) != 0) {
        perror(path);
        return EXIT_FAILURE;
    }
    wclk_catalog catalog = {0};
    wclk_status status = make_catalog(&catalog);
    printf("%-28s %10s %15s %14s %8s\n", "synthetic data", "bytes/span", "write Mspans/s", "scan Mspans/s", "open ms");
    for (size_t i = 0; status == WCLK_OK && i < WCLK_COUNT(shapes); i++)
        status = measure(&shapes[i], &catalog, path);
    if (status != WCLK_OK)
        (void)fprintf(stderr, "%s\n", wclk_error_message());
    wclk_catalog_free(&catalog);
    (void)unlink(path);
    return status == WCLK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
