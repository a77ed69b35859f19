/* Warps that are led by hand, for what random programs would seldom meet. */
#include "trial.h"

static gpu_warp warp;

static uint64_t kept_spans(void) {
    return decoded_count(all, "span");
}

START_TEST(an_empty_arena_gives_nothing)
{
    trial_begin(SMALL_BYTES, 0);
    trial_finish();
    expect_all_kept(0);
}
END_TEST

/* Up to 200 laps, and a tag counts 32. */
START_TEST(a_ring_keeps_its_newest_after_any_number_of_laps)
{
    for (uint32_t spans = 1; spans < 6500; spans += 211) {
        trial_begin(TINY_BYTES, spans);
        run_warp((gpu_identity){0}, spans, 50);
        trial_finish();
        expect_exact_count();
        const gpu_span *newest = &device->spans.items[spans - 1];
        EXPECT_THAT(found.disordered == 0 && found.kept >= (spans < 320 ? spans : 320));
        EXPECT_THAT(decoded_last(all, "span")->span.start_cycles == device->first_cycles[0] + newest->start.cycles);
    }
}
END_TEST

/* Runs spans until the end of one takes more than this many instructions, and stops there. False if none does. */
static bool stop_in_a_marker(size_t instructions) {
    enum { SPANS_FOR_A_LAP = 64 };
    bool has_stopped = false;
    warp.pauses = true;
    for (int i = 0; i < SPANS_FOR_A_LAP && !has_stopped; i++) {
        gpu_end(&warp, GPU_ALL_LANES, GPU_SPAN, gpu_begin(&warp), false);
        has_stopped = !gpu_continue(&warp, instructions);
    }
    warp.pauses = false;
    return has_stopped;
}

/* A ring counts its loss before it starts its chunk again, and a pass may come between the two. */
START_TEST(a_ring_keeps_its_newest_wherever_a_pass_finds_its_marker)
{
    for (size_t instructions = 0;; instructions++) {
        trial_begin(TINY_BYTES, 0);
        gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
        for (int i = 0; i < 500; i++)
            run_span(&warp, GPU_ALL_LANES, 50);
        if (!stop_in_a_marker(instructions))
            break;
        for (int i = 0; i < 4; i++)
            drain_pass(host, DRAIN_RUNNING);
        (void)gpu_continue(&warp, SIZE_MAX);
        run_span(&warp, GPU_ALL_LANES, 50);
        gpu_leave(&warp, GPU_ALL_LANES);
        trial_finish();
        expect_exact_count();
        const gpu_span *newest = &device->spans.items[device->spans.count - 1];
        EXPECT_THAT(decoded_last(all, "span")->span.start_cycles == device->first_cycles[0] + newest->start.cycles);
    }
}
END_TEST

/* A chunk that was started again must never look as it did when it was handed out. */
START_TEST(laps_never_join_two_warps)
{
    for (uint32_t spans = 400; spans < 2200; spans += 7) {
        trial_begin(TINY_BYTES, spans);
        run_warp((gpu_identity){.block = 1}, spans, 50);
        run_warp((gpu_identity){.block = 2}, 10, 50);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(losses->backwards == 0);
    }
}
END_TEST

START_TEST(the_suggested_arena_is_large_enough)
{
    for (uint64_t seed = 0; seed < 2; seed++) {
        const program_plan plan = {.launches = 2, .warps = seed ? 3000 : 20, .most_steps = seed ? 4 : 1000};
        trial_begin(TINY_BYTES, seed);
        trial_run(&plan, (drain_pace){0});
        EXPECT_THAT(found.lost > 0);
        trial_begin(losses->needed_arena_bytes, seed);
        trial_run(&plan, (drain_pace){0});
        expect_all_kept(plan.launches);
    }
}
END_TEST

/* Each chunk is used over a hundred times, so its tags come round. */
START_TEST(a_persistent_kernel_goes_through_a_small_arena_and_loses_nothing)
{
    trial_begin(TINY_BYTES, 0);
    gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
    const gpu_start start = gpu_begin(&warp);
    for (uint32_t i = 0; i < 150000; i++) {
        run_span(&warp, 1, gpu_below(device, 200));
        if (gpu_happens(device, 100) || i % 300 == 0)
            drain_pass(host, DRAIN_RUNNING);
    }
    gpu_end(&warp, GPU_ALL_LANES, GPU_OTHER_SPAN, start, true);
    gpu_leave(&warp, GPU_ALL_LANES);
    trial_finish();
    expect_all_kept(1);
    EXPECT_THAT(found.partial_lifetimes == 0 && all->catalog.diagnostics.count == 0);
}
END_TEST

START_TEST(the_last_spans_of_a_hung_warp_come_out)
{
    trial_begin(SMALL_BYTES, 0);
    gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
    for (int i = 0; i < 5; i++)
        run_span(&warp, GPU_ALL_LANES, 100);
    drain_pass(host, DRAIN_RUNNING);
    drain_pass(host, DRAIN_RUNNING);
    EXPECT_THAT(kept_spans() == 5 && decoded_count(all, "(warp lifetime)") == 0);
    EXPECT_THAT(all->launches.count == 1 && all->launches.items->stage == WCLK_LAUNCH_BEGUN);
    drain_pass(host, DRAIN_FINAL);
    found = audit_spans(device, all);
    expect_exact_count();
    EXPECT_THAT(found.kept == 5 && found.partial_lifetimes == 1);
}
END_TEST

/* What it has not stored is counted only in its registers. */
START_TEST(a_hung_lean_warp_is_reported_with_the_spans_that_it_stored)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        const uint32_t spans = seed % 3 * 150;
        trial_new_gpu(seed);
        trial_attach(WCLK_LEAN_ARENA, ROOMY_BYTES);
        if (seed / 3 % 2)
            run_warp((gpu_identity){.kernel = GPU_LEAN}, 2, 50);
        gpu_enter(&warp, device, (gpu_identity){.kernel = GPU_LEAN, .block = 1}, GPU_ALL_LANES);
        for (uint32_t i = 0; i < spans; i++)
            run_span(&warp, GPU_ALL_LANES, 100);
        run_span(&warp, 2, 100);
        for (uint32_t i = 0; i < seed / 6 * 4; i++)
            drain_pass(host, DRAIN_RUNNING);
        drain_pass(host, DRAIN_FINAL);
        found = audit_spans(device, all);
        EXPECT_THAT(found.lost == spans && losses->broken_promises == 1);
    }
}
END_TEST

/* Of the lanes that entered, the first leave, then the second, and the last may hang with nothing written. */
START_TEST(a_launch_is_cut_short_exactly_if_a_lane_is_still_inside)
{
    static const uint32_t groups[][3] = {
        {0x7fffffff, 0, 0x80000000}, {1, 0xffff0000, 0xfffe}, {0xf0, 0xf00, 0x1000}, {2, 1, 4}};
    for (uint32_t seed = 0; seed < 8 * WCLK_COUNT(groups); seed++) {
        const bool is_lean = seed % 2;
        const bool hangs = seed / 2 % 2;
        const uint32_t *lanes = groups[seed / 8];
        trial_new_gpu(seed);
        trial_attach(is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA, ROOMY_BYTES);
        gpu_enter(&warp, device, (gpu_identity){.kernel = is_lean ? GPU_LEAN : GPU_PLAIN},
                  lanes[0] | lanes[1] | lanes[2]);
        run_span(&warp, lanes[0] | lanes[1] | lanes[2], 100);
        for (size_t i = 0; i < (hangs ? 2 : 3); i++) {
            if (lanes[i] != 0)
                gpu_leave(&warp, lanes[i]);
            for (uint32_t pass = 0; pass < seed / 4 % 2 * 3; pass++)
                drain_pass(host, DRAIN_RUNNING);
        }
        drain_pass(host, DRAIN_FINAL);
        found = audit_spans(device, all);
        expect_exact_count();
        EXPECT_THAT(wclk_decoder_has_running_warps(&host->decoder) == hangs);
        EXPECT_THAT(found.partial_lifetimes == hangs && losses->broken_promises == (hangs && is_lean));
    }
}
END_TEST

START_TEST(lanes_that_enter_in_turns_are_one_life_except_in_a_device_function)
{
    for (uint32_t is_function = 0; is_function < 2; is_function++) {
        trial_begin(ROOMY_BYTES, 0);
        wclk_sites_numbered(&host->decoder.sites, GPU_PLAIN + 1)->is_in_device_function = is_function;
        for (uint32_t i = 0; i < 5; i++) {
            gpu_enter(&warp, device, (gpu_identity){.block = 1}, 0x21084210U >> i);
            run_span(&warp, 0x21084210U >> i, 100);
            gpu_leave(&warp, 0x21084210U >> i);
        }
        drain_pass(host, DRAIN_FINAL);
        found = audit_spans(device, all);
        EXPECT_THAT(found.kept == 5 && found.lifetimes == (is_function ? 5 : 1) && found.partial_lifetimes == 0);
    }
}
END_TEST

/* The first half's exit counts as many lanes out as the second half brought. */
START_TEST(a_half_that_hangs_is_not_hidden_by_the_other_halfs_exit)
{
    static gpu_warp second;
    for (uint32_t passes = 0; passes < 4; passes += 3) {
        trial_begin(ROOMY_BYTES, 0);
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, 0x0000ffff);
        gpu_enter(&second, device, (gpu_identity){.block = 1}, 0xffff0000);
        for (uint32_t i = 0; i < passes; i++)
            drain_pass(host, DRAIN_RUNNING);
        gpu_leave(&warp, 0x0000ffff);
        drain_pass(host, DRAIN_FINAL);
        EXPECT_THAT(wclk_decoder_has_running_warps(&host->decoder));
    }
}
END_TEST

/* Runs that many instructions of the lanes' exit, and the rest much later. False if it had fewer. */
static bool leave_slowly(uint32_t lanes, size_t instructions, uint64_t cycles) {
    warp.pauses = true;
    gpu_leave(&warp, lanes);
    const bool has_paused = !gpu_continue(&warp, instructions);
    drain_pass(host, DRAIN_RUNNING);
    gpu_wait(device, cycles);
    (void)gpu_continue(&warp, SIZE_MAX);
    warp.pauses = false;
    return has_paused;
}

START_TEST(a_short_warp_that_is_suspended_in_its_exit_has_one_lifetime)
{
    bool has_paused = true;
    for (size_t instructions = 0; has_paused; instructions++) {
        trial_begin(ROOMY_BYTES, 0);
        gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
        run_span(&warp, GPU_ALL_LANES, 50);
        drain_pass(host, DRAIN_RUNNING);
        has_paused = leave_slowly(GPU_ALL_LANES, instructions, 3 << 24);
        trial_finish();
        EXPECT_THAT(found.kept == 1 && found.lifetimes == 1 && found.partial_lifetimes == 0);
    }
}
END_TEST

/* After the PTX exit another ring is parked in the slot, so nothing says how far the first is complete. */
START_TEST(a_slow_exit_is_not_overtaken_by_the_slots_later_warps)
{
    bool has_paused = true;
    for (size_t instructions = 0; has_paused; instructions++) {
        trial_begin(ROOMY_BYTES, 0);
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
        run_span(&warp, 0xfffffffe, 50);
        gpu_leave(&warp, 0xfffffffe);
        has_paused = leave_slowly(1, instructions, 3UL * EPOCH_CYCLES);
        gpu_enter(&warp, device, (gpu_identity){.block = 2}, GPU_ALL_LANES);
        run_span(&warp, GPU_ALL_LANES, 50);
        run_warp((gpu_identity){.block = 3}, 1, 50);
        run_warp((gpu_identity){.block = 4}, 1, 50);
        drain_pass(host, DRAIN_RUNNING);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(found.lifetimes == 4 && found.partial_lifetimes == 1);
    }
}
END_TEST

/* Its ring is read over several passes, in which the slot already shows the next warp. */
START_TEST(a_warp_whose_owner_alone_left_by_a_ptx_exit_has_one_lifetime)
{
    for (uint32_t spans = 1; spans < 200; spans += 9) {
        trial_begin(ROOMY_BYTES, 0);
        run_warp((gpu_identity){0}, 1, 50);
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
        for (uint32_t i = 0; i < spans; i++)
            run_span(&warp, GPU_ALL_LANES, 50);
        gpu_leave(&warp, 0xfffffffe);
        gpu_enter(&warp, device, (gpu_identity){.block = 2}, GPU_ALL_LANES);
        run_span(&warp, GPU_ALL_LANES, 50);
        drain_pass(host, DRAIN_RUNNING);
        drain_pass(host, DRAIN_RUNNING);
        gpu_leave(&warp, GPU_ALL_LANES);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(found.lost == 0 && found.lifetimes == 3);
    }
}
END_TEST

START_TEST(a_lean_warp_whose_lanes_miss_spans_one_by_one_is_one_warp)
{
    trial_new_gpu(0);
    trial_attach(WCLK_LEAN_ARENA, ROOMY_BYTES);
    for (uint32_t block = 0; block < 2; block++) {
        gpu_enter(&warp, device, (gpu_identity){.kernel = GPU_LEAN, .block = block}, GPU_ALL_LANES);
        for (uint32_t lane = 1U << 31; lane != 0; lane >>= 1) {
            run_span(&warp, lane, 50);
            gpu_leave(&warp, lane);
        }
    }
    trial_finish();
    expect_exact_count();
    EXPECT_THAT(found.lost == 62 && losses->broken_promises == 2 && found.partial_lifetimes == 0);
    EXPECT_THAT(all->launches.items->end_ns != WCLK_UNKNOWN_64); /* though most of its warps never entered */
}
END_TEST

START_TEST(a_kernel_exceeds_lean_if_that_would_lose_a_span)
{
    enum { FITS, WITHOUT_THE_OWNER, LONG_WITH_A_VALUE, NESTED, CASES };
    for (uint32_t shape = 0; shape < CASES; shape++) {
        trial_begin(ROOMY_BYTES, shape);
        gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
        const gpu_start start = gpu_begin(&warp);
        if (shape == NESTED)
            run_warp((gpu_identity){.kernel = GPU_INNER}, 1, 50);
        gpu_wait(device, 1 << 25);
        gpu_end(&warp, shape == WITHOUT_THE_OWNER ? 2 : 1, GPU_SPAN, start, shape == LONG_WITH_A_VALUE);
        gpu_leave(&warp, 0xffff0000);
        gpu_leave(&warp, 0x0000ffff);
        trial_finish();
        size_t exceeding = 0;
        for (size_t i = 0; i < all->catalog.kernels.count; i++)
            exceeding += all->catalog.kernels.items[i].exceeds_lean;
        EXPECT_THAT(exceeding == (shape != FITS));
    }
}
END_TEST

START_TEST(a_span_from_before_its_warp_is_set_aside)
{
    trial_begin(SMALL_BYTES, 0);
    gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
    gpu_end(&warp, GPU_ALL_LANES, GPU_SPAN, (gpu_start){.counter = device->first_cycles[0]}, false);
    gpu_leave(&warp, GPU_ALL_LANES);
    trial_finish();
    EXPECT_THAT(found.kept == 0 && losses->backwards == 1);
}
END_TEST

START_TEST(a_span_past_the_limit_is_set_aside)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        const bool is_lean = seed / 4;
        const bool has_value = seed / 2 % 2;
        trial_new_gpu(seed);
        trial_attach(is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA, SMALL_BYTES);
        gpu_enter(&warp, device, (gpu_identity){.kernel = is_lean ? GPU_LEAN : GPU_PLAIN}, GPU_ALL_LANES);
        const gpu_start start = gpu_begin(&warp);
        gpu_wait(device, (is_lean && has_value ? UINT64_C(1) << 24 : WCLK_LONGEST_SPAN_CYCLES) + 1000);
        gpu_end(&warp, GPU_ALL_LANES, GPU_SPAN, start, has_value);
        gpu_wait(device, UINT64_C(1) << 34);
        gpu_leave(&warp, GPU_ALL_LANES);
        trial_finish();
        EXPECT_THAT(kept_spans() == 0 && found.lost == 1 && all->catalog.kernels.items->lost_spans);
    }
}
END_TEST

/* The span's end has 24 bits, and the pair after it comes more than 2^24 cycles late. */
START_TEST(a_valued_span_that_is_kept_from_its_pair_does_not_read_long)
{
    trial_begin(SMALL_BYTES, 0);
    gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
    warp.pauses = true;
    gpu_end(&warp, GPU_ALL_LANES, GPU_SPAN, gpu_begin(&warp), true);
    gpu_wait(device, 20000000);
    (void)gpu_continue(&warp, SIZE_MAX);
    warp.pauses = false;
    gpu_leave(&warp, GPU_ALL_LANES);
    trial_finish();
    expect_exact_count();
}
END_TEST

/* The warp enters early in an epoch of SM 0, and ends two spans. SM 1's counter is this far ahead. */
static void begin_with_two_spans(uint64_t ahead_cycles, uint32_t block) {
    trial_new_gpu(0);
    device->first_cycles[0] = UINT64_C(1) << 45;
    device->first_cycles[1] = device->first_cycles[0] + ahead_cycles;
    trial_attach(WCLK_DEFAULT_ARENA, SMALL_BYTES);
    gpu_wait(device, 2UL * EPOCH_CYCLES - device->now.cycles % EPOCH_CYCLES);
    gpu_enter(&warp, device, (gpu_identity){.block = block}, GPU_ALL_LANES);
    run_span(&warp, GPU_ALL_LANES, 10);
    run_span(&warp, GPU_ALL_LANES, 10);
}

/* Its markers find their epoch's 15 bits on the new SM, and write no pair. With 200 spans the chunk fills first. */
START_TEST(spans_after_a_move_that_left_no_pair_are_counted_as_moved)
{
    static const int64_t wraps[] = {-3, 3, 8191}; /* of 2^31 cycles: into the past, a near future and a far one */
    for (uint32_t way = 0; way < 4 * WCLK_COUNT(wraps); way++) {
        const uint32_t later_spans = way % 2 ? 200 : 3;
        const bool has_passes = way / 2 % 2;
        begin_with_two_spans((uint64_t)wraps[way / 4] << 31, 1);
        gpu_move(&warp, 1, 0);
        for (uint32_t i = 0; i < later_spans; i++) {
            gpu_end(&warp, GPU_ALL_LANES, GPU_SPAN, gpu_begin(&warp), i % 2);
            if (has_passes && i < 3)
                drain_pass(host, DRAIN_RUNNING);
        }
        run_warp((gpu_identity){.block = 2}, 1, 10);
        gpu_leave(&warp, GPU_ALL_LANES);
        for (int i = 0; has_passes && i < 3; i++)
            drain_pass(host, DRAIN_RUNNING);
        EXPECT_THAT(losses->moved == (has_passes ? later_spans : 0));
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(found.kept == 3 && losses->moved == later_spans && found.partial_lifetimes == 1);
    }
}
END_TEST

/* The two counters agree in their low halves, so only its slot tells its exit that it has moved. */
START_TEST(a_moved_warp_that_seems_short_begins_on_its_own_sms_counter)
{
    begin_with_two_spans(UINT64_C(5) << 32, 0);
    gpu_move(&warp, 1, 0);
    gpu_leave(&warp, GPU_ALL_LANES);
    trial_finish();
    expect_exact_count();
    EXPECT_THAT(found.kept == 2 && found.partial_lifetimes == 1);
}
END_TEST

/* A span with no value, one with a value, or a mark. */
static void end_after_a_move(uint64_t move_cycles, uint32_t kind) {
    const gpu_start start = gpu_begin(&warp);
    gpu_move(&warp, 1, 0);
    gpu_wait(device, move_cycles);
    if (kind < 2)
        gpu_end(&warp, GPU_ALL_LANES, GPU_SPAN, start, kind);
    else
        gpu_mark(&warp, GPU_ALL_LANES, false);
}

/* The new SM's counter is as far behind as the move takes, so no clock shows it. */
START_TEST(a_span_across_a_move_that_no_clock_shows_is_set_aside)
{
    const uint64_t move_cycles = 4000000;
    for (uint32_t way = 0; way < 24; way++) {
        const uint32_t later_spans = way % 2;
        const bool leaves_apart = way / 2 % 2;
        begin_with_two_spans(0 - move_cycles, 1);
        end_after_a_move(move_cycles, way / 8);
        for (int i = 0; way / 4 % 2 && i < 3; i++)
            drain_pass(host, DRAIN_RUNNING);
        if (later_spans)
            run_span(&warp, GPU_ALL_LANES, 3UL * EPOCH_CYCLES);
        if (leaves_apart)
            gpu_leave(&warp, 0xffff);
        gpu_leave(&warp, leaves_apart ? 0xffff0000 : GPU_ALL_LANES);
        for (uint32_t block = 2; block < 6; block++)
            run_warp((gpu_identity){.block = block, .sm = block % 2}, 1, 10);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(found.kept == 6 && losses->moved == 1 + later_spans && found.partial_lifetimes == 1);
    }
}
END_TEST

START_TEST(a_span_across_such_a_move_does_not_come_out_after_a_ptx_exit)
{
    const uint64_t move_cycles = 4000000;
    for (uint32_t kind = 0; kind < 3; kind++) {
        begin_with_two_spans(0 - move_cycles, 1);
        end_after_a_move(move_cycles, kind);
        trial_finish();
        expect_only_truth();
        EXPECT_THAT(found.kept == 2 && found.partial_lifetimes == 1 && all->launches.items->end_ns == WCLK_UNKNOWN_64);
    }
}
END_TEST

START_TEST(a_moved_warp_that_seems_short_leaves_the_ring_of_its_new_slot_alone)
{
    begin_with_two_spans(UINT64_C(5) << 32, 0);
    run_warp((gpu_identity){.block = 1, .sm = 1}, 1, 10);
    gpu_move(&warp, 1, 0);
    gpu_leave(&warp, GPU_ALL_LANES);
    for (uint32_t block = 2; block < 6; block++) {
        run_warp((gpu_identity){.block = block, .sm = block % 2}, 1, 10);
        drain_pass(host, DRAIN_RUNNING);
    }
    trial_finish();
    expect_exact_count();
    EXPECT_THAT(found.kept == 7 && found.lifetimes == 6);
}
END_TEST

/* The first moves within its SM, so its lanes still claim rings in the slot that the second comes to, and leaves. */
START_TEST(a_moved_warps_lanes_stay_its_own_when_the_next_in_its_slot_moves_too)
{
    static gpu_warp second;
    begin_with_two_spans(UINT64_C(12345678901), 1);
    gpu_move(&warp, 0, 1);
    gpu_enter(&second, device, (gpu_identity){.block = 2}, GPU_ALL_LANES);
    run_span(&second, 0xffff0000, 10);
    run_span(&warp, 0xaaaaaaaa, 10);
    run_span(&second, GPU_ALL_LANES, 10);
    gpu_move(&second, 1, 0);
    gpu_leave(&second, GPU_ALL_LANES);
    for (int i = 0; i < 3; i++)
        drain_pass(host, DRAIN_RUNNING);
    gpu_wait(device, EPOCH_CYCLES);
    gpu_leave(&warp, GPU_ALL_LANES);
    trial_finish();
    expect_exact_count();
    EXPECT_THAT(found.kept == 5);
}
END_TEST

START_TEST(a_hung_warps_span_that_looks_like_a_move_comes_out_at_the_end)
{
    begin_with_two_spans(0, 1);
    gpu_wait(device, UINT64_C(1) << 31);
    run_span(&warp, GPU_ALL_LANES, 10);
    drain_pass(host, DRAIN_FINAL);
    EXPECT_THAT(kept_spans() == 3);
}
END_TEST

/* Most spans are read by their low halves alone. */
START_TEST(spans_around_a_wrap_of_the_clocks_low_half_are_exact)
{
    for (uint64_t seed = 0; seed < 64; seed++) {
        const bool is_lean = seed / 2 % 2;
        trial_new_gpu(seed);
        trial_attach(is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA, 16UL * ROOMY_BYTES);
        const uint64_t now_cycles = device->first_cycles[0] + device->now.cycles;
        gpu_wait(device, (uint32_t)(0 - now_cycles - 3000 - 97 * seed));
        gpu_enter(&warp, device, (gpu_identity){.kernel = is_lean ? GPU_LEAN : GPU_PLAIN}, GPU_ALL_LANES);
        const gpu_start start = gpu_begin(&warp);
        for (uint32_t i = 0; i < 100; i++) {
            run_span(&warp, GPU_ALL_LANES, 100);
            if (i == 80)
                gpu_end(&warp, GPU_ALL_LANES, GPU_OTHER_SPAN, start, false);
            if (seed / 4 % 2 && gpu_happens(device, 20))
                drain_pass(host, DRAIN_RUNNING);
        }
        gpu_leave(&warp, GPU_ALL_LANES);
        trial_finish();
        expect_all_kept(1);
        const wclk_timed_span *around = &decoded_last(all, gpu_site_names[GPU_OTHER_SPAN])->span;
        EXPECT_THAT(around->start_cycles >> 32 != (around->start_cycles + around->cycles) >> 32);
    }
}
END_TEST

/* An exit compares 32 bits of the clock, so to it such a warp has only just entered. */
START_TEST(a_lifetime_that_wraps_the_clocks_low_half_is_exact_or_partial)
{
    for (uint64_t seed = 0; seed < 32; seed++) {
        const bool is_lean = seed / 2 % 2;
        const uint64_t wraps = 1 + seed / 16;
        trial_new_gpu(seed);
        trial_attach(is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA, SMALL_BYTES);
        for (uint32_t block = 1; block <= 4; block++) {
            const bool is_long = block == 4;
            gpu_enter(&warp, device, (gpu_identity){.kernel = is_lean ? GPU_LEAN : GPU_PLAIN, .block = block},
                      GPU_ALL_LANES);
            if (seed / 4 % 2)
                run_span(&warp, GPU_ALL_LANES, 10);
            for (uint64_t i = 0; is_long && i < 16 * wraps; i++) {
                drain_pass(host, DRAIN_RUNNING);
                gpu_wait(device, UINT64_C(1) << 28);
            }
            if (seed / 8 % 2)
                run_span(&warp, GPU_ALL_LANES, 10);
            gpu_leave(&warp, GPU_ALL_LANES);
        }
        trial_finish();
        expect_all_kept(1);
        EXPECT_THAT(found.partial_lifetimes <= 1 - seed / 8 % 2 && found.lifetimes == 4);
    }
}
END_TEST

START_TEST(a_lifetime_of_about_an_epoch_is_exact)
{
    trial_begin(SMALL_BYTES, 0);
    for (uint32_t i = 0; i < 400; i++) {
        gpu_enter(&warp, device, (gpu_identity){.block = i}, GPU_ALL_LANES);
        gpu_wait(device, EPOCH_CYCLES - i % 20);
        gpu_leave(&warp, GPU_ALL_LANES);
    }
    trial_finish();
    expect_all_kept(1);
}
END_TEST

/* A slot's first ring starts with an epoch of 0, so there its first span comes with no pair. */
START_TEST(a_first_span_needs_no_pair)
{
    trial_new_gpu(0);
    device->first_cycles[0] = UINT64_C(5) << 32;
    trial_attach(WCLK_DEFAULT_ARENA, SMALL_BYTES);
    run_warp((gpu_identity){0}, 4, 100);
    trial_finish();
    expect_all_kept(1);
}
END_TEST

/* The ring's last chunk holds warps of several launches, and no longer says how far it is complete. */
START_TEST(a_ptx_exit_does_not_hide_the_warps_before_it)
{
    trial_begin(ROOMY_BYTES, 0);
    for (uint32_t launch = 0; launch < 8; launch++) {
        const gpu_identity who = {.launch = launch, .grid_id = launch, .block = 1};
        if (launch == 6) {
            gpu_enter(&warp, device, who, GPU_ALL_LANES);
            run_span(&warp, GPU_ALL_LANES, 50);
        } else {
            run_warp(who, 2, 50);
        }
    }
    trial_finish();
    expect_all_kept(8);
    EXPECT_THAT(found.partial_lifetimes == 1);
}
END_TEST

/* It may have run for any time after its last span, whose marker paused for a clock pair. */
START_TEST(a_launch_has_no_end_if_a_warp_left_by_a_ptx_exit)
{
    trial_begin(ROOMY_BYTES, 0);
    run_warp((gpu_identity){.block = 1}, 2, 50);
    gpu_enter(&warp, device, (gpu_identity){.launch = 1, .grid_id = 1, .block = 1}, GPU_ALL_LANES);
    run_span(&warp, GPU_ALL_LANES, 2UL * WCLK_EPOCH_CYCLES);
    gpu_wait(device, 400000);
    trial_finish();
    expect_all_kept(2);
    EXPECT_THAT(all->launches.items[0].end_ns != WCLK_UNKNOWN_64 && all->launches.items[1].end_ns == WCLK_UNKNOWN_64);
    EXPECT_THAT(found.disordered == 0 && losses->short_launches == 0 && !all->catalog.kernels.items->lost_spans);
}
END_TEST

START_TEST(a_launch_has_no_end_if_a_warp_with_no_span_left_by_a_ptx_exit)
{
    for (uint32_t is_lean = 0; is_lean < 2; is_lean++) {
        const gpu_kernel kernel = is_lean ? GPU_LEAN : GPU_PLAIN;
        trial_new_gpu(0);
        trial_attach(is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA, ROOMY_BYTES);
        run_warp((gpu_identity){kernel, .block = 1}, 2, 50);
        gpu_enter(&warp, device, (gpu_identity){kernel, .block = 2}, GPU_ALL_LANES);
        gpu_wait(device, 400000);
        run_warp((gpu_identity){kernel, 1, .grid_id = 1, .block = 1}, is_lean ? 0 : 2, 50);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(all->launches.items[0].end_ns == WCLK_UNKNOWN_64 &&
                    all->launches.items[1].end_ns != WCLK_UNKNOWN_64);
    }
}
END_TEST

/* The second takes the first one's claim with it. Then a third comes to the slot, or none does. */
START_TEST(a_launch_has_no_end_if_even_its_warps_claim_is_gone)
{
    for (uint32_t way = 0; way < 2; way++) {
        trial_begin(ROOMY_BYTES, 0);
        for (uint32_t launch = 0; launch < 2; launch++) {
            run_warp((gpu_identity){.launch = launch, .grid_id = launch, .block = 1, .slot = 1}, 2, 50);
            gpu_enter(&warp, device, (gpu_identity){.launch = launch, .grid_id = launch, .block = 2}, GPU_ALL_LANES);
            gpu_wait(device, 400000);
        }
        if (way)
            run_warp((gpu_identity){.launch = 2, .grid_id = 2, .block = 1}, 2, 50);
        trial_finish();
        expect_exact_count();
        for (size_t i = 0; i < 2 + way; i++)
            EXPECT_THAT((all->launches.items[i].end_ns == WCLK_UNKNOWN_64) == (i < 2));
    }
}
END_TEST

/* The first has the slot's parked ring, or has begun its own. The others are of the next launch. */
START_TEST(spans_before_a_ptx_exit_do_not_pass_for_those_of_a_later_warp_with_none)
{
    static const uint32_t spanless_warps[] = {0, 1, 2, 64, 1024};
    for (uint32_t way = 0; way < 4 * WCLK_COUNT(spanless_warps); way++) {
        const uint32_t spanless = spanless_warps[way / 4];
        trial_begin(ROOMY_BYTES, 0);
        run_warp((gpu_identity){.block = 1}, 2, 50);
        for (uint32_t block = 2; block <= 2 + way % 2; block++) {
            gpu_enter(&warp, device, (gpu_identity){.block = block}, GPU_ALL_LANES);
            for (int i = 0; i < 3; i++)
                run_span(&warp, GPU_ALL_LANES, 50);
        }
        for (uint32_t block = 0; block < spanless; block++)
            gpu_enter(&warp, device, (gpu_identity){GPU_INNER, 1, .grid_id = 1, .block = block}, GPU_ALL_LANES);
        run_warp((gpu_identity){.launch = 2, .grid_id = 2, .block = 1}, 2, 50);
        for (int i = 0; way / 2 % 2 && i < 3; i++)
            drain_pass(host, DRAIN_RUNNING);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(losses->unclosed == (spanless ? 3 : 0) && found.lost == losses->unclosed);
        EXPECT_THAT(all->catalog.kernels.items->lost_spans == (spanless ? WCLK_LOST_UNCLOSED : 0));
    }
}
END_TEST

/* A claim holds 19 bits of it. */
START_TEST(a_warp_that_leaves_by_a_ptx_exit_keeps_its_block_in_a_large_grid)
{
    trial_begin(ROOMY_BYTES, 0);
    device->grid_size = (ptx_dim3){1 << 23, 1, 1};
    for (uint32_t block = 1; block < 1 << 23; block += 200003) {
        gpu_enter(&warp, device, (gpu_identity){.block = block}, GPU_ALL_LANES);
        run_span(&warp, GPU_ALL_LANES, 50);
    }
    trial_finish();
    expect_all_kept(1);
}
END_TEST

/* Three groups of lanes enter before any has a span, and the last is the first to begin a ring. */
START_TEST(lanes_that_enter_in_many_groups_keep_their_spans)
{
    static const uint32_t groups[] = {0xff, 0xff00, 0xffff0000};
    static gpu_warp parts[WCLK_COUNT(groups)];
    trial_begin(ROOMY_BYTES, 0);
    for (size_t i = 0; i < WCLK_COUNT(groups); i++)
        gpu_enter(&parts[i], device, (gpu_identity){.block = 1}, groups[i]);
    for (size_t i = WCLK_COUNT(groups); i-- > 0;)
        run_span(&parts[i], groups[i], 50);
    for (int i = 0; i < 3; i++)
        drain_pass(host, DRAIN_RUNNING);
    for (size_t i = 0; i < WCLK_COUNT(groups); i++)
        gpu_leave(&parts[i], groups[i]);
    trial_finish();
    EXPECT_THAT(found.kept == 3 && found.lost == 0 && found.misassigned == 0);
}
END_TEST

/* As in a sample, its other warps are missing. The second half finds the slot's ring held, as after a PTX exit. */
START_TEST(a_launch_keeps_its_time_when_lanes_enter_apart)
{
    trial_begin(ROOMY_BYTES, 0);
    static gpu_warp second;
    gpu_enter(&warp, device, (gpu_identity){.block = 1}, 0x0000ffff);
    gpu_enter(&second, device, (gpu_identity){.block = 1}, 0xffff0000);
    run_span(&warp, 0x0000ffff, 50);
    run_span(&second, 0xffff0000, 50);
    drain_pass(host, DRAIN_RUNNING);
    gpu_leave(&warp, 0x0000ffff);
    gpu_leave(&second, 0xffff0000);
    trial_finish();
    EXPECT_THAT(found.kept == 2 && all->launches.count == 1 && all->launches.items->end_ns != WCLK_UNKNOWN_64);
}
END_TEST

/* The moved warp's lane claims a ring in its old slot, and its exit is read while that lane's run is still open. */
START_TEST(a_preempted_warps_lane_does_not_pass_for_its_successors)
{
    trial_begin(ROOMY_BYTES, 0);
    static gpu_warp moved;
    gpu_enter(&moved, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
    run_span(&moved, GPU_ALL_LANES, 50);
    gpu_move(&moved, 0, 1);
    gpu_enter(&warp, device, (gpu_identity){.block = 2}, GPU_ALL_LANES);
    run_span(&warp, GPU_ALL_LANES, 400000);
    run_span(&moved, 2, 50);
    gpu_leave(&moved, 1);
    drain_pass(host, DRAIN_RUNNING);
    drain_pass(host, DRAIN_RUNNING);
    gpu_leave(&moved, GPU_ALL_LANES - 1);
    gpu_leave(&warp, GPU_ALL_LANES);
    trial_finish();
    expect_exact_count();
}
END_TEST

/* Only a move to another SM leaves its lifetime partial. */
START_TEST(a_launch_keeps_its_time_when_preemption_gives_a_warps_slot_to_another)
{
    for (uint32_t way = 0; way < 4; way++) {
        trial_begin(ROOMY_BYTES, 0);
        static gpu_warp moved;
        gpu_enter(&moved, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
        run_span(&moved, GPU_ALL_LANES, 50);
        drain_pass(host, DRAIN_RUNNING);
        gpu_move(&moved, way % 2, 1);
        run_warp((gpu_identity){.block = 2}, 2, 50);
        if (way / 2)
            drain_pass(host, DRAIN_RUNNING);
        gpu_wait(device, 400000);
        gpu_leave(&moved, GPU_ALL_LANES);
        trial_finish();
        expect_only_truth();
        EXPECT_THAT(all->launches.count == 1 && all->launches.items->end_ns <= gpu_ns(device) + device->tick_ns);
        EXPECT_THAT(all->launches.items->warps == 2 && found.lifetimes == 2 && found.partial_lifetimes == way % 2);
    }
}
END_TEST

/* An earlier warp has left its ring behind in the slot, as one that was pre-empted would. Lane 16 leads the second
 * span. */
START_TEST(lanes_that_outlast_the_owner_and_leave_by_a_ptx_exit_keep_their_spans_and_give_no_time)
{
    for (uint32_t has_span = 0; has_span < 2; has_span++) {
        trial_begin(ROOMY_BYTES, 0);
        gpu_enter(&warp, device, (gpu_identity){.kernel = GPU_INNER, .launch = 1, .grid_id = 1}, GPU_ALL_LANES);
        run_span(&warp, GPU_ALL_LANES, 50);
        for (uint32_t block = 0; block < 12; block++) {
            gpu_enter(&warp, device, (gpu_identity){.block = block}, GPU_ALL_LANES);
            run_span(&warp, GPU_ALL_LANES, 50);
            gpu_leave(&warp, 0xffff);
            if (has_span)
                run_span(&warp, 0xffff0000, 5000);
            gpu_wait(device, 5000);
        }
        drain_pass(host, DRAIN_RUNNING);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(found.lost == 0 && found.partial_lifetimes == 13 && all->launches.count == 2);
        EXPECT_THAT(all->launches.items[1].end_ns == WCLK_UNKNOWN_64 &&
                    all->catalog.kernels.items[all->launches.items[1].kernel].leaves_apart);
    }
}
END_TEST

/* A WCLK_KERNEL inside it, or pre-emption, takes its slot before the first half of its lanes returns. */
START_TEST(lanes_are_counted_out_of_a_warp_that_has_lost_its_slot)
{
    static const uint32_t groups[] = {GPU_ALL_LANES, 0x7fffffff, 0x0ffffff0, 0x00018000};
    static gpu_warp taker;
    for (uint32_t way = 0; way < 12 * WCLK_COUNT(groups); way++) {
        const bool others_return = way % 2;
        const uint32_t takers_lanes = way / 2 % 2 ? 0xff : GPU_ALL_LANES;
        const enum { NESTED, DISPLACED, MOVED } cause = way / 4 % 3;
        const uint32_t lanes = groups[way / 12];
        trial_begin(ROOMY_BYTES, way);
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, lanes);
        run_span(&warp, lanes, 50);
        if (cause == MOVED)
            gpu_move(&warp, 0, 1);
        gpu_enter(&taker, device,
                  cause == NESTED ? (gpu_identity){.kernel = GPU_INNER, .block = 1} : (gpu_identity){.block = 2},
                  takers_lanes);
        run_span(&taker, takers_lanes, 50);
        gpu_leave(&taker, takers_lanes);
        gpu_leave(&warp, lanes & 0xffff);
        gpu_wait(device, 1000000);
        if (others_return)
            gpu_leave(&warp, lanes & 0xffff0000);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(found.lifetimes == 2 && found.partial_lifetimes == !others_return);
        EXPECT_THAT((all->launches.items->end_ns != WCLK_UNKNOWN_64) == others_return);
    }
}
END_TEST

/* The other warp is pre-empted, or has a WCLK_KERNEL inside its own. Either way it finds its slot taken. */
START_TEST(another_warps_late_exit_does_not_stand_in_for_a_ptx_exit)
{
    for (uint32_t way = 0; way < 6; way++) {
        trial_begin(ROOMY_BYTES, 0);
        static gpu_warp late;
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
        run_span(&warp, GPU_ALL_LANES, 50);
        gpu_enter(&late, device, (gpu_identity){.block = 2}, GPU_ALL_LANES);
        run_span(&late, GPU_ALL_LANES, 2UL * WCLK_EPOCH_CYCLES);
        if (way / 3)
            drain_pass(host, DRAIN_RUNNING);
        if (way % 3 < 2)
            gpu_move(&late, way % 3, 1);
        run_warp(way % 3 < 2 ? (gpu_identity){.block = 3} : (gpu_identity){.kernel = GPU_INNER, .block = 2}, 2, 50);
        gpu_wait(device, 10000000);
        gpu_leave(&late, GPU_ALL_LANES);
        trial_finish();
        EXPECT_THAT(all->launches.items->end_ns == WCLK_UNKNOWN_64);
    }
}
END_TEST

/* The claim that the third warp's ring keeps has no block, and so could be taken for its own. */
START_TEST(a_ptx_exit_in_an_inner_kernel_leaves_its_launch_no_time)
{
    static gpu_warp inner;
    trial_begin(ROOMY_BYTES, 0);
    wclk_sites_numbered(&host->decoder.sites, GPU_INNER + 1)->is_in_device_function = true;
    run_warp((gpu_identity){.kernel = GPU_INNER, .slot = 1}, 1, 50);
    gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
    gpu_enter(&inner, device, (gpu_identity){.kernel = GPU_INNER, .block = 1}, GPU_ALL_LANES);
    gpu_wait(device, 1000000);
    run_warp((gpu_identity){.block = 2}, 1, 50);
    trial_finish();
    EXPECT_THAT(all->launches.count == 2 && all->launches.items->end_ns == WCLK_UNKNOWN_64);
}
END_TEST

/* A copy has an exit's pair and its WARP record, and between them what an earlier run had left there. */
START_TEST(a_stale_entry_pair_is_not_believed)
{
    for (uint32_t kind = WCLK_PAIR_ENTRY; kind <= WCLK_PAIR_LOST_ENTRY; kind += WCLK_PAIR_ENTRY) {
        trial_begin(ROOMY_BYTES, 0);
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
        run_span(&warp, GPU_ALL_LANES, 3UL * WCLK_EPOCH_CYCLES);
        wclk_record *span = gpu_locate(device, warp.lanes.registers[PTX_R_CURSOR][0], 4 * sizeof *span);
        wclk_record *entry_pair = span + 2;
        span[3] = (wclk_record){0};
        warp.pauses = true;
        gpu_leave(&warp, GPU_ALL_LANES);
        while (record_kind(&span[3]) != WCLK_KIND_WARP)
            REQUIRE(!gpu_continue(&warp, 1));
        const wclk_record written = *entry_pair;
        entry_pair->word[0] -= 1000000;
        entry_pair->word[3] += kind - WCLK_PAIR_ENTRY;
        drain_pass(host, DRAIN_RUNNING);
        *entry_pair = written;
        (void)gpu_continue(&warp, SIZE_MAX);
        warp.pauses = false;
        trial_finish();
        expect_all_kept(1);
        EXPECT_THAT(found.lifetimes == 1 && found.partial_lifetimes == 0);
    }
}
END_TEST

static void run_nested_warp(void) {
    gpu_enter(&warp, device, (gpu_identity){.launch = 1, .grid_id = 1, .block = 1}, 0xffff);
    run_span(&warp, 0xffff, 2UL * WCLK_EPOCH_CYCLES);
    run_warp((gpu_identity){.kernel = GPU_INNER, .launch = 1, .grid_id = 1, .block = 1}, 1, 50);
    gpu_leave(&warp, 0xffff);
}

/* Its exit has only 32 bits of its entry, and the copy of the slot shows one from long before. */
START_TEST(an_outer_kernel_may_come_to_an_idle_slot_during_a_copy)
{
    for (uint32_t pauses = 0;; pauses++) {
        trial_begin(ROOMY_BYTES, 0);
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
        drain_pass(host, DRAIN_STILL);
        gpu_wait(device, 1 << 30);
        host->interruption = run_nested_warp;
        host->pauses_before = pauses;
        drain_pass(host, DRAIN_RUNNING);
        if (host->interruption)
            break;
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(found.lifetimes == 3 && found.partial_lifetimes == 1);
    }
}
END_TEST

/* For a moment the slot has the next warp's claim, and still the last entry of the one before. */
START_TEST(lanes_that_entered_in_turns_do_not_come_again)
{
    for (size_t instructions = 0;; instructions++) {
        trial_begin(ROOMY_BYTES, 0);
        gpu_enter(&warp, device, (gpu_identity){.block = 1}, 0x0000ffff);
        gpu_leave(&warp, 0x0000ffff);
        gpu_enter_in_turn(&warp, 0xffff0000);
        gpu_leave(&warp, 0xffff0000);
        drain_pass(host, DRAIN_STILL);
        warp.pauses = true;
        gpu_enter(&warp, device, (gpu_identity){.launch = 1, .grid_id = 1, .block = 1}, GPU_ALL_LANES);
        warp.pauses = false;
        if (gpu_continue(&warp, instructions))
            break;
        drain_pass(host, DRAIN_RUNNING);
        (void)gpu_continue(&warp, SIZE_MAX);
        gpu_leave(&warp, GPU_ALL_LANES);
        trial_finish();
        expect_all_kept(2);
    }
}
END_TEST

/* The next warp in its slot has no room, and counts its own. */
START_TEST(a_lean_warps_ptx_exit_is_not_blamed_on_the_arena)
{
    for (uint32_t successors = 0; successors < 3; successors++) {
        trial_new_gpu(0);
        trial_attach(WCLK_LEAN_ARENA, ROOMY_BYTES);
        run_warp((gpu_identity){.kernel = GPU_LEAN}, 2, 50);
        gpu_enter(&warp, device, (gpu_identity){.kernel = GPU_LEAN, .block = 1}, GPU_ALL_LANES);
        for (int i = 0; i < 7; i++)
            run_span(&warp, GPU_ALL_LANES, 50);
        for (uint32_t i = 0; i < successors; i++)
            run_warp((gpu_identity){.kernel = GPU_LEAN, .block = 2 + i}, 3, 50);
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(losses->unclosed == 7 &&
                    (all->catalog.kernels.items->lost_spans & ~WCLK_LOST_TO_BROKEN_PROMISE) == WCLK_LOST_UNCLOSED);
        EXPECT_THAT(losses->overwritten == 0 && losses->ringless_warps == 0 && losses->needed_arena_bytes == 0);
    }
}
END_TEST

START_TEST(a_lean_warp_whose_other_lanes_leave_by_a_ptx_exit_may_have_missed_spans)
{
    trial_new_gpu(0);
    trial_attach(WCLK_LEAN_ARENA, ROOMY_BYTES);
    gpu_enter(&warp, device, (gpu_identity){.kernel = GPU_LEAN}, GPU_ALL_LANES);
    gpu_leave(&warp, 0xffff);
    run_span(&warp, 0xffff0000, 50);
    trial_finish();
    EXPECT_THAT(found.kept == 0 && losses->broken_promises == 1 && all->catalog.kernels.items->lost_spans);
}
END_TEST

/* Two PTX exits in a row lose the first one's span. The next kernel's warp has to begin a ring. */
START_TEST(a_kernel_whose_warps_all_left_is_not_blamed_for_anothers_ptx_exits)
{
    trial_begin(ROOMY_BYTES, 0);
    device->grid_size = (ptx_dim3){1, 1, 1};
    device->block_size = (ptx_dim3){32, 1, 1};
    gpu_enter(&warp, device, (gpu_identity){.block = 1}, GPU_ALL_LANES);
    run_span(&warp, GPU_ALL_LANES, 50);
    gpu_enter(&warp, device, (gpu_identity){.block = 2}, GPU_ALL_LANES);
    run_warp((gpu_identity){.block = 3}, 1, 50);
    gpu_enter(&warp, device, (gpu_identity){.block = 4}, GPU_ALL_LANES);
    run_span(&warp, GPU_ALL_LANES, 50);
    run_warp((gpu_identity){.kernel = GPU_INNER, .launch = 1, .grid_id = 1}, 1, 50);
    trial_finish();
    const wclk_kernel *kernels = all->catalog.kernels.items;
    EXPECT_THAT(losses->unclosed == 1 && all->launches.count == 2);
    EXPECT_THAT(kernels[all->launches.items[0].kernel].lost_spans &&
                !kernels[all->launches.items[1].kernel].lost_spans);
}
END_TEST

/* One warp of five has its lanes leave in two or three groups. Those that never enter are not waited for. */
START_TEST(a_lean_lifetime_ends_with_its_last_lane)
{
    static const uint32_t ways[][3] = {{0xffff0000, 0xffff}, {0xff00, 0xffff0000, 0xff}, {0xff},     {0xf0, 0xf},
                                       {1, 0xfffffffe},      {0xff00, 0xff, 0xffff0000}, {0xf, 0xf0}};
    for (uint32_t way = 0; way < 2 * WCLK_COUNT(ways); way++) {
        const uint32_t *groups = ways[way / 2];
        trial_new_gpu(0);
        trial_attach(WCLK_LEAN_ARENA, ROOMY_BYTES);
        for (uint32_t block = 0; block < 5; block++) {
            /* In every second way, an earlier warp of the slot has left the same notes behind. */
            const bool is_split = block == 4 || (block == 3 && way % 2);
            const uint32_t lanes = is_split ? groups[0] | groups[1] | groups[2] : GPU_ALL_LANES;
            gpu_enter(&warp, device, (gpu_identity){.kernel = GPU_LEAN, .block = block}, lanes);
            run_span(&warp, lanes, 50);
            for (size_t i = 0; i < (is_split ? 3 : 1) && groups[i]; i++) {
                gpu_wait(device, 100000);
                gpu_leave(&warp, is_split ? groups[i] : lanes);
                if (way % 4 > 1)
                    drain_pass(host, DRAIN_RUNNING);
            }
        }
        trial_finish();
        expect_exact_count();
        EXPECT_THAT(all->launches.count == 1 && found.lifetimes == 5 && found.partial_lifetimes == 0);
        EXPECT_THAT(all->launches.items->end_ns != WCLK_UNKNOWN_64);
    }
}
END_TEST

START_TEST(lanes_that_outlast_the_owner_may_leave_by_a_ptx_exit)
{
    const uint32_t odd_lanes = 0xaaaaaaaa;
    trial_begin(ROOMY_BYTES, 0);
    gpu_enter(&warp, device, (gpu_identity){0}, GPU_ALL_LANES);
    gpu_leave(&warp, ~odd_lanes);
    for (int i = 0; i < 10; i++)
        run_span(&warp, odd_lanes, 50);
    gpu_wait(device, 5000);
    run_warp((gpu_identity){.launch = 1, .grid_id = 1}, 2, 50);
    trial_finish();
    expect_all_kept(2);
    EXPECT_THAT(found.partial_lifetimes == 1);
}
END_TEST

START_TEST(a_final_pass_between_two_warps_cuts_their_launch_short)
{
    for (uint32_t blocks_run = 1; blocks_run <= 2; blocks_run++) {
        trial_begin(ROOMY_BYTES, 0);
        device->grid_size = (ptx_dim3){2, 1, 1};
        device->block_size = (ptx_dim3){32, 1, 1};
        for (uint32_t block = 0; block < blocks_run; block++)
            run_warp((gpu_identity){.block = block}, 2, 50);
        drain_pass(host, DRAIN_FINAL);
        EXPECT_THAT(host->decoder.was_cut_short == (blocks_run == 1));
    }
}
END_TEST

START_TEST(only_launches_in_the_window_come_out)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        const program_plan plan = {.launches = 7, .warps = 20, .most_steps = 5, .replays = seed % 2};
        const uint64_t first = seed % 8;
        const uint64_t most = seed / 8;
        trial_begin(SMALL_BYTES, seed);
        host->window = (wclk_launch_count){.first_wanted = first, .most_wanted = most};
        trial_run(&plan, trial_pace(seed));
        const uint64_t end = most && first + most < plan.launches ? first + most : plan.launches;
        uint64_t wanted = 0;
        for (const gpu_life *life = device->lives.items; life < device->lives.items + device->lives.count; life++)
            wanted += life->who.launch >= first && life->who.launch < end ? life->spans : 0;
        expect_only_truth();
        EXPECT_THAT(found.kept == wanted && found.misgrouped == 0 && found.lifetimes == (end - first) * plan.warps);
        EXPECT_THAT(host->window.seen == plan.launches && host->window.kept == end - first);
        for (size_t i = 0; i < all->launches.count; i++)
            EXPECT_THAT(all->launches.items[i].number == first + i && all->launches.items[i].warps == plan.warps);
    }
}
END_TEST

START_TEST(the_window_hides_the_losses_outside_it)
{
    trial_begin(TINY_BYTES, 0);
    host->window = (wclk_launch_count){.first_wanted = 1, .most_wanted = 1};
    for (uint32_t launch = 0; launch < 3; launch++) {
        run_warp((gpu_identity){.launch = launch, .grid_id = launch}, 4000, 50);
        trial_finish();
        EXPECT_THAT(kept_spans() + losses->overwritten == (launch == 0 ? 0 : 4000));
    }
    EXPECT_THAT(losses->overwritten > 0 && all->launches.count == 1 && host->window.seen == 3);
}
END_TEST

/* As under --sample: the few warps that are recorded lie further apart than the replays do. */
START_TEST(sparse_replays_are_told_apart)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        trial_begin(SMALL_BYTES, seed);
        for (uint32_t launch = 0; launch < 6; launch++) {
            for (uint32_t block = 0; block < 4; block++) {
                run_warp((gpu_identity){.launch = launch, .block = 100 * block}, 2, 50);
                gpu_wait(device, 4000 + gpu_below(device, 50000));
            }
        }
        trial_finish();
        expect_all_kept(6);
    }
}
END_TEST

START_TEST(only_the_kernel_that_lost_spans_is_flagged)
{
    trial_begin(TINY_BYTES, 0);
    run_warp((gpu_identity){.kernel = GPU_INNER, .sm = 1}, 5, 50);
    gpu_wait(device, 10000);
    run_warp((gpu_identity){.launch = 1, .grid_id = 1}, 4000, 50);
    trial_finish();
    expect_exact_count();
    EXPECT_THAT(all->launches.count == 2 && !all->catalog.kernels.items[all->launches.items[0].kernel].lost_spans);
    EXPECT_THAT(all->catalog.kernels.items[all->launches.items[1].kernel].lost_spans);
}
END_TEST

/* A loss may be counted in another pass than the one that shows its gap. */
START_TEST(a_whole_launch_is_not_flagged_for_a_loss_beside_it)
{
    trial_begin(SMALL_BYTES, 0);
    device->grid_size = (ptx_dim3){1, 1, 1};
    device->block_size = (ptx_dim3){32, 1, 1};
    run_warp((gpu_identity){0}, 5, 50);
    const wclk_pool *pool = host->decoder.arenas[WCLK_DEFAULT_ARENA]->pools;
    ((wclk_pool_counts *)gpu_locate(device, pool->control.counters, sizeof(wclk_pool_counts)))->dropped = 7;
    trial_finish();
    EXPECT_THAT(losses->overwritten == 7 && !all->catalog.kernels.items[all->launches.items->kernel].lost_spans);
}
END_TEST

START_TEST(several_threads_decode_the_same)
{
    trial_begin(4UL * ROOMY_BYTES, 0);
    host->threads = WCLK_MOST_THREADS;
    for (uint32_t block = 0; block < 18; block++)
        run_warp((gpu_identity){.block = block, .sm = block % GPU_SMS, .slot = block / GPU_SMS}, 9000, 50);
    trial_finish();
    expect_all_kept(1);
    EXPECT_THAT(host->decoder.records * sizeof(wclk_record) > 2 << 20); /* enough for more than one */
}
END_TEST

START_TEST(a_stray_store_into_a_full_chunk_is_counted_as_a_loss)
{
    for (uint32_t at = 3; at < 20; at++) {
        trial_begin(SMALL_BYTES, 0);
        run_warp((gpu_identity){0}, 100, 50);
        const uint64_t chunk = wclk_chunk_address(host->decoder.arenas[WCLK_DEFAULT_ARENA]->pools, 0);
        *(wclk_record *)gpu_locate(device, chunk + at * sizeof(wclk_record), sizeof(wclk_record)) =
            (wclk_record){{0x3f800000, 0x3f800000, 0x3f800000, 0x3f800000}};
        trial_finish();
        expect_only_truth();
        EXPECT_THAT(found.kept >= 98 && found.lost > 0 && all->catalog.kernels.items->lost_spans);
    }
}
END_TEST

START_TEST(short_warps_hold_launches_back_whatever_they_write)
{
    trial_begin(SMALL_BYTES, 0);
    for (uint32_t block = 1; !device->hold; block++) {
        EXPECT_THAT(block < SMALL_BYTES / sizeof(wclk_record));
        gpu_enter(&warp, device, (gpu_identity){.block = block}, GPU_ALL_LANES);
        for (int i = 0; i < 20; i++)
            gpu_name_role(&warp, GPU_ALL_LANES, GPU_PRODUCER);
        run_span(&warp, GPU_ALL_LANES, 10);
        gpu_leave(&warp, GPU_ALL_LANES);
    }
    trial_finish();
    expect_all_kept(1);
}
END_TEST

START_TEST(a_warp_may_enter_with_any_lanes)
{
    static const uint32_t shapes[] = {1, 2, 3, 5, 6, 0x80000000, 0xfffffffd, GPU_ALL_LANES};
    trial_begin(SMALL_BYTES, 0);
    for (uint32_t i = 0; i < WCLK_COUNT(shapes); i++) {
        gpu_enter(&warp, device, (gpu_identity){.block = i}, shapes[i]);
        run_span(&warp, shapes[i], 2UL * EPOCH_CYCLES);
        drain_pass(host, DRAIN_RUNNING);
        EXPECT_THAT(wclk_decoder_has_running_warps(&host->decoder));
        gpu_leave(&warp, shapes[i]);
    }
    trial_finish();
    expect_all_kept(1);
    expect_true_times(0.01);
}
END_TEST

/* Such a warp finds another's entry in its slot, and gives its ring up. */
START_TEST(a_long_lean_warp_with_a_kernel_inside_ends_before_the_next_launch)
{
    trial_new_gpu(0);
    trial_attach(WCLK_LEAN_ARENA, ROOMY_BYTES);
    for (uint32_t launch = 0; launch < 3; launch++) {
        gpu_enter(&warp, device, (gpu_identity){GPU_LEAN, launch, .grid_id = launch}, GPU_ALL_LANES);
        run_span(&warp, GPU_ALL_LANES, 1000);
        drain_pass(host, DRAIN_RUNNING);
        run_warp((gpu_identity){GPU_LEAN_INNER, launch, .grid_id = launch}, 0, 0);
        gpu_wait(device, 1 << 25);
        drain_pass(host, DRAIN_RUNNING);
        gpu_leave(&warp, GPU_ALL_LANES);
        gpu_wait(device, 10000);
    }
    trial_finish();
    expect_all_kept(6);
    EXPECT_THAT(found.partial_lifetimes == 0);
}
END_TEST

WCLK_TESTS(
    a_long_lean_warp_with_a_kernel_inside_ends_before_the_next_launch,
    short_warps_hold_launches_back_whatever_they_write, a_warp_may_enter_with_any_lanes, an_empty_arena_gives_nothing,
    a_ring_keeps_its_newest_after_any_number_of_laps, laps_never_join_two_warps,
    a_ring_keeps_its_newest_wherever_a_pass_finds_its_marker, the_suggested_arena_is_large_enough,
    a_persistent_kernel_goes_through_a_small_arena_and_loses_nothing, the_last_spans_of_a_hung_warp_come_out,
    a_hung_lean_warp_is_reported_with_the_spans_that_it_stored, a_launch_is_cut_short_exactly_if_a_lane_is_still_inside,
    lanes_that_enter_in_turns_are_one_life_except_in_a_device_function,
    a_short_warp_that_is_suspended_in_its_exit_has_one_lifetime, a_slow_exit_is_not_overtaken_by_the_slots_later_warps,
    a_warp_whose_owner_alone_left_by_a_ptx_exit_has_one_lifetime,
    a_half_that_hangs_is_not_hidden_by_the_other_halfs_exit, a_kernel_exceeds_lean_if_that_would_lose_a_span,
    a_lean_warp_whose_lanes_miss_spans_one_by_one_is_one_warp, a_span_from_before_its_warp_is_set_aside,
    a_span_past_the_limit_is_set_aside, a_valued_span_that_is_kept_from_its_pair_does_not_read_long,
    spans_after_a_move_that_left_no_pair_are_counted_as_moved,
    a_moved_warp_that_seems_short_begins_on_its_own_sms_counter, a_span_across_a_move_that_no_clock_shows_is_set_aside,
    a_span_across_such_a_move_does_not_come_out_after_a_ptx_exit, a_launch_has_no_end_if_even_its_warps_claim_is_gone,
    spans_before_a_ptx_exit_do_not_pass_for_those_of_a_later_warp_with_none,
    lanes_that_outlast_the_owner_and_leave_by_a_ptx_exit_keep_their_spans_and_give_no_time,
    a_lean_warp_whose_other_lanes_leave_by_a_ptx_exit_may_have_missed_spans,
    a_kernel_whose_warps_all_left_is_not_blamed_for_anothers_ptx_exits,
    lanes_are_counted_out_of_a_warp_that_has_lost_its_slot,
    a_warp_that_leaves_by_a_ptx_exit_keeps_its_block_in_a_large_grid, lanes_that_enter_in_many_groups_keep_their_spans,
    a_moved_warp_that_seems_short_leaves_the_ring_of_its_new_slot_alone,
    a_moved_warps_lanes_stay_its_own_when_the_next_in_its_slot_moves_too,
    a_hung_warps_span_that_looks_like_a_move_comes_out_at_the_end, spans_around_a_wrap_of_the_clocks_low_half_are_exact,
    a_lifetime_that_wraps_the_clocks_low_half_is_exact_or_partial, a_lifetime_of_about_an_epoch_is_exact,
    a_first_span_needs_no_pair, a_ptx_exit_does_not_hide_the_warps_before_it,
    a_launch_has_no_end_if_a_warp_left_by_a_ptx_exit, a_launch_has_no_end_if_a_warp_with_no_span_left_by_a_ptx_exit,
    a_launch_keeps_its_time_when_lanes_enter_apart, a_preempted_warps_lane_does_not_pass_for_its_successors,
    a_launch_keeps_its_time_when_preemption_gives_a_warps_slot_to_another,
    a_ptx_exit_in_an_inner_kernel_leaves_its_launch_no_time, a_stale_entry_pair_is_not_believed,
    an_outer_kernel_may_come_to_an_idle_slot_during_a_copy, lanes_that_entered_in_turns_do_not_come_again,
    another_warps_late_exit_does_not_stand_in_for_a_ptx_exit, a_lean_warps_ptx_exit_is_not_blamed_on_the_arena,
    a_lean_lifetime_ends_with_its_last_lane, lanes_that_outlast_the_owner_may_leave_by_a_ptx_exit,
    a_final_pass_between_two_warps_cuts_their_launch_short, only_launches_in_the_window_come_out,
    the_window_hides_the_losses_outside_it, sparse_replays_are_told_apart, only_the_kernel_that_lost_spans_is_flagged,
    a_whole_launch_is_not_flagged_for_a_loss_beside_it, several_threads_decode_the_same,
    a_stray_store_into_a_full_chunk_is_counted_as_a_loss)
