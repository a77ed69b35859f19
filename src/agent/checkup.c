#include "agent/checkup.h"

#include "capture/calibrate.h"
#include "capture/device.h"

#include <stdio.h>

wclk_status agent_count_gpus(int *count) {
    WCLK_TRY(wclk_driver_open());
    return WCLK_CU(cuDeviceGetCount, count);
}

static wclk_status check_current(wclk_checkup *checkup) {
    wclk_device_text text;
    wclk_calibration calibration = {0};
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    WCLK_TRY(wclk_describe_current_device(&checkup->device, &text));
    (void)snprintf(checkup->name, sizeof checkup->name, "%s", text.name);
    checkup->device.name = checkup->name;
    checkup->device.uuid = "";
    WCLK_TRY(WCLK_CU(cuMemGetInfo, &free_bytes, &total_bytes));
    WCLK_TRY(wclk_calibrate(&calibration));
    wclk_calibration_free(&calibration);
    if (*calibration.probe_failure)
        return wclk_fail(WCLK_ERR_CUDA, "%s", calibration.probe_failure);
    wclk_calibration_describe(&calibration, &checkup->device);
    checkup->device.clock_mean_hz = (uint64_t)(1e15 / (double)calibration.timers.cycle_fs);
    checkup->chain_fmas = WCLK_CHAIN_FMAS;
    checkup->chain_cycles = calibration.probe_cycles[WCLK_PROBE_CHAIN];
    checkup->free_bytes = free_bytes;
    return WCLK_OK;
}

wclk_status agent_check_gpu(int ordinal, wclk_checkup *checkup) {
    CUdevice device = 0;
    CUcontext context = NULL;
    wclk_driver_guard guard;
    WCLK_TRY(WCLK_CU(cuDeviceGet, &device, ordinal));
    WCLK_TRY(WCLK_CU(cuDevicePrimaryCtxRetain, &context, device));
    wclk_status status = wclk_driver_enter(context, &guard);
    if (status == WCLK_OK) {
        status = check_current(checkup);
        wclk_driver_leave(&guard);
    }
    (void)wclk_cu.cuDevicePrimaryCtxRelease(device);
    return status;
}
