#include "device/shapes.h"
#include "harness/check.h"

static void expect_counts(const char *kernel, uint64_t upper_spans) {
    EXPECT_COUNT(WARPS, kernel, "first lane's value");
    EXPECT_COUNT(WARPS, kernel, "two values");
    EXPECT_COUNT(WARPS, kernel, "lower half");
    EXPECT_COUNT(upper_spans, kernel, "upper half");
    EXPECT_COUNT(WARPS, kernel, "together");
}

static void expect_value(const char *kernel, const char *name, uint32_t value) {
    for (walk w = walk_spans(section(kernel, name)); walk_next(&w);)
        EXPECT_EQ(value, w.span.value);
}

static void expect_spans(const char *kernel, bool keeps_upper) {
    expect_counts(kernel, keeps_upper ? WARPS : 0);
    expect_value(kernel, "first lane's value", 7);
    expect_value(kernel, "lower half", 8);
    if (keeps_upper)
        expect_value(kernel, "upper half", 9);
    for (walk w = walk_spans(section(kernel, "two values")); walk_next(&w);)
        EXPECT_EQ(0, w.span.has_value);
}

CHECK(default_keeps_them) {
    expect_spans("some_lanes<ring>", true);
}

CHECK(flight_keeps_them) {
    expect_spans("some_lanes<flight>", true);
}

CHECK(histogram_counts_them) {
    expect_counts("some_lanes<binned>", WARPS);
}

CHECK(lean_keeps_its_first_lanes_and_counts_the_rest) {
    expect_spans("some_lanes<lean>", false);
    EXPECT_EQ(WARPS, totals().dropped);
}

static void expect_calls(const char *kernel, uint64_t calls) {
    EXPECT_EQ(calls, totals().launches);
    EXPECT_EQ(calls * 5 * (WARPS + BLOCKS), span_count(kernel, NULL));
    EXPECT_EQ(0, warning("ambiguous_calls") != NULL);
}

CHECK(default_entries_are_no_calls) {
    expect_calls("enters_often<ring>", 3);
}

CHECK(default_entries_are_no_replays) {
    expect_calls("enters_often<ring>", 7);
}

CHECK(histogram_entries_are_no_calls) {
    expect_calls("enters_often<binned>", 3);
}

CHECK(histogram_entries_are_no_replays) {
    expect_calls("enters_often<binned>", 7);
}

CHECK(histogram_calls_need_no_block_0) {
    EXPECT_EQ(3, totals().launches);
    EXPECT_EQ(0, warning("ambiguous_calls") != NULL);
}

CHECK(histogram_calls_count_whichever_block_enters) {
    EXPECT_EQ(600, totals().launches);
    EXPECT_EQ(0, warning("ambiguous_calls") != NULL);
}

CHECK(histogram_calls_without_block_0_may_be_replays) {
    EXPECT_EQ(600, totals().launches);
    EXPECT_EQ(1, warning("ambiguous_calls") != NULL);
}

static void expect_eight_passes(const char *kernel) {
    EXPECT_COUNT(UINT64_C(8) * WARPS, kernel, "four lanes");
    EXPECT_EQ(UINT64_C(8) * WARPS, lifetimes(kernel).info.count);
}

CHECK(default_lanes_meet_again) {
    expect_eight_passes("skips_lanes<ring>");
}

CHECK(lean_lanes_meet_again) {
    expect_eight_passes("skips_lanes<lean>");
}
