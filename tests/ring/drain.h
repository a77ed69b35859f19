/* The real decoder on a `gpu`. Its copies go on while warps run, in any order, and are whole only within a sector. */
#ifndef WCLK_TESTS_RING_DRAIN_H
#define WCLK_TESTS_RING_DRAIN_H

#include "decoded.h"
#include "program.h"
#include "ring/bins.h"

enum { DRAIN_MODULE = 3 };

typedef enum drain_moment {
    DRAIN_RUNNING,
    DRAIN_STILL, /* no kernel runs */
    DRAIN_FINAL  /* the last, though kernels may still run */
} drain_moment;

typedef struct drain {
    gpu *device;
    decoded all;
    wclk_decoder decoder;
    wclk_launch_count window;
    wclk_replay_hints replays;
    size_t threads;
    program *beside; /* what goes on during copies; may be NULL */
    uint32_t most_steps_a_copy;
    void (*interruption)(void); /* what happens once, after this many pauses in copies; may be NULL */
    uint32_t pauses_before;
    uint64_t passes;
} drain;

/* It knows the module's sites, and has calibrated the timers as they are now. With no arena it writes nothing. */
drain *drain_new(gpu *device);
void drain_free(drain *self);

/* Takes the GPU's memory for it, and lets the kernels record. */
void drain_add_arena(drain *self, wclk_arena_kind kind, uint64_t bytes);

/* The first aborts on a failure. */
void drain_pass(drain *self, drain_moment moment);
wclk_status drain_try_pass(drain *self, drain_moment moment);

typedef struct drain_pace {
    uint32_t pass_one_in; /* of the program's steps; 0 for none */
    bool holds;           /* launches wait while room is low */
} drain_pace;

/* Runs the program to its end, and then makes a still pass. */
void drain_run(drain *self, const program_plan *plan, drain_pace pace);

wclk_status drain_bins(drain *self, const wclk_bins_image *image);

#endif
