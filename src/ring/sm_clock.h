/* One SM's cycle counter against globaltimer. Clock pairs belong to rings, not to warps, so all of an SM's are pooled.
 */
#ifndef WCLK_RING_SM_CLOCK_H
#define WCLK_RING_SM_CLOCK_H

#include "core/array.h"
#include "core/order.h"
#include "core/span.h"

/* What is known of a device's timers before an SM is looked at. */
typedef struct wclk_timers {
    uint64_t tick_ns;  /* globaltimer's step */
    uint64_t cycle_fs; /* as last measured, for pairs that are too close together to measure their own */
} wclk_timers;

/* A rate is measured over at least this, so that globaltimer's step puts it off by at most a few thousandths. */
static inline uint64_t timers_baseline_ns(const wclk_timers *timers) {
    return 1000 * timers->tick_ns;
}

/* What pairs have shown of the clock. Zeroed, it has seen none. */
typedef struct wclk_clock_range {
    uint64_t shortest_cycle_fs;
    uint64_t longest_cycle_fs;
    double cycles; /* the stretches whose rate was measured, in all */
    double ns;
    double lived_cycles; /* the part of them in which a warp lived */
    double lived_ns;
    double worst_error_ns;    /* the most by which an end may be misplaced, beyond globaltimer's step */
    double weighted_error_ns; /* how far ends are likely to be off, summed with these weights: */
    double error_weight;
    uint64_t unconfirmed; /* stretches that took an earlier rate which nothing bore out */
} wclk_clock_range;

void wclk_clock_range_add(wclk_clock_range *range, double ns_per_cycle, double cycles, double lived_cycles);
void wclk_clock_range_join(wclk_clock_range *range, const wclk_clock_range *other);

typedef struct wclk_clock_reading {
    uint64_t cycles;
    uint64_t ns;
    uint64_t lag_cycles;
    uint32_t flags;         /* private */
    uint32_t sparse_cycles; /* an end since the reading before is off by at most this times a change of rate */
} wclk_clock_reading;

typedef WCLK_ARRAY(wclk_clock_pair) wclk_pair_list;

/* Zeroed, it knows nothing. */
typedef struct wclk_sm_clock {
    WCLK_ARRAY(wclk_clock_reading) corners; /* of a line that passes near all readings so far */
    wclk_pair_list pairs;                   /* the same with their rates, for wclk_clock_apply */
} wclk_sm_clock;

typedef struct wclk_life {
    uint64_t from_cycles;
    uint64_t to_cycles;
} wclk_life;

enum {
    WCLK_READING_BINS = 4096,
    WCLK_BIN_SHIFT = 15,   /* half an epoch */
    WCLK_TIGHT_CYCLES = 64 /* a pair with no more lag than this is as good as globaltimer's step */
};

/* One pass's new readings of one SM. It keeps the first and the last of those that lie close together. Zero it once. */
typedef struct wclk_readings {
    WCLK_ARRAY(wclk_clock_reading) all;
    uint32_t bins[WCLK_READING_BINS];
    WCLK_ARRAY(wclk_life) lives; /* no span ends outside these */
    /* While a warp lives its SM is not idle, however far apart the readings are. */
    uint64_t busy_from_cycles;
    uint64_t busy_to_cycles;
} wclk_readings;

wclk_status wclk_readings_add(wclk_readings *readings, uint64_t cycles, uint64_t ns, uint64_t lag_cycles);

/* Whether adding a reading at this cycle would change nothing, since it lies between two tight ones. */
static inline bool wclk_readings_surround(const wclk_readings *readings, uint64_t cycles) {
    const uint32_t bin = readings->bins[(cycles >> WCLK_BIN_SHIFT) % WCLK_READING_BINS];
    if (bin >= readings->all.count)
        return false;
    const wclk_clock_reading *first = &readings->all.items[bin];
    return cycles - first[0].cycles <= first[1].cycles - first[0].cycles && first->lag_cycles <= WCLK_TIGHT_CYCLES;
}

wclk_status wclk_readings_add_life(wclk_readings *readings, uint64_t from_cycles, uint64_t to_cycles);

/* Takes the readings in, and leaves them empty. */
wclk_status wclk_sm_clock_update(wclk_sm_clock *clock, wclk_readings *readings, const wclk_timers *timers,
                                 wclk_clock_range *range);

/* These two need at least one pair. `hint` is where the last search ended, or 0. */
uint64_t wclk_sm_clock_ns(const wclk_sm_clock *clock, uint64_t cycles, size_t *hint);

/* Fills the `ps` of the batch's `spans`, and points it to the pairs that they need: the clock's own, or some in
 * `chosen`, which the caller frees. */
wclk_status wclk_sm_clock_measure(const wclk_sm_clock *clock, wclk_batch *batch, wclk_timed_span *spans, size_t *hint,
                                  wclk_pair_list *chosen);

void wclk_sm_clock_free(wclk_sm_clock *clock);

#endif
