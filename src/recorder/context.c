#include "recorder/context.h"

#include "recorder/calibrate.h"
#include "recorder/host_clock.h"
#include "recorder/snapshot.h"
#include "recorder/tables.h"

#include <stdio.h>
#include <stdlib.h>

enum { RESERVE_BYTES = 32 << 20 };

static uint32_t attribute_of(CUdevice device, CUdevice_attribute attribute) {
    int value = 0;
    (void)wclk_cu.cuDeviceGetAttribute(&value, attribute, device);
    return (uint32_t)value;
}

/* As nvidia-smi prints it. */
static void format_uuid(const CUuuid *uuid, char *text) {
    text += sprintf(text, "GPU");
    for (int i = 0; i < 16; i++)
        text += sprintf(text, i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-%02x" : "%02x", (uint8_t)uuid->bytes[i]);
}

wclk_status wclk_describe_current_device(wclk_device *device, wclk_device_text *text) {
    CUdevice gpu = 0;
    CUuuid uuid;
    int driver_version = 0;
    WCLK_TRY(WCLK_CU(cuCtxGetDevice, &gpu));
    WCLK_TRY(WCLK_CU(cuDeviceGetName, text->name, sizeof text->name, gpu));
    WCLK_TRY(WCLK_CU(cuDeviceGetUuid, &uuid, gpu));
    WCLK_TRY(WCLK_CU(cuDriverGetVersion, &driver_version));
    format_uuid(&uuid, text->uuid);
    *device = (wclk_device){.ordinal = (uint32_t)gpu,
                            .name = text->name,
                            .uuid = text->uuid,
                            .compute_capability = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                                                  attribute_of(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                            .driver_version = (uint32_t)driver_version,
                            .sm_count = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                            .warps_per_sm = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32};
    if (device->compute_capability < 75)
        return wclk_fail(WCLK_ERR_NO_GPU, "%s is an sm_%u GPU, and warpclock needs sm_75 or later", text->name,
                         device->compute_capability);
    return WCLK_OK;
}

static wclk_status choose_warps(wclk_context *context) {
    uint32_t warps = context->session->settings.choice.warps;
    bool is_off = context->is_paused || wclk_session_launches_to_edge(context->session) == 0;
    return wclk_modules_set_warps(&context->modules, &context->arena, is_off ? 0 : warps ? warps : UINT32_MAX);
}

wclk_status wclk_context_set_paused(wclk_context *context, bool is_paused) {
    context->is_paused = is_paused;
    if (context->live && !is_paused)
        wclk_live_wake(context->live);
    return choose_warps(context);
}

wclk_status wclk_context_open(wclk_context *context, wclk_session *session) {
    const wclk_capture_filter *choice = &session->settings.choice;
    wclk_device device;
    wclk_device_text text;
    *context = (wclk_context){
        .session = session, .modules.kernels = choice->kernels, .decoder.sites.catalog = &session->catalog};
    WCLK_TRY(wclk_describe_current_device(&device, &text));
    WCLK_TRY(wclk_arena_open(&context->arena, session->settings.arena_bytes, device.sm_count * device.warps_per_sm));
    if (choice->one_in > 1)
        context->arena.control.sample_from = (uint32_t) - ((UINT64_C(1) << 32) / choice->one_in);
    (void)choose_warps(context); /* with no module yet, it cannot fail */
    (void)wclk_cu.cuMemAlloc(&context->reserve, RESERVE_BYTES);
    device.arena_bytes = wclk_arena_bytes(&context->arena);
    (void)pthread_mutex_lock(&session->lock);
    wclk_status status = wclk_catalog_add_device(&session->catalog, &device, &context->decoder.device);
    (void)pthread_mutex_unlock(&session->lock);
    if (status == WCLK_OK)
        wclk_ties_open(&context->ties, session, context->decoder.device);
    else
        wclk_context_close(context);
    return status;
}

wclk_status wclk_context_attach(wclk_context *context, CUdeviceptr control, CUfunction function, uint32_t *module) {
    wclk_sites *sites = &context->decoder.sites;
    (void)pthread_mutex_lock(&context->session->lock);
    wclk_status status = wclk_modules_attach(&context->modules, &context->arena, sites, control, module);
    if (status == WCLK_OK && function)
        wclk_modules_describe_function(sites, *module, control, function);
    (void)pthread_mutex_unlock(&context->session->lock);
    return status;
}

/* cuCtxSynchronize would ruin any capture in the context, and the driver has no way to ask whether a non-blocking
 * stream is in one. Freeing memory waits for the same work, and leaves captures alone. Only with no
 * memory to free is that risk taken. */
wclk_status wclk_wait_for_device(void) {
    CUdeviceptr scrap = 0;
    CUresult result = wclk_cu.cuMemAlloc(&scrap, 1);
    if (result == CUDA_SUCCESS)
        result = wclk_cu.cuMemFree(scrap);
    else if (result == CUDA_ERROR_OUT_OF_MEMORY)
        result = wclk_cu.cuCtxSynchronize();
    return wclk_driver_check(result, WCLK_KERNEL_FAILURE);
}

wclk_status wclk_context_calibrate(wclk_context *context) {
    if (context->is_calibrated)
        return WCLK_OK;
    (void)wclk_cu.cuMemFree(context->reserve);
    context->reserve = 0;
    wclk_calibration calibration = {.anchor = context->ties.anchor};
    if (wclk_calibrate(&calibration) != WCLK_OK) {
        if (calibration.timers.tick_ns == 0)
            return wclk_fail(WCLK_ERR_CUDA, "the GPU's timers could not be measured: %s", wclk_error_message());
        wclk_session_note_failure(context->session, "no_floor", "The cost of markers is not known");
    }
    context->is_calibrated = true;
    context->decoder.timers = calibration.timers;
    (void)pthread_mutex_lock(&context->session->lock);
    context->timer_ahead_ns = (int64_t)(calibration.now_ns - wclk_host_ns());
    wclk_calibration_describe(&calibration, &context->session->catalog.devices.items[context->decoder.device]);
    (void)pthread_mutex_unlock(&context->session->lock);
    if (calibration.anchor_ns != 0)
        wclk_ties_anchor(&context->ties, calibration.anchor_ns, calibration.anchor_error_ns);
    return WCLK_OK;
}

wclk_status wclk_context_stand_by(wclk_context *context, bool is_live) {
    WCLK_TRY(wclk_context_calibrate(context));
    wclk_live *live = context->live;
    if (!live)
        WCLK_TRY(wclk_live_open(&live, context));
    context->live = live;
    return is_live ? wclk_live_start(live) : WCLK_OK;
}

/* Records are from the past, so the reference is set back to centre its 78 hours on them. */
uint64_t wclk_context_near_ns(const wclk_context *context) {
    const uint64_t day_and_a_half_ns = UINT64_C(36) * 3600 * 1000000000;
    uint64_t now_ns = wclk_host_ns() + (uint64_t)context->timer_ahead_ns;
    return now_ns > day_and_a_half_ns ? now_ns - day_and_a_half_ns : 0;
}

static wclk_status drain_rings(wclk_context *context) {
    wclk_arena_image image;
    WCLK_TRY(wclk_arena_take(&context->arena, &image));
    if (image.record_count == 0)
        return WCLK_OK;
    WCLK_TRY(wclk_context_calibrate(context));
    image.near_ns = wclk_context_near_ns(context);
    return wclk_session_add(context->session, &context->decoder, &image);
}

static wclk_status drain_tables(wclk_context *context) {
    wclk_bins_image image;
    wclk_status status = wclk_tables_take(&context->arena, &image);
    if (status == WCLK_OK)
        status = wclk_context_calibrate(context);
    if (status == WCLK_OK)
        status = wclk_session_add_bins(context->session, &context->decoder, &image);
    free(image.head);
    free(image.rows);
    return status;
}

wclk_status wclk_context_drain(wclk_context *context) {
    wclk_ties_refresh(&context->ties);
    WCLK_TRY(context->live ? wclk_live_drain(context->live, drain_rings) : drain_rings(context));
    if (context->arena.control.bins)
        WCLK_TRY(drain_tables(context));
    return choose_warps(context);
}

void wclk_context_give_up(wclk_context *context) {
    char message[1024];
    (void)snprintf(message, sizeof message, "%s", wclk_error_message());
    /* A fault sticks to its context, so any call shows it. */
    CUresult result = context->arena.control.board ? wclk_cu.cuStreamQuery(context->arena.stream) : CUDA_SUCCESS;
    CUresult none = CUDA_SUCCESS;
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY &&
        atomic_compare_exchange_strong(&context->fault, &none, result))
        (void)wclk_snapshot(context, NULL);
    if (context->live)
        wclk_live_cut_short(context->live);
    (void)wclk_fail(WCLK_ERR_CUDA, "%s", message);
}

void wclk_context_close(wclk_context *context) {
    wclk_live_close(atomic_exchange(&context->live, NULL), true);
    wclk_ties_close(&context->ties);
    wclk_modules_detach(&context->modules, &context->arena);
    wclk_arena_close(&context->arena); /* freeing waits for kernels that started before the detach */
    (void)wclk_cu.cuMemFree(context->reserve);
    wclk_context_forget(context);
}

void wclk_context_forget(wclk_context *context) {
    wclk_live_close(atomic_exchange(&context->live, NULL), false);
    wclk_ties_forget(&context->ties);
    wclk_arena_forget(&context->arena);
    free(context->modules.controls.items);
    wclk_sites_free(&context->decoder.sites);
    *context = (wclk_context){0};
}
