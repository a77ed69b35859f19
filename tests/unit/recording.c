/* Sound recordings: writing, reading, merging, and the warnings that they give. */
#include "format/merge.h"
#include "format/writer.h"
#include "synthetic.h"
#include "unit.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static wclk_recording *open_one(const char *path) {
    wclk_recording *recording = NULL;
    EXPECT_OK(wclk_recording_open(&recording, &path, 1, NULL));
    return recording;
}

static void expect_stream(const wclk_recording *recording, const digest *want) {
    digest got;
    EXPECT_OK(digest_scan(recording, &got));
    EXPECT(digest_equal(&got, want));
    EXPECT(digest_matches_summaries(recording, want));
}

static void expect_same_histogram(const wclk_histogram *left, const wclk_histogram *right) {
    EXPECT(left->count == right->count && left->min == right->min && left->max == right->max &&
           left->sum == right->sum);
    for (int percent = 0; percent <= 100; percent++)
        EXPECT(wclk_histogram_percentile(left, percent) == wclk_histogram_percentile(right, percent));
}

START_TEST(what_is_written_is_read_back_and_a_stored_summary_equals_a_scanned_one)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        synthetic_plan plan = {seed, 4, 12, seed == 0 ? WCLK_BATCH_SPANS : 40, .device.floor_cycles = 2};
        digest want[5] = {0};
        EXPECT_OK(synthetic_write("whole.wclk", &plan, want));
        plan.unfinished = true;
        EXPECT_OK(synthetic_write("open.wclk", &plan, NULL));
        wclk_recording *whole = open_one("whole.wclk");
        wclk_recording *open = open_one("open.wclk");
        expect_stream(whole, &want[4]);
        expect_stream(open, &want[4]);
        EXPECT(whole->warnings.count == 0 && open->warnings.count == 1);
        ck_assert_str_eq(open->warnings.items[0].code, "unfinished");
        for (size_t i = 0; i < whole->sections.count; i++) {
            const wclk_section_summary *stored = &whole->sections.items[i];
            const wclk_section_summary *scanned = &open->sections.items[i];
            expect_same_histogram(&stored->cycles, &scanned->cycles);
            expect_same_histogram(&stored->ps, &scanned->ps);
            EXPECT(stored->partial == scanned->partial && stored->floor_cycles == scanned->floor_cycles);
        }
        const wclk_kernel_summary *odd = &whole->kernels.items[1];
        EXPECT(odd->calls == 2 && odd->min_ns == 51 && odd->max_ns == 53 && odd->sum_ns == 104 && odd->warps == 24);
        wclk_recording_close(whole);
        wclk_recording_close(open);
    }
}
END_TEST

START_TEST(every_field_of_a_device_and_a_source_survives)
{
    synthetic_plan plan = {.seed = 9,
                           .device = {0,  1,  "gpu", "id", 2,  3,  4,
                                      5,  6,  7,     8,    9,  10, 28,
                                      29, 11, 12,    13,   14, 30, {15, 16, 17, 18, 19, 20, 21, 22, 23, 31, 32, 33}},
                           .capture_filter = {"a*\nb", 24, 25, 26, 27}};
    EXPECT_OK(synthetic_write("a.wclk", &plan, NULL));
    wclk_recording *recording = open_one("a.wclk");
    wclk_device got = recording->catalog.devices.items[0];
    EXPECT(strcmp(got.name, "gpu") == 0 && strcmp(got.uuid, "id") == 0);
    got.name = plan.device.name;
    got.uuid = plan.device.uuid;
    EXPECT(memcmp(&got, &plan.device, sizeof got) == 0);
    const wclk_source *source = &recording->catalog.sources.items[0];
    EXPECT(strcmp(source->command, "./synthetic --seed") == 0 && strcmp(source->host, "nowhere") == 0);
    EXPECT(source->pid == 9 && source->rank == 3 && source->started_unix_ns == 1700000000000000000U);
    const wclk_capture_filter *capture_filter = &source->capture_filter;
    EXPECT(strcmp(capture_filter->kernels, "a*\nb") == 0 && capture_filter->skipped_launches == 24 &&
           capture_filter->most_launches == 25);
    EXPECT(capture_filter->one_in == 26 && capture_filter->warps == 27);
    wclk_recording_close(recording);
}
END_TEST

START_TEST(several_files_their_merge_and_a_merge_of_merges_all_equal_the_whole)
{
    const char *const parts[] = {"a.wclk", "b.wclk", "c.wclk"};
    digest want[4] = {0};
    for (uint64_t i = 0; i < 3; i++)
        EXPECT_OK(synthetic_write(parts[i], &(synthetic_plan){i, 3, 9, 50, .unfinished = i == 1}, want));
    wclk_recording *all[3] = {0};
    EXPECT_OK(wclk_recording_open_unfinished(&all[0], parts, 3));
    EXPECT_OK(wclk_merge_files(parts, 3, NULL, true, "abc.wclk"));
    EXPECT_OK(wclk_merge_files(parts, 2, NULL, true, "ab.wclk"));
    EXPECT_OK(wclk_merge_files((const char *[]){"c.wclk", "ab.wclk"}, 2, NULL, false, "ab.wclk"));
    all[1] = open_one("abc.wclk");
    all[2] = open_one("ab.wclk");
    for (size_t i = 0; i < 3; i++) {
        expect_stream(all[i], &want[3]);
        EXPECT(all[i]->catalog.sections.count == 20 && all[i]->catalog.devices.count == 3);
        EXPECT(all[i]->warnings.count == 0);
        wclk_recording_close(all[i]);
    }
}
END_TEST

START_TEST(a_merge_leaves_out_early_launches_and_keeps_a_warning_about_its_input)
{
    digest want[6] = {0};
    EXPECT_OK(synthetic_write("a.wclk", &(synthetic_plan){1, 5, 4, 30, .unfinished = true}, want));
    EXPECT_OK(
        wclk_merge_files((const char *[]){"a.wclk"}, 1, &(wclk_stream_position){.launches = 2}, false, "late.wclk"));
    wclk_recording *recording = open_one("late.wclk");
    EXPECT(recording->launches == 3 && recording->spans == want[5].spans - want[2].spans);
    EXPECT(recording->warnings.count == 1 && strstr(recording->warnings.items[0].message, "a.wclk is unfinished"));
    wclk_recording_close(recording);
}
END_TEST

/* Sections are matched by line and kernels by name, since ids follow the order of the files. */
static void expect_same_summaries(const wclk_recording *left, const wclk_recording *right) {
    EXPECT(left->sections.count == right->sections.count && left->launches == right->launches);
    for (size_t i = 0; i < left->sections.count; i++) {
        size_t j = 0;
        while (right->catalog.sections.items[j].line != left->catalog.sections.items[i].line)
            j++;
        const wclk_section_summary *a = &left->sections.items[i];
        const wclk_section_summary *b = &right->sections.items[j];
        EXPECT(a->count == b->count && a->partial == b->partial && a->floor_cycles == b->floor_cycles);
        expect_same_histogram(&a->cycles, &b->cycles);
        expect_same_histogram(&a->ps, &b->ps);
    }
    for (size_t i = 0; i < 2; i++) {
        size_t j = strcmp(left->catalog.kernels.items[i].name, right->catalog.kernels.items[0].name) != 0;
        EXPECT(memcmp(&left->kernels.items[i], &right->kernels.items[j], offsetof(wclk_kernel_summary, binned_calls)) ==
               0);
    }
}

/* Merges neighbours at random, each time with or without their spans, until names[0] holds them all. */
static void merge_at_random(const char **names, size_t count, uint64_t *seed) {
    for (; count > 1; count--) {
        size_t at = wclk_random(seed) % (count - 1);
        wclk_recording *pair = NULL;
        EXPECT_OK(wclk_recording_open_unfinished(&pair, &names[at], 2));
        EXPECT_OK(wclk_merge_recording(pair, wclk_random(seed) % 4 == 0, "pair.wclk", NULL));
        wclk_recording_close(pair);
        EXPECT(rename("pair.wclk", names[at]) == 0);
        names[at + 1] = names[count - 1];
    }
}

START_TEST(any_tree_of_merges_of_spans_and_bins_equals_the_whole)
{
    enum { PARTS = 4 };
    for (uint64_t round = 0, seed = 1; round < 12; round++) {
        const char *const wholes[PARTS] = {"w0", "w1", "w2", "w3"};
        const char *parts[PARTS] = {"p0", "p1", "p2", "p3"};
        for (size_t i = 0; i < PARTS; i++) {
            uint64_t bits = wclk_random(&seed);
            synthetic_plan plan = {bits >> 40, 3, 4, 10, .device.floor_cycles = (uint32_t)i};
            EXPECT_OK(synthetic_write(wholes[i], &plan, NULL));
            plan.histograms_only = bits % 3 == 0;
            plan.unfinished = bits >> 8 & 1;
            plan.flush_each_launch = bits >> 9 & 1;
            EXPECT_OK(synthetic_write(parts[i], &plan, NULL));
        }
        wclk_recording *whole = NULL;
        EXPECT_OK(wclk_recording_open(&whole, wholes, PARTS, NULL));
        merge_at_random(parts, PARTS, &seed);
        wclk_recording *merged = open_one(parts[0]);
        expect_same_summaries(whole, merged);
        digest stored;
        EXPECT_OK(digest_scan(merged, &stored));
        EXPECT(stored.spans + merged->binned == whole->spans && merged->has_spans == (merged->binned == 0));
        wclk_recording_close(whole);
        wclk_recording_close(merged);
    }
}
END_TEST

/* One kernel with one section, on no device. */
typedef struct tiny_file {
    wclk_catalog catalog;
    wclk_writer *writer;
} tiny_file;

static void open_tiny(tiny_file *file, bool histograms_only) {
    uint32_t id = 0;
    *file = (tiny_file){0};
    EXPECT_OK(wclk_catalog_add_kernel(&file->catalog, &(wclk_kernel){0}, &id));
    EXPECT_OK(wclk_catalog_add_section(&file->catalog, &(wclk_section){0}, &id));
    EXPECT_OK(wclk_writer_open(&file->writer, "a.wclk", &file->catalog));
    if (histograms_only)
        wclk_writer_keep_histograms_only(file->writer);
    EXPECT_OK(wclk_writer_sync(file->writer));
}

static wclk_status close_tiny(tiny_file *file) {
    wclk_status status = wclk_writer_close(file->writer);
    wclk_catalog_free(&file->catalog);
    return status;
}

static void expect_sevens(uint64_t spans, uint64_t binned) {
    wclk_recording *recording = open_one("a.wclk");
    EXPECT(recording->spans == spans && recording->binned == binned);
    EXPECT(recording->sections.items[0].cycles.sum == (wclk_sum)7 * spans);
    wclk_recording_close(recording);
}

static void *add_spans(void *encoder) {
    wclk_timed_span spans[100];
    for (size_t i = 0; i < WCLK_COUNT(spans); i++)
        spans[i] = (wclk_timed_span){.cycles = 7};
    wclk_batch batch = {
        .track.role = WCLK_UNKNOWN_32, .track.device = WCLK_UNKNOWN_32, .spans = spans, .span_count = 100};
    for (int i = 0; i < 3000; i++) {
        (void)wclk_encoder_add(encoder, &batch);
        (void)wclk_encoder_flush(encoder);
    }
    return NULL;
}

static off_t file_bytes(void) {
    struct stat about;
    EXPECT(stat("a.wclk", &about) == 0);
    return about.st_size;
}

START_TEST(encoders_on_several_threads_lose_nothing_and_histograms_stay_small)
{
    for (int histograms_only = 0; histograms_only < 2; histograms_only++) {
        tiny_file file;
        open_tiny(&file, histograms_only);
        pthread_t threads[3];
        for (size_t i = 0; i < 3; i++) {
            wclk_encoder *encoder = NULL;
            EXPECT_OK(wclk_writer_new_encoder(file.writer, &encoder));
            EXPECT(pthread_create(&threads[i], NULL, add_spans, encoder) == 0);
        }
        for (size_t i = 0; i < 3; i++)
            pthread_join(threads[i], NULL);
        expect_sevens(900000, histograms_only ? 900000 : 0);
        EXPECT(!histograms_only || file_bytes() < 270000); /* the 9,000 flushes wrote twice that */
        EXPECT_OK(close_tiny(&file));
        expect_sevens(900000, histograms_only ? 900000 : 0);
        EXPECT(!histograms_only || file_bytes() < 200);
        wclk_recording *recording = open_one("a.wclk");
        digest got;
        EXPECT_OK(digest_scan(recording, &got));
        EXPECT(histograms_only ? got.spans == 0 : digest_matches_summaries(recording, &got));
        wclk_recording_close(recording);
    }
}
END_TEST

START_TEST(a_warp_that_changes_encoders_has_its_overlap_counted_once)
{
    const wclk_timed_span spans[] = {
        {.start_cycles = 10, .cycles = 7}, {.start_cycles = 30, .cycles = 7}, {.cycles = 100}};
    tiny_file file;
    wclk_encoder *encoders[2] = {0};
    open_tiny(&file, false);
    EXPECT_OK(wclk_writer_keep_warps_by_sm(file.writer));
    for (size_t i = 0; i < WCLK_COUNT(encoders); i++)
        EXPECT_OK(wclk_writer_new_encoder(file.writer, &encoders[i]));
    for (size_t i = 0; i < WCLK_COUNT(spans); i++) {
        const wclk_batch batch = {
            {.device = WCLK_UNKNOWN_32, .role = WCLK_UNKNOWN_32, .sm = 3}, i == 2, &spans[i], .span_count = 1};
        EXPECT_OK(wclk_encoder_add(encoders[i % 2], &batch));
        EXPECT_OK(wclk_encoder_flush(encoders[i % 2]));
    }
    EXPECT_OK(close_tiny(&file));
    wclk_recording *recording = open_one("a.wclk");
    EXPECT(recording->overlaps.items[0].checked == 3 && recording->overlaps.items[0].repeated_cycles == 14);
    wclk_recording_close(recording);
}
END_TEST

START_TEST(packed_spans_wait_for_a_flush_and_none_is_lost)
{
    const wclk_batch batch = {
        {.device = WCLK_UNKNOWN_32, .role = WCLK_UNKNOWN_32}, true, &(wclk_timed_span){.cycles = 7}, .span_count = 1};
    tiny_file file;
    wclk_encoder *encoder = NULL;
    open_tiny(&file, false);
    EXPECT_OK(wclk_writer_new_encoder(file.writer, &encoder));
    for (int i = 0; i < 3; i++) {
        EXPECT_OK(wclk_encoder_add(encoder, &batch));
        const off_t bytes = file_bytes();
        EXPECT_OK(wclk_encoder_pack(encoder));
        EXPECT_OK(wclk_encoder_pack(encoder));
        EXPECT(file_bytes() == bytes);
    }
    EXPECT_OK(wclk_encoder_flush(encoder));
    expect_sevens(3, 0);
    EXPECT_OK(close_tiny(&file));
}
END_TEST

START_TEST(bins_add_up_over_syncs_and_a_cut_at_any_byte_keeps_the_whole_ones)
{
    tiny_file file;
    wclk_section_summary one = {0};
    off_t synced_bytes[3];
    open_tiny(&file, false);
    EXPECT_OK(wclk_section_summary_add(&one, &(wclk_timed_span){.cycles = 7}));
    /* With a launch among them the bins are never replaced by their sum. */
    EXPECT_OK(wclk_writer_launch(file.writer, &(wclk_launch){.device = WCLK_UNKNOWN_32}));
    off_t catalog_bytes = file_bytes();
    for (size_t i = 0; i < 3; i++) {
        EXPECT_OK(wclk_writer_section_bins(file.writer, WCLK_UNKNOWN_32, 0, &one));
        EXPECT_OK(wclk_writer_section_bins(file.writer, WCLK_UNKNOWN_32, 0, &one));
        EXPECT_OK(wclk_writer_sync(file.writer));
        synced_bytes[i] = file_bytes();
    }
    EXPECT_OK(close_tiny(&file));
    for (off_t size = file_bytes(); size >= catalog_bytes; size--) {
        uint64_t syncs = (size >= synced_bytes[0]) + (size >= synced_bytes[1]) + (size >= synced_bytes[2]);
        EXPECT(truncate("a.wclk", size) == 0);
        expect_sevens(2 * syncs, 2 * syncs);
    }
    wclk_section_summary_free(&one);
}
END_TEST

START_TEST(bins_alone_are_replaced_by_their_sum_unless_the_name_is_now_another_files)
{
    for (int is_moved = 0; is_moved < 2; is_moved++) {
        tiny_file file;
        open_tiny(&file, false);
        for (int i = 0; i < 100; i++) {
            EXPECT_OK(wclk_writer_kernel_bins(file.writer, WCLK_UNKNOWN_32, 0, &(wclk_kernel_summary){.calls = 1}));
            EXPECT_OK(wclk_writer_sync(file.writer));
        }
        if (is_moved) {
            EXPECT(rename("a.wclk", "moved.wclk") == 0);
            EXPECT_OK(synthetic_write("a.wclk", &(synthetic_plan){.launches = 1}, NULL));
        }
        EXPECT_OK(close_tiny(&file));
        wclk_recording *named = open_one("a.wclk");
        wclk_recording *written = open_one(is_moved ? "moved.wclk" : "a.wclk");
        EXPECT(written->launches == 100 && written->warnings.count == 0);
        EXPECT(is_moved ? named->launches == 1 : file_bytes() < 200);
        wclk_recording_close(named);
        wclk_recording_close(written);
    }
}
END_TEST

START_TEST(bins_wait_for_their_ids_and_unsound_ones_are_refused)
{
    tiny_file file;
    wclk_encoder *encoder = NULL;
    uint32_t late = 0;
    open_tiny(&file, false);
    EXPECT_OK(wclk_writer_new_encoder(file.writer, &encoder));
    EXPECT_OK(wclk_catalog_add_kernel(&file.catalog, &(wclk_kernel){.name = "late"}, &late));
    EXPECT_OK(wclk_writer_kernel_bins(file.writer, WCLK_UNKNOWN_32, late, &(wclk_kernel_summary){.calls = 5}));
    for (uint64_t synced = 0; synced < 2; synced++) {
        EXPECT_OK(synced ? wclk_writer_sync(file.writer) : wclk_encoder_flush(encoder));
        wclk_recording *recording = open_one("a.wclk");
        EXPECT(recording->launches == 5 * synced && recording->has_spans == !synced);
        wclk_recording_close(recording);
    }
    wclk_section_summary no_counters = {.count = 1, .cycles = {.count = 1, .min = 7, .max = 7, .sum = 7}};
    EXPECT(wclk_writer_section_bins(file.writer, WCLK_UNKNOWN_32, 0, &no_counters) == WCLK_ERR_ARGUMENT);
    EXPECT(close_tiny(&file) == WCLK_ERR_ARGUMENT);
    open_tiny(&file, false);
    EXPECT(wclk_writer_kernel_bins(file.writer, 0, 0, &(wclk_kernel_summary){.calls = 1}) == WCLK_ERR_ARGUMENT);
    EXPECT(close_tiny(&file) == WCLK_ERR_ARGUMENT);
}
END_TEST

START_TEST(a_merge_that_leaves_out_launches_warns_that_bins_stay_whole)
{
    EXPECT_OK(synthetic_write("a.wclk", &(synthetic_plan){1, 5, 4, 30, .histograms_only = true}, NULL));
    EXPECT_OK(
        wclk_merge_files((const char *[]){"a.wclk"}, 1, &(wclk_stream_position){.launches = 2}, false, "late.wclk"));
    wclk_recording *recording = open_one("late.wclk");
    EXPECT(recording->launches == 5 && recording->warnings.count == 1);
    ck_assert_str_eq(recording->warnings.items[0].code, "earlier_launches");
    wclk_recording_close(recording);
}
END_TEST

static void expect_warning(wclk_device device, const char *code, const char *text) {
    EXPECT_OK(synthetic_write("a.wclk", &(synthetic_plan){.device = device}, NULL));
    wclk_recording *recording = open_one("a.wclk");
    ck_assert_uint_eq(recording->warnings.count, code != NULL);
    if (code) {
        ck_assert_str_eq(recording->warnings.items[0].code, code);
        ck_assert_msg(strstr(recording->warnings.items[0].message, text), "%s", recording->warnings.items[0].message);
    }
    wclk_recording_close(recording);
}

START_TEST(one_causes_drops_do_not_pass_for_all)
{
    const wclk_device device = {.losses = {.overwritten = 10, .lean_missed = 990}};
    EXPECT_OK(synthetic_write("a.wclk", &(synthetic_plan){.device = device}, NULL));
    wclk_recording *recording = open_one("a.wclk");
    EXPECT(strstr(recording->warnings.items[0].message, "10 of 1,000 spans (and 990 more for other causes) were"));
    wclk_recording_close(recording);
}
END_TEST

START_TEST(losses_and_a_moving_clock_each_give_one_warning)
{
    expect_warning((wclk_device){.losses = {.overwritten = 1204024, .needed_arena_bytes = (2U << 30) - 5}}, "dropped",
                   "tiles: 1,204,024 of 1,204,024 spans were overwritten before they could be read, so these "
                   "histograms lean to some of each warp's iterations. Use --arena 2G");
    expect_warning((wclk_device){.losses = {.ringless = 9, .ringless_warps = 3, .needed_arena_bytes = (1U << 20) + 1}},
                   "dropped",
                   "3 warps found the arena full, so these histograms lean to the first warps. Use --arena 2M");
    expect_warning((wclk_device){.losses.ringless_warps = 3}, "dropped", "tiles: 3 warps found the arena full. Use a");
    expect_warning((wclk_device){.losses.short_launches = 2}, "dropped",
                   "tiles: warps found the arena full. 2 launches lost warps and have no time");
    expect_warning((wclk_device){.losses.unclosed = 64}, "dropped",
                   "tiles: 64 of 64 spans were dropped, because their warps left by a PTX exit");
    expect_warning((wclk_device){.losses = {.moved = 4, .backwards = 1}}, "set_aside", "tiles: 5 of 5 spans");
    expect_warning((wclk_device){.losses.unbinned = 1500}, "unbinned", "tiles: 1,500 of 1,500 spans were dropped");
    expect_warning((wclk_device){.losses.broken_promises = 2}, "broken_promise", "tiles: warps built with -DWCLK_LEAN");
    expect_warning((wclk_device){.clock_min_hz = 345000000, .clock_max_hz = 1980000000}, "clock_moved",
                   "345 and 1,980 MHz");
    expect_warning((wclk_device){.clock_min_hz = 1200000000, .clock_max_hz = 1980000000}, NULL, NULL);
}
END_TEST

START_TEST(a_warning_names_only_the_kernels_that_its_cause_struck)
{
    const synthetic_plan plan = {.device.losses = {.overwritten = 5, .moved = 4}, .lost_spans = WCLK_LOST_SET_ASIDE};
    EXPECT_OK(synthetic_write("a.wclk", &plan, NULL));
    wclk_recording *recording = open_one("a.wclk");
    ck_assert_uint_eq(recording->warnings.count, 2);
    for (size_t i = 0; i < recording->warnings.count; i++) {
        const wclk_diagnostic *warning = &recording->warnings.items[i];
        EXPECT((strstr(warning->message, "tiles") != NULL) == (strcmp(warning->code, "set_aside") == 0));
    }
    wclk_recording_close(recording);
}
END_TEST

START_TEST(the_public_readers_spans_sections_and_buckets_agree_even_once_the_file_is_gone)
{
    digest want[3] = {0};
    EXPECT_OK(synthetic_write("a.wclk", &(synthetic_plan){5, 2, 30, 40, .device.floor_cycles = 2}, want));
    wclk_reader *reader = NULL;
    EXPECT_OK(wclk_reader_open(&reader, "a.wclk"));
    EXPECT(unlink("a.wclk") == 0);
    wclk_span_info span = {.size = sizeof span};
    uint64_t spans = 0;
    uint64_t timed = 0;
    uint64_t longest = 0;
    double longest_ns = 0;
    for (; wclk_reader_next(reader, &span) == WCLK_OK; spans++) {
        bool counts = span.section == 3 && span.cycles != WCLK_UNKNOWN_64;
        timed += counts;
        longest = counts && span.cycles > longest ? span.cycles : longest;
        longest_ns = span.section == 3 && span.ns > longest_ns ? span.ns : longest_ns;
    }
    EXPECT(wclk_reader_next(reader, &span) == WCLK_DONE && spans == want[2].spans);
    wclk_section_info section = {.size = sizeof section};
    EXPECT_OK(wclk_reader_section(reader, 3, &section));
    EXPECT(strcmp(section.kernel_label, "tiles") == 0);
    EXPECT(strcmp(section.kernel, "gemm") == 0 && section.max_cycles == longest && section.floor_cycles == 2);
    uint64_t low = 0;
    uint64_t high = 0;
    uint64_t count = 0;
    for (uint32_t i = section.buckets; i-- > 0; timed -= count)
        EXPECT_OK(wclk_reader_bucket(reader, 3, i, &low, &high, &count));
    EXPECT(timed == 0 && low <= section.min_cycles && section.min_cycles <= high);
    EXPECT(wclk_reader_bucket(reader, 3, section.buckets, &low, &high, &count) == WCLK_DONE);
    EXPECT(wclk_reader_percentile(reader, 3, 100, &high) == WCLK_OK && high == longest);
    double ns = 0;
    EXPECT(wclk_reader_percentile_ns(reader, 3, 100, &ns) == WCLK_OK && ns == longest_ns && ns == section.max_ns);
    wclk_reader_close(reader);
}
END_TEST

START_TEST(the_public_reader_tells_of_a_sample_and_will_not_walk_bins)
{
    digest want[2] = {0};
    synthetic_plan plan = {1, 1, 9, 30, .histograms_only = true, .capture_filter = {.one_in = 16, .warps = 0x80000001}};
    EXPECT_OK(synthetic_write("a.wclk", &plan, want));
    wclk_reader *reader = NULL;
    wclk_recording_info info = {.size = sizeof info};
    wclk_section_info section = {.size = sizeof section};
    const char *code = NULL;
    const char *message = NULL;
    EXPECT_OK(wclk_reader_open(&reader, "a.wclk"));
    EXPECT(wclk_reader_info(reader, &info) == WCLK_OK && info.spans == want[1].spans && info.binned == info.spans);
    ck_assert_str_eq(info.choice, "warps 0,31 of each block; a sample of 1 in 16");
    EXPECT(info.wall_ns == 5000000);
    EXPECT(wclk_reader_warning(reader, 0, &code, &message) == WCLK_OK && strcmp(code, "sampled") == 0);
    EXPECT(wclk_reader_section(reader, 0, &section) == WCLK_OK && section.count && section.binned == section.count);
    EXPECT(wclk_reader_next(reader, &(wclk_span_info){.size = sizeof(wclk_span_info)}) == WCLK_ERR_ARGUMENT);
    EXPECT(strstr(wclk_error_message(), "only in histograms"));
    wclk_reader_close(reader);
}
END_TEST

START_TEST(the_public_reader_fills_only_the_size_given_and_refuses_bad_arguments)
{
    EXPECT_OK(synthetic_write("a.wclk", &(synthetic_plan){.launches = 1}, NULL));
    wclk_reader *reader = NULL;
    EXPECT_OK(wclk_reader_open(&reader, "a.wclk"));
    wclk_recording_info info = {.size = offsetof(wclk_recording_info, launches), .launches = 77};
    EXPECT(wclk_reader_info(reader, &info) == WCLK_OK && info.sections == 20 && info.launches == 77);
    uint64_t cycles = 0;
    EXPECT(wclk_reader_info(reader, &(wclk_recording_info){0}) == WCLK_ERR_ARGUMENT);
    EXPECT(wclk_reader_info(NULL, &info) == WCLK_ERR_ARGUMENT);
    EXPECT(wclk_reader_percentile(reader, 0, NAN, &cycles) == WCLK_ERR_ARGUMENT);
    EXPECT(wclk_reader_percentile(reader, 20, 50, &cycles) == WCLK_ERR_ARGUMENT);
    EXPECT(wclk_reader_percentile(reader, 0, 50, &cycles) == WCLK_OK && cycles == WCLK_UNKNOWN_64);
    wclk_reader_close(reader);
}
END_TEST

WCLK_TESTS(what_is_written_is_read_back_and_a_stored_summary_equals_a_scanned_one,
           every_field_of_a_device_and_a_source_survives,
           several_files_their_merge_and_a_merge_of_merges_all_equal_the_whole,
           a_merge_leaves_out_early_launches_and_keeps_a_warning_about_its_input,
           any_tree_of_merges_of_spans_and_bins_equals_the_whole,
           encoders_on_several_threads_lose_nothing_and_histograms_stay_small,
           a_warp_that_changes_encoders_has_its_overlap_counted_once, packed_spans_wait_for_a_flush_and_none_is_lost,
           bins_add_up_over_syncs_and_a_cut_at_any_byte_keeps_the_whole_ones,
           bins_alone_are_replaced_by_their_sum_unless_the_name_is_now_another_files,
           bins_wait_for_their_ids_and_unsound_ones_are_refused,
           a_merge_that_leaves_out_launches_warns_that_bins_stay_whole,
           the_public_reader_tells_of_a_sample_and_will_not_walk_bins, one_causes_drops_do_not_pass_for_all,
           losses_and_a_moving_clock_each_give_one_warning, a_warning_names_only_the_kernels_that_its_cause_struck,
           the_public_readers_spans_sections_and_buckets_agree_even_once_the_file_is_gone,
           the_public_reader_fills_only_the_size_given_and_refuses_bad_arguments)
