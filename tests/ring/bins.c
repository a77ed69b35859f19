/* The decoder of -DWCLK_HISTOGRAM's tables, on tables that the CPU fills. */
#include "tables.h"
#include "unit.h"

#include <math.h>
#include <string.h>

enum { SPANS = 0, LIFETIMES = 1, CYCLE_PS = 800 };

static wclk_bins_head head;
static wclk_bin_row rows[2];
static wclk_replay_hints hints;
static _Atomic uint64_t launches_seen[WCLK_KERNEL_NUMBERS];
static gpu *device;
static drain *host;
static const decoded *all;

/* The section's row comes first, although its time depends on the other's. The GPU's own clock is not CYCLE_PS. */
static void reset(uint64_t launches) {
    if (host)
        drain_free(host);
    device = device ? device : gpu_new(0);
    host = drain_new(device);
    all = &host->all;
    hints = (wclk_replay_hints){0};
    memset(rows, 0, sizeof rows);
    head = (wclk_bins_head){
        .keys = {[5] = tables_key(gpu_site_offset(GPU_SPAN) + WCLK_KIND_SPAN), [900] = tables_key(WCLK_KIND_WARP)}};
    tables_count(&rows[LIFETIMES], 1, 1000000, 4 * launches);
    rows[LIFETIMES].totals[1].sum_ns = 4 * launches * 1000 * CYCLE_PS;
    rows[LIFETIMES].totals[0].entries[0] = rows[LIFETIMES].totals[3].entries[1] = launches;
    rows[LIFETIMES].totals[7].grids = launches;
}

static wclk_status decode(void) {
    return drain_bins(host, &(wclk_bins_image){&head, rows, hints, launches_seen});
}

START_TEST(bins_equal_a_histogram_of_the_same_spans)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        reset(3);
        uint64_t random = seed;
        wclk_histogram whole = {0};
        for (uint64_t i = 0; i <= seed * seed * seed; i++) {
            uint64_t cycles = wclk_random(&random) >> 16;
            cycles >>= wclk_random(&random) % 48;
            tables_count(&rows[SPANS], (uint32_t)wclk_random(&random), cycles, 1);
            EXPECT_OK(wclk_histogram_add(&whole, cycles));
        }
        EXPECT_OK(decode());
        const wclk_section_summary *got = decoded_bins_of(all, "span");
        EXPECT(got && got->count == whole.count && got->ps.count == whole.count);
        EXPECT(got->cycles.min == whole.min && got->cycles.max == whole.max && got->cycles.sum == whole.sum);
        EXPECT(got->ps.min == whole.min * CYCLE_PS && got->ps.max == whole.max * CYCLE_PS);
        EXPECT(got->ps.sum == whole.sum * CYCLE_PS);
        for (int percent = 0; percent <= 100; percent++) {
            uint64_t cycles = wclk_histogram_percentile(&whole, percent);
            double ps = (double)wclk_histogram_percentile(&got->ps, percent);
            EXPECT(wclk_histogram_percentile(&got->cycles, percent) == cycles);
            EXPECT(fabs(ps - (double)cycles * CYCLE_PS) <= 0.008 * ps);
        }
        EXPECT(all->binned_kernels.calls == 3 && all->binned_kernels.warps == 12 && host->window.kept == 3);
        wclk_histogram_free(&whole);
    }
}
END_TEST

START_TEST(counts_pass_32_bits)
{
    reset(1);
    tables_count(&rows[SPANS], 0, 30, UINT64_C(10000000000));
    EXPECT_OK(decode());
    ck_assert_uint_eq(decoded_bins_of(all, "span")->count, UINT64_C(10000000000));
}
END_TEST

/* Sixty lifetimes. The first three grid ids may have block 0's entries, and other blocks may show more ids. */
START_TEST(calls_are_the_launches_that_the_host_saw_or_else_those_that_the_tables_show)
{
    enum { TOO_MANY = WCLK_ASSUMED_REPLAY, TOO_FEW = WCLK_ASSUMED_NO_OTHER_CALLS };
    static const struct {
        uint64_t seen; /* 0 if the host cannot know */
        uint64_t entries, other_grids, calls;
        uint32_t assumed;
        bool is_function, is_replayed;
    } cases[] = {{5, 15, 0, 5, 0, false, true},
                 {20, 15, 0, 20, 0, false, false},
                 {70, 15, 0, 60, 0, false, true},
                 {5, 15, 0, 3, 0, true, false},
                 {5, 15, 2, 5, 0, true, false},
                 {9, 15, 2, 5, TOO_FEW, true, false},
                 {20, 0, 20, 20, 0, true, false},
                 {20, 0, 12, 12, TOO_FEW, true, false},
                 {15, 15, 0, 15, 0, true, true},
                 {5, 15, 0, 5, TOO_MANY, true, true},
                 {20, 15, 0, 15, TOO_MANY | TOO_FEW, true, true},
                 {20, 3, 0, 3, TOO_FEW, true, true},
                 {20, 0, 1, 20, TOO_MANY, true, true},
                 {0, 3, 0, 3, 0, false, false},
                 {0, 15, 0, 15, TOO_MANY, false, false},
                 {0, 3, 4, 7, TOO_FEW, false, false},
                 {0, 0, 0, 1, TOO_FEW, false, false}};
    static atomic_bool is_in_graph[WCLK_KERNEL_NUMBERS];
    const uint32_t number = (uint32_t)(tables_key(WCLK_KIND_WARP) >> 16);
    for (size_t i = 0; i < WCLK_COUNT(cases); i++) {
        reset(15);
        wclk_bin_totals *totals = rows[LIFETIMES].totals;
        totals[7].grids = cases[i].entries ? 1 : 0;
        totals[8].grids = cases[i].entries ? 2 : 0;
        totals[8].rises = totals[8].grids + cases[i].other_grids;
        totals[0].entries[0] = totals[3].entries[1] = cases[i].entries;
        wclk_sites_numbered(&host->decoder.sites, number)->is_in_device_function = cases[i].is_function;
        is_in_graph[number] = cases[i].is_replayed;
        launches_seen[number] = cases[i].seen;
        hints.is_in_graph = cases[i].seen ? is_in_graph : NULL;
        EXPECT_OK(decode());
        ck_assert_uint_eq(all->binned_kernels.calls, cases[i].calls);
        ck_assert_uint_eq(host->window.seen, all->binned_kernels.calls);
        ck_assert_uint_eq(all->catalog.kernels.items->ambiguous_calls, cases[i].assumed);
    }
}
END_TEST

START_TEST(a_drain_is_kept_if_any_of_its_launches_is_wanted)
{
    reset(3);
    host->window = (wclk_launch_count){.first_wanted = 4, .most_wanted = 2};
    for (uint64_t pass = 0; pass < 3; pass++) {
        EXPECT_OK(decode());
        ck_assert_uint_eq(all->binned_kernels.calls, pass == 0 ? 0 : 3);
        ck_assert_uint_eq(host->window.seen, 3 * (pass + 1));
    }
}
END_TEST

START_TEST(losses_are_counted_and_flag_the_kernel)
{
    reset(1);
    head.unbinned = 5;
    head.moved = 6;
    head.moved_warps = 7;
    head.backwards = 8;
    EXPECT_OK(decode());
    const wclk_losses expected = {.unbinned = 5, .moved = 6, .moved_warps = 7, .backwards = 8};
    EXPECT(memcmp(&decoded_device(all)->losses, &expected, sizeof expected) == 0);
    EXPECT(all->catalog.kernels.items->lost_spans);
}
END_TEST

/* As when sections took every row before the first warp left, or every warp left by a PTX exit. */
START_TEST(spans_are_kept_when_no_lifetime_has_a_row)
{
    reset(1);
    head.keys[900] = 0;
    head.unbinned = 5;
    tables_count(&rows[SPANS], 0, 30, 10);
    EXPECT_OK(decode());
    EXPECT(decoded_bins_of(all, "span") && decoded_bins_of(all, "span")->count == 10);
    EXPECT(decoded_device(all)->losses.unbinned == 5 && host->window.kept == 1 && all->binned_kernels.calls == 1);
}
END_TEST

START_TEST(empty_tables_are_no_launch)
{
    reset(1);
    head = (wclk_bins_head){0};
    EXPECT_OK(decode());
    EXPECT(host->window.seen == 0 && all->bins.count == 0);
}
END_TEST

START_TEST(a_length_beyond_64_bits_of_picoseconds_is_refused)
{
    reset(1);
    rows[LIFETIMES].totals[1].sum_ns = UINT64_MAX;
    tables_count(&rows[SPANS], 0, 10000000000, 1);
    tables_count(&rows[SPANS], 0, 20000000000, 1);
    ck_assert_int_eq(decode(), WCLK_ERR_FORMAT);
}
END_TEST

START_TEST(damaged_tables_are_refused)
{
    for (int damage = 0; damage < 4; damage++) {
        reset(1);
        tables_count(&rows[SPANS], 0, 30, 10);
        rows[SPANS].counts[7][4000] += damage == 0;
        rows[SPANS].totals[9].sum_cycles += damage == 1;
        head.keys[5] += damage == 2 ? 0x1000 : damage == 3 ? UINT64_C(1) << 24 : 0;
        ck_assert_int_eq(decode(), WCLK_ERR_FORMAT);
    }
}
END_TEST

WCLK_TESTS(bins_equal_a_histogram_of_the_same_spans, counts_pass_32_bits,
           a_drain_is_kept_if_any_of_its_launches_is_wanted,
           calls_are_the_launches_that_the_host_saw_or_else_those_that_the_tables_show,
           losses_are_counted_and_flag_the_kernel, spans_are_kept_when_no_lifetime_has_a_row,
           empty_tables_are_no_launch, a_length_beyond_64_bits_of_picoseconds_is_refused, damaged_tables_are_refused)
