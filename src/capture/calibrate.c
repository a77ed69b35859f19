#include "capture/calibrate.h"

#include "capture/host_clock.h"
#include "capture/modules.h"
#include "core/histogram.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ARENA_BYTES = 1 << 20 };

/* The build makes these from calibration.cu. */
extern const unsigned char wclk_calibration_image[];
extern const unsigned char wclk_lean_calibration_image[];

/* The decoder and the markers are the real ones, and the program's own arena and catalog see none of this. */
typedef struct trial {
    wclk_copier copier;
    CUmodule module;
    CUdeviceptr result;
    CUdeviceptr arena;
    CUevent before;
    wclk_modules modules;
    wclk_catalog catalog;
    wclk_decoder decoder;
    wclk_histogram probes[WCLK_PROBES];
} trial;

static wclk_status load(trial *t, const unsigned char *image) {
    int driver = 0;
    WCLK_TRY(wclk_copier_open(&t->copier));
    WCLK_TRY(WCLK_CU(cuMemAlloc, &t->result, sizeof(wclk_timer_readings)));
    const CUresult result = wclk_cu.cuModuleLoadData(&t->module, image);
    const bool is_unfit = result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION || result == CUDA_ERROR_INVALID_IMAGE ||
                          result == CUDA_ERROR_NO_BINARY_FOR_GPU;
    if (!is_unfit || wclk_cu.cuDriverGetVersion(&driver) != CUDA_SUCCESS || driver >= CUDA_VERSION)
        return wclk_driver_check(result, "loading the calibration kernels");
    return wclk_fail(WCLK_ERR_VERSION,
                     "warpclock was built with CUDA %d.%d, and the driver is for CUDA %d.%d and takes neither its "
                     "machine code nor its PTX. Update the driver, or build warpclock with its CUDA",
                     CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10, driver / 1000, driver % 1000 / 10);
}

static void tear_down(trial *t) {
    wclk_decoder_free(&t->decoder);
    if (t->module)
        (void)wclk_cu.cuModuleUnload(t->module);
    if (t->before)
        (void)wclk_cu.cuEventDestroy(t->before);
    if (t->result)
        (void)wclk_cu.cuMemFree(t->result);
    if (t->arena)
        (void)wclk_cu.cuMemFree(t->arena);
    wclk_copier_close(&t->copier);
    for (size_t i = 0; i < WCLK_PROBES; i++)
        wclk_histogram_free(&t->probes[i]);
    wclk_modules_free(&t->modules);
    wclk_catalog_free(&t->catalog);
}

static wclk_status launch_one_warp(trial *t, const char *kernel) {
    CUfunction function = NULL;
    float seed = 0.25F;
    WCLK_TRY(WCLK_CU(cuModuleGetFunction, &function, t->module, kernel));
    return WCLK_CU(cuLaunchKernel, function, 1, 1, 1, 32, 1, 1, 0, t->copier.stream, (void *[]){&t->result, &seed},
                   NULL);
}

static wclk_status measure_timers(trial *t, wclk_calibration *calibration) {
    wclk_timer_readings readings;
    WCLK_TRY(launch_one_warp(t, "read_timers"));
    WCLK_TRY(wclk_copier_read(&t->copier, &readings, t->result, sizeof readings));
    if (readings.ns == 0 || readings.cycles == 0)
        return wclk_fail(WCLK_ERR_CUDA, "globaltimer stands still on this GPU");
    /* A ring keeps no finer step than this. */
    uint64_t tick_ns = readings.tick_ns > WCLK_LAG_MASK ? readings.tick_ns : WCLK_LAG_MASK + 1;
    calibration->timers = (wclk_timers){tick_ns, readings.ns * 1000000 / readings.cycles};
    calibration->sm_ids = (uint32_t)readings.sm_ids;
    calibration->now_ns = readings.now_ns;
    calibration->timer_ahead_ns = (int64_t)(readings.now_ns - wclk_host_ns());
    return WCLK_OK;
}

/* Events are stamped by the timer that globaltimer reads, but give only differences. So two go around a kernel that
 * reads it, and the time that the kernel leaves unexplained bounds the error. */
static wclk_status place_anchor(trial *t, wclk_calibration *calibration) {
    wclk_timer_readings readings;
    float ms = 0;
    WCLK_TRY(WCLK_CU(cuEventCreate, &t->before, CU_EVENT_DEFAULT));
    WCLK_TRY(WCLK_CU(cuEventCreate, &calibration->anchor, CU_EVENT_DEFAULT));
    WCLK_TRY(launch_one_warp(t, "read_timers")); /* keeps the stream busy while the next three are queued */
    WCLK_TRY(WCLK_CU(cuEventRecord, t->before, t->copier.stream));
    WCLK_TRY(launch_one_warp(t, "read_timers"));
    WCLK_TRY(WCLK_CU(cuEventRecord, calibration->anchor, t->copier.stream));
    WCLK_TRY(wclk_copier_read(&t->copier, &readings, t->result, sizeof readings));
    WCLK_TRY(WCLK_CU(cuEventElapsedTime, &ms, t->before, calibration->anchor));
    uint64_t half_slack_ns = (uint64_t)fabs(ms * 1e6 - (double)readings.ns) / 2;
    calibration->anchor_ns = readings.now_ns + half_slack_ns;
    calibration->anchor_error_ns = half_slack_ns + calibration->timers.tick_ns;
    return WCLK_OK;
}

static wclk_status collect_probes(void *context, const wclk_batch *batch) {
    trial *t = context;
    for (const wclk_timed_span *span = batch->spans; span < batch->spans + batch->span_count; span++)
        if ((span->flags & WCLK_SPAN_HAS_VALUE) && span->value < WCLK_PROBES)
            WCLK_TRY(wclk_histogram_add(&t->probes[span->value], span->cycles));
    return WCLK_OK;
}

/* Warps that find room low set the result, which nobody reads. */
static wclk_status attach(trial *t, const wclk_calibration *calibration, wclk_arena_kind kind) {
    static pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;
    const wclk_device_io io = wclk_copier_io(&t->copier);
    wclk_module_control control = {.version = WCLK_RING_VERSION, .warps = UINT32_MAX, .hold = t->result};
    uint32_t id = 0;
    WCLK_TRY(wclk_catalog_add_source(&t->catalog, &(wclk_source){0}, &id));
    WCLK_TRY(wclk_catalog_add_device(&t->catalog, &(wclk_device){0}, &id));
    WCLK_TRY(wclk_decoder_open(&t->decoder, &t->catalog, id, calibration->sm_ids, &calibration->timers,
                               calibration->now_ns, &io));
    WCLK_TRY(WCLK_CU(cuMemAlloc, &t->arena, wclk_arena_footprint(kind, ARENA_BYTES, calibration->sm_ids)));
    WCLK_TRY(wclk_decoder_add_arena(&t->decoder, kind, ARENA_BYTES, t->arena, &control));
    t->modules = (wclk_modules){.copier = &t->copier, .sites = &t->decoder.sites, .sites_lock = &sites_lock};
    if (wclk_modules_read(&t->modules, wclk_module_control_of(t->module), &(wclk_module_origin){0}, &id) != WCLK_OK ||
        id == 0)
        return wclk_fail(WCLK_ERR_CUDA, "the calibration kernel's markers cannot be read");
    return wclk_modules_publish(&t->modules, id, &control, UINT32_MAX, true);
}

static wclk_status measure_markers(trial *t, const wclk_calibration *calibration, wclk_arena_kind kind,
                                   uint64_t *probe_cycles) {
    const wclk_sink sink = {.context = t, .batch = collect_probes};
    wclk_launch_count launches = {0};
    WCLK_TRY(attach(t, calibration, kind));
    WCLK_TRY(launch_one_warp(t, "time_markers"));
    WCLK_TRY(wclk_decoder_copy(&t->decoder, wclk_host_ns() + (uint64_t)calibration->timer_ahead_ns, true));
    WCLK_TRY(wclk_decoder_decode(&t->decoder, &(wclk_pass){.is_still = true, .is_final = true},
                                 &(wclk_decoder_output){.sinks = &sink, .sink_count = 1, .launches = &launches}));
    for (size_t i = 0; i < WCLK_PROBES; i++)
        if (t->probes[i].count == 0)
            return wclk_fail(WCLK_ERR_CUDA, "the calibration kernel was pre-empted");
    for (size_t i = 0; i < WCLK_PROBES; i++)
        probe_cycles[i] = wclk_histogram_percentile(&t->probes[i], 50);
    return WCLK_OK;
}

static wclk_status measure(trial *t, wclk_calibration *calibration, wclk_arena_kind kind) {
    if (kind == WCLK_LEAN_ARENA) {
        WCLK_TRY(load(t, wclk_lean_calibration_image));
        return measure_markers(t, calibration, kind, calibration->lean_probe_cycles);
    }
    WCLK_TRY(load(t, wclk_calibration_image));
    WCLK_TRY(measure_timers(t, calibration));
    (void)place_anchor(t, calibration); /* a recording without clock syncs is still of use */
    return measure_markers(t, calibration, kind, calibration->probe_cycles);
}

wclk_status wclk_calibrate(wclk_calibration *calibration) {
    wclk_status status = WCLK_OK;
    *calibration = (wclk_calibration){0};
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS && status == WCLK_OK; kind++) {
        trial *t = calloc(1, sizeof *t);
        status = t ? measure(t, calibration, (wclk_arena_kind)kind) : wclk_out_of_memory();
        if (t)
            tear_down(t);
        free(t);
    }
    if (status != WCLK_OK && calibration->timers.tick_ns == 0)
        return wclk_fail(status, "the GPU's timers could not be measured: %s", wclk_error_message());
    if (status != WCLK_OK)
        (void)snprintf(calibration->probe_failure, sizeof calibration->probe_failure, "%s", wclk_error_message());
    return WCLK_OK;
}

void wclk_calibration_free(wclk_calibration *calibration) {
    if (calibration->anchor)
        (void)wclk_cu.cuEventDestroy(calibration->anchor);
    calibration->anchor = NULL;
}

static uint32_t excess(uint64_t cycles, uint64_t expected_cycles) {
    return cycles > expected_cycles ? (uint32_t)(cycles - expected_cycles) : 0;
}

static uint32_t span_cost(const uint64_t *probe_cycles, uint64_t floor_cycles) {
    return excess(probe_cycles[WCLK_PROBE_AROUND_SPANS], probe_cycles[WCLK_PROBE_CHAIN] + 2 * floor_cycles) / 2;
}

static uint32_t mark_cost(const uint64_t *probe_cycles) {
    return excess(probe_cycles[WCLK_PROBE_AROUND_MARK], probe_cycles[WCLK_PROBE_CHAIN]);
}

void wclk_calibration_describe(const wclk_calibration *calibration, wclk_device *device) {
    device->tick_ns = (uint32_t)calibration->timers.tick_ns;
    device->floor_cycles = (uint32_t)calibration->probe_cycles[WCLK_PROBE_EMPTY];
    device->span_cost_cycles = span_cost(calibration->probe_cycles, device->floor_cycles);
    device->mark_cost_cycles = mark_cost(calibration->probe_cycles);
    device->lean_span_cost_cycles = span_cost(calibration->lean_probe_cycles, device->floor_cycles);
    device->lean_mark_cost_cycles = mark_cost(calibration->lean_probe_cycles);
}
