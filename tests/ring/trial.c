#include "trial.h"

#include <inttypes.h>
#include <string.h>

gpu *device;
drain *host;
const decoded *all;
const wclk_losses *losses;
audit found;

static uint64_t latest_seed;

void trial_new_gpu(uint64_t seed) {
    if (device)
        gpu_free(device);
    device = gpu_new(seed);
    device->tick_ns = seed % 2 ? 1024 : 32;
    latest_seed = seed;
}

void trial_attach(wclk_arena_kind kind, uint64_t arena_bytes) {
    if (host)
        drain_free(host);
    device->lives.count = device->spans.count = 0;
    host = drain_new(device);
    all = &host->all;
    losses = &decoded_device(all)->losses;
    drain_add_arena(host, kind, arena_bytes);
}

void trial_begin(uint64_t arena_bytes, uint64_t seed) {
    trial_new_gpu(seed);
    trial_attach(WCLK_DEFAULT_ARENA, arena_bytes);
}

void trial_run(const program_plan *plan, drain_pace pace) {
    drain_run(host, plan, pace);
    found = audit_spans(device, all);
}

void trial_finish(void) {
    drain_pass(host, DRAIN_STILL);
    found = audit_spans(device, all);
}

drain_pace trial_pace(uint64_t seed) {
    return (drain_pace){(uint32_t[]){0, 2000, 200, 20}[seed / 2 % 4], false};
}

void run_span(gpu_warp *warp, uint32_t lanes, uint64_t cycles) {
    const gpu_start start = gpu_begin(warp);
    gpu_wait(device, cycles);
    gpu_end(warp, lanes, GPU_SPAN, start, gpu_happens(device, 2));
}

void run_warp(gpu_identity who, uint32_t spans, uint64_t cycles) {
    static gpu_warp warp;
    gpu_enter(&warp, device, who, GPU_ALL_LANES);
    for (uint32_t i = 0; i < spans; i++)
        run_span(&warp, 1, cycles);
    gpu_leave(&warp, GPU_ALL_LANES);
}

void trial_fail(const char *file, int line, const char *condition) {
#define N "%" PRIu64
    ck_abort_msg("%s:%d: seed " N ": expected %s.\n  Of " N " spans, " N " were kept and " N " counted as lost (" N
                 " overwritten, " N " moved, " N " backwards); " N " invented, " N " misassigned, " N " disordered, " N
                 " misgrouped, " N " with no role.\n  Of %zu lifetimes, " N " came: " N " partial, " N
                 " false. %zu launches in " N " passes. Ends within %.0f ns (" N " stated), lengths within %.4f.\n  %s",
                 strrchr(file, '/') + 1, line, latest_seed, condition, found.emitted, found.kept, found.lost,
                 losses->overwritten, losses->moved, losses->backwards, found.invented, found.misassigned,
                 found.disordered, found.misgrouped, found.roleless, device->lives.count, found.lifetimes,
                 found.partial_lifetimes, found.false_lifetimes, all->launches.count, host->passes, found.worst_end_ns,
                 decoded_device(all)->timeline_error_ns, found.worst_length, found.first_fault);
#undef N
}

static bool has_lane_rings(void) {
    const wclk_arena *arena = host->decoder.arenas[WCLK_DEFAULT_ARENA];
    return arena && arena->lane_rows != 0;
}

void expect_only_truth(void) {
    EXPECT_THAT(found.invented == 0 && found.misassigned == 0 && found.false_lifetimes == 0);
    EXPECT_THAT(found.second_lifetimes == 0 && found.outlying_warps == 0);
}

void expect_exact_count(void) {
    expect_only_truth();
    EXPECT_THAT(found.kept + found.lost == found.emitted);
}

void expect_all_kept(uint64_t launches) {
    expect_only_truth();
    EXPECT_THAT(found.kept == found.emitted && memcmp(losses, &(wclk_losses){0}, sizeof *losses) == 0);
    EXPECT_THAT(found.lifetimes == device->lives.count);
    EXPECT_THAT(found.misgrouped == 0 && all->launches.count == launches);
    /* A pass copies one lane's ring after another, so it may see a later span and leave an earlier one for the next. */
    EXPECT_THAT(found.disordered == 0 || (host->passes > 1 && has_lane_rings()));
    for (size_t i = 0; i < all->launches.count; i++)
        EXPECT_THAT(all->launches.items[i].stage != WCLK_LAUNCH_BEGUN);
}

void expect_true_times(double length_tolerance) {
    EXPECT_THAT(found.worst_length <= length_tolerance);
    EXPECT_THAT(found.worst_end_ns <= 2 * (double)decoded_device(all)->timeline_error_ns);
}
