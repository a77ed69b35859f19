#include "compare/sizes.h"
#include "harness/check.h"

static void expect_every_spin(void) {
    EXPECT_COUNT(UNEVEN_LAUNCHES * (uint64_t)noted("warps"), "uneven", "spin");
}

CHECK(long_block_first) {
    expect_every_spin();
}

CHECK(long_block_last) {
    expect_every_spin();
}
