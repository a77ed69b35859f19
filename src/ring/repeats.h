/* A warp that comes a second time under one grid id is of a graph's replay, or has entered its WCLK_KERNEL again. This
 * tells which, and flags the kernel where it has to assume. One thread at a time may use it. */
#ifndef WCLK_RING_REPEATS_H
#define WCLK_RING_REPEATS_H

#include "ring/warp_run.h"

#include <stdatomic.h>

enum {
    WCLK_GRID_IDS = 1 << 16,
    WCLK_REPLAY_GAP_NS = 700, /* the GPU takes longer than this from one kernel's end to the start of its next replay */
    WCLK_WRAP_GAP_NS = 50000000 /* and longer than this for so many launches that a grid id comes round */
};

/* A time at which a graph's launch had ended and its next had not begun. */
typedef struct wclk_boundary {
    uint64_t ns;
    bool is_shared; /* marked work of another stream may have been running, so it may lie within any launch */
} wclk_boundary;

/* What the host knows of replays. Zeroed, it knows nothing. */
typedef struct wclk_replay_hints {
    const atomic_bool *is_in_graph;  /* by kernel number; NULL if any may be */
    const wclk_boundary *boundaries; /* in order */
    size_t boundary_count;
    uint64_t error_ns;
    bool has_all_boundaries; /* one lies between any two replays */
    uint64_t launch_calls;   /* so far, of any kernel, made while a marked one may have been open */
} wclk_replay_hints;

/* Whether no launch can run across these times, because a boundary that is not shared is sure to lie between them. */
bool wclk_hints_part(const wclk_replay_hints *hints, uint64_t from_ns, uint64_t to_ns);

static inline bool wclk_hints_allow_graph(const wclk_replay_hints *hints, uint32_t kernel_number) {
    return !hints->is_in_graph || hints->is_in_graph[kernel_number];
}

/* Whether the host knows that the kernel was not replayed between these times. */
bool wclk_hints_exclude_replay(const wclk_replay_hints *hints, const wclk_kernel_sites *kernel, uint64_t from_ns,
                               uint64_t to_ns);

/* Whether a launch's grid id cannot have come round, if the host sees launches. `calls_before` is `launch_calls` from
 * before it began. Half of the ids are left for grids that the host does not see, as of memsets. */
static inline bool wclk_hints_exclude_wrap(const wclk_replay_hints *hints, uint64_t calls_before) {
    return hints->launch_calls - calls_before < WCLK_GRID_IDS / 2;
}

typedef struct wclk_slot_entry {
    const wclk_kernel_sites *kernel;
    uint64_t ns;
} wclk_slot_entry;

/* The last warp to have come to a slot, and its latest entry there into each kernel. */
typedef struct wclk_slot_occupant {
    wclk_warp_id id;
    WCLK_ARRAY(wclk_slot_entry) entries;
} wclk_slot_occupant;

/* Zeroed, it has seen nothing. Its size depends on the device, and not on any grid. */
typedef struct wclk_repeats {
    wclk_slot_occupant *occupants; /* by SM, kind of arena and slot */
    size_t occupant_count;
    struct wclk_kernel_history *histories; /* by kernel number */
    uint64_t still_passes;                 /* which its owner counts: no launch goes on past one */
} wclk_repeats;

/* Before the others. It does nothing the second time. */
wclk_status wclk_repeats_prepare(wclk_repeats *repeats, uint32_t sm_count);
void wclk_repeats_free(wclk_repeats *repeats);

/* Sets a warp's `previous_entry_ns`. Call it once for each, in the order in which they came to their slot. Every warp
 * passes through here, so it is inline. */
static inline wclk_status wclk_repeats_note_entry(wclk_repeats *repeats, size_t sm, wclk_warp_run *warp) {
    const size_t kind = warp->is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA;
    wclk_slot_occupant *occupant = &repeats->occupants[(sm * WCLK_ARENA_KINDS + kind) * WCLK_SLOTS_AN_SM + warp->slot];
    if (!is_same_hardware_warp(occupant->id, warp->id))
        occupant->entries.count = 0;
    occupant->id = warp->id;
    for (size_t i = 0; i < occupant->entries.count; i++) {
        if (occupant->entries.items[i].kernel == warp->kernel) {
            warp->previous_entry_ns = occupant->entries.items[i].ns;
            occupant->entries.items[i].ns = warp->start_ns;
            return WCLK_OK;
        }
    }
    return WCLK_PUSH(occupant->entries, (wclk_slot_entry){warp->kernel, warp->start_ns});
}

/* Whether a warp has not kept its slot since that launch. Times shift a little as an SM's clock gets known. */
static inline bool wclk_is_displaced(uint64_t previous_entry_ns, uint64_t launch_start_ns) {
    return previous_entry_ns + WCLK_REPLAY_GAP_NS / 2 < launch_start_ns;
}

/* The time from the last sign of a launch's warps to the next entry under its kernel and grid id. */
typedef struct wclk_idle_gap {
    const wclk_kernel_sites *kernel;
    uint64_t launch_start_ns;
    uint64_t from_ns;
    uint64_t to_ns;
    /* Of the launch so far: */
    uint64_t calls_before; /* as for wclk_hints_exclude_wrap */
    bool follows_moved_warps;
    bool follows_unfinished_warps;
    /* Of the warps up to the next gap, if this one is long enough for a replay: */
    bool has_repeat;           /* the launch has seen one of them */
    bool has_displaced_repeat; /* such a one is in another slot, or another warp has been in its own */
} wclk_idle_gap;

/* A warp has entered the kernel twice in one launch, so its replays, earlier and later, need proof. */
void wclk_repeats_note_loop(wclk_repeats *repeats, const wclk_sites *sites, const wclk_kernel_sites *kernel);
bool wclk_repeats_has_looped(const wclk_repeats *repeats, const wclk_kernel_sites *kernel);

/* Whether another launch begins after it. */
bool wclk_repeats_judge(wclk_repeats *repeats, const wclk_sites *sites, const wclk_replay_hints *hints,
                        const wclk_idle_gap *gap);

/* A launch that was ended only because nothing more of it came. */
typedef struct wclk_expired_launch {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t calls_before;
    uint16_t grid;
} wclk_expired_launch;

void wclk_repeats_note_expiry(wclk_repeats *repeats, const wclk_kernel_sites *kernel, wclk_expired_launch launch);

typedef struct wclk_new_launch {
    const wclk_kernel_sites *kernel;
    uint64_t start_ns;
    uint64_t least_previous_entry_ns; /* of its warps */
    uint16_t grid;
} wclk_new_launch;

/* Flags its kernel if it may be more of one that has expired. */
void wclk_repeats_check_launch(wclk_repeats *repeats, const wclk_sites *sites, const wclk_replay_hints *hints,
                               const wclk_new_launch *launch);

#endif
