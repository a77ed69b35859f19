#include "harness/check.h"
#include "modes/binomial.h"
#include "modes/shapes.h"

/* The span of a series' launch n lasts a little over 1000 (n + 1) cycles. */
static void expect_series(uint64_t launches, uint64_t first, uint64_t last) {
    found_section body = section("numbered<binned>", "body");
    EXPECT_EQ(launches, totals().launches);
    EXPECT_EQ(launches * WARPS, body.info.count);
    EXPECT_EQ(launches * WARPS, totals().binned);
    EXPECT_EQ(launches * WARPS, lifetimes("numbered<binned>").info.count);
    EXPECT_IN(1000 * (first + 1), 1000 * (first + 2) - 1, body.info.min_cycles);
    /* The last launch's median, which a cold cache does not move. */
    EXPECT_IN(995 * (last + 1), 1000 * (last + 2) - 1, percentile_cycles(body, 100 - 50.0 / (double)launches));
}

CHECK(bins_count_launches_and_replays) {
    expect_series(SERIES_LAUNCHES, 0, SERIES_LAUNCHES - 1);
}

CHECK(bins_keep_only_launches_3_to_6) {
    expect_series(4, 3, 6);
}

CHECK(bins_keep_only_launches_14_to_19) {
    expect_series(6, 14, 19);
}

CHECK(a_pause_hides_binned_launches) {
    expect_series(6, 1, 9);
}

CHECK(bins_take_1_block_in_16) {
    const uint64_t warps = span_count("census<binned>", "here");
    EXPECT_EQ(0, warps % CENSUS_BLOCK_WARPS);
    EXPECT_BINOMIAL((double)CENSUS_LAUNCHES * CENSUS_BLOCKS, 1.0 / 16, (double)warps / CENSUS_BLOCK_WARPS,
                    "sampled blocks");
    EXPECT_EQ(span_count("census<binned>", "here"), lifetimes("census<binned>").info.count);
    EXPECT_EQ(CENSUS_LAUNCHES, totals().launches);
}

CHECK(bins_take_only_warps_0_and_5_to_7) {
    EXPECT_COUNT(CENSUS_WARPS / 2, "census<binned>", "here");
    EXPECT_EQ(CENSUS_WARPS / 2, lifetimes("census<binned>").info.count);
}

CHECK(bins_are_exact_under_divergence) {
    EXPECT_COUNT(10UL * WAVES_WARPS, "diverges", "lane 17");
    EXPECT_COUNT(WAVES_WARPS, "diverges", "even lanes");
    EXPECT_COUNT(WAVES_WARPS, "diverges", "together");
    EXPECT_COUNT(WAVES_WARPS, "diverges", "upper half");
    EXPECT_EQ(13UL * WAVES_WARPS, span_count("diverges", NULL));
    EXPECT_EQ(WAVES_WARPS, lifetimes("diverges").info.count);
    EXPECT_EQ(WCLK_SECTION_MARK, section("diverges", "together").info.kind);
    EXPECT_EQ(0, section("diverges", "together").info.max_cycles);
}

CHECK(a_helper_has_bins_for_each_caller) {
    EXPECT_COUNT(3UL * WARPS, "calls<left>", "helper");
    EXPECT_COUNT(5UL * WARPS, "calls<right>", "helper");
    EXPECT_IN(100, 100000, section("calls<left>", "helper").info.min_cycles);
    EXPECT_IN(200000, 300000, section("calls<right>", "helper").info.min_cycles);
}

CHECK(bins_agree_with_the_clocks_and_with_rings) {
    found_section bins = section("ladder<binned>", "step");
    found_section rings = section("ladder<ring>", "step");
    EXPECT_EQ(LADDER_STEPS, bins.info.count);
    EXPECT_EQ(LADDER_STEPS, bins.info.binned);
    EXPECT_EQ(LADDER_STEPS, rings.info.count);
    EXPECT_EQ(0, rings.info.binned);
    EXPECT_IN(noted("inner min"), noted("outer min"), bins.info.min_cycles);
    EXPECT_IN(noted("inner max"), noted("outer max"), bins.info.max_cycles);
    EXPECT_IN(noted("inner mean"), noted("outer mean"), bins.info.mean_cycles);
    EXPECT_IN(0.99, 1.01, bins.info.mean_ns / bins.info.mean_cycles / noted("ns per cycle"));
    for (int percent = 0; percent <= 100; percent++)
        EXPECT_IN_MSG(0.98, 1.02, percentile_cycles(bins, percent) / percentile_cycles(rings, percent),
                      "bins over rings at p%d", percent);
    EXPECT_EQ(WCLK_ERR_ARGUMENT, wclk_reader_next(recording(), &(wclk_span_info){.size = sizeof(wclk_span_info)}));
}

/* The smallest tables have four rows, of which the lifetime takes one. */
CHECK(sections_without_a_row_are_counted) {
    const uint64_t per_section = 10UL * WARPS_PER_BLOCK;
    EXPECT_EQ(3 * per_section, span_count("eight_sections", NULL));
    EXPECT_EQ(5 * per_section, totals().dropped);
    EXPECT_EQ_MSG(1, warning("unbinned") != NULL, "warnings of too many sections");
}

CHECK(ten_billion_spans_are_counted) {
    EXPECT_COUNT(UINT64_C(10000000000), "ten_billion", "pass");
    EXPECT_EQ(UINT64_C(10000000000), totals().spans);
    EXPECT_EQ(1, totals().launches);
}
