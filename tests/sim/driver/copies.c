/* Copies and fills. They go in rising order, and tear no aligned piece of up to 16 bytes on the device's side. */
#include "driver/gpu.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_BYTES = 4096 };

typedef uint32_t record __attribute__((vector_size(16)));

/* The device's side is one access. The host's may be unaligned. */
#define MOVE(type, to, from, is_to_host)                                                                               \
    do {                                                                                                               \
        typedef type whole;                                                                                            \
        typedef whole unaligned __attribute__((aligned(1), may_alias));                                                \
        if (is_to_host)                                                                                                \
            *(unaligned *)(to) = *(const volatile whole *)(from);                                                      \
        else                                                                                                           \
            *(volatile whole *)(to) = *(const unaligned *)(from);                                                      \
    } while (0)

static size_t move_piece(char *to, const char *from, size_t most_bytes, bool is_to_host) {
    size_t bytes = sizeof(record);
    while (bytes > most_bytes || ((uintptr_t)(is_to_host ? from : to) & (bytes - 1)) != 0)
        bytes = bytes > sizeof(uint32_t) ? bytes / 2 : 1;
    if (bytes == sizeof(record))
        MOVE(record, to, from, is_to_host);
    else if (bytes == sizeof(uint64_t))
        MOVE(uint64_t, to, from, is_to_host);
    else if (bytes == sizeof(uint32_t))
        MOVE(uint32_t, to, from, is_to_host);
    else
        MOVE(char, to, from, is_to_host);
    return bytes;
}

static void move_row(const sim_copy *copy, char *to, const char *from) {
    const record filling = {copy->fill, copy->fill, copy->fill, copy->fill};
    for (size_t done = 0; done < copy->bytes;)
        done +=
            move_piece(to + done, from ? from + done : (const char *)&filling, copy->bytes - done, copy->is_to_host);
}

static void move(sim_copy copy) {
    for (size_t row = 0; row < copy.rows; row++)
        move_row(&copy, copy.to + row * copy.to_pitch, copy.from ? copy.from + row * copy.from_pitch : NULL);
}

static void run_copy(sim_work *work) {
    if (work->stream->context->sticky_error == CUDA_SUCCESS) {
        sim_unlock();
        move(work->copy);
        (void)sim_lock();
    }
    free(work->copy.staging);
}

static size_t extent_of(const sim_copy *copy, size_t pitch) {
    return (copy->rows - 1) * pitch + copy->bytes;
}

/* On a busy machine, the way to the stream's thread and back takes milliseconds. */
static bool try_at_once(sim_copy copy, CUstream stream) {
    if (copy.bytes * copy.rows > SMALL_BYTES || !sim_is_idle(stream))
        return false;
    move(copy);
    return true;
}

/* As in CUDA, only a copy to pinned memory is asynchronous. */
static CUresult copy_to_host(sim_copy copy, CUstream stream) {
    if (sim_place_of(copy.from, extent_of(&copy, copy.from_pitch)) == SIM_PAGEABLE)
        return CUDA_ERROR_INVALID_VALUE;
    const bool is_pinned = sim_place_of(copy.to, extent_of(&copy, copy.to_pitch)) == SIM_PINNED;
    if (!is_pinned && try_at_once(copy, stream))
        return CUDA_SUCCESS;
    (void)sim_enqueue(stream, &(sim_work){.run = run_copy, .copy = copy});
    return is_pinned ? CUDA_SUCCESS : sim_finish_stream(stream);
}

/* And a source that is not pinned is read before the call returns. */
static CUresult copy_to_device(sim_copy copy, CUstream stream) {
    const size_t source_bytes = extent_of(&copy, copy.from_pitch);
    if (sim_place_of(copy.to, extent_of(&copy, copy.to_pitch)) == SIM_PAGEABLE)
        return CUDA_ERROR_INVALID_VALUE;
    const bool is_pageable = copy.from && sim_place_of(copy.from, source_bytes) != SIM_PINNED;
    if (is_pageable && try_at_once(copy, stream))
        return CUDA_SUCCESS;
    if (is_pageable)
        copy.from = copy.staging = memcpy(sim_allocate(source_bytes), copy.from, source_bytes);
    (void)sim_enqueue(stream, &(sim_work){.run = run_copy, .copy = copy});
    return CUDA_SUCCESS;
}

/* Graphs here hold no copies. */
static CUresult start(sim_copy copy, CUstream stream) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    SIM_TRY(sim_find_stream(&stream));
    SIM_TRY(sim_refuse_capture(stream));
    if (copy.bytes == 0 || copy.rows == 0)
        return CUDA_SUCCESS;
    return copy.is_to_host ? copy_to_host(copy, stream) : copy_to_device(copy, stream);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream) {
    return start((sim_copy){dstHost, (const char *)srcDevice, .bytes = ByteCount, .rows = 1, .is_to_host = true},
                 hStream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount, CUstream hStream) {
    return start((sim_copy){(char *)dstDevice, srcHost, .bytes = ByteCount, .rows = 1}, hStream);
}

static CUresult copy_and_wait(void *to, CUdeviceptr from, size_t bytes) {
    CUstream stream = CU_STREAM_LEGACY;
    SIM_TRY(cuMemcpyDtoHAsync(to, from, bytes, stream));
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&stream));
    return sim_finish_stream(stream);
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
    SIM_RETURN_HOOKED(cuMemcpyDtoH_v2, copy_and_wait(dstHost, srcDevice, ByteCount), dstHost, srcDevice, ByteCount);
}

/* Between the host and a device, in either direction. */
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *pCopy, CUstream hStream) {
    const CUDA_MEMCPY2D p = *pCopy;
    const bool is_to_host = p.srcMemoryType == CU_MEMORYTYPE_DEVICE && p.dstMemoryType == CU_MEMORYTYPE_HOST;
    if (!is_to_host && (p.srcMemoryType != CU_MEMORYTYPE_HOST || p.dstMemoryType != CU_MEMORYTYPE_DEVICE))
        return CUDA_ERROR_NOT_SUPPORTED;
    if (p.srcPitch < p.srcXInBytes + p.WidthInBytes || p.dstPitch < p.dstXInBytes + p.WidthInBytes)
        return CUDA_ERROR_INVALID_VALUE;
    char *to = (is_to_host ? (char *)p.dstHost : (char *)p.dstDevice) + p.dstY * p.dstPitch + p.dstXInBytes;
    const char *from = (is_to_host ? (char *)p.srcDevice : (char *)p.srcHost) + p.srcY * p.srcPitch + p.srcXInBytes;
    return start((sim_copy){to, from, NULL, p.WidthInBytes, p.Height, p.dstPitch, p.srcPitch, 0, is_to_host}, hStream);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
    return start((sim_copy){(char *)dstDevice, .bytes = N, .rows = 1, .fill = uc * 0x01010101U}, hStream);
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned int ui, size_t N, CUstream hStream) {
    SIM_TRY(dstDevice % sizeof ui == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
    return start((sim_copy){(char *)dstDevice, .bytes = N * sizeof ui, .rows = 1, .fill = ui}, hStream);
}
