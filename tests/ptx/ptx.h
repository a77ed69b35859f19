/* An interpreter for as much PTX as the markers use. Text that it does not know, and code that would be undefined on a
 * GPU, end the program with a message. */
#ifndef WCLK_TESTS_PTX_H
#define WCLK_TESTS_PTX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PTX_LANES = 32, PTX_REGISTERS = 80 };

typedef struct ptx_program ptx_program;

/* Registers are numbered from 1 as they are declared, and a scope gives its numbers back. The text must outlast the
 * program, which threads may share. */
ptx_program *ptx_parse(const char *text);
void ptx_free(ptx_program *program);

typedef struct ptx_dim3 {
    unsigned x, y, z;
} ptx_dim3;

/* What the special registers tell. Each block is a cluster of its own. */
typedef struct ptx_place {
    ptx_dim3 block, block_size, grid_size;
    unsigned first_thread; /* lane 0's linear index in the block */
    unsigned sm, slot;
    uint64_t grid_id;
} ptx_place;

typedef enum ptx_access { PTX_LOAD, PTX_STORE, PTX_ATOMIC } ptx_access;

typedef struct ptx_warp ptx_warp;

typedef struct ptx_hooks {
    uint64_t (*read_cycles)(ptx_warp *warp);
    uint64_t (*read_ns)(ptx_warp *warp);
    /* Where an access to global memory goes. If this is NULL, addresses are the host's. Each access is atomic. */
    void *(*locate)(ptx_warp *warp, ptx_access access, uint64_t address, size_t bytes);
} ptx_hooks;

/* Zeroed, with the first five fields set, it is ready to start. */
struct ptx_warp {
    const ptx_hooks *hooks;
    void *owner; /* for the hooks */
    const char *bank;
    size_t bank_bytes;
    ptx_place place;
    uint64_t registers[PTX_REGISTERS][PTX_LANES]; /* they keep their values from one program to the next */

    const ptx_program *program;
    uint32_t active, waiting; /* lanes at `next`, and those that have branched further on */
    unsigned next, first_waiting;
    unsigned waits_at[PTX_LANES];
};

void ptx_start(ptx_warp *warp, const ptx_program *program, uint32_t lanes);

/* Runs at most so many instructions, and says whether all lanes have reached the end. Lanes that are furthest back in
 * the text run first, so they meet again as early as they can. */
bool ptx_run(ptx_warp *warp, size_t instructions);

ptx_dim3 ptx_index_in(ptx_dim3 size, uint64_t linear_index);

#ifdef __cplusplus
}
#endif
#endif
