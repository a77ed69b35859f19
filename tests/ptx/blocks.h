/* The blocks of <warpclock/detail/markers.h>, as programs for the interpreter. */
#ifndef WCLK_TESTS_PTX_BLOCKS_H
#define WCLK_TESTS_PTX_BLOCKS_H

#include "ptx/ptx.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ptx_block {
    PTX_ENTER,
    PTX_PUT,
    PTX_EXIT,
    PTX_LEAN_ENTER,
    PTX_LEAN_PUT,
    PTX_LEAN_EXIT,
    PTX_CHOOSE,
    PTX_TIMERS, /* into A and B */
    PTX_BLOCKS
} ptx_block;

typedef enum ptx_architecture { PTX_SM75, PTX_SM90, PTX_ARCHITECTURES } ptx_architecture;

/* The registers that markers.h asks for. They have these numbers in every block, and the state comes first. */
typedef enum ptx_register {
    PTX_R_CURSOR = 1,
    PTX_R_KEY,
    PTX_R_ENTRY,
    PTX_R_STORES,
    PTX_R_BANK,
    PTX_R_KERNEL,
    PTX_R_A,
    PTX_R_B,
    PTX_R_HEAD,
    PTX_R_VALUE,
    PTX_R_WANTED,
    PTX_R_VALUED,
    PTX_R_IS_SPAN,
    PTX_R_IS_ROLE,
    PTX_R_TEMPORARIES
} ptx_register;

/* What lasts from a WCLK_KERNEL's entry to its exit. */
typedef struct ptx_ring_state {
    uint64_t registers[PTX_R_BANK - PTX_R_CURSOR][PTX_LANES];
} ptx_ring_state;

/* Parsed on first use. For any thread. */
const ptx_program *ptx_block_program(ptx_block block, ptx_architecture architecture);

void ptx_set(ptx_warp *warp, ptx_register number, uint64_t value, uint32_t lanes);
void ptx_save_state(const ptx_warp *warp, ptx_ring_state *state);
void ptx_load_state(ptx_warp *warp, const ptx_ring_state *state);

#ifdef __cplusplus
}
#endif
#endif
