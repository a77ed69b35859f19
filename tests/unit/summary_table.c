#include "format/summary_table.h"

#include "unit.h"

#include <string.h>

enum { SECTIONS = 2 * WCLK_SECTION_TALLIES + 1, BATCHES = 200 };

/* The same spans, added one by one. */
typedef struct reference {
    wclk_section_summary summaries[SECTIONS];
    wclk_overlap overlaps[SECTIONS];
    wclk_coverage coverage;
} reference;

static void add_one_by_one(reference *to, const wclk_batch *batch) {
    EXPECT_OK(wclk_coverage_begin(&to->coverage, batch));
    for (const wclk_timed_span *span = batch->spans; span < batch->spans + batch->span_count; span++) {
        EXPECT_OK(wclk_section_summary_add(&to->summaries[span->section], span));
        EXPECT_OK(wclk_coverage_add(&to->coverage, span->section, span, 0, &to->overlaps[span->section]));
    }
    EXPECT_OK(wclk_coverage_end(&to->coverage));
}

/* Three of the sections share a tally, and the durations are so few that their counters wrap. */
static wclk_timed_span next_span(uint64_t *seed, uint64_t *now_cycles, uint64_t odd_one_in) {
    static const uint32_t sections[] = {0, 0, 0, 0, 1, 1, WCLK_SECTION_TALLIES, SECTIONS - 1};
    wclk_timed_span span = {*now_cycles + wclk_random(seed) % 50, 127 + wclk_random(seed) % 2,
                            .section = sections[wclk_random(seed) % WCLK_COUNT(sections)]};
    *now_cycles = span.start_cycles + span.cycles;
    span.ps = 505 * span.cycles;
    const uint64_t oddity = wclk_random(seed) % odd_one_in;
    span.flags = oddity == 0 ? WCLK_SPAN_PARTIAL : oddity == 1 ? WCLK_SPAN_SPLIT : 0;
    span.ps = oddity == 2 ? WCLK_UNKNOWN_64 : oddity == 3 ? wclk_random(seed) >> 1 : span.ps;
    span.ps = oddity == 6 ? wclk_random(seed) % 300 : span.ps;
    span.cycles = oddity == 4 ? 0 : oddity == 5 ? 90000 : span.cycles;
    span.start_cycles = *now_cycles - span.cycles;
    return span;
}

static void expect_same(const wclk_histogram *got, const wclk_histogram *expected) {
    EXPECT(got->count == expected->count && got->sum == expected->sum && got->min == expected->min &&
           got->max == expected->max);
    wclk_bucket buckets[2];
    for (uint32_t cursors[2] = {0}; wclk_histogram_next(expected, &cursors[0], &buckets[0]);) {
        EXPECT(wclk_histogram_next(got, &cursors[1], &buckets[1]));
        EXPECT(buckets[0].index == buckets[1].index && buckets[0].count == buckets[1].count);
    }
}

START_TEST(batches_sum_up_as_their_spans_do_one_by_one)
{
    static wclk_timed_span spans[WCLK_BATCH_SPANS];
    for (uint64_t odd_one_in = 10; odd_one_in <= 100000; odd_one_in *= 100) {
        uint64_t seed = odd_one_in;
        uint64_t now_cycles = 100000;
        wclk_summary_table table = {0};
        reference expected = {0};
        for (int i = 0; i < BATCHES; i++) {
            const wclk_batch batch = {{.warp = wclk_random(&seed) % 2},
                                      wclk_random(&seed) % 2,
                                      spans,
                                      .span_count = wclk_random(&seed) % WCLK_BATCH_SPANS};
            for (size_t at = 0; at < batch.span_count; at++)
                spans[at] = next_span(&seed, &now_cycles, odd_one_in);
            EXPECT_OK(wclk_summary_table_add_batch(&table, &batch, SECTIONS));
            add_one_by_one(&expected, &batch);
        }
        EXPECT(table.sections.count == 4);
        for (const wclk_section_entry *got = table.sections.items; got < table.sections.items + 4; got++) {
            wclk_section_summary *summary = &expected.summaries[got->key.id];
            EXPECT(got->summary.count == summary->count && got->summary.partial == summary->partial);
            EXPECT(memcmp(&got->overlap, &expected.overlaps[got->key.id], sizeof got->overlap) == 0);
            expect_same(&got->summary.cycles, &summary->cycles);
            expect_same(&got->summary.ps, &summary->ps);
            wclk_section_summary_free(summary);
        }
        wclk_coverage_free(&expected.coverage);
        wclk_summary_table_free(&table);
    }
}
END_TEST

WCLK_TESTS(batches_sum_up_as_their_spans_do_one_by_one)
