#include "harness/check.h"
#include "modes/binomial.h"
#include "truth/sizes.h"

#include <stdio.h>
#include <string.h>

/* 0 if there is no such section. */
static uint64_t median_in_whole_run(const char *name) {
    wclk_reader *whole = NULL;
    if (wclk_reader_open(&whole, "whole.wclk") != WCLK_OK)
        die("%s", wclk_error_message());
    uint64_t median = 0;
    wclk_section_info info = {.size = sizeof info};
    for (uint32_t i = 0; wclk_reader_section(whole, i, &info) == WCLK_OK; i++)
        if (strcmp(info.name, name) == 0)
            EXPECT_EQ(WCLK_OK, wclk_reader_percentile(whole, i, 50, &median));
    wclk_reader_close(whole);
    return median;
}

CHECK(a_sample_keeps_a_barriers_median) {
    const double whole = (double)median_in_whole_run("barrier");
    const double sampled = percentile_cycles(section("mirrors_tiles", "barrier"), 50);
    printf("     the barrier's median is %.0f cycles, and %.0f in the sample\n", whole, sampled);
    EXPECT_EQ(1, warning("sampled") != NULL);
    EXPECT_IN(0.75 * whole, 1.25 * whole, sampled);
}

CHECK(a_sample_takes_whole_clusters) {
    uint32_t blocks[CLUSTERS] = {0};
    for (walk w = walk_spans(section("in_clusters", "here")); walk_next(&w);)
        blocks[w.span.block / CLUSTER_BLOCKS % CLUSTERS]++;
    uint32_t taken = 0;
    uint32_t whole = 0;
    for (size_t i = 0; i < CLUSTERS; i++) {
        taken += blocks[i] != 0;
        whole += blocks[i] == CLUSTER_BLOCKS;
    }
    EXPECT_EQ(taken, whole);
    EXPECT_BINOMIAL(CLUSTERS, 1.0 / 16, taken, "clusters");
}
