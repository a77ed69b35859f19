#include "capture/device.h"

#include <stdio.h>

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
