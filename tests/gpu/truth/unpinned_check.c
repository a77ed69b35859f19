#include "harness/check.h"
#include "truth/sizes.h"

#include <stdio.h>

/* Each launch fetches its instructions anew, which a loop's later passes would not. */
CHECK(unpinned_chain_stays_in_its_section) {
    const double truth = FMA_CYCLES * UNPINNED_CHAIN;
    const double medians[] = {percentile_cycles(section("unpinned", "long"), 50),
                              percentile_cycles(section("unpinned", "short"), 50),
                              percentile_cycles(section("unpinned", "store"), 50)};
    printf("     long %.0f cycles, of a true %.0f; short %.0f; store %.0f\n", medians[0], truth, medians[1],
           medians[2]);
    EXPECT_IN(0.98 * truth, 1.1 * truth, medians[0]);
    EXPECT_IN(0, truth / 8, medians[1]);
    EXPECT_IN(0, truth / 8, medians[2]);
}
