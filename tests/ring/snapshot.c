/* Flight tables written by hand, for what the simulated GPU lacks: lanes that split, and warps that share an entry. */
#include "ring/snapshot.h"

#include "drain.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OWNER = 7, PLACE = 3 * 64 + 5 };

#define KERNEL gpu_kernel_offset(GPU_FLIGHT)
#define WAIT gpu_site_offset(GPU_SPAN)
#define SYNC gpu_site_offset(GPU_OTHER_SPAN)

static const uint64_t first_ns = UINT64_C(1) << 60;

typedef struct scene {
    drain *host;
    wclk_flight_entry *entries;
    wclk_flight_entry *entry;
} scene;

static uint64_t event(uint64_t after_us, uint64_t owner, uint32_t site) {
    return (first_ns + after_us * 1024) >> WCLK_EVENT_STEP_SHIFT << WCLK_EVENT_TIME_SHIFT |
           owner << WCLK_EVENT_OWNER_SHIFT | site / 8 << WCLK_EVENT_SITE_SHIFT | (site ? WCLK_EVENT_OPEN : 0);
}

static void post(const scene *s, size_t row, uint32_t lanes, uint64_t what) {
    for (uint32_t lane = 0; lane < 32; lane++)
        s->entry->rows[row][lane] = lanes >> lane & 1 ? what : s->entry->rows[row][lane];
}

/* Warp 2 of block 17 has entered after 100 microseconds. */
static scene begin(void) {
    gpu *device = gpu_new(0);
    device->first_ns = first_ns;
    scene s = {drain_new(device), calloc(WCLK_FLIGHT_SLOTS, sizeof *s.entries), NULL};
    EXPECT(s.entries);
    s.entry = &s.entries[PLACE];
    *s.entry = (wclk_flight_entry){.owner = OWNER, .kernel = GPU_FLIGHT + 1, .thread = 64, .block = 17};
    post(&s, 0, UINT32_MAX, event(100, OWNER, KERNEL));
    return s;
}

static wclk_status collect(void *context, const wclk_batch *batch) {
    decoded *all = context;
    for (size_t i = 0; i < batch->span_count; i++)
        WCLK_TRY(WCLK_PUSH(all->spans, (decoded_span){batch->track, batch->spans[i]}));
    return WCLK_OK;
}

static void take_snapshot(scene s, const char *cause, uint64_t now_ns) {
    const wclk_snapshot_request request = {s.entries, false, cause, now_ns};
    EXPECT_OK(
        wclk_decode_snapshot(&s.host->decoder, &request, &(wclk_sink){.context = &s.host->all, .batch = collect}));
}

static void end(scene s) {
    gpu_free(s.host->device);
    drain_free(s.host);
    free(s.entries);
}

/* Gives each span as "name value microseconds;". */
static void expect_snapshot(scene s, const char *expected) {
    const decoded *all = &s.host->all;
    take_snapshot(s, "timeout", first_ns + UINT64_C(1000) * 1024);
    char text[512] = "";
    FOR_EACH_SPAN(one, all) {
        EXPECT(one == all->spans.items || (one->track.block == 17 && one->track.warp == 2 && one->track.sm == 3));
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%s %x %d;", decoded_section(all, one)->name,
                       one->span.value, (int)(one->span.ps / 1024000));
    }
    ck_assert_str_eq(text, expected);
    end(s);
}

START_TEST(lanes_that_have_split_are_each_in_their_own_section)
{
    scene s = begin();
    post(&s, 1, 1, event(200, OWNER, WAIT));
    post(&s, 1, 0xfffe, event(300, OWNER, SYNC));
    post(&s, 1, 0xffff0000, event(250, OWNER, SYNC));
    post(&s, 0, 0xffff0000, event(260, OWNER, 0));
    expect_snapshot(s, "timeout 0 0;other span fffe 700;span 1 800;(warp lifetime) ffff 900;");
}
END_TEST

START_TEST(what_earlier_warps_left_is_passed_over)
{
    scene s = begin();
    post(&s, 1, UINT32_MAX, event(50, OWNER, WAIT)); /* a graph's earlier replay */
    post(&s, 2, UINT32_MAX, event(60, OWNER + 1, SYNC));
    s.entry->recent[0].end = event(70, OWNER, WAIT);
    expect_snapshot(s, "timeout 0 0;(warp lifetime) ffffffff 900;");
}
END_TEST

START_TEST(an_entry_that_two_warps_write_to_is_counted_and_left_out)
{
    scene s = begin();
    post(&s, 1, UINT32_MAX, event(200, OWNER + 1, WAIT));
    expect_snapshot(s, "timeout 1 0;");
}
END_TEST

START_TEST(a_table_of_noise_is_no_failure)
{
    scene s = begin();
    uint64_t random = 1;
    for (size_t i = 0; i < 64 * sizeof *s.entries; i++)
        ((uint8_t *)s.entries)[i] = (uint8_t)wclk_random(&random);
    const decoded *all = &s.host->all;
    take_snapshot(s, "fault", 0);
    EXPECT(all->spans.count == 2 && all->spans.items[1].span.ps == 0);
    end(s);
}
END_TEST

WCLK_TESTS(lanes_that_have_split_are_each_in_their_own_section, what_earlier_warps_left_is_passed_over,
           an_entry_that_two_warps_write_to_is_counted_and_left_out, a_table_of_noise_is_no_failure)
