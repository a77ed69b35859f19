#include "harness/check.h"
#include "runs/sizes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void expect_launches(const char *kernel, uint64_t warps, uint64_t spans) {
    EXPECT_COUNT(spans, kernel, "pass");
    EXPECT_EQ_MSG(warps, lifetimes(kernel).info.count, "warps of %s", kernel);
}

static void expect_alike(const char *kernel, uint64_t launches, uint64_t passes) {
    expect_launches(kernel, launches * WARPS, launches * WARPS * passes);
}

static void expect_growing(const char *kernel) {
    uint64_t warps = 0;
    uint64_t spans = 0;
    for (uint64_t passes = FEWEST_PASSES; passes <= MOST_PASSES; passes *= 2) {
        warps += (uint64_t)LAUNCHES_A_SIZE * WARPS;
        spans += passes * LAUNCHES_A_SIZE * WARPS;
    }
    expect_launches(kernel, warps, spans);
}

static void expect_words(const char *code, const char *words, bool are_wanted) {
    const char *message = warning(code);
    if (!message || (strstr(message, words) != NULL) != are_wanted)
        FAIL("expected a warning '%s' %s '%s', got: %s", code, are_wanted ? "with" : "without", words,
             message ? message : "none");
}

static void expect_within_seconds(double most, const char *key) {
    printf("     %s: %.3f ms\n", key, 1000 * noted(key));
    EXPECT_IN_MSG(0, most, noted(key), "%s, in seconds", key);
}

CHECK(growing_launches_are_kept) {
    expect_growing("work<growing>");
}

CHECK(growing_launches_are_kept_when_queued) {
    expect_growing("work<growing_queued>");
}

CHECK(a_flood_is_held_and_not_lost) {
    expect_alike("work<flood>", HEAVY_LAUNCHES * FLOOD_BLOCKS / BLOCKS, FLOOD_PASSES);
    expect_words("held", "--sample", true);
    expect_words("held", "--launches", true);
}

CHECK(no_launch_waits_for_a_service_kernel) {
    expect_alike("work<beside>", HEAVY_LAUNCHES, HEAVY_PASSES);
    EXPECT_EQ(1, noted("service was still running"));
    expect_within_seconds(0.5, "longest launch beside a service");
}

CHECK(a_kernel_that_awaits_the_host_stalls_no_launch) {
    expect_alike("work<gated>", HEAVY_LAUNCHES, HEAVY_PASSES);
    expect_within_seconds(0.1, "longest gated launch call");
}

CHECK(a_green_contexts_launches_are_kept) {
    expect_alike("work<green>", 2UL * HEAVY_LAUNCHES, HEAVY_PASSES);
    EXPECT_EQ(2UL * HEAVY_LAUNCHES, totals().launches);
}

CHECK(only_the_kernel_that_lost_spans_is_named) {
    expect_launches("work<before_the_loss>", 1, PASSES);
    expect_launches("work<after_the_loss>", 1, PASSES);
    EXPECT_EQ((uint64_t)FLOOD_BLOCKS * THREADS / 32 * LOSING_PASSES,
              span_count("work<losing>", "pass") + totals().dropped);
    expect_words("dropped", "work<losing>", true);
    expect_words("dropped", "_the_loss", false);
}

CHECK(a_window_of_launches_stalls_none) {
    expect_alike("work<windowed>", 50, PASSES);
    EXPECT_EQ(50, totals().launches);
    expect_within_seconds(0.02, "longest launch around a window");
}

CHECK(the_arena_gives_memory_back) {
    expect_alike("work<around_malloc>", 2UL * LAUNCHES, PASSES);
}

CHECK(replays_with_no_block_in_common_are_told_apart) {
    EXPECT_COUNT(2UL * LAUNCHES, "one_block_works", "turn");
    EXPECT_EQ(LAUNCHES, totals().launches);
    for (walk w = walk_spans(section("one_block_works", "turn")); walk_next(&w);)
        EXPECT_EQ(w.span.block, w.span.launch);
}

CHECK(the_first_launch_finds_its_data_in_l2) {
    const double alone = noted("unrecorded first load");
    const double later = noted("later load");
    printf("     a load takes %.0f cycles unrecorded, %.0f in the first recorded launch and %.0f in the next\n", alone,
           noted("first load"), later);
    EXPECT_IN(100, INFINITY, alone);
    /* On an H100 a marked kernel's first launch reads up to 18% more. DRAM is over twice as far as L2. */
    EXPECT_IN(0.85 * alone, 1.2 * alone, noted("first load"));
    EXPECT_IN(0.85 * alone, 1.15 * alone, later);
}
