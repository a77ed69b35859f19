/* What the driver says of itself and of its devices. */
#include "driver/gpu.h"

#include <stdio.h>

CUresult cuDriverGetVersion(int *driverVersion) {
    *driverVersion = sim_settings()->driver_version;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    static const struct {
        CUresult error;
        const char *text;
    } texts[] = {{CUDA_SUCCESS, "no error"},
                 {CUDA_ERROR_INVALID_VALUE, "invalid argument"},
                 {CUDA_ERROR_OUT_OF_MEMORY, "out of memory"},
                 {CUDA_ERROR_INVALID_CONTEXT, "invalid device context"},
                 {CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"},
                 {CUDA_ERROR_NOT_READY, "device not ready"},
                 {CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"},
                 {CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "operation not permitted when stream is capturing"}};
    *pStr = "another error of the simulated driver";
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (texts[i].error == error)
            *pStr = texts[i].text;
    return CUDA_SUCCESS;
}

CUresult sim_check_device(CUdevice device) {
    return device >= 0 && device < sim_settings()->gpus ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetCount(int *count) {
    *count = sim_settings()->gpus;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return sim_check_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    (void)snprintf(name, (size_t)len, "Simulated GPU (CPU threads, not hardware)");
    return sim_check_device(dev);
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev) {
    *uuid = (CUuuid){"simulated"};
    uuid->bytes[sizeof uuid->bytes - 1] = (char)dev;
    return sim_check_device(dev);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    switch (attrib) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *pi = sim_settings()->major;
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *pi = 0;
        break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *pi = SIM_SMS;
        break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        *pi = SIM_SLOTS * 32;
        break;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
        *pi = INT32_MAX;
        break;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
    return sim_check_device(dev);
}
