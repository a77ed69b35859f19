/* What the tests of rings share: one GPU and its drain at a time, and what is expected of them. */
#ifndef WCLK_TESTS_RING_TRIAL_H
#define WCLK_TESTS_RING_TRIAL_H

#include "audit.h"
#include "drain.h"
#include "unit.h"

enum { TINY_BYTES = 4096, SMALL_BYTES = 1 << 18, ROOMY_BYTES = 1 << 22, EPOCH_CYCLES = 1 << WCLK_EPOCH_SHIFT };

/* Of the latest trial. */
extern gpu *device;
extern drain *host;
extern const decoded *all;
extern const wclk_losses *losses;
extern audit found;

/* A new GPU, whose globaltimer steps by 32 ns for an even seed and by 1,024 ns for an odd one. */
void trial_new_gpu(uint64_t seed);

/* A new recorder on it. */
void trial_attach(wclk_arena_kind kind, uint64_t arena_bytes);

/* Both, for default markers. */
void trial_begin(uint64_t arena_bytes, uint64_t seed);

/* These end with a still pass, and fill `found`. */
void trial_run(const program_plan *plan, drain_pace pace);
void trial_finish(void);

/* Passes never, seldom, often and all the time, by the seed. */
drain_pace trial_pace(uint64_t seed);

void run_span(gpu_warp *warp, uint32_t lanes, uint64_t cycles);

/* One whole warp, with spans of one length back to back. */
void run_warp(gpu_identity who, uint32_t spans, uint64_t cycles);

/* A failure tells the seed, and what the audit found. */
#define EXPECT_THAT(condition) ((condition) ? (void)0 : trial_fail(__FILE__, __LINE__, #condition))
void trial_fail(const char *file, int line, const char *condition);

/* Each span is one that was written, and the rest are counted. */
void expect_only_truth(void);
void expect_exact_count(void);
void expect_all_kept(uint64_t launches);
void expect_true_times(double length_tolerance);

#endif
