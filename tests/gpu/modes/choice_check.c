#include "harness/check.h"
#include "modes/binomial.h"
#include "modes/shapes.h"

#include <stdio.h>
#include <string.h>

static const char *const censuses[] = {"census<ring>", "census<lean>"};

static void expect_choice(const char *words) {
    EXPECT_STR(words, totals().choice);
    EXPECT_EQ_MSG(1, warning("sampled") != NULL, "warnings that only a part was recorded");
}

static uint64_t range(unsigned first, unsigned last) {
    return (UINT64_C(2) << last) - (UINT64_C(1) << first);
}

/* `kept` has a bit for each launch of the series. Each must be whole, and have a number to itself. */
static void expect_launches(uint64_t kept) {
    uint32_t spans[SERIES_LAUNCHES] = {0};
    uint64_t numbers[SERIES_LAUNCHES] = {0};
    for (walk w = walk_spans(section("numbered<ring>", "body")); walk_next(&w);) {
        if (!EXPECT_IN(0, SERIES_LAUNCHES - 1, w.span.value))
            continue;
        if (spans[w.span.value]++ > 0)
            EXPECT_EQ_MSG(numbers[w.span.value], w.span.launch, "number of launch %u", w.span.value);
        numbers[w.span.value] = w.span.launch;
    }
    uint64_t next_number = 0;
    for (unsigned i = 0; i < SERIES_LAUNCHES; i++) {
        EXPECT_EQ_MSG((kept >> i & 1) * WARPS, spans[i], "spans of launch %u", i);
        if (spans[i] > 0 && EXPECT_IN_MSG(next_number, UINT32_MAX, numbers[i], "number of launch %u", i))
            next_number = numbers[i] + 1;
    }
    EXPECT_EQ((uint64_t)__builtin_popcountll(kept), totals().launches);
    EXPECT_EQ(totals().launches * WARPS, lifetimes("numbered<ring>").info.count);
}

CHECK(only_launch_0_is_kept) {
    expect_launches(range(0, 0));
    expect_choice("at most 1 launch");
}

CHECK(only_launches_3_to_6_are_kept) {
    expect_launches(range(3, 6));
    expect_choice("launches after the first 3; at most 4 launches");
}

CHECK(only_launches_13_to_18_are_kept) {
    expect_launches(range(13, 18));
}

CHECK(only_launches_from_27_are_kept) {
    expect_launches(range(27, SERIES_LAUNCHES - 1));
}

CHECK(skip_counts_only_kernels_that_match) {
    expect_launches(range(3, 6));
}

CHECK(a_pause_hides_launches_and_replays) {
    expect_launches(range(1, 3) | range(7, 9));
}

CHECK(only_kernels_that_match_are_kept) {
    const uint64_t spans = (uint64_t)SERIES_LAUNCHES * WARPS;
    EXPECT_COUNT(spans, "numbered<ring>", "body");
    EXPECT_COUNT(spans, "numbered<ring_too>", "body");
    EXPECT_COUNT(spans, "numbered<lean>", "body");
    EXPECT_EQ(3 * spans, totals().spans);
    EXPECT_EQ(3UL * SERIES_LAUNCHES, totals().launches);
    EXPECT_EQ(0, totals().binned);
    expect_choice("kernels named *<ring* or numbered<lean>");
}

CHECK(histograms_alone_keep_every_count) {
    found_section body = section("numbered<ring>", "body");
    EXPECT_EQ((uint64_t)SERIES_LAUNCHES * WARPS, body.info.count);
    EXPECT_EQ(body.info.count, body.info.binned);
    EXPECT_EQ(body.info.count, totals().binned);
    EXPECT_EQ(SERIES_LAUNCHES, totals().launches);
    EXPECT_IN(19900, 20900, percentile_cycles(body, 50));
    EXPECT_EQ(WCLK_ERR_ARGUMENT, wclk_reader_next(recording(), &(wclk_span_info){.size = sizeof(wclk_span_info)}));
}

typedef struct sample {
    uint32_t by_sm[MOST_SMS];
    uint32_t by_warp[CENSUS_BLOCK_WARPS];
    uint32_t producers;
    uint8_t launches[CENSUS_BLOCKS][CENSUS_BLOCK_WARPS]; /* in which this warp was chosen */
} sample;

static const sample *take_sample(const char *kernel) {
    static sample taken;
    memset(&taken, 0, sizeof taken);
    for (walk w = walk_spans(section(kernel, "here")); walk_next(&w);) {
        if (!EXPECT_IN(0, CENSUS_BLOCKS - 1, w.span.block) || !EXPECT_IN(0, CENSUS_BLOCK_WARPS - 1, w.span.warp))
            continue;
        EXPECT_EQ(w.span.value, w.span.sm);
        EXPECT_STR(w.span.warp == 0 ? "producer" : "consumer", w.span.role);
        taken.by_sm[w.span.sm % MOST_SMS]++;
        taken.by_warp[w.span.warp]++;
        taken.producers += w.span.role && strcmp(w.span.role, "producer") == 0;
        taken.launches[w.span.block][w.span.warp]++;
    }
    EXPECT_EQ(span_count(kernel, "here"), lifetimes(kernel).info.count);
    return &taken;
}

static void expect_fair_sample(const char *kernel, double chance) {
    const sample *taken = take_sample(kernel);
    const double blocks = (double)CENSUS_LAUNCHES * CENSUS_BLOCKS;
    EXPECT_BINOMIAL(blocks, chance, taken->producers, "blocks of %s", kernel);
    EXPECT_COUNT((uint64_t)taken->producers * CENSUS_BLOCK_WARPS, kernel, "here");
    for (unsigned sm = 0; sm < MOST_SMS; sm++) {
        char key[64];
        (void)snprintf(key, sizeof key, "%s on SM %u", kernel, sm);
        double sm_blocks = noted(key) / CENSUS_BLOCK_WARPS;
        EXPECT_BINOMIAL(sm_blocks, chance, (double)taken->by_sm[sm] / CENSUS_BLOCK_WARPS, "blocks of %s", key);
    }
    uint32_t ever_chosen = 0;
    uint32_t strays = 0;
    for (unsigned block = 0; block < CENSUS_BLOCKS; block++) {
        ever_chosen += taken->launches[block][0] > 0;
        for (unsigned warp = 1; warp < CENSUS_BLOCK_WARPS; warp++)
            strays += taken->launches[block][warp] != taken->launches[block][0];
    }
    EXPECT_EQ_MSG(0, strays, "warps of %s that were not sampled with their block", kernel);
    EXPECT_BINOMIAL(CENSUS_BLOCKS, 1 - pow(1 - chance, CENSUS_LAUNCHES), ever_chosen,
                    "blocks of %s that any launch chose", kernel);
}

CHECK(a_sample_of_1_in_16_is_fair) {
    for (size_t i = 0; i < 2; i++)
        expect_fair_sample(censuses[i], 1.0 / 16);
    EXPECT_EQ(2UL * CENSUS_LAUNCHES, totals().launches);
    EXPECT_EQ(0, totals().broken_promises);
    EXPECT_EQ(1, totals().choice && strstr(totals().choice, " in 16") && warning("sampled"));
}

CHECK(only_warps_0_and_5_to_7_are_kept) {
    for (size_t i = 0; i < 2; i++) {
        const sample *taken = take_sample(censuses[i]);
        for (unsigned warp = 0; warp < CENSUS_BLOCK_WARPS; warp++)
            EXPECT_EQ_MSG(warp == 0 || warp >= 5 ? CENSUS_LAUNCHES * CENSUS_BLOCKS : 0, taken->by_warp[warp],
                          "warps of %s with index %u", censuses[i], warp);
    }
    EXPECT_EQ(0, totals().broken_promises);
    expect_choice("warps 0,5-7 of each block");
}
