#include "harness/check.h"
#include "live/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Each warp's values rise to its last, and each span begins after the one before has ended. */
static void expect_rising(const char *kernel, uint32_t passes) {
    uint32_t next[LIVE_WARPS] = {0};
    uint64_t ended_cycles[LIVE_WARPS] = {0};
    uint64_t walked = 0;
    uint64_t wrong = 0;
    for (walk w = walk_spans(section(kernel, "pass")); walk_next(&w); walked++) {
        uint32_t warp = (w.span.block * LIVE_WARPS_PER_BLOCK + w.span.warp) % LIVE_WARPS;
        wrong += w.span.value < next[warp] || w.span.value >= passes || w.span.start_cycles < ended_cycles[warp];
        next[warp] = w.span.value + 1;
        ended_cycles[warp] = w.span.start_cycles + w.span.cycles;
    }
    EXPECT_EQ_MSG(0, wrong, "spans that are torn, doubled or out of order");
    for (uint32_t warp = 0; warp < LIVE_WARPS; warp++)
        EXPECT_EQ_MSG(passes, next[warp], "passes that warp %u was seen to reach", warp);
    EXPECT_EQ((uint64_t)LIVE_WARPS * passes, walked + totals().dropped);
    EXPECT_EQ(1, totals().launches);
    printf("%" PRIu64 " spans kept, %" PRIu64 " dropped\n", walked, totals().dropped);
}

CHECK(a_live_drain_loses_nothing_and_waits_for_no_kernel) {
    expect_rising("paced<10000>", GENTLE_PASSES);
    EXPECT_EQ(0, totals().dropped);
    EXPECT_EQ(LIVE_WARPS, lifetimes("paced<10000>").info.count);
    EXPECT_EQ(1, noted("was running after the drain"));
}

CHECK(a_drain_that_falls_behind_counts_what_it_loses) {
    expect_rising("paced<50000>", HARD_PASSES);
    EXPECT_IN(1, INFINITY, totals().dropped);
}

CHECK(a_billion_spans_are_each_kept_once_or_counted) {
    expect_rising("paced<1000000>", BILLION_PASSES);
}
