/* Seeded random programs. Their warps take turns between any two instructions. */
#ifndef WCLK_TESTS_RING_PROGRAM_H
#define WCLK_TESTS_RING_PROGRAM_H

#include "gpu.h"

enum { PROGRAM_MOVE_CYCLES = 200000 };

/* Each `one_in` is the chance at a step, and 0 is never. */
typedef struct program_plan {
    uint32_t launches;
    uint32_t warps;      /* in each, three to a block */
    uint32_t most_steps; /* of a warp; nearly all are spans and marks */
    bool is_lean;
    bool replays;               /* every second launch has the same grid id */
    uint32_t bounds_one_in;     /* of warps: only some of the lanes enter */
    bool has_turns;             /* and the others do when those have left */
    uint32_t divergence_one_in; /* only some of the lanes pass the marker */
    uint32_t early_exit_one_in; /* some lanes return */
    uint32_t ptx_exit_one_in;   /* some or all leave and run no destructor */
    uint32_t nest_one_in;       /* it calls a function with a WCLK_KERNEL of its own */
    uint32_t sleep_one_in;      /* all wait for up to 2^26 cycles */
    uint32_t stall_one_in;      /* all are held where they are, also inside a marker, for up to three epochs */
    uint32_t move_one_in;
    uint32_t backwards_one_in;
} program_plan;

typedef struct program program;

program *program_new(gpu *device, const program_plan *plan);
void program_free(program *running);

/* One warp gets a little further. Gives false if none can: the program has ended, or waits for the hold to be cleared.
 */
bool program_step(program *running);

bool program_has_ended(const program *running);
bool program_is_between_launches(const program *running);

#endif
