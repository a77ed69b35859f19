/* Writes a synthetic recording, through the real writer, from a script on stdin. One command a line:
 *
 * - record ONE_IN HISTOGRAMS_ONLY: how later devices were sampled and stored
 * - device RANK FLOOR SPAN_COST MARK_COST DROPPED [NAME]: its cycle lasts 0.5 ns
 * - hertz MEAN: what the latest device claims of its clock
 * - wall NS: the wall time of the latest device's process
 * - tie DEVICE_NS UNIX_NS ERROR_NS: of the latest device
 * - clock EPOCH_NS SKEW_PPM: later warps' time 0, and how far their clock pairs are off the rate
 * - label TEXT: of the next kernel
 * - code SIGNATURE HASH LINE FILE: of the next kernel
 * - grid X Y Z: of later launches
 * - kernel LOCAL_BYTES LOST_SPANS NAME
 * - baseline NS MARKED_NS REGISTERS LOCAL_BYTES BLOCKS MARKED_BLOCKS: of the latest kernel
 * - twin UNRECORDED_CALLS IS_LEAN: the latest kernel is rewritten, and later launches are lean or not
 * - assumed BITS: the latest kernel's ambiguous_calls
 * - sass INSTRUCTION: appends to the listing of the latest kernel
 * - section KIND LINE NAME: of the latest kernel; sections are numbered from 0
 * - launch NUMBER START_NS END_NS [STAGE [GRID_X [WARPS]]]
 * - warp BLOCK WARP SM SLOT [ROLE]: of the latest launch; ends the warp before it
 * - spans SECTION START CYCLES VALUE COUNT STRIDE: a VALUE of -1 is none, -2 mixed, -3 split and -4 partial
 * - pause LAUNCH: sends the warp's spans without ending it; later warps are of this launch
 * - track KIND BLOCK: in place of a warp, a wclk_track_kind's track
 * - times SECTION START_NS NS COUNT STRIDE: spans with no cycles; a START_NS of -1 is unknown
 * - kill 9: the file stays unfinished
 *
 * SM n's counter reads n million at time 0, so cycles of two SMs cannot be compared. */
#include "core/clock.h"
#include "format/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static wclk_catalog catalog;
static wclk_writer *writer;
static wclk_encoder *encoder;
static wclk_track track;
static wclk_timed_span spans[WCLK_BATCH_SPANS];
static size_t span_count;
static uint64_t epoch_ns;
static uint64_t skew_ppm;
static wclk_capture_filter choice;
static char label[256];
static char code_file[256];
static wclk_kernel code;
static uint32_t grid[3];
static bool is_lean;
static bool is_killed;
static char *rest;

static uint64_t wide(void) {
    uint64_t number = (uint64_t)strtoll(rest, &rest, 10);
    rest += *rest == ' ';
    return number;
}

static uint32_t narrow(void) {
    return (uint32_t)wide();
}

static uint64_t counter_offset(void) {
    return track.sm * 1000000ULL;
}

static wclk_status flush(bool last) {
    wclk_clock_pair pairs[] = {{counter_offset(), epoch_ns, 500000},
                               {counter_offset() + 2000000, epoch_ns + 1000000 + skew_ppm, 500000}};
    wclk_batch batch = {track, last && track.kind == WCLK_TRACK_WARP, spans, span_count, pairs, skew_ppm ? 2 : 1};
    if (span_count && spans[0].cycles == WCLK_UNKNOWN_64)
        batch.pair_count = 0;
    else
        wclk_clock_apply(pairs, batch.pair_count, spans, span_count);
    span_count = 0;
    WCLK_TRY(wclk_writer_sync(writer));
    return batch.span_count ? wclk_encoder_add(encoder, &batch) : WCLK_OK;
}

static wclk_status add_device(void) {
    wclk_source source = {.command = "./synthetic", .host = "test", .rank = narrow(), .capture_filter = choice};
    wclk_device device = {.name = "Synthetic", .uuid = "", .tick_ns = 32, .timeline_error_ns = 48};
    device.clock_min_hz = device.clock_mean_hz = device.clock_max_hz = 2000000000;
    device.floor_cycles = narrow();
    device.span_cost_cycles = narrow();
    device.mark_cost_cycles = narrow();
    device.losses.overwritten = wide();
    device.name = *rest ? rest : device.name;
    WCLK_TRY(wclk_catalog_add_source(&catalog, &source, &device.source));
    return wclk_catalog_add_device(&catalog, &device, &track.device);
}

static wclk_status set_recording(void) {
    choice.one_in = narrow();
    if (narrow())
        wclk_writer_keep_histograms_only(writer);
    return WCLK_OK;
}

static wclk_status set_hertz(void) {
    catalog.devices.items[track.device].clock_mean_hz = wide();
    return WCLK_OK;
}

static wclk_status set_wall(void) {
    catalog.sources.items[catalog.sources.count - 1].wall_ns = wide();
    return WCLK_OK;
}

static wclk_status add_tie(void) {
    wclk_clock_sync tie = {.device_ns = wide(), .device = track.device};
    tie.unix_ns = wide();
    tie.error_ns = wide();
    return wclk_catalog_add_clock_sync(&catalog, &tie);
}

static wclk_status set_clock(void) {
    epoch_ns = wide();
    skew_ppm = wide();
    return WCLK_OK;
}

static wclk_status set_label(void) {
    (void)snprintf(label, sizeof label, "%s", rest);
    return WCLK_OK;
}

static wclk_status set_code(void) {
    const uint32_t signature = narrow();
    code = (wclk_kernel){.file = code_file, .build = wclk_build_of(signature, narrow())};
    code.line = narrow();
    (void)snprintf(code_file, sizeof code_file, "%s", rest);
    return WCLK_OK;
}

static wclk_status set_grid(void) {
    for (size_t i = 0; i < 3; i++)
        grid[i] = narrow();
    return WCLK_OK;
}

static wclk_status add_kernel(void) {
    wclk_kernel kernel = {.file = "dir/test.cu", .line = 1, .registers = 32, .local_bytes = narrow()};
    kernel.lost_spans = narrow();
    kernel.name = rest;
    if (*rest == '(') /* as the recorder names those of timers and snapshots */
        kernel = (wclk_kernel){.name = rest, .file = ""};
    kernel.label = label;
    if (code.build) {
        kernel.build = code.build;
        kernel.file = code.file;
        kernel.line = code.line;
        code.build = 0;
    }
    WCLK_TRY(wclk_catalog_add_kernel(&catalog, &kernel, &track.kernel));
    *label = '\0';
    return WCLK_OK;
}

static wclk_status set_baseline(void) {
    wclk_kernel *kernel = &catalog.kernels.items[track.kernel];
    kernel->baseline = (wclk_baseline){.ns = wide()};
    kernel->baseline.calls = kernel->baseline.ns != 0;
    kernel->baseline.marked_ns = wide();
    kernel->baseline.registers = narrow();
    kernel->baseline.local_bytes = narrow();
    kernel->baseline.blocks_per_sm = narrow();
    kernel->blocks_per_sm = narrow();
    return WCLK_OK;
}

static wclk_status set_twin(void) {
    wclk_kernel *kernel = &catalog.kernels.items[track.kernel];
    kernel->is_rewritten = true;
    kernel->unrecorded_calls = wide();
    kernel->is_lean |= is_lean = narrow();
    return WCLK_OK;
}

static wclk_status set_assumed(void) {
    catalog.kernels.items[track.kernel].ambiguous_calls = narrow();
    return WCLK_OK;
}

static wclk_status add_instruction(void) {
    char line[256];
    (void)snprintf(line, sizeof line, "I 7 0 %s\n", rest);
    const wclk_listing_piece piece = {.kernel = track.kernel, .hash = catalog.listings.count, .text = line};
    uint32_t id = 0;
    return wclk_catalog_add_listing_piece(&catalog, &piece, &id);
}

static wclk_status add_section(void) {
    wclk_section section = {.kernel = track.kernel, .file = catalog.kernels.items[track.kernel].file, .kind = narrow()};
    section.line = narrow();
    section.name = rest;
    uint32_t id = 0;
    return wclk_catalog_add_section(&catalog, &section, &id);
}

static wclk_status add_launch(void) {
    wclk_launch launch = {.number = wide(), .warps = 1, .device = track.device, .kernel = track.kernel};
    launch.start_ns = wide();
    launch.end_ns = wide();
    launch.stage = narrow();
    launch.is_lean = is_lean;
    launch.grid[0] = narrow();
    launch.grid[1] = launch.grid[2] = launch.grid[0] != 0;
    launch.warps = *rest ? wide() : launch.warps;
    if (launch.stage == WCLK_LAUNCH_BEGUN)
        launch.warps = launch.end_ns = WCLK_UNKNOWN_64;
    track.launch = launch.number;
    if (grid[0])
        memcpy(launch.grid, grid, sizeof grid);
    WCLK_TRY(wclk_writer_sync(writer));
    return wclk_writer_launch(writer, &launch);
}

static wclk_status pause_warp(void) {
    WCLK_TRY(flush(false));
    track.launch = wide();
    return WCLK_OK;
}

static wclk_status kill_run(void) {
    is_killed = true;
    return flush(false);
}

static wclk_status add_track(void) {
    track.kind = narrow();
    track.block = narrow();
    track.launch = WCLK_UNKNOWN_64;
    track.role = track.warp = track.sm = track.slot = WCLK_UNKNOWN_32;
    return WCLK_OK;
}

static wclk_status add_warp(void) {
    track.kind = WCLK_TRACK_WARP;
    track.block = narrow();
    track.warp = narrow();
    track.sm = narrow();
    track.slot = narrow();
    track.role = WCLK_UNKNOWN_32;
    return *rest ? wclk_catalog_add_role(&catalog, rest, &track.role) : WCLK_OK;
}

static wclk_status repeat(wclk_timed_span *span, uint64_t *start) {
    uint64_t count = wide();
    for (uint64_t stride = wide(); count > 0; count--, *start += stride) {
        if (span_count == WCLK_BATCH_SPANS)
            WCLK_TRY(flush(false));
        spans[span_count++] = *span;
    }
    return WCLK_OK;
}

static wclk_status add_times(void) {
    wclk_timed_span span = {.start_cycles = WCLK_UNKNOWN_64, .cycles = WCLK_UNKNOWN_64, .section = narrow()};
    span.start_ns = wide();
    span.ps = wide() * 1000;
    return repeat(&span, &span.start_ns);
}

static wclk_status add_spans(void) {
    wclk_timed_span span = {.section = narrow()};
    span.start_cycles = counter_offset() + wide();
    span.cycles = wide();
    static const uint32_t flags[] = {0, WCLK_SPAN_MIXED, WCLK_SPAN_SPLIT, WCLK_SPAN_PARTIAL};
    span.value = narrow();
    span.flags = ~span.value < WCLK_COUNT(flags) ? flags[~span.value] : WCLK_SPAN_HAS_VALUE;
    return repeat(&span, &span.start_cycles);
}

static wclk_status obey(char *line) {
    static const struct {
        const char *name;
        wclk_status (*add)(void);
        bool ends_warp;
    } commands[] = {{"device", add_device, true},  {"kernel", add_kernel, true},     {"section", add_section, true},
                    {"launch", add_launch, true},  {"warp", add_warp, true},         {"spans", add_spans, false},
                    {"clock", set_clock, true},    {"hertz", set_hertz, true},       {"record", set_recording, false},
                    {"wall", set_wall, true},      {"tie", add_tie, true},           {"track", add_track, true},
                    {"times", add_times, false},   {"pause", pause_warp, false},     {"kill", kill_run, false},
                    {"label", set_label, false},   {"grid", set_grid, false},        {"baseline", set_baseline, false},
                    {"code", set_code, false},     {"sass", add_instruction, false}, {"twin", set_twin, true},
                    {"assumed", set_assumed, true}};
    line[strcspn(line, "\n")] = '\0';
    rest = line + strspn(line, " ");
    const char *name = strsep(&rest, " ");
    for (size_t i = 0; i < WCLK_COUNT(commands) && rest; i++)
        if (strcmp(name, commands[i].name) == 0) {
            if (commands[i].ends_warp)
                WCLK_TRY(flush(true));
            return commands[i].add();
        }
    return *name ? wclk_fail(WCLK_ERR_ARGUMENT, "no such command: %s", name) : WCLK_OK;
}

static wclk_status make(const char *path) {
    WCLK_TRY(wclk_writer_open(&writer, path, &catalog));
    WCLK_TRY(wclk_writer_new_encoder(writer, &encoder));
    for (char line[1 << 14]; fgets(line, sizeof line, stdin);)
        WCLK_TRY(obey(line));
    WCLK_TRY(flush(true));
    if (!is_killed)
        return wclk_writer_close(writer);
    WCLK_TRY(wclk_encoder_flush(encoder));
    wclk_writer_abandon(writer);
    return WCLK_OK;
}

int main(int argc, char **argv) {
    if (argc == 2 && make(argv[1]) == WCLK_OK)
        return 0;
    (void)fprintf(stderr, "make_recording FILE <SCRIPT: %s\n", wclk_error_message());
    return 1;
}
