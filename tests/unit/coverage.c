#include "core/coverage.h"

#include "unit.h"

enum { CYCLES = 2000, SPANS = 60, KEYS = 2 };

/* Adds the spans in batches of `batch_spans`, and gives the cycles that count for key 0. */
static uint64_t covered_by(const wclk_timed_span *spans, size_t count, size_t batch_spans) {
    wclk_coverage coverage = {0};
    wclk_overlap overlaps[KEYS] = {0};
    uint64_t sum = 0;
    for (size_t first = 0; first < count; first += batch_spans) {
        EXPECT_OK(wclk_coverage_begin(&coverage, &(wclk_batch){.last = first + batch_spans >= count}));
        for (const wclk_timed_span *span = spans + first; span < spans + count && span < spans + first + batch_spans;
             span++) {
            EXPECT_OK(wclk_coverage_add(&coverage, span->section, span, 0, &overlaps[span->section]));
            sum += span->section == 0 ? span->cycles : 0;
        }
        EXPECT_OK(wclk_coverage_end(&coverage));
    }
    wclk_coverage_free(&coverage);
    return sum - overlaps[0].repeated_cycles;
}

START_TEST(spans_in_any_order_cover_their_union)
{
    for (uint64_t round = 1; round <= 500; round++) {
        uint64_t seed = round;
        wclk_timed_span spans[SPANS];
        bool is_covered[CYCLES] = {false};
        uint64_t expected = 0;
        for (wclk_timed_span *span = spans; span < spans + SPANS; span++) {
            *span = (wclk_timed_span){.start_cycles = wclk_random(&seed) % (CYCLES / 2)};
            span->cycles = wclk_random(&seed) % round;
            span->section = wclk_random(&seed) % KEYS;
            for (uint64_t at = span->start_cycles; span->section == 0 && at < span->start_cycles + span->cycles; at++) {
                expected += !is_covered[at];
                is_covered[at] = true;
            }
        }
        EXPECT(covered_by(spans, SPANS, SPANS) == expected);
    }
}
END_TEST

START_TEST(recursive_calls_far_apart_count_once_across_batches)
{
    enum { CALLS = 20, CHILDREN = 50, COUNT = CALLS * (CHILDREN + 1), CALL_CYCLES = 1000 };
    static wclk_timed_span spans[COUNT];
    for (uint64_t i = 0; i < COUNT; i++) {
        const uint64_t start = i / (CHILDREN + 1) * 5 * CALL_CYCLES;
        const uint64_t child = i % (CHILDREN + 1);
        spans[i] = child < CHILDREN ? (wclk_timed_span){.start_cycles = start + 20 * child + 5, .cycles = 10}
                                    : (wclk_timed_span){.start_cycles = start, .cycles = CALL_CYCLES};
    }
    for (size_t batch_spans = 1; batch_spans < 200; batch_spans += 7) {
        const double covered = (double)covered_by(spans, COUNT, batch_spans);
        EXPECT(fabs(covered / (CALLS * CALL_CYCLES) - 1) < 0.01);
    }
}
END_TEST

WCLK_TESTS(spans_in_any_order_cover_their_union, recursive_calls_far_apart_count_once_across_batches)
