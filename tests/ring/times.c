/* From cycles to time. Odd seeds have a globaltimer that steps by 1,024 ns. */
#include "trial.h"

#include <math.h>
#include <string.h>

static gpu_warp warp;

static void expect_clock(uint64_t measured_hz, uint64_t cycle_fs) {
    ck_assert_double_eq_tol((double)measured_hz * (double)cycle_fs / 1e15, 1, 0.004);
}

START_TEST(both_timers_may_pass_48_bits)
{
    for (uint64_t seed = 0; seed < 16; seed++) {
        const program_plan plan = {.launches = 4, .warps = 30, .most_steps = 40, .divergence_one_in = 10};
        trial_new_gpu(seed);
        for (size_t sm = 0; sm < GPU_SMS; sm++)
            device->first_cycles[sm] = (UINT64_C(3) << 48) - gpu_below(device, 150000);
        device->first_ns = (UINT64_C(6000) << 48) - 32 * gpu_below(device, 2000);
        trial_attach(WCLK_DEFAULT_ARENA, ROOMY_BYTES);
        trial_run(&plan, trial_pace(seed));
        EXPECT_THAT(device->now.cycles > 150000);
        expect_all_kept(plan.launches);
        expect_true_times(0.01);
    }
}
END_TEST

/* Each span has a pair of its own. The decoder's short loops compare only low halves, which wrap at other spans. */
START_TEST(lone_spans_keep_their_times_where_either_timer_passes_32_bits)
{
    enum { SPANS = 40, PERIOD_CYCLES = 2 * EPOCH_CYCLES };
    for (uint64_t seed = 0; seed < 32; seed++) {
        trial_new_gpu(seed);
        device->first_cycles[0] = (UINT64_C(77) << 32) - gpu_below(device, (uint64_t)SPANS * PERIOD_CYCLES);
        device->first_ns = (UINT64_C(400000000) << 32) - 1024 * gpu_below(device, SPANS * PERIOD_CYCLES / 2048);
        trial_attach(WCLK_DEFAULT_ARENA, ROOMY_BYTES);
        gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
        for (uint32_t i = 0; i < SPANS; i++) {
            const gpu_start start = gpu_begin(&warp);
            gpu_wait(device, seed & 2 ? PERIOD_CYCLES : 100);
            gpu_end(&warp, GPU_ALL_LANES, GPU_SPAN, start, seed & 4);
            gpu_wait(device, seed & 2 ? 100 : PERIOD_CYCLES);
            if (seed & 8 && i % 9 == 0)
                drain_pass(host, DRAIN_RUNNING);
        }
        gpu_leave(&warp, GPU_ALL_LANES);
        trial_finish();
        expect_all_kept(1);
        expect_true_times(0.01);
    }
}
END_TEST

/* In some of these the counter wraps between a marker's reading and its pair. */
START_TEST(a_ptx_exit_at_the_wrap_does_not_stretch_its_life)
{
    for (uint64_t early_cycles = 0; early_cycles < 100; early_cycles += 5) {
        trial_begin(SMALL_BYTES, 0);
        device->first_cycles[0] = (UINT64_C(1) << 48) - 2UL * EPOCH_CYCLES - early_cycles - device->now.cycles;
        gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
        gpu_wait(device, 2UL * EPOCH_CYCLES);
        gpu_mark(&warp, GPU_ALL_LANES, early_cycles % 2);
        trial_finish();
        expect_all_kept(1);
        EXPECT_THAT(found.partial_lifetimes == 1 &&
                    all->spans.items[all->spans.count - 1].span.cycles < 3UL * EPOCH_CYCLES);
    }
}
END_TEST

START_TEST(a_warp_with_no_span_may_come_whole_wraps_after_the_last)
{
    for (uint64_t way = 0; way < 6; way++) {
        const uint64_t wraps = 1 + way % 3;
        const bool is_busy = way / 3;
        trial_begin(SMALL_BYTES, wraps);
        gpu_wait(device, EPOCH_CYCLES - (device->first_cycles[0] + device->now.cycles) % EPOCH_CYCLES);
        for (uint32_t block = 0; block < 4; block++)
            run_warp((gpu_identity){.block = block}, 0, 0);
        for (int quarter = 0; quarter < 4; quarter++) {
            if (is_busy || quarter == 0)
                drain_pass(host, is_busy ? DRAIN_RUNNING : DRAIN_STILL);
            gpu_wait(device, wraps << 29);
        }
        for (uint32_t block = 1; block < 4; block++)
            run_warp((gpu_identity){.launch = 1, .grid_id = 1, .block = block}, block / 3, 100);
        trial_finish();
        expect_all_kept(2);
        EXPECT_THAT(found.lifetimes == 7 && found.false_lifetimes == 0 && found.partial_lifetimes == 0);
    }
}
END_TEST

/* The first warp in a slot looks at the queue. */
START_TEST(a_long_warps_exit_waits_for_no_load)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        const bool is_lean = seed / 4;
        gpu_identity who = {.kernel = is_lean ? GPU_LEAN : GPU_PLAIN};
        trial_new_gpu(seed);
        trial_attach(is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA, ROOMY_BYTES);
        device->late_one_in = 3;
        device->most_late_cycles = 2000;
        run_warp(who, 1, 100);
        device->loads = 0;
        for (who.block = 1; who.block <= 7; who.block++)
            run_warp(who, 1, (uint64_t)EPOCH_CYCLES << (who.block - 1));
        EXPECT_THAT(device->loads == 0);
        run_warp(who, 2, UINT64_C(1) << 23);
        EXPECT_THAT(device->loads > 0);
        trial_finish();
        expect_all_kept(1);
        expect_true_times(0.01);
        EXPECT_THAT(found.partial_lifetimes == 0);
    }
}
END_TEST

START_TEST(a_span_may_last_for_an_hour)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        trial_begin(SMALL_BYTES, seed);
        run_warp((gpu_identity){0}, 3, UINT64_C(7000000000000));
        trial_finish();
        expect_all_kept(1);
        expect_true_times(1e-6);
    }
}
END_TEST

START_TEST(late_reads_of_globaltimer_bend_neither_rates_nor_lengths)
{
    for (uint64_t seed = 0; seed < 24; seed += 2) {
        const program_plan plan = {.launches = 2, .warps = 30, .most_steps = seed % 4 ? 200 : 6};
        trial_begin(ROOMY_BYTES, seed);
        device->late_one_in = (uint32_t)(2 + seed % 7);
        device->most_late_cycles = 500U << seed / 2 % 6;
        trial_run(&plan, trial_pace(seed));
        expect_all_kept(plan.launches);
        expect_true_times(0.01);
        expect_clock(decoded_device(all)->clock_min_hz, device->cycle_fs);
        expect_clock(decoded_device(all)->clock_max_hz, device->cycle_fs);
    }
}
END_TEST

START_TEST(a_stale_calibration_is_corrected)
{
    for (uint64_t seed = 0; seed < 2; seed++) {
        trial_begin(ROOMY_BYTES, seed);
        device->cycle_fs *= 2;
        trial_run(&(program_plan){.launches = 40, .warps = 60, .most_steps = 4}, (drain_pace){0});
        expect_true_times(0.004);
        expect_clock(decoded_device(all)->clock_mean_hz, device->cycle_fs);
    }
}
END_TEST

/* No launch is long enough to give a rate by itself. */
START_TEST(short_launches_follow_a_clock_that_is_15_percent_down)
{
    enum { LAUNCHES = 1000, CYCLES_IN_20_US = 33660 };
    for (uint64_t seed = 0; seed < 4; seed++) {
        trial_begin(SMALL_BYTES, seed);
        device->cycle_fs = device->cycle_fs * 100 / 85;
        for (uint32_t launch = 0; launch < LAUNCHES; launch++) {
            run_warp((gpu_identity){.launch = launch, .grid_id = launch, .sm = launch % GPU_SMS}, 1, CYCLES_IN_20_US);
            gpu_wait(device, 4000 + gpu_below(device, 8000));
            if (seed >= 2 && launch % 100 == 99)
                drain_pass(host, DRAIN_RUNNING);
        }
        trial_finish();
        expect_all_kept(LAUNCHES);
        expect_true_times(0.004);
        expect_clock(decoded_device(all)->clock_mean_hz, device->cycle_fs);
    }
}
END_TEST

/* A GPU at its power limit runs slower under load than between launches. */
START_TEST(the_mean_clock_is_that_of_the_time_in_which_warps_ran)
{
    enum { LAUNCHES = 10, SPANS = 100 };
    for (uint64_t seed = 0; seed < 8; seed += 2) {
        trial_begin(ROOMY_BYTES, seed);
        const uint64_t idle_fs = device->cycle_fs;
        const uint64_t busy_fs = idle_fs * 4 / 3;
        for (uint32_t launch = 0; launch < LAUNCHES; launch++) {
            device->cycle_fs = busy_fs;
            run_warp((gpu_identity){.launch = launch, .grid_id = launch}, SPANS, 50000);
            device->cycle_fs = idle_fs;
            gpu_wait(device, 10000000);
            if (seed > 0 && launch % seed == 0)
                drain_pass(host, DRAIN_RUNNING);
        }
        trial_finish();
        expect_all_kept(LAUNCHES);
        expect_clock(decoded_device(all)->clock_mean_hz, busy_fs);
    }
}
END_TEST

/* A timeline draws a span from its start to the next one's. */
START_TEST(spans_of_101_ns_keep_their_width_and_their_distance)
{
    for (uint64_t seed = 0; seed < 2; seed++) {
        trial_begin(SMALL_BYTES, seed);
        run_warp((gpu_identity){0}, 3000, 200);
        trial_finish();
        expect_all_kept(1);
        expect_true_times(0.004);
        const wclk_timed_span *before = NULL;
        FOR_EACH_SPAN(one, all) {
            if (decoded_section(all, one)->kind != WCLK_SECTION_SPAN)
                continue;
            const wclk_timed_span *span = &one->span;
            const double apart_ns = before ? (double)(span->start_cycles - before->start_cycles) * 0.505051 : 0;
            EXPECT_THAT(span->ps >= 101000);
            EXPECT_THAT(!before || fabs((double)(span->start_ns - before->start_ns) - apart_ns) < 5);
            before = span;
        }
    }
}
END_TEST

START_TEST(lengths_follow_a_clock_that_changes)
{
    enum { SPANS = 2000, CYCLES = 1000, NEAR_SPANS = 3 * EPOCH_CYCLES / CYCLES };
    const uint64_t cycle_fs[] = {505051, 800000, 600000};
    trial_begin(ROOMY_BYTES, 0);
    gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
    for (uint32_t i = 0; i < 3 * SPANS; i++) {
        device->cycle_fs = cycle_fs[i / SPANS];
        run_span(&warp, 1, CYCLES);
    }
    gpu_leave(&warp, GPU_ALL_LANES);
    trial_finish();
    expect_all_kept(1);
    EXPECT_THAT(found.worst_end_ns <= (double)decoded_device(all)->timeline_error_ns);
    expect_clock(decoded_device(all)->clock_max_hz, cycle_fs[0]);
    expect_clock(decoded_device(all)->clock_min_hz, cycle_fs[1]);
    uint32_t i = 0;
    FOR_EACH_SPAN(one, all) {
        if (decoded_section(all, one)->kind != WCLK_SECTION_SPAN)
            continue;
        const uint64_t true_fs = cycle_fs[i / SPANS] * one->span.cycles;
        const double true_ps = (double)true_fs / 1000;
        if (i % SPANS > NEAR_SPANS && i % SPANS < SPANS - NEAR_SPANS)
            EXPECT_THAT(fabs((double)one->span.ps / true_ps - 1) < 0.002);
        i++;
    }
}
END_TEST

/* As under a GEMM at the power limit: the rate is 15% down in each launch, and wanders by a hundredth. */
START_TEST(stated_errors_describe_a_throttled_gpu)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        trial_begin(ROOMY_BYTES, seed);
        for (uint32_t launch = 0; launch < 4; launch++) {
            gpu_enter(&warp, device, (gpu_identity){.launch = launch, .grid_id = launch}, GPU_ALL_LANES);
            for (uint32_t i = 0; i < 1000; i++) {
                device->cycle_fs = i % 20 == 0 ? 590000 + gpu_below(device, 20000) : device->cycle_fs;
                run_span(&warp, 1, 1500);
            }
            gpu_leave(&warp, GPU_ALL_LANES);
            device->cycle_fs = 505051;
            gpu_wait(device, 250000);
            if (seed >= 2)
                drain_pass(host, DRAIN_RUNNING);
        }
        trial_finish();
        expect_all_kept(4);
        const double bound_ns = (double)decoded_device(all)->timeline_error_ns;
        const double typical_ns = (double)decoded_device(all)->typical_error_ns;
        const double mean_ns = found.summed_end_ns / (double)found.kept;
        /* The time between launches holds no end. Counting it would give 6,000 ns. */
        EXPECT_THAT(found.worst_end_ns <= bound_ns && bound_ns <= 2000 + (double)device->tick_ns);
        EXPECT_THAT(mean_ns <= 2 * typical_ns && typical_ns <= 2 * mean_ns);
    }
}
END_TEST

static bool warns_of_an_unmeasured_clock(uint64_t cycle_fs) {
    trial_begin(SMALL_BYTES, 1);
    device->cycle_fs = cycle_fs;
    for (uint32_t launch = 0; launch < 30; launch++) {
        run_warp((gpu_identity){.launch = launch, .grid_id = launch}, 1, 33660);
        gpu_wait(device, 200000000);
        drain_pass(host, DRAIN_RUNNING);
    }
    trial_finish();
    expect_all_kept(30);
    return all->catalog.diagnostics.count == 1 && strcmp(all->catalog.diagnostics.items->code, "clock_unmeasured") == 0;
}

/* Launches of 20 µs, a tenth of a second apart. */
START_TEST(a_rate_that_nothing_bears_out_is_reported)
{
    EXPECT_THAT(warns_of_an_unmeasured_clock(505051 * 100 / 85));
    EXPECT_THAT(!warns_of_an_unmeasured_clock(505051));
}
END_TEST

START_TEST(short_warps_follow_a_clock_that_changes_between_launches)
{
    const uint64_t cycle_fs[] = {505051, 600000};
    trial_begin(ROOMY_BYTES, 0);
    for (uint32_t launch = 0; launch < 2; launch++) {
        device->cycle_fs = cycle_fs[launch];
        for (uint32_t block = 0; block < 300; block++)
            run_warp((gpu_identity){.launch = launch, .grid_id = launch, .block = block}, 2, 500);
        gpu_wait(device, 10000);
    }
    trial_finish();
    expect_all_kept(2);
    expect_clock(decoded_device(all)->clock_max_hz, cycle_fs[0]);
    expect_clock(decoded_device(all)->clock_min_hz, cycle_fs[1]);
    /* The change is found to within an epoch on either side. */
    uint64_t bent = 0;
    FOR_EACH_SPAN(one, all) {
        const double true_ps = (double)(cycle_fs[one->track.launch] * one->span.cycles) / 1000;
        bent +=
            decoded_section(all, one)->kind == WCLK_SECTION_SPAN && fabs((double)one->span.ps / true_ps - 1) > 0.004;
    }
    EXPECT_THAT(bent <= 2 * EPOCH_CYCLES / 500);
}
END_TEST

START_TEST(a_long_span_keeps_its_place_when_the_clock_changes_under_it)
{
    trial_begin(SMALL_BYTES, 0);
    gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
    gpu_start start = {0};
    for (int i = 0; i < 40000; i++) {
        device->cycle_fs = i / 10000 % 2 ? 600000 : 505051;
        start = i == 15000 ? gpu_begin(&warp) : start;
        gpu_wait(device, 1000);
        gpu_mark(&warp, 1, true);
        if (i % 500 == 0)
            drain_pass(host, DRAIN_RUNNING);
    }
    gpu_end(&warp, GPU_ALL_LANES, GPU_SPAN, start, true);
    gpu_leave(&warp, GPU_ALL_LANES);
    trial_finish();
    expect_all_kept(1);
    const uint64_t start_ns = decoded_last(all, "span")->span.start_ns - device->first_ns;
    EXPECT_THAT(fabs((double)start_ns - (double)start.instant.fs / 1e6) < 1000);
}
END_TEST

/* A record's 48 bits come round after 39 and 78 hours. Lane 7 is silent from its first span to the exit, lane 9 for
 * days, and so is the ring of another slot. */
START_TEST(a_warp_may_run_for_weeks_and_be_silent_for_days)
{
    enum { HOURS = 600, HOURS_A_VISIT = 60 };
    static const uint32_t hours_a_step[] = {1, 5, 8, 25, 45, 85};
    for (uint64_t seed = 0; seed < WCLK_COUNT(hours_a_step); seed++) {
        uint32_t launches = 1;
        trial_begin(SMALL_BYTES, seed);
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
        run_span(&warp, 1 << 7, 1000);
        for (uint32_t hour = 0; hour < HOURS; hour += hours_a_step[seed]) {
            if (hour % HOURS_A_VISIT < hours_a_step[seed]) {
                run_span(&warp, 1 << 9, 1000);
                run_warp((gpu_identity){.launch = launches, .grid_id = launches, .block = 1, .sm = 1}, 1, 1000);
                launches++;
            }
            for (uint32_t i = 0; i < hours_a_step[seed]; i++) {
                drain_pass(host, DRAIN_RUNNING);
                gpu_wait(device, UINT64_C(7128000000000));
            }
            run_span(&warp, 1, 1000);
        }
        gpu_leave(&warp, GPU_ALL_LANES);
        trial_finish();
        expect_all_kept(launches);
        EXPECT_THAT(found.partial_lifetimes == 0 && found.worst_length < 0.01 && found.worst_end_ns < 2048);
    }
}
END_TEST

WCLK_TESTS(both_timers_may_pass_48_bits, lone_spans_keep_their_times_where_either_timer_passes_32_bits,
           a_ptx_exit_at_the_wrap_does_not_stretch_its_life, a_warp_with_no_span_may_come_whole_wraps_after_the_last,
           a_long_warps_exit_waits_for_no_load, a_span_may_last_for_an_hour,
           late_reads_of_globaltimer_bend_neither_rates_nor_lengths, a_stale_calibration_is_corrected,
           short_launches_follow_a_clock_that_is_15_percent_down, the_mean_clock_is_that_of_the_time_in_which_warps_ran,
           spans_of_101_ns_keep_their_width_and_their_distance, lengths_follow_a_clock_that_changes,
           stated_errors_describe_a_throttled_gpu, a_rate_that_nothing_bears_out_is_reported,
           short_warps_follow_a_clock_that_changes_between_launches,
           a_long_span_keeps_its_place_when_the_clock_changes_under_it, a_warp_may_run_for_weeks_and_be_silent_for_days)
