/* diff keeps what does not fit its memory in a file, and that changes no figure. */
#include "format/merge.h"
#include "query/dataset.h"
#include "unit.h"
#include "views/diff/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SPANS = 8000, AMPLE_BYTES = 1 << 30 };

static const char *const paths[] = {"before.wclk", "after.wclk"};
static const wclk_measures measures = WCLK_USUAL_MEASURES;
static const wclk_filter no_filter;
static const wclk_pair_requests no_requests;

/* The launches overlap, so that spans come back to groups that have left memory. */
static void write_side(uint64_t seed, const char *path, bool histograms_only) {
    static const char *const csv = "spans.csv";
    FILE *out = fopen(csv, "we");
    ck_assert_ptr_nonnull(out);
    (void)fputs("kernel,section,launch,cycles\n", out);
    for (unsigned i = 0; i < SPANS; i++)
        (void)fprintf(out, "k,s%u,%u,%u\n", i % 3, i / 20 + (unsigned)(wclk_random(&seed) % 50),
                      (unsigned)(wclk_random(&seed) % 5000));
    EXPECT(fclose(out) == 0);
    wclk_dataset spans;
    EXPECT_OK(wclk_dataset_open(&spans, &csv, 1, &(wclk_observer){0}));
    EXPECT_OK(wclk_merge_recording(spans.recording, histograms_only, path, NULL));
    wclk_dataset_close(&spans);
}

static void write_and_open(wclk_recording **recordings, bool histograms_only) {
    for (int side = 0; side < WCLK_SIDES; side++) {
        write_side((uint64_t)side, paths[side], histograms_only);
        EXPECT_OK(wclk_recording_open_counts(&recordings[side], &paths[side], 1, NULL));
    }
}

static wclk_diff diff_of(wclk_recording *const *recordings, size_t memory_bytes) {
    return (wclk_diff){{paths[0], paths[1]}, {recordings[0], recordings[1]}, &no_filter, &measures,
                       &no_requests,         .memory_bytes = memory_bytes};
}

static void close_both(wclk_recording *const *recordings) {
    for (int side = 0; side < WCLK_SIDES; side++)
        wclk_recording_close(recordings[side]);
}

static bool is_same_figure(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

START_TEST(every_change_and_interval_is_the_same_in_any_memory)
{
    wclk_recording *recordings[WCLK_SIDES];
    write_and_open(recordings, false);
    wclk_diff ample = diff_of(recordings, AMPLE_BYTES);
    wclk_diff tight = diff_of(recordings, 2000);
    EXPECT_OK(wclk_diff_build(&ample));
    EXPECT_OK(wclk_diff_build(&tight));
    EXPECT(!ample.histograms->spool.file && tight.histograms->spool.file && tight.matched == ample.matched);
    size_t intervals = 0;
    for (size_t i = 0; i < ample.matched * measures.count; i++) {
        const wclk_change *a = &ample.rows.items[i / measures.count].outcomes[i % measures.count].change;
        const wclk_change *b = &tight.rows.items[i / measures.count].outcomes[i % measures.count].change;
        EXPECT(is_same_figure(a->change, b->change) && is_same_figure(a->low, b->low) &&
               is_same_figure(a->high, b->high));
        intervals += a->low < a->high;
    }
    ck_assert_uint_gt(intervals, measures.count);
    wclk_diff_free(&ample);
    wclk_diff_free(&tight);
    close_both(recordings);
}
END_TEST

static void expect_equal(const wclk_histogram *expected, const wclk_histogram *found) {
    EXPECT(found->count == expected->count && found->sum == expected->sum && found->min == expected->min &&
           found->max == expected->max);
    for (int percent = 1; percent < 100; percent++)
        EXPECT(wclk_histogram_percentile(found, percent) == wclk_histogram_percentile(expected, percent));
}

START_TEST(each_sections_histogram_comes_back_as_its_summary_has_it)
{
    for (int histograms_only = 0; histograms_only < 2; histograms_only++) {
        wclk_recording *recordings[WCLK_SIDES];
        wclk_recording *whole = NULL;
        write_and_open(recordings, histograms_only);
        EXPECT_OK(wclk_recording_open(&whole, &paths[WCLK_AFTER], 1, NULL));
        wclk_diff diff = diff_of(recordings, 0);
        EXPECT_OK(wclk_diff_build(&diff));
        size_t sections = 0;
        for (const wclk_diff_row *row = diff.rows.items; row < diff.rows.items + diff.rows.count; row++) {
            const wclk_section *section = row->sides[WCLK_AFTER].section;
            if (!section)
                continue;
            const wclk_section_summary *summary =
                &whole->sections.items[section - recordings[WCLK_AFTER]->catalog.sections.items];
            expect_equal(row->in_cycles ? &summary->cycles : &summary->ps, wclk_diff_histogram(&diff, row, WCLK_AFTER));
            sections++;
        }
        ck_assert_uint_gt(sections, 1);
        wclk_diff_free(&diff);
        wclk_recording_close(whole);
        close_both(recordings);
    }
}
END_TEST

START_TEST(a_missing_temporary_folder_is_named)
{
    wclk_recording *recordings[WCLK_SIDES];
    write_and_open(recordings, false);
    wclk_diff diff = diff_of(recordings, 0);
    EXPECT(setenv("TMPDIR", "missing", 1) == 0);
    const wclk_status status = wclk_diff_build(&diff);
    EXPECT(unsetenv("TMPDIR") == 0 && status == WCLK_ERR_IO && strstr(wclk_error_message(), "file in missing"));
    wclk_diff_free(&diff);
    close_both(recordings);
}
END_TEST

WCLK_TESTS(every_change_and_interval_is_the_same_in_any_memory,
           each_sections_histogram_comes_back_as_its_summary_has_it, a_missing_temporary_folder_is_named)
