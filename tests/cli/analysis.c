/* Seeded property tests: each piece of analysis against the slow, obvious way to get its answer. */
#include "core/limits.h"
#include "query/bands.h"
#include "query/nesting.h"
#include "unit.h"
#include "views/report/outliers.h"

#include <stdlib.h>

enum { SPANS = 60, WARPS = 3, FLOOR = 6, SPAN_COST = 10, MARK_COST = 3 };

/* Section ids equal their kinds. Times are all different, and spans overlap freely. */
static void make_spans(uint64_t *seed, wclk_timed_span *spans) {
    uint64_t open[SPANS];
    size_t open_count = 0;
    uint64_t now = 0;
    for (size_t count = 0; count < SPANS;) {
        now += 1 + wclk_random(seed) % 5;
        uint64_t choice = wclk_random(seed) % 8;
        if (choice < 3 && open_count + count < SPANS) {
            open[open_count++] = now;
        } else if (choice == 3 && open_count + count < SPANS) {
            spans[count++] = (wclk_timed_span){.start_cycles = now, .section = WCLK_SECTION_MARK};
        } else if (open_count) {
            uint64_t *start = &open[wclk_random(seed) % open_count];
            spans[count++] = (wclk_timed_span){.start_cycles = *start, .cycles = now - *start};
            *start = open[--open_count];
        }
    }
}

static bool holds(const wclk_timed_span *span, uint64_t cycle) {
    return span->start_cycles <= cycle && cycle < span->start_cycles + span->cycles;
}

static void check_span(const wclk_timed_span *spans, const wclk_timed_span *span, const wclk_nested *nested) {
    uint64_t self_cycles = 0;
    for (uint64_t cycle = span->start_cycles; holds(span, cycle); cycle++) {
        bool began_last = true;
        for (size_t i = 0; i < SPANS; i++)
            began_last &= !(holds(&spans[i], cycle) && spans[i].start_cycles > span->start_cycles);
        self_cycles += began_last;
    }
    uint64_t cost_cycles = span->cycles ? FLOOR : 0;
    for (const wclk_timed_span *other = spans; other < spans + SPANS; other++) {
        uint64_t ends_inside = holds(span, other->start_cycles) + holds(span, other->start_cycles + other->cycles);
        if (other != span)
            cost_cycles += ends_inside * (other->cycles ? FLOOR + SPAN_COST : MARK_COST) / 2;
    }
    EXPECT(nested->self_cycles == self_cycles);
    EXPECT(nested->cost_cycles == cost_cycles);
}

static void feed(wclk_nesting *nesting, wclk_timed_span spans[WARPS][SPANS], size_t batch_spans, bool sweep) {
    for (size_t first = 0; first < SPANS; first += batch_spans)
        for (uint32_t warp = 0; warp < WARPS; warp++) {
            bool last = first + batch_spans >= SPANS;
            wclk_batch batch = {{.warp = warp}, last, &spans[warp][first], last ? SPANS - first : batch_spans, NULL, 0};
            wclk_nested nested[SPANS];
            EXPECT_OK(sweep ? wclk_nesting_sweep(nesting, &batch, nested) : wclk_nesting_survey(nesting, &batch));
            for (size_t i = 0; sweep && i < batch.span_count; i++)
                check_span(spans[warp], &batch.spans[i], &nested[i]);
        }
}

START_TEST(nesting_is_exact_however_warps_are_cut_into_batches)
{
    wclk_section sections[] = {{.kind = WCLK_SECTION_SPAN}, {.kind = WCLK_SECTION_MARK}};
    wclk_device device = {.floor_cycles = FLOOR, .span_cost_cycles = SPAN_COST, .mark_cost_cycles = MARK_COST};
    wclk_catalog catalog = {.sections = {sections, 2, 2}, .devices = {&device, 1, 1}};
    uint64_t seed = 1;
    for (size_t batch_spans = 1; batch_spans <= SPANS; batch_spans++) {
        wclk_timed_span spans[WARPS][SPANS];
        for (size_t warp = 0; warp < WARPS; warp++)
            make_spans(&seed, spans[warp]);
        wclk_nesting *nesting = NULL;
        static const bool is_scope[WCLK_MAX_TABLE_ROWS];
        EXPECT_OK(wclk_nesting_new(&nesting, &catalog, is_scope, NULL));
        feed(nesting, spans, batch_spans, false);
        feed(nesting, spans, batch_spans, true);
        wclk_nesting_free(nesting);
    }
}
END_TEST

/* A lifetime of 1,000 cycles with three spans. Before each, and after the last, is a gap; the second holds a pause. */
static uint64_t outer_cost_cycles(wclk_gap entry, wclk_gap after_span, uint32_t flags, wclk_kernel kernel) {
    enum { SPAN, PAUSE, LIFETIME };
    wclk_section sections[] = {
        {.kind = WCLK_SECTION_SPAN}, {.kind = WCLK_SECTION_OVERHEAD}, {.kind = WCLK_SECTION_LIFETIME}};
    wclk_device device = {.floor_cycles = FLOOR, .span_cost_cycles = SPAN_COST};
    const wclk_catalog catalog = {.kernels = {&kernel, 1, 1}, .sections = {sections, 3, 3}, .devices = {&device, 1, 1}};
    const wclk_timed_span spans[] = {{.start_cycles = 100, .cycles = 100, .section = SPAN, .flags = flags},
                                     {.start_cycles = 220, .cycles = 50, .section = PAUSE},
                                     {.start_cycles = 400, .cycles = 100, .section = SPAN, .flags = flags},
                                     {.start_cycles = 540, .cycles = 100, .section = SPAN, .flags = flags},
                                     {.start_cycles = 0, .cycles = 1000, .section = LIFETIME}};
    const wclk_batch batch = {.last = true, .spans = spans, .span_count = WCLK_COUNT(spans)};
    const wclk_gap gaps[] = {[SPAN] = after_span, [LIFETIME] = entry};
    const bool is_scope[3] = {false};
    wclk_nested nested[WCLK_COUNT(spans)];
    wclk_nesting *nesting = NULL;
    EXPECT_OK(wclk_nesting_new(&nesting, &catalog, is_scope, gaps));
    EXPECT_OK(wclk_nesting_survey(nesting, &batch));
    EXPECT_OK(wclk_nesting_sweep(nesting, &batch, nested));
    wclk_nesting_free(nesting);
    EXPECT(nested[4].self_cycles == 700 && nested[4].cost_cycles == nested[4].self_cost_cycles + 3ULL * FLOOR);
    return nested[4].self_cost_cycles;
}

START_TEST(a_bare_gap_is_all_the_markers_cost_and_any_other_an_idle_sms)
{
    const wclk_kernel plain = {0};
    const uint64_t idle_cycles = 3 * SPAN_COST + 50;
    EXPECT(outer_cost_cycles(WCLK_GAP_IS_BARE, WCLK_GAP_IS_BARE, 0, plain) == 700);
    EXPECT(outer_cost_cycles(WCLK_GAP_HAS_WORK, WCLK_GAP_IS_BARE, 0, plain) == 600 + SPAN_COST / 2);
    EXPECT(outer_cost_cycles(WCLK_GAP_IS_BARE, WCLK_GAP_UNKNOWN, 0, plain) == 100 + idle_cycles - SPAN_COST / 2);
    EXPECT(outer_cost_cycles(WCLK_GAP_HAS_WORK, WCLK_GAP_HAS_WORK, 0, plain) == idle_cycles);
    EXPECT(outer_cost_cycles(WCLK_GAP_HAS_WORK, WCLK_GAP_IS_BARE, WCLK_SPAN_SPLIT, plain) == idle_cycles);
    EXPECT(outer_cost_cycles(WCLK_GAP_IS_BARE, WCLK_GAP_IS_BARE, 0, (wclk_kernel){.leaves_apart = true}) ==
           340 + SPAN_COST / 2);
    EXPECT(outer_cost_cycles(WCLK_GAP_IS_BARE, WCLK_GAP_IS_BARE, 0, (wclk_kernel){.lost_spans = WCLK_LOST_UNCLOSED}) ==
           idle_cycles);
}
END_TEST

START_TEST(bands_hold_every_value_once_within_their_lines)
{
    uint64_t seed = 2;
    for (unsigned round = 0; round < 128; round++) {
        wclk_histogram histogram = {0};
        for (unsigned i = 0; i <= round * 8; i++) {
            uint64_t shift = 63 - wclk_random(&seed) % (round % 64 + 1);
            EXPECT_OK(wclk_histogram_add(&histogram, wclk_random(&seed) >> shift));
        }
        wclk_band bands[WCLK_MAX_BAND_LINES];
        size_t count = wclk_bands_of(&histogram, bands);
        uint64_t values = 0;
        size_t lines = count;
        for (size_t i = 0; i < count; i++) {
            EXPECT(bands[i].low <= bands[i].high && (i == 0 || bands[i - 1].high < bands[i].low));
            values += bands[i].count;
            lines += bands[i].after_gap;
        }
        EXPECT(count > 0 && bands[0].low == histogram.min && bands[count - 1].high == histogram.max);
        EXPECT(values == histogram.count && lines <= WCLK_MAX_BAND_LINES);
        wclk_histogram_free(&histogram);
    }
}
END_TEST

START_TEST(outliers_are_the_slowest_in_order)
{
    for (size_t wanted = 1; wanted < 40; wanted++) {
        wclk_outliers outliers = {0};
        for (uint64_t i = 0; i < 1000; i++) /* each of 0 to 999, shuffled */
            EXPECT_OK(
                wclk_outliers_offer(&outliers, wanted, &(wclk_track){0}, &(wclk_timed_span){.cycles = i * 377 % 1000}));
        wclk_outliers_sort(&outliers);
        EXPECT(outliers.count == wanted);
        for (size_t i = 0; i < outliers.count; i++)
            EXPECT(outliers.items[i].span.cycles == 999 - i);
        free(outliers.items);
    }
}
END_TEST

WCLK_TESTS(nesting_is_exact_however_warps_are_cut_into_batches,
           a_bare_gap_is_all_the_markers_cost_and_any_other_an_idle_sms, bands_hold_every_value_once_within_their_lines,
           outliers_are_the_slowest_in_order)
