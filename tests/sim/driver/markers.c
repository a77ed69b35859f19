/* Runs the markers' text for the warp of this thread. */
#include "driver/gpu.h"
#include "ptx/blocks.h"

#include <stddef.h>
#include <stdlib.h>
#include <warpclock/detail/ring.h>

enum { LANE_0 = 1, MOST_NESTED_KERNELS = 4 };

typedef struct interpreter {
    ptx_warp warp;
    uint32_t lanes;
    ptx_ring_state entered[MOST_NESTED_KERNELS]; /* for the lanes that the kernel's own code does not have */
    unsigned depth;
} interpreter;

static _Thread_local interpreter *own;

static uint64_t read_cycles(ptx_warp *warp) {
    (void)warp;
    return sim_read_cycles();
}

static uint64_t read_ns(ptx_warp *warp) {
    (void)warp;
    return sim_read_ns();
}

void sim_start_markers(void) {
    static const ptx_hooks hooks = {read_cycles, read_ns, NULL};
    const ptx_dim3 size = sim_warp.place.block_size;
    const unsigned threads = size.x * size.y * size.z - sim_warp.place.first_thread;
    own = own ? own : sim_allocate(sizeof *own);
    own->warp.hooks = &hooks;
    own->warp.bank = sim_warp.bank;
    own->warp.bank_bytes = sim_warp.bank_bytes;
    own->warp.place = sim_warp.place;
    own->lanes = threads < PTX_LANES ? (1U << threads) - 1 : UINT32_MAX;
    own->depth = 0;
}

static sim_ring run(ptx_block block, uint32_t control, uint32_t kernel, uint32_t lanes) {
    ptx_warp *warp = &own->warp;
    ptx_set(warp, PTX_R_BANK, control, lanes);
    ptx_set(warp, PTX_R_KERNEL, kernel, lanes);
    ptx_start(warp, ptx_block_program(block, PTX_SM90), lanes);
    (void)ptx_run(warp, SIZE_MAX);
    return (sim_ring){warp->registers[PTX_R_CURSOR][0], (uint32_t)warp->registers[PTX_R_KEY][0],
                      (uint32_t)warp->registers[PTX_R_ENTRY][0], warp->registers[PTX_R_STORES][0] & 1};
}

static void load_lane_0(sim_ring ring) {
    own->warp.registers[PTX_R_CURSOR][0] = ring.cursor;
    own->warp.registers[PTX_R_KEY][0] = ring.key;
    own->warp.registers[PTX_R_ENTRY][0] = ring.entry;
    own->warp.registers[PTX_R_STORES][0] = ring.stores;
}

static void fetch_switch(uint32_t kernel) {
    const size_t at = kernel + offsetof(wclk_kernel_site, word);
    __atomic_store_n((uint32_t *)(sim_warp.bank + at),
                     __atomic_load_n((const uint32_t *)(sim_warp.bank_in_memory + at), __ATOMIC_RELAXED),
                     __ATOMIC_RELAXED);
}

sim_ring sim_enter_ring(bool is_lean, uint32_t control, uint32_t kernel) {
    if (own->depth == MOST_NESTED_KERNELS)
        abort();
    fetch_switch(kernel);
    ptx_set(&own->warp, PTX_R_STORES, false, own->lanes);
    const sim_ring ring = run(is_lean ? PTX_LEAN_ENTER : PTX_ENTER, control, kernel, own->lanes);
    ptx_save_state(&own->warp, &own->entered[own->depth++]);
    return ring;
}

sim_ring sim_put_record(bool is_lean, uint32_t control, sim_ring ring, const sim_record *record) {
    uint64_t(*registers)[PTX_LANES] = own->warp.registers;
    load_lane_0(ring);
    registers[PTX_R_A][0] = record->a;
    registers[PTX_R_B][0] = record->b;
    registers[PTX_R_HEAD][0] = record->head;
    registers[PTX_R_VALUE][0] = record->value;
    registers[PTX_R_WANTED][0] = record->is_wanted;
    registers[PTX_R_VALUED][0] = record->is_valued;
    registers[PTX_R_IS_SPAN][0] = record->is_span;
    registers[PTX_R_IS_ROLE][0] = record->is_role;
    return run(is_lean ? PTX_LEAN_PUT : PTX_PUT, control, 0, LANE_0);
}

void sim_leave_ring(bool is_lean, uint32_t control, uint32_t kernel, sim_ring ring) {
    ptx_load_state(&own->warp, &own->entered[--own->depth]);
    load_lane_0(ring);
    (void)run(is_lean ? PTX_LEAN_EXIT : PTX_EXIT, control, kernel, own->lanes);
}

bool sim_is_recorded(uint32_t control, uint32_t kernel) {
    fetch_switch(kernel);
    return run(PTX_CHOOSE, control, kernel, LANE_0).entry != 0;
}

void sim_read_timers(uint64_t *cycles, uint64_t *ns) {
    (void)run(PTX_TIMERS, 0, 0, LANE_0);
    *cycles = own->warp.registers[PTX_R_A][0];
    *ns = own->warp.registers[PTX_R_B][0];
}
