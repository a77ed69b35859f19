#include "ptx/blocks.h"

#include <pthread.h>
#include <string.h>
#include <warpclock/detail/markers.h>

/* In the order of ptx_register. */
#define DECLARE                                                                                                        \
    ".reg .b64 wclk_cursor; .reg .b32 wclk_key, wclk_entry; .reg .pred wclk_stores; .reg .b32 wclk_bank, wclk_kernel;" \
    ".reg .b64 wclk_a, wclk_b; .reg .b32 wclk_head, wclk_value;"                                                       \
    ".reg .pred wclk_wanted, wclk_valued, wclk_is_span, wclk_is_role;"

#define TEXTS(await_barrier, keep, group)                                                                              \
    {                                                                                                                  \
        [PTX_ENTER] = DECLARE WCLK_PTX_ENTER(await_barrier, group), [PTX_PUT] = DECLARE WCLK_PTX_PUT(await_barrier),   \
        [PTX_EXIT] = DECLARE WCLK_PTX_EXIT(await_barrier, keep),                                                       \
        [PTX_LEAN_ENTER] = DECLARE WCLK_PTX_LEAN_ENTER(await_barrier, group),                                          \
        [PTX_LEAN_PUT] = DECLARE WCLK_PTX_LEAN_PUT, [PTX_LEAN_EXIT] = DECLARE WCLK_PTX_LEAN_EXIT(await_barrier, keep), \
        [PTX_CHOOSE] = DECLARE WCLK_PTX_CHOOSE(group), [PTX_TIMERS] = DECLARE WCLK_PTX_TIMERS(wclk_a, wclk_b)          \
    }

static const char *const texts[PTX_ARCHITECTURES][PTX_BLOCKS] = {
    [PTX_SM75] = TEXTS(WCLK_PTX_AWAIT_BARRIER_SM75, WCLK_PTX_KEEP_SM75, WCLK_PTX_GROUP_SM75),
    [PTX_SM90] = TEXTS(WCLK_PTX_AWAIT_BARRIER_SM80, WCLK_PTX_KEEP_SM80, WCLK_PTX_GROUP_SM90)};

static const ptx_program *programs[PTX_ARCHITECTURES][PTX_BLOCKS];

static void parse_all(void) {
    for (int architecture = 0; architecture < PTX_ARCHITECTURES; architecture++)
        for (int block = 0; block < PTX_BLOCKS; block++)
            programs[architecture][block] = ptx_parse(texts[architecture][block]);
}

const ptx_program *ptx_block_program(ptx_block block, ptx_architecture architecture) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, parse_all);
    return programs[architecture][block];
}

void ptx_set(ptx_warp *warp, ptx_register number, uint64_t value, uint32_t lanes) {
    for (; lanes; lanes &= lanes - 1)
        warp->registers[number][__builtin_ctz(lanes)] = value;
}

void ptx_save_state(const ptx_warp *warp, ptx_ring_state *state) {
    memcpy(state->registers, &warp->registers[PTX_R_CURSOR], sizeof state->registers);
}

void ptx_load_state(ptx_warp *warp, const ptx_ring_state *state) {
    memcpy(&warp->registers[PTX_R_CURSOR], state->registers, sizeof state->registers);
}
