#include "capture/copier.h"

#include "capture/host_clock.h"
#include "capture/pinned.h"

wclk_status wclk_create_urgent_stream(CUstream *stream) {
    int least = 0;
    int greatest = 0;
    WCLK_TRY(WCLK_CU(cuCtxGetStreamPriorityRange, &least, &greatest));
    return WCLK_CU(cuStreamCreateWithPriority, stream, CU_STREAM_NON_BLOCKING, greatest);
}

wclk_status wclk_copier_open(wclk_copier *copier) {
    return wclk_create_urgent_stream(&copier->stream);
}

void wclk_copier_close(wclk_copier *copier) {
    if (copier->stream)
        (void)wclk_cu.cuStreamDestroy(copier->stream);
    copier->stream = NULL;
}

void wclk_copier_note_call(wclk_copier *copier, bool is_calling) {
    copier->calling_host_ns = is_calling ? wclk_host_ns() : 0;
}

uint64_t wclk_copier_blocked_ns(const wclk_copier *copier) {
    const uint64_t since_ns = copier->calling_host_ns;
    return since_ns == 0 ? 0 : wclk_host_ns() - since_ns;
}

static wclk_status await_copies(void *context) {
    wclk_copier *copier = context;
    wclk_copier_note_call(copier, true);
    return WCLK_CU(cuStreamSynchronize, copier->stream);
}

static wclk_status read_rows(void *context, void *to, const wclk_device_rows *from) {
    wclk_copier *copier = context;
    wclk_copier_note_call(copier, true);
    if (from->rows == 1 || from->row_bytes == from->pitch_bytes)
        return WCLK_CU(cuMemcpyDtoHAsync, to, from->address, from->rows * from->row_bytes, copier->stream);
    const CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                .srcDevice = from->address,
                                .srcPitch = from->pitch_bytes,
                                .dstMemoryType = CU_MEMORYTYPE_HOST,
                                .dstHost = to,
                                .dstPitch = from->row_bytes,
                                .WidthInBytes = from->row_bytes,
                                .Height = from->rows};
    return WCLK_CU(cuMemcpy2DAsync, &copy, copier->stream);
}

static wclk_status write_bytes(void *context, uint64_t to, const void *from, size_t bytes) {
    wclk_copier *copier = context;
    wclk_copier_note_call(copier, true);
    return WCLK_CU(cuMemcpyHtoDAsync, to, from, bytes, copier->stream);
}

static void *allocate(void *context, size_t bytes) {
    wclk_copier *copier = context;
    wclk_pinned pinned = {0};
    wclk_copier_note_call(copier, true);
    (void)wclk_pinned_new_on(copier->threads, &pinned, bytes);
    return pinned.memory;
}

static void release(void *context, void *memory, size_t bytes) {
    wclk_pinned_free(&(wclk_pinned){memory, bytes, 0}, ((const wclk_copier *)context)->stream != NULL);
}

wclk_device_io wclk_copier_io(wclk_copier *copier) {
    return (wclk_device_io){copier, read_rows, write_bytes, await_copies, allocate, release};
}

wclk_status wclk_copier_read(const wclk_copier *copier, void *to, CUdeviceptr from, size_t bytes) {
    WCLK_TRY(WCLK_CU(cuMemcpyDtoHAsync, to, from, bytes, copier->stream));
    return WCLK_CU(cuStreamSynchronize, copier->stream);
}

wclk_status wclk_copier_write(const wclk_copier *copier, CUdeviceptr to, const void *from, size_t bytes) {
    WCLK_TRY(WCLK_CU(cuMemcpyHtoDAsync, to, from, bytes, copier->stream));
    return WCLK_CU(cuStreamSynchronize, copier->stream);
}

wclk_status wclk_copier_zero(const wclk_copier *copier, CUdeviceptr at, size_t bytes) {
    WCLK_TRY(WCLK_CU(cuMemsetD8Async, at, 0, bytes, copier->stream));
    return WCLK_CU(cuStreamSynchronize, copier->stream);
}
