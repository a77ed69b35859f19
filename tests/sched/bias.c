/* Cases that make_recording cannot write: warps missed with no count of dropped spans, and the timeline's error. */
#include "format/writer.h"
#include "unit.h"
#include "views/sched/sched.h"

#include <string.h>

static void write_one_warp(wclk_capture_filter choice, wclk_losses losses, uint32_t flags) {
    wclk_catalog catalog = {0};
    uint32_t id = 0;
    EXPECT_OK(wclk_catalog_add_source(&catalog, &(wclk_source){.capture_filter = choice}, &id));
    EXPECT_OK(wclk_catalog_add_device(&catalog, &(wclk_device){.losses = losses}, &id));
    EXPECT_OK(wclk_catalog_add_kernel(&catalog, &(wclk_kernel){.name = "k"}, &id));
    EXPECT_OK(wclk_catalog_add_section(&catalog, &(wclk_section){.kind = WCLK_SECTION_LIFETIME}, &id));
    wclk_timed_span life = {.cycles = 100, .ps = 50000, .flags = flags};
    wclk_writer *writer = NULL;
    wclk_encoder *encoder = NULL;
    EXPECT_OK(wclk_writer_open(&writer, "one.wclk", &catalog));
    EXPECT_OK(wclk_writer_new_encoder(writer, &encoder));
    EXPECT_OK(wclk_writer_sync(writer));
    EXPECT_OK(wclk_encoder_add(
        encoder, &(wclk_batch){.track.role = WCLK_UNKNOWN_32, .last = true, .spans = &life, .span_count = 1}));
    EXPECT_OK(wclk_writer_close(writer));
    wclk_catalog_free(&catalog);
}

static void expect_bias(const char *bias, wclk_capture_filter choice, wclk_losses losses, uint32_t flags) {
    write_one_warp(choice, losses, flags);
    wclk_recording *recording = NULL;
    EXPECT_OK(wclk_recording_open(&recording, (const char *[]){"one.wclk"}, 1, NULL));
    const wclk_sched_query query = {0};
    wclk_sched sched;
    EXPECT_OK(wclk_sched_build(&sched, recording, &query, NULL));
    ck_assert_pstr_eq(sched.bias, bias);
    wclk_sched_free(&sched);
    wclk_recording_close(recording);
}

START_TEST(sampled_warps_are_a_bias_and_skipped_launches_are_not)
{
    expect_bias("only some warps were recorded", (wclk_capture_filter){.one_in = 16}, (wclk_losses){0}, 0);
    expect_bias("only some warps were recorded", (wclk_capture_filter){.warps = 1}, (wclk_losses){0}, 0);
    expect_bias(NULL, (wclk_capture_filter){.skipped_launches = 3}, (wclk_losses){0}, 0);
}
END_TEST

START_TEST(a_lost_warp_or_a_part_of_a_lifetime_is_a_bias)
{
    expect_bias("spans are missing", (wclk_capture_filter){0}, (wclk_losses){.ringless_warps = 1}, 0);
    expect_bias("spans are missing", (wclk_capture_filter){0}, (wclk_losses){.broken_promises = 1}, 0);
    expect_bias("spans are missing", (wclk_capture_filter){0}, (wclk_losses){0}, WCLK_SPAN_PARTIAL);
}
END_TEST

START_TEST(a_tail_within_the_timelines_error_gets_no_remark)
{
    const wclk_sched_column columns[] = {{.key = "device"}, {.key = "ns"}, {.key = "tail_cost_ns"}};
    const wclk_sched_schema schema = {.columns = columns, .column_count = WCLK_COUNT(columns)};
    double cells[] = {0, 1000, 400, 0, 100000, 900};
    wclk_device device = {.timeline_error_ns = 399};
    const wclk_recording recording = {.catalog.devices = {.items = &device, .count = 1}};
    const wclk_sched sched = {.recording = &recording,
                              .tables[WCLK_SCHED_LAUNCHES] = {.schema = &schema, .cells.items = cells, .row_count = 2}};
    ck_assert_uint_eq(wclk_sched_costliest_tail(&sched), 0);
    device.timeline_error_ns = 400;
    ck_assert_uint_eq(wclk_sched_costliest_tail(&sched), SIZE_MAX);
}
END_TEST

WCLK_TESTS(sampled_warps_are_a_bias_and_skipped_launches_are_not, a_lost_warp_or_a_part_of_a_lifetime_is_a_bias,
           a_tail_within_the_timelines_error_gets_no_remark)
