#include "device/sequence.h"

CHECK(a_block_of_33_threads_is_two_warps) {
    expect_sequences("block_of_33", "pass", 2 * BLOCKS, PASSES);
    EXPECT_EQ(2UL * BLOCKS, lifetimes("block_of_33").info.count);
}

CHECK(early_returns_lose_nothing) {
    EXPECT_COUNT(3UL * WAVES_BLOCKS, "returns_early", "all lanes");
    expect_sequences("returns_early", "the rest", 2 * WAVES_BLOCKS, 20);
    EXPECT_EQ(WAVES_WARPS, lifetimes("returns_early").info.count);

    expect_sequences("returns_before_the_guard", "the rest", 3 * WAVES_BLOCKS, 20);
    EXPECT_EQ(3UL * WAVES_BLOCKS, lifetimes("returns_before_the_guard").info.count);

    expect_sequences("returns_one_by_one", "still here", WARPS, 32);
    EXPECT_EQ(WARPS, lifetimes("returns_one_by_one").info.count);
}

CHECK(lanes_that_stay_can_synchronise) {
    EXPECT_EQ(WAVES_WARPS, noted("right answers"));
    EXPECT_COUNT(WAVES_WARPS, "syncs_after_returns", "after __syncthreads");
    EXPECT_COUNT(WAVES_WARPS, "syncs_after_returns", "after __syncwarp");
    EXPECT_COUNT(WAVES_WARPS, "syncs_after_returns", "after __shfl_sync");
    EXPECT_EQ(WAVES_WARPS, lifetimes("syncs_after_returns").info.count);
}

CHECK(a_ptx_exit_keeps_its_spans) {
    expect_sequences("exits_in_ptx", "before", WAVES_WARPS, 10);
    expect_sequences("exits_in_ptx", "after", WAVES_WARPS / 2, 5);
}

CHECK(spans_before_a_ptx_exit_are_their_own_warps_or_counted) {
    const uint64_t emitted = (uint64_t)EXITING_LAUNCHES * WAVES_WARPS / 3 * 2 * EXITING_SPANS;
    const found_section spans = section("exits_early_and_late", "signed");
    uint64_t misplaced = 0;
    for (walk w = walk_spans(spans); walk_next(&w);)
        misplaced +=
            w.span.value != w.span.launch * WAVES_WARPS + (uint64_t)w.span.block * WARPS_PER_BLOCK + w.span.warp;
    EXPECT_EQ(0, misplaced);
    EXPECT_EQ(emitted, spans.info.count + totals().dropped);
    const uint64_t of_returners = emitted / 2;
    EXPECT_IN_MSG(of_returners + 1, emitted, spans.info.count, "spans, some of them from before a PTX exit");
}

CHECK(a_loop_of_lane_17_alone_is_counted) {
    expect_sequences("only_lane_17", "alone", WARPS, PASSES);
    EXPECT_COUNT(2UL * WARPS, "only_lane_17", "together");
}

CHECK(both_sides_of_a_branch_are_counted) {
    expect_sequences("two_sides", "odd", WARPS, PASSES);
    expect_sequences("two_sides", "even", WARPS, PASSES);
    expect_sequences("two_loops", "low", WARPS, PASSES);
    expect_sequences("two_loops", "high", WARPS, PASSES / 2);
}

CHECK(random_divergence_gives_one_span_a_group) {
    found_section visits = section("wanders", "visit");
    uint64_t lanes = 0;
    for (walk w = walk_spans(visits); walk_next(&w);)
        lanes += (uint64_t)__builtin_popcount(w.span.value);
    EXPECT_EQ(noted("groups"), visits.info.count);
    EXPECT_EQ(noted("lanes"), lanes);
    EXPECT_IN_MSG(1, 24, noted("lanes") / noted("groups"), "lanes in a group, if the kernel did diverge");
}

CHECK(an_elected_producer_is_counted) {
    expect_sequences("elects", "elected once", WARPS, PASSES);
    expect_sequences("elects", "elected each time", WARPS, PASSES);
    expect_sequences("elects", "all", WARPS, PASSES);
}
