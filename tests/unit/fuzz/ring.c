/* A libFuzzer target for the ring decoder, which reads memory that any kernel may have written over. */
#include "ring.h"

#include "drain.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MOST_STORES = 64, ENTRY_WORDS = WCLK_OFFSET_OF_parked / sizeof(uint32_t) };

/* Never where a warp would take it for an address. */
static void store(drain *host, const wclk_arena *arena, stray_store stray) {
    const uint32_t slot = stray.slot / GPU_SLOTS % GPU_SMS * WCLK_SLOTS_AN_SM + stray.slot % GPU_SLOTS;
    const uint64_t address =
        stray.word < ENTRY_WORDS
            ? arena->table + slot * sizeof(wclk_slot) + stray.word * sizeof(uint32_t)
            : wclk_chunk_address(arena->pools, slot) + (stray.word - ENTRY_WORDS) * sizeof(uint32_t);
    *(uint32_t *)gpu_locate(host->device, address, sizeof(uint32_t)) ^= stray.flips;
}

static bool survives(drain *host, drain_moment moment) {
    const wclk_status status = drain_try_pass(host, moment);
    REQUIRE(status == WCLK_OK || status == WCLK_ERR_FORMAT);
    return status == WCLK_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    const bool is_lean = *data % 4 == 0;
    const wclk_arena_kind kind = is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA;
    gpu *device = gpu_new(*data);
    drain *host = drain_new(device);
    drain_add_arena(host, kind, 1 << 18);
    program *running =
        program_new(device, &(program_plan){100, 9, 12, is_lean, true, 4, false, 6, 20, 20, 20, 100, 0, 100, 20});
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < MOST_STORES && 1 + (i + 1) * sizeof(stray_store) <= size; i++) {
        stray_store stray;
        memcpy(&stray, data + 1 + i * sizeof stray, sizeof stray);
        device->hold = 0;
        for (unsigned step = 0; step < stray.steps; step++)
            (void)program_step(running);
        store(host, host->decoder.arenas[kind], stray);
        is_sound = stray.passes % 2 == 0 || survives(host, DRAIN_RUNNING);
    }
    if (is_sound)
        (void)survives(host, DRAIN_FINAL);
    program_free(running);
    drain_free(host);
    gpu_free(device);
    return 0;
}
