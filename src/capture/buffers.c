#include "capture/buffers.h"

#include "capture/tables.h"
#include "core/limits.h"

#include <inttypes.h>

enum { DEFAULT_ARENA_BYTES = 1 << 30 };

static wclk_status read_free_bytes(uint64_t *bytes) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    WCLK_TRY(WCLK_CU(cuMemGetInfo, &free_bytes, &total_bytes));
    *bytes = free_bytes;
    return WCLK_OK;
}

static wclk_status lacks_room(uint64_t free_bytes, uint64_t bytes) {
    return wclk_fail(WCLK_ERR_MEMORY,
                     "the GPU has %" PRIu64 " MiB free, too little for an arena of %" PRIu64
                     " MiB. Ask for a smaller one, or leave more free",
                     free_bytes >> 20, bytes >> 20);
}

static uint64_t size_within(uint64_t most_bytes, uint64_t free_bytes) {
    const uint64_t bytes = free_bytes / 8 < most_bytes ? free_bytes / 8 : most_bytes;
    return bytes > WCLK_MIN_ARENA_BYTES ? bytes : WCLK_MIN_ARENA_BYTES;
}

wclk_status wclk_buffers_init(wclk_buffers *buffers, const wclk_settings *settings) {
    const wclk_capture_filter *choice = &settings->choice;
    const uint64_t bytes = settings->arena_bytes;
    uint64_t free_bytes = 0;
    WCLK_TRY(read_free_bytes(&free_bytes));
    if (bytes != 0 && (bytes < WCLK_MIN_ARENA_BYTES || bytes > WCLK_MAX_ARENA_BYTES))
        return wclk_fail(WCLK_ERR_ARGUMENT, "an arena takes from 64 KiB to 60 GiB, not %" PRIu64 " bytes", bytes);
    if (bytes > free_bytes)
        return lacks_room(free_bytes, bytes);
    buffers->arena_bytes = bytes != 0 ? bytes : size_within(DEFAULT_ARENA_BYTES, free_bytes);
    buffers->control = (wclk_module_control){
        .version = WCLK_RING_VERSION,
        .warps = choice->warps ? choice->warps : UINT32_MAX,
        .sample_from = choice->one_in > 1 ? (uint32_t) - ((UINT64_C(1) << 32) / choice->one_in) : 0};
    return WCLK_OK;
}

static wclk_status allocate(wclk_buffers *buffers, CUdeviceptr *address, uint64_t bytes) {
    uint64_t free_bytes = 0;
    const CUresult result = wclk_cu.cuMemAlloc(address, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY && read_free_bytes(&free_bytes) == WCLK_OK)
        return lacks_room(free_bytes, bytes);
    WCLK_TRY(wclk_driver_check(result, "allocating the arena"));
    buffers->held_bytes += bytes;
    return WCLK_OK;
}

typedef struct provision {
    wclk_buffers *buffers;
    uint32_t use;
} provision;

static wclk_status provide_arena(wclk_buffers *buffers, wclk_decoder *decoder, wclk_arena_kind kind) {
    if (decoder->arenas[kind])
        return WCLK_OK;
    if (!buffers->arenas[kind])
        WCLK_TRY(allocate(buffers, &buffers->arenas[kind],
                          wclk_arena_footprint(kind, buffers->arena_bytes, decoder->sm_count)));
    return wclk_decoder_add_arena(decoder, kind, buffers->arena_bytes, buffers->arenas[kind], &buffers->control);
}

/* Half as large as the arena, so that one setting serves both. */
static wclk_status provide_tables(wclk_buffers *buffers, const wclk_copier *copier) {
    const uint32_t rows = wclk_tables_rows_within(buffers->arena_bytes / 2);
    CUdeviceptr address = 0;
    WCLK_TRY(allocate(buffers, &address, wclk_tables_bytes(rows)));
    buffers->control.bins = address;
    buffers->control.bin_rows = rows;
    buffers->has_tables = true;
    return wclk_copier_zero(copier, address, wclk_tables_bytes(rows));
}

static wclk_status provide_flight_table(wclk_buffers *buffers, wclk_pass_state *passes) {
    if (!buffers->flight_table.memory)
        WCLK_TRY(wclk_pinned_new(&buffers->flight_table, WCLK_FLIGHT_SLOTS * sizeof(wclk_flight_entry)));
    if (!buffers->flight_table.address)
        return wclk_fail(WCLK_ERR_MEMORY, "-DWCLK_FLIGHT needs pinned host memory, which the driver refuses. Build "
                                          "without it: snapshots then show each warp's last spans");
    buffers->control.flight_table = buffers->flight_table.address;
    passes->flight_table = buffers->flight_table.memory;
    return WCLK_OK;
}

static wclk_status resize_if_released(wclk_buffers *buffers, const wclk_pass_state *passes) {
    uint64_t free_bytes = 0;
    if (!buffers->was_released)
        return WCLK_OK;
    WCLK_TRY(read_free_bytes(&free_bytes));
    buffers->was_released = false;
    buffers->arena_bytes = size_within(buffers->arena_bytes, free_bytes);
    (void)pthread_mutex_lock(&passes->session->lock);
    passes->session->catalog.devices.items[passes->decoder.device].arena_bytes = buffers->arena_bytes;
    (void)pthread_mutex_unlock(&passes->session->lock);
    return WCLK_OK;
}

static wclk_status provide(wclk_pass_state *passes, void *argument) {
    const provision *wanted = argument;
    wclk_buffers *buffers = wanted->buffers;
    WCLK_TRY(resize_if_released(buffers, passes));
    if (wanted->use == WCLK_SITE_HISTOGRAM_KERNEL)
        return provide_tables(buffers, &passes->copier);
    if (wanted->use == WCLK_SITE_FLIGHT_KERNEL)
        WCLK_TRY(provide_flight_table(buffers, passes));
    return provide_arena(buffers, &passes->decoder,
                         wanted->use == WCLK_SITE_LEAN_KERNEL ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA);
}

wclk_status wclk_buffers_provide(wclk_buffers *buffers, wclk_drain *drain, uint32_t use) {
    if (!(buffers->uses >> use & 1))
        WCLK_TRY(wclk_drain_run(drain, provide, &(provision){buffers, use}));
    buffers->uses |= 1U << use;
    return WCLK_OK;
}

static wclk_status take_tables(wclk_pass_state *passes, void *buffers) {
    return wclk_tables_take(passes, ((const wclk_buffers *)buffers)->control.bins);
}

wclk_status wclk_buffers_take_tables(wclk_buffers *buffers, wclk_drain *drain) {
    return buffers->has_tables ? wclk_drain_run(drain, take_tables, buffers) : WCLK_OK;
}

static void free_device_memory(wclk_buffers *buffers) {
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS; kind++)
        if (buffers->arenas[kind])
            (void)wclk_cu.cuMemFree(buffers->arenas[kind]);
    if (buffers->control.bins)
        (void)wclk_cu.cuMemFree(buffers->control.bins);
    buffers->arenas[WCLK_DEFAULT_ARENA] = buffers->arenas[WCLK_LEAN_ARENA] = buffers->control.bins = 0;
    buffers->held_bytes = buffers->uses = 0;
    buffers->has_tables = false;
}

static wclk_status release(wclk_pass_state *passes, void *argument) {
    wclk_buffers *buffers = argument;
    if (buffers->has_tables)
        WCLK_TRY(take_tables(passes, buffers));
    wclk_decoder_remove_arena(&passes->decoder, WCLK_DEFAULT_ARENA);
    wclk_decoder_remove_arena(&passes->decoder, WCLK_LEAN_ARENA);
    free_device_memory(buffers);
    buffers->was_released = true;
    return WCLK_OK;
}

wclk_status wclk_buffers_release(wclk_buffers *buffers, wclk_drain *drain) {
    return wclk_drain_run(drain, release, buffers);
}

void wclk_buffers_free(wclk_buffers *buffers, bool has_context) {
    if (has_context)
        free_device_memory(buffers);
    wclk_pinned_free(&buffers->flight_table, has_context);
}
