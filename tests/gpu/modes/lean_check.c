#include "harness/check.h"
#include "modes/shapes.h"

#include <string.h>

enum { MOST_LAUNCHES = 2 };

/* Of each warp, by the launch's parity. */
static struct steps {
    uint32_t spans;
    uint32_t marks;
    uint64_t cycles[LEAN_STEPS];
} warps[MOST_LAUNCHES][WAVES_WARPS];

static struct steps *steps_of(const wclk_span_info *span) {
    return &warps[span->launch % MOST_LAUNCHES][(span->block * WARPS_PER_BLOCK + span->warp) % WAVES_WARPS];
}

static void expect_true_lengths(const char *kernel, uint32_t first_cycles) {
    memset(warps, 0, sizeof warps);
    for (walk w = walk_spans(section(kernel, "step")); walk_next(&w);) {
        struct steps *steps = steps_of(&w.span);
        if (!EXPECT_IN(0, LEAN_STEPS - 1, steps->spans))
            continue;
        EXPECT_IN(first_cycles << steps->spans, w.span.cycles, w.span.value);
        EXPECT_STR(w.span.warp == 0 ? "producer" : "consumer", w.span.role);
        steps->cycles[steps->spans++] = w.span.cycles;
    }
    for (walk w = walk_spans(section(kernel, "outer")); walk_next(&w);) {
        struct steps *steps = steps_of(&w.span);
        if (EXPECT_IN(0, LEAN_STEPS - 1, steps->marks))
            EXPECT_IN_MSG(1, w.span.value, steps->cycles[steps->marks++], "cycles of a step of %s", kernel);
    }
}

static void expect_kept(const char *kernel, uint32_t first_cycles, uint64_t warp_count) {
    EXPECT_COUNT(warp_count, kernel, "start");
    EXPECT_COUNT(warp_count * LEAN_STEPS, kernel, "step");
    EXPECT_COUNT(warp_count * LEAN_STEPS, kernel, "outer");
    EXPECT_COUNT(warp_count, kernel, "last");
    EXPECT_EQ(warp_count, lifetimes(kernel).info.count);
    for (walk w = walk_spans(section(kernel, "start")); walk_next(&w);)
        EXPECT_EQ(w.span.block * WARPS_PER_BLOCK + w.span.warp, w.span.value);
    for (walk w = walk_spans(section(kernel, "last")); walk_next(&w);)
        EXPECT_EQ(0, w.span.has_value);
    expect_true_lengths(kernel, first_cycles);
}

CHECK(a_kept_promise_is_exact_over_many_waves) {
    expect_kept("keeps<1000U>", 1000, (uint64_t)MOST_LAUNCHES * WAVES_WARPS);
}

CHECK(a_kept_promise_is_exact_for_short_spans) {
    expect_kept("keeps<10U>", 10, WARPS);
}

CHECK(a_kept_promise_is_exact_for_long_spans) {
    expect_kept("keeps<100000U>", 100000, WARPS);
}

CHECK(every_warp_has_room_for_2040_spans) {
    EXPECT_COUNT((uint64_t)LEAN_ROOM_LAUNCHES * FULL_GRID_WARPS / 8 * LEAN_ROOM, "fills_its_room", "pass");
}

CHECK(a_long_life_keeps_its_spans) {
    const wclk_section_info sleep = section("sleeps<0>", "sleep").info;
    EXPECT_EQ(2UL * WARPS, sleep.count);
    EXPECT_IN(LONG_LEAN_CYCLES, sleep.max_cycles, sleep.min_cycles);
    EXPECT_IN(LONG_LEAN_CYCLES, LONG_LEAN_CYCLES + 5000, sleep.max_cycles);
    EXPECT_COUNT(WARPS, "sleeps<0>", "awake");
    EXPECT_IN(2 * LONG_LEAN_CYCLES, 2.01 * LONG_LEAN_CYCLES, lifetimes("sleeps<0>").info.mean_cycles);
}

/* Its record cannot tell 2^24 + 5000 cycles from 5000. */
CHECK(a_long_span_with_a_value_is_set_aside) {
    EXPECT_COUNT(0, "sleeps<1>", "sleep");
    EXPECT_EQ(2UL * WARPS, totals().set_aside);
    EXPECT_COUNT(WARPS, "sleeps<1>", "awake");
}

/* timed.sh looks at the launch. */
CHECK(a_bounds_check_leaves_a_launch_its_time) {
    EXPECT_COUNT(WARPS, "checks_bounds", "work");
    EXPECT_IN(LADDER_FIRST_CYCLES, 2 * LADDER_FIRST_CYCLES, lifetimes("checks_bounds").info.max_cycles);
}

CHECK(no_promise_is_broken) {
    EXPECT_EQ(0, totals().broken_promises);
    EXPECT_STR(NULL, warning("broken_promise"));
}

static void expect_reported(const char *kernel) {
    EXPECT_EQ((uint64_t)noted("breaking warps"), totals().broken_promises);
    const char *words = "could not keep all spans";
    const char *message = warning("broken_promise");
    if (!message || !strstr(message, words) || !strstr(message, kernel))
        FAIL("expected a warning with '%s' and '%s', got: %s", kernel, words, message ? message : "none");

    uint32_t faithful = 0;
    for (walk w = walk_spans(section(kernel, "start")); walk_next(&w);) {
        EXPECT_EQ(w.span.block * WARPS_PER_BLOCK + w.span.warp, w.span.value);
        faithful += w.span.value >= BREAKING_WARPS;
    }
    EXPECT_EQ_MSG(WARPS - BREAKING_WARPS, faithful, "marks of the warps of %s that kept the promise", kernel);
}

CHECK(too_many_spans_are_reported) {
    expect_reported("breaks<too_many>");
    uint32_t next[BREAKING_WARPS] = {0};
    for (walk w = walk_spans(section("breaks<too_many>", "excess")); walk_next(&w);)
        EXPECT_EQ(next[(w.span.block * WARPS_PER_BLOCK + w.span.warp) % BREAKING_WARPS]++, w.span.value);
    for (size_t i = 0; i < BREAKING_WARPS; i++)
        EXPECT_IN(LEAN_ROOM - 1, EXCESS_PASSES - 1, next[i]);
}

CHECK(another_leading_lane_is_reported) {
    expect_reported("breaks<other_lane>");
}

/* After the two cases above. */
CHECK(lean_drops_are_exact) {
    EXPECT_COUNT(WARPS, "breaks<too_many>", "start");
    EXPECT_COUNT(WARPS, "breaks<other_lane>", "start");
    EXPECT_COUNT(0, "breaks<other_lane>", "lane 17");
    EXPECT_EQ((uint64_t)BREAKING_WARPS * (EXCESS_PASSES + 1) - span_count("breaks<too_many>", "excess"),
              totals().dropped);
}

CHECK(a_ptx_exit_is_reported) {
    expect_reported("breaks<ptx_exit>");
    EXPECT_IN(0, BREAKING_WARPS, totals().dropped);
    if (warning("dropped") && !strstr(warning("dropped"), "PTX exit"))
        FAIL("expected the PTX exit as the cause, got: %s", warning("dropped"));
    EXPECT_IN(WARPS - BREAKING_WARPS, WARPS, totals().spans + totals().dropped);
}
