/* The live drain, beside the model's writer. Its copies go on between any two stores, and in any order. */
#include "program.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW = 1024, REST_CYCLES = 70000, ROOMY = 1 << 19 };

typedef struct drain {
    model *device;
    decoded *all;
    wclk_follower follower;
    uint64_t random;
    uint32_t records_per_store; /* at most */
    uint64_t rest_until_cycles;
    bool is_in_a_pass;
    size_t top; /* of the window */
    size_t copied;
    size_t stride; /* a copy takes the records in steps of this, which is prime to their number */
    wclk_record copies[2][WINDOW];
    size_t passes;
    size_t most_held; /* records */
} drain;

static size_t window_count(const drain *self) {
    return self->top < WINDOW ? self->top : WINDOW;
}

static void end_pass(drain *self, bool is_quiet) {
    wclk_arena_image image = model_image(self->device);
    size_t held = 0;
    for (size_t i = 0; i < self->follower.harvest.pieces.count; i++)
        held += self->follower.harvest.pieces.items[i].record_count;
    self->most_held = held > self->most_held ? held : self->most_held;
    EXPECT_OK(decoded_add_pass(self->all, &self->follower, &image, is_quiet));
    self->rest_until_cycles = self->device->elapsed.cycles + REST_CYCLES;
    self->is_in_a_pass = false;
    self->passes++;
}

static void copy_one(drain *self, bool is_quiet) {
    const size_t count = window_count(self);
    const size_t bottom = self->top - count;
    if (self->copied == 0)
        self->stride = (size_t[]){1, 67, 1021}[wclk_random(&self->random) % 3];
    if (count > 0) {
        size_t at = self->copied * self->stride % count;
        self->copies[self->copied / count][at] = self->device->records[bottom + at];
        if (++self->copied < 2 * count)
            return;
    }
    const wclk_window window = {self->copies[0],  self->copies[1],        count, bottom,
                                (uint32_t)bottom, self->device->first_ns, 2,     is_quiet};
    size_t left = 0;
    EXPECT_OK(wclk_follow_window(&self->follower, &self->all->decoder, &window, &left));
    self->top = bottom + left;
    self->copied = 0;
    if (self->top == 0)
        end_pass(self, is_quiet);
}

static void begin_pass(drain *self) {
    self->is_in_a_pass = true;
    self->top = self->device->taken < self->device->capacity ? self->device->taken : self->device->capacity;
    self->copied = 0;
}

static void copy_some(void *context) {
    drain *self = context;
    if (!self->is_in_a_pass && self->device->elapsed.cycles >= self->rest_until_cycles)
        begin_pass(self);
    for (uint64_t left = wclk_random(&self->random) % self->records_per_store + 1; left > 0 && self->is_in_a_pass;
         left--)
        copy_one(self, false);
}

static void finish_pass(drain *self, bool is_quiet) {
    while (self->is_in_a_pass)
        copy_one(self, is_quiet);
}

static void make_pass(drain *self, bool is_quiet) {
    finish_pass(self, false);
    model_wait(self->device, REST_CYCLES);
    begin_pass(self);
    finish_pass(self, is_quiet);
}

static drain *drain_new(uint32_t capacity, uint64_t seed) {
    drain *self = calloc(1, sizeof *self);
    EXPECT(self);
    self->device = model_new(capacity, seed);
    self->device->context = self;
    self->device->after_store = copy_some;
    self->all = model_decoder(self->device);
    self->random = seed;
    self->records_per_store = (uint32_t[]){64, 512, 1 << 22}[seed % 3];
    return self;
}

static void drain_free(drain *self) {
    wclk_follower_free(&self->follower);
    decoded_free(self->all);
    model_free(self->device);
    free(self);
}

static void expect_same_launches(const decoded *live, const decoded *quiet) {
    EXPECT(live->launches.count == quiet->launches.count);
    for (size_t i = 0; i < live->launches.count; i++) {
        const wclk_launch *a = &live->launches.items[i];
        const wclk_launch *b = &quiet->launches.items[i];
        EXPECT(a->stage != WCLK_LAUNCH_BEGUN && a->start_ns == b->start_ns && a->warps == b->warps);
        EXPECT(a->end_ns - b->end_ns <= live->decoder.timers.tick_ns &&
               memcmp(a->block, b->block, sizeof a->block) == 0);
    }
}

static void expect_same_spans(const decoded *live, const decoded *quiet) {
    EXPECT(live->spans.count == quiet->spans.count);
    for (size_t i = 0; i < live->spans.count; i++) {
        const decoded_span *a = &live->spans.items[i];
        const decoded_span *b = &quiet->spans.items[i];
        EXPECT(decoded_share_warp(a, b) && decoded_section(live, a)->kind == decoded_section(quiet, b)->kind);
        EXPECT(a->span.start_cycles == b->span.start_cycles && a->span.cycles == b->span.cycles);
        EXPECT(a->span.value == b->span.value && a->span.flags == b->span.flags);
    }
}

START_TEST(a_live_drain_gives_what_a_quiet_one_would)
{
    static const program plans[] = {
        {.launches = 2, .warps = 12, .most_steps = 3000, .other_lane_one_in = 10},
        {.launches = 60, .warps = 30, .most_steps = 20, .replays = true, .other_lane_one_in = 10},
        {.launches = 3, .warps = 40, .most_steps = 60, .other_lane_one_in = 30, .sleep_one_in = 20},
        {.launches = 20, .warps = 40, .most_steps = 30, .lean = 30},
        {.launches = 5000, .warps = 2, .most_steps = 2},
    };
    for (uint64_t seed = 0; seed < 3 * WCLK_COUNT(plans); seed++) {
        drain *self = drain_new(ROOMY, seed);
        program_run(self->device, &plans[seed / 3]);
        EXPECT(self->passes > 3 && self->all->spans.count > 0);
        make_pass(self, true);
        decoded *quiet = model_decoder(self->device);
        wclk_arena_image image = model_image(self->device);
        EXPECT_OK(decoded_add_rings(quiet, &image, 1));
        expect_same_launches(self->all, quiet);
        expect_same_spans(self->all, quiet);
        audit found = audit_spans(self->device, self->all);
        EXPECT(found.kept == self->device->written.count && audit_total(&found, self->all) == found.kept);
        EXPECT(found.disordered == 0 && found.misnumbered == 0);
        EXPECT(found.worst_end_ns <= (double)decoded_device(self->all)->timeline_error_ns);
        decoded_free(quiet);
        drain_free(self);
    }
}
END_TEST

/* Each warp takes a step in turn, so their rings grow alike. One span encloses all of a warp's. */
static void run_persistent(drain *self, uint32_t steps, uint64_t step_cycles) {
    enum { WARPS = 4 };
    model_warp warps[WARPS];
    model_instant outer[WARPS];
    for (uint32_t i = 0; i < WARPS; i++) {
        model_enter(&warps[i], self->device, (model_identity){.block = i, .sm = i % MODEL_SMS, .slot = 1});
        outer[i] = model_begin(&warps[i]);
    }
    for (uint32_t step = 0; step < steps; step++) {
        model_warp *warp = &warps[step % WARPS];
        model_instant start = model_begin(warp);
        model_wait(self->device, model_below(self->device, 2 * step_cycles));
        model_end(warp, 0, start);
    }
    for (uint32_t i = 0; i < WARPS; i++) {
        model_end(&warps[i], 0, outer[i]);
        model_leave(&warps[i], 1);
    }
}

START_TEST(rings_that_wrap_many_times_lose_nothing_and_little_is_held)
{
    for (uint64_t seed = 1; seed < 3; seed++) {
        drain *self = drain_new(4096, seed);
        run_persistent(self, 200000, 100);
        make_pass(self, true);
        audit found = audit_spans(self->device, self->all);
        EXPECT(found.kept == self->device->written.count && audit_total(&found, self->all) == found.kept);
        EXPECT(found.disordered == 0 && found.lifetimes == 4 && found.partial_lifetimes == 0);
        EXPECT(self->all->launches.count == 1 && self->all->launches.items->warps == 4);
        EXPECT(self->most_held < 4096 && self->all->catalog.diagnostics.count == 0);
        drain_free(self);
    }
}
END_TEST

START_TEST(a_drain_that_is_overtaken_counts_exactly_what_it_missed)
{
    static const program plans[] = {
        {.launches = 2, .warps = 12, .most_steps = 10000, .other_lane_one_in = 10},
        {.launches = 30,
         .warps = 40,
         .most_steps = 100,
         .replays = true,
         .other_lane_one_in = 10,
         .ptx_exit_one_in = 50},
        {.launches = 3, .warps = 16, .most_steps = 3000, .sleep_one_in = 200, .backwards_one_in = 500},
        {.launches = 20, .warps = 60, .most_steps = 12, .lean = 12},
    };
    for (uint64_t seed = 0; seed < 12 * WCLK_COUNT(plans); seed++) {
        drain *self = drain_new(512U << seed / 3 % 4, seed);
        program_run(self->device, &plans[seed / 12]);
        const wclk_losses *losses = &decoded_device(self->all)->losses;
        const uint64_t overwritten_so_far = losses->overwritten;
        make_pass(self, true);
        audit found = audit_spans(self->device, self->all);
        EXPECT(found.kept > 0 && (found.disordered == 0 || plans[seed / 12].other_lane_one_in != 0));
        /* A lean warp with no ring cannot count. */
        EXPECT(audit_total(&found, self->all) == self->device->written.count ||
               (plans[seed / 12].lean && losses->ringless_warps > 0));
        EXPECT(losses->broken_promises == 0 || losses->ringless_warps > 0);
        EXPECT(overwritten_so_far <= losses->overwritten && (losses->overwritten < 1000 || overwritten_so_far > 0));
        EXPECT(losses->overwritten == 0 ||
               (self->all->catalog.kernels.items->lost_spans && self->all->catalog.diagnostics.count == 1));
        drain_free(self);
    }
}
END_TEST

START_TEST(a_warp_that_moved_stays_set_aside_in_later_passes)
{
    const program plan = {.launches = 1, .warps = 16, .most_steps = 4000, .move_one_in = 3000};
    drain *self = drain_new(ROOMY, 2);
    program_run(self->device, &plan);
    make_pass(self, true);
    audit found = audit_spans(self->device, self->all);
    const wclk_losses *losses = &decoded_device(self->all)->losses;
    EXPECT(losses->moved > 1000 && losses->moved_warps == found.partial_lifetimes);
    EXPECT(audit_total(&found, self->all) == self->device->written.count);
    drain_free(self);
}
END_TEST

START_TEST(the_last_spans_of_a_hung_warp_come_out)
{
    drain *self = drain_new(4096, 2);
    model_warp warp;
    model_enter(&warp, self->device, (model_identity){.block = 1});
    for (int i = 0; i < 5; i++)
        model_end(&warp, 0, model_begin(&warp));
    for (int i = 0; i <= WCLK_PASSES_BEHIND; i++)
        make_pass(self, false);
    EXPECT(decoded_count(self->all, "span") == 5 && self->all->spans.count == 5);
    EXPECT(self->all->launches.count == 1 && self->all->launches.items->stage == WCLK_LAUNCH_BEGUN);
    drain_free(self);
}
END_TEST

/* After exactly 256 epochs, the record that the marker stores first and then takes back looks like any other. */
START_TEST(a_record_that_is_taken_back_is_not_believed)
{
    drain *self = drain_new(4096, 2);
    model_warp warp;
    model_enter(&warp, self->device, (model_identity){.block = 1});
    for (int i = 0; i < 20; i++) {
        model_instant start = model_begin(&warp);
        model_wait(self->device, 1 << 24);
        model_end(&warp, 0, start);
    }
    model_leave(&warp, 1);
    make_pass(self, true);
    EXPECT(self->passes > 20 && audit_spans(self->device, self->all).kept == 20);
    drain_free(self);
}
END_TEST

START_TEST(a_long_span_keeps_its_place_when_the_clock_changes_under_it)
{
    drain *self = drain_new(4096, 2);
    model_warp warp;
    model_enter(&warp, self->device, (model_identity){.block = 1});
    model_instant start = {0};
    for (int i = 0; i < 40000; i++) {
        self->device->timers.cycle_fs = i / 10000 % 2 ? 600000 : 505051;
        start = i == 15000 ? model_begin(&warp) : start;
        model_wait(self->device, 1000);
        model_mark(&warp, 0);
    }
    model_end(&warp, 0, start);
    model_leave(&warp, 1);
    make_pass(self, true);
    const wclk_timed_span *span = &self->all->spans.items[self->all->spans.count - 2].span;
    if (decoded_section(self->all, &self->all->spans.items[self->all->spans.count - 2])->kind == WCLK_SECTION_OVERHEAD)
        span = &self->all->spans.items[self->all->spans.count - 3].span;
    EXPECT(span->value == 40000 &&
           fabs((double)(span->start_ns - self->device->first_ns) - (double)start.fs / 1e6) < 1000);
    drain_free(self);
}
END_TEST

/* A ring's timers come round after 39 and 78 hours. The model counts femtoseconds, so its origin is moved instead. */
static void wait_hours(drain *self, int hours) {
    const uint64_t hour_ns = UINT64_C(3600000000000);
    for (int i = 0; i < WCLK_PASSES_BEHIND + hours; i++) {
        make_pass(self, false);
        self->device->first_ns += i < WCLK_PASSES_BEHIND ? 0 : hour_ns;
        self->device->elapsed.cycles += i < WCLK_PASSES_BEHIND ? 0 : 2 * hour_ns;
    }
}

static void short_span(model_warp *warp, uint32_t lane) {
    model_instant start = model_begin(warp);
    model_wait(warp->device, 1000);
    model_end(warp, lane, start);
}

/* At 2 GHz. Lane 7 is silent from its first span to the exit, lane 9 for days, and so is the ring of another slot. */
static uint64_t run_for_weeks(drain *self, int hours_a_step) {
    enum { HOURS = 600, HOURS_A_VISIT = 60 };
    model_warp warp;
    model_warp visitor;
    model_enter(&warp, self->device, (model_identity){.block = 1});
    short_span(&warp, 7);
    for (int hour = 0; hour < HOURS; hour += hours_a_step) {
        if (hour % HOURS_A_VISIT < hours_a_step) {
            short_span(&warp, 9);
            model_enter(&visitor, self->device, (model_identity){.grid_id = 1 + (uint32_t)hour, .block = 1, .sm = 1});
            short_span(&visitor, 0);
            model_leave(&visitor, 1);
        }
        wait_hours(self, hours_a_step);
        short_span(&warp, 0);
    }
    model_leave(&warp, 1);
    return self->device->elapsed.cycles;
}

START_TEST(a_warp_may_run_for_weeks_and_be_silent_for_days)
{
    static const int hours_a_step[] = {1, 5, 8, 25, 45, 85};
    for (size_t i = 0; i < 2 * WCLK_COUNT(hours_a_step); i++) {
        drain *self = drain_new(i % 2 ? 4096 : 208, 2);
        model *device = self->device;
        device->timers.cycle_fs = 500000;
        device->first_class = 1;
        const uint64_t first_ns = device->first_ns;
        const uint64_t lived_cycles = run_for_weeks(self, hours_a_step[i / 2]);
        make_pass(self, true);
        EXPECT(decoded_count(self->all, "span") == device->written.count);
        FOR_EACH_SPAN(one, self->all) {
            const wclk_timed_span *span = &one->span;
            EXPECT(llabs((int64_t)(span->ps / 500 - span->cycles)) < 100 && !(span->flags & WCLK_SPAN_PARTIAL));
            if (decoded_section(self->all, one)->kind == WCLK_SECTION_LIFETIME && one->track.launch == 0)
                EXPECT(lived_cycles - span->cycles < 1000);
            if (!(span->flags & WCLK_SPAN_HAS_VALUE))
                continue;
            const model_span *truth = &device->written.items[span->value];
            const uint64_t start_ns = first_ns + (truth->start.cycles - device->sm_cycles[truth->who.sm]) / 2;
            EXPECT(llabs((int64_t)(span->start_ns - start_ns)) < 100);
            EXPECT(span->cycles == truth->end.cycles - truth->start.cycles);
        }
        drain_free(self);
    }
}
END_TEST

WCLK_TESTS(a_live_drain_gives_what_a_quiet_one_would, rings_that_wrap_many_times_lose_nothing_and_little_is_held,
           a_drain_that_is_overtaken_counts_exactly_what_it_missed, a_warp_that_moved_stays_set_aside_in_later_passes,
           the_last_spans_of_a_hung_warp_come_out, a_record_that_is_taken_back_is_not_believed,
           a_long_span_keeps_its_place_when_the_clock_changes_under_it, a_warp_may_run_for_weeks_and_be_silent_for_days)
