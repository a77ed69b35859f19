#include "harness/check.h"
#include "identity/sizes.h"

#include <fnmatch.h>

/* Expects that one kernel whose name matches waited for about `cycles` each time, and gives how many match. */
static int expect_build(const char *glob, double cycles, uint64_t launches) {
    int kernels = 0;
    int fitting = 0;
    for (uint32_t i = 0; i < totals().sections; i++) {
        found_section found = {i, {.size = sizeof found.info}};
        EXPECT_EQ(WCLK_OK, wclk_reader_section(recording(), i, &found.info));
        if (!is_users_section(&found.info) || fnmatch(glob, found.info.kernel, 0) != 0)
            continue;
        kernels++;
        fitting += found.info.count == launches && percentile_cycles(found, 0) >= cycles &&
                   percentile_cycles(found, 50) < 2 * cycles;
    }
    EXPECT_EQ_MSG(1, fitting, "kernels like %s that wait for %.0f cycles", glob, cycles);
    return kernels;
}

static void expect_two_builds(const char *glob) {
    expect_build(glob, SHORT_CYCLES, LAUNCHES);
    EXPECT_EQ(2, expect_build(glob, LONG_CYCLES, LAUNCHES));
}

CHECK(the_same_code_in_two_files_is_one_kernel) {
    EXPECT_EQ(1, expect_build("alike", SHORT_CYCLES, UINT64_C(2) * LAUNCHES));
}

CHECK(two_files_builds_are_two_kernels) {
    expect_two_builds("unlike #????????");
}

CHECK(two_modules_builds_are_two_kernels) {
    expect_two_builds("tuned*");
}

CHECK(a_build_that_is_loaded_again_is_the_same_kernel) {
    expect_two_builds("tuned #????????");
}

CHECK(lambdas_are_named_after_their_functions) {
    expect_build("each<launch_short()::{lambda()#1}>", SHORT_CYCLES, LAUNCHES);
    expect_build("each<launch_long()::{lambda()#1}>", LONG_CYCLES, LAUNCHES);
}

CHECK(only_the_spans_of_a_split_warp_are_flagged) {
    EXPECT_COUNT(WHOLE_PASSES + 2, "splits_once", "passed");
    for (walk w = walk_spans(section("splits_once", "passed")); walk_next(&w);)
        EXPECT_EQ_MSG(w.span.value >= WHOLE_PASSES, w.span.is_split, "whether pass %u is split", w.span.value);
}
