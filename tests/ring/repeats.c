/* Warps that come again under one grid id, in replays of a graph or in a loop around WCLK_KERNEL. */
#include "trial.h"

enum { REPLAYS = 9, ENTRIES = 5, GAP_CYCLES = 8000, PREEMPTION_CYCLES = 2000000, WARPS = 2 };

static const gpu_kernel global = GPU_PLAIN;
static const gpu_kernel helper = GPU_INNER;

static wclk_boundary boundaries[REPLAYS];
static atomic_bool is_in_graph[WCLK_KERNEL_NUMBERS];

#define FOR_EACH_SEED(seed) for (uint64_t(seed) = 0; (seed) < 8; (seed)++)

static void begin(uint64_t seed) {
    trial_begin(ROOMY_BYTES, seed);
    wclk_sites_numbered(&host->decoder.sites, helper + 1)->is_in_device_function = true;
    is_in_graph[global + 1] = is_in_graph[helper + 1] = false;
}

/* Some have a pass in them. */
static void leave_gap(void) {
    gpu_wait(device, GAP_CYCLES);
    if (gpu_happens(device, 3))
        drain_pass(host, DRAIN_RUNNING);
}

/* An SM turns a block's slots by one for each block that it has started. */
static void run_block(gpu_kernel kernel, uint32_t launch, uint32_t turns) {
    for (uint32_t warp = 0; warp < WARPS; warp++)
        run_warp((gpu_identity){kernel, launch, .warp = warp, .slot = (warp + turns) % 4}, 2, 50);
}

static void run_loop(gpu_kernel kernel, uint32_t launch, uint32_t turns) {
    for (int i = 0; i < ENTRIES; i++) {
        run_block(kernel, launch, turns);
        leave_gap();
    }
}

/* As the agent does after a graph's launch. */
static void mark(bool is_shared) {
    boundaries[host->replays.boundary_count++] = (wclk_boundary){gpu_ns(device), is_shared};
    gpu_wait(device, GAP_CYCLES);
}

static void mark_end(void) {
    mark(false);
}

static void mark_end_beside_other_work(void) {
    gpu_wait(device, GAP_CYCLES);
    mark(true);
}

static void know_all_boundaries(void) {
    host->replays = (wclk_replay_hints){NULL, boundaries, 0, 2 * device->tick_ns, true, 0};
}

/* As where graphs run beside other marked work. */
static void know_only_that_no_graph_has_them(void) {
    host->replays = (wclk_replay_hints){.is_in_graph = is_in_graph};
}

static void know_all_boundaries_and_graphs(bool has_both_kernels) {
    know_all_boundaries();
    host->replays.is_in_graph = is_in_graph;
    is_in_graph[global + 1] = is_in_graph[helper + 1] = has_both_kernels;
}

static void expect_calls(uint64_t calls) {
    trial_finish();
    expect_all_kept(calls);
    EXPECT_THAT(all->catalog.diagnostics.count == 0);
    for (size_t i = 0; i < all->catalog.kernels.count; i++)
        EXPECT_THAT(all->catalog.kernels.items[i].ambiguous_calls == 0);
}

static void expect_assumed(uint64_t calls, wclk_assumption assumed) {
    trial_finish();
    EXPECT_THAT(all->launches.count == calls);
    EXPECT_THAT(all->catalog.kernels.items[all->launches.items->kernel].ambiguous_calls == assumed);
}

START_TEST(a_helper_that_comes_again_in_its_slots_is_one_call_with_a_warning)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        run_loop(helper, 0, 0);
        expect_assumed(1, WCLK_ASSUMED_LOOP);
        expect_all_kept(1);
    }
}
END_TEST

START_TEST(a_global_function_that_comes_again_in_its_slots_is_replayed_with_a_warning)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        run_loop(global, 0, 0);
        expect_assumed(ENTRIES, WCLK_ASSUMED_REPLAY);
    }
}
END_TEST

/* Every fourth comes to the slots that it had before, and finds no other warp there since. */
START_TEST(warps_in_other_slots_are_of_a_replay)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_warp((gpu_identity){seed / 2 % 2 ? helper : global, launch, .slot = launch % 4}, 2, 50);
            leave_gap();
        }
        expect_calls(REPLAYS);
    }
}
END_TEST

START_TEST(a_loop_in_a_graph_is_parted_where_slots_turn)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        for (uint32_t launch = 0; launch < REPLAYS; launch++)
            run_loop(helper, launch, launch);
        expect_assumed(REPLAYS, WCLK_ASSUMED_LOOP);
        expect_all_kept(REPLAYS);
    }
}
END_TEST

START_TEST(one_warp_in_another_slot_shows_a_replay)
{
    FOR_EACH_SEED(seed) {
        begin(2 * seed); /* a coarse timer could put a gap between the two */
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_warp((gpu_identity){helper, launch, .block = 0}, 0, 0);
            run_warp((gpu_identity){helper, launch, .block = 1, .sm = 1, .slot = launch % 4}, 0, 0);
            leave_gap();
        }
        expect_calls(REPLAYS);
    }
}
END_TEST

START_TEST(another_warp_in_the_slot_between_shows_a_replay)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_warp((gpu_identity){helper, launch, .grid_id = 1}, 2, 50);
            leave_gap();
            run_warp((gpu_identity){global, launch, .grid_id = 2}, 2, 50);
            leave_gap();
        }
        expect_calls(UINT64_C(2) * REPLAYS);
    }
}
END_TEST

/* The second kernel of a replay finds its own warp in the slot, as it would in a loop. */
START_TEST(two_kernels_of_one_function_are_each_parted)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_block(global, launch, launch);
            run_block(helper, launch, launch);
            leave_gap();
        }
        expect_calls(UINT64_C(2) * REPLAYS);
    }
}
END_TEST

START_TEST(no_replay_begins_while_a_warp_runs)
{
    static gpu_warp silent;
    FOR_EACH_SEED(seed) {
        begin(seed);
        gpu_enter(&silent, device, (gpu_identity){global, .block = 1, .sm = 1}, GPU_ALL_LANES);
        run_loop(global, 0, 0);
        gpu_leave(&silent, GPU_ALL_LANES);
        expect_calls(1);
    }
}
END_TEST

START_TEST(a_kernel_that_was_seen_to_enter_once_is_replayed_in_the_same_slots_too)
{
    FOR_EACH_SEED(seed) {
        const bool is_helper = seed / 2 % 2;
        begin(seed);
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_block(is_helper ? helper : global, launch, launch > 0);
            leave_gap();
        }
        if (is_helper)
            expect_assumed(REPLAYS, WCLK_ASSUMED_REPLAY);
        else
            expect_calls(REPLAYS);
    }
}
END_TEST

START_TEST(a_rewritten_kernel_has_no_loop_to_warn_of)
{
    begin(0);
    wclk_sites_numbered(&host->decoder.sites, global + 1)->is_rewritten = true;
    for (uint32_t launch = 0; launch < REPLAYS; launch++) {
        run_block(global, launch, 0);
        leave_gap();
    }
    expect_calls(REPLAYS);
}
END_TEST

START_TEST(where_all_boundaries_are_known_they_alone_part_replays)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        know_all_boundaries();
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_loop(seed / 2 % 2 ? helper : global, launch, 0);
            mark_end();
        }
        expect_calls(REPLAYS);
    }
}
END_TEST

START_TEST(a_boundary_that_is_too_vague_to_part_replays_does_not_join_them)
{
    for (uint32_t turns = 0; turns < 2; turns++) {
        begin(0);
        know_all_boundaries();
        host->replays.error_ns = 20000;
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_block(helper, launch, launch * turns);
            mark_end();
        }
        if (turns)
            expect_calls(REPLAYS);
        else
            expect_assumed(REPLAYS, WCLK_ASSUMED_REPLAY);
    }
}
END_TEST

START_TEST(a_shared_boundary_does_not_part_warps_that_come_once)
{
    begin(0);
    know_all_boundaries();
    for (uint32_t block = 0; block < 4; block++) {
        run_warp((gpu_identity){global, .block = block}, 2, 50);
        mark_end_beside_other_work();
    }
    expect_calls(1);
}
END_TEST

START_TEST(replays_with_no_block_in_common_are_parted_beside_other_work_with_a_warning)
{
    begin(0);
    know_all_boundaries_and_graphs(true);
    for (uint32_t block = 0; block < REPLAYS; block++) {
        run_warp((gpu_identity){global, 0, .block = block}, 2, 50);
        mark_end_beside_other_work();
    }
    expect_assumed(REPLAYS, WCLK_ASSUMED_REPLAY);
}
END_TEST

START_TEST(a_shared_boundary_within_a_loop_draws_a_warning_only_if_a_graph_has_its_kernel)
{
    for (int has_it = 0; has_it < 2; has_it++) {
        begin(0);
        know_all_boundaries_and_graphs(has_it);
        run_loop(helper, 0, 0);
        gpu_wait(device, UINT64_C(4) * WCLK_WRAP_GAP_NS);
        mark_end_beside_other_work();
        run_loop(helper, 0, 0);
        expect_assumed(1, has_it ? WCLK_ASSUMED_LOOP : 0);
    }
}
END_TEST

START_TEST(shared_boundaries_part_the_replays_of_a_kernel_that_has_shown_no_loop)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        know_all_boundaries_and_graphs(true);
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_block(seed / 2 % 2 ? helper : global, launch, 0);
            mark_end_beside_other_work();
        }
        expect_calls(REPLAYS);
    }
}
END_TEST

/* Its entries are too close for a replay, but for the pre-emption before the one numbered `resumed`. */
static void run_preempted_loop(gpu_kernel kernel, uint32_t launch, int resumed) {
    for (int i = 0; i < ENTRIES; i++) {
        if (i == resumed) {
            gpu_wait(device, PREEMPTION_CYCLES);
            leave_gap();
        }
        run_warp((gpu_identity){kernel, launch, .sm = i >= resumed}, 2, 50);
    }
}

START_TEST(where_all_boundaries_are_known_a_loop_may_be_preempted)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        know_all_boundaries();
        for (int resumed = 1; resumed < ENTRIES; resumed++) {
            run_preempted_loop(seed / 2 % 2 ? helper : global, (uint32_t)resumed, resumed);
            gpu_wait(device, resumed == 1 ? 3 * GAP_CYCLES : GAP_CYCLES); /* a known loop needs no margin */
            mark_end();
        }
        expect_calls(ENTRIES - 1);
    }
}
END_TEST

/* It is short and ends its graph, so its boundary seems to come before it. */
START_TEST(a_boundary_that_is_placed_early_does_not_join_replays_in_other_slots)
{
    begin(0);
    know_all_boundaries();
    mark_end();
    for (uint32_t launch = 0; launch < 2; launch++) {
        run_block(global, launch, launch);
        gpu_wait(device, PREEMPTION_CYCLES);
    }
    expect_calls(2);
}
END_TEST

START_TEST(a_loop_in_no_graph_may_be_preempted_for_long)
{
    FOR_EACH_SEED(seed) {
        begin(seed);
        know_only_that_no_graph_has_them();
        for (uint32_t turns = 0; turns < ENTRIES; turns++) {
            run_block(seed / 2 % 2 ? helper : global, 0, turns);
            gpu_wait(device, UINT64_C(4) * WCLK_WRAP_GAP_NS);
        }
        expect_calls(1);
    }
}
END_TEST

START_TEST(a_preempted_loop_draws_a_warning_where_launches_are_not_seen)
{
    FOR_EACH_SEED(seed) {
        for (int resumed = 1; resumed < ENTRIES; resumed++) {
            begin(2 * seed);
            run_preempted_loop(seed % 2 ? helper : global, 0, resumed);
            expect_assumed(2, WCLK_ASSUMED_REPLAY);
        }
    }
}
END_TEST

START_TEST(a_loop_in_another_launch_casts_doubt_on_a_replay)
{
    for (uint32_t looping = 0; looping < 2; looping++) {
        begin(0);
        for (uint32_t launch = 0; launch < 2; launch++) {
            run_warp((gpu_identity){global, launch, .grid_id = launch}, 2, 50);
            gpu_wait(device, launch == looping ? 0 : PREEMPTION_CYCLES);
            run_warp((gpu_identity){global, launch, .grid_id = launch, .sm = launch != looping}, 2, 50);
            drain_pass(host, DRAIN_STILL);
        }
        expect_assumed(3, WCLK_ASSUMED_REPLAY);
    }
}
END_TEST

START_TEST(one_preemption_does_not_show_that_a_kernel_enters_once)
{
    begin(0);
    run_block(global, 0, 0);
    gpu_wait(device, PREEMPTION_CYCLES);
    run_loop(global, 0, 1);
    expect_assumed(1 + ENTRIES, WCLK_ASSUMED_REPLAY);
}
END_TEST

/* The gap after it is short, and it stays on its SM. */
START_TEST(a_loop_that_is_preempted_within_an_entry_draws_a_warning)
{
    static gpu_warp warp;
    begin(0);
    run_warp((gpu_identity){.kernel = global}, 2, 50);
    gpu_enter(&warp, device, (gpu_identity){.kernel = global}, GPU_ALL_LANES);
    gpu_move(&warp, 0, 1);
    run_span(&warp, GPU_ALL_LANES, PREEMPTION_CYCLES);
    gpu_leave(&warp, GPU_ALL_LANES);
    gpu_wait(device, GAP_CYCLES);
    run_warp((gpu_identity){global, .slot = 1}, 2, 50);
    expect_assumed(2, WCLK_ASSUMED_REPLAY);
}
END_TEST

/* The __global__ function's last comes to the slots of the one before. */
START_TEST(replays_that_lie_far_apart_draw_no_warning)
{
    FOR_EACH_SEED(seed) {
        const bool is_helper = seed / 2 % 2;
        begin(seed);
        for (uint32_t launch = 0; launch < 4; launch++) {
            run_block(is_helper ? helper : global, launch, launch - (launch == 3 && !is_helper));
            gpu_wait(device, PREEMPTION_CYCLES);
            leave_gap();
        }
        expect_calls(4);
    }
}
END_TEST

START_TEST(a_warp_that_moved_is_not_of_a_replay_for_being_elsewhere)
{
    static gpu_warp warp;
    begin(0);
    gpu_enter(&warp, device, (gpu_identity){.kernel = helper}, GPU_ALL_LANES);
    run_span(&warp, GPU_ALL_LANES, 50);
    gpu_move(&warp, 1, 2);
    gpu_wait(device, PREEMPTION_CYCLES);
    run_span(&warp, GPU_ALL_LANES, 50);
    gpu_leave(&warp, GPU_ALL_LANES);
    gpu_wait(device, UINT64_C(2) * PREEMPTION_CYCLES);
    run_warp((gpu_identity){helper, .sm = 1, .slot = 2}, 2, 50);
    expect_assumed(1, WCLK_ASSUMED_LOOP);
}
END_TEST

/* Its warps are all of its grid, so it is not waited for. */
static void run_and_expire(gpu_kernel kernel, uint32_t launch, uint32_t turns) {
    device->grid_size = (ptx_dim3){1, 1, 1};
    device->block_size = (ptx_dim3){32 * WARPS, 1, 1};
    run_block(kernel, launch, turns);
    gpu_wait(device, UINT64_C(20) * PREEMPTION_CYCLES);
    drain_pass(host, DRAIN_RUNNING);
    drain_pass(host, DRAIN_RUNNING);
}

START_TEST(a_loop_that_outlasts_the_wait_for_it_draws_a_warning)
{
    begin(0);
    for (int i = 0; i < ENTRIES; i++)
        run_and_expire(helper, 0, 0);
    expect_assumed(ENTRIES, WCLK_ASSUMED_LATE_REPLAY);
}
END_TEST

START_TEST(a_preemption_that_outlasts_the_wait_for_a_loop_draws_a_warning)
{
    begin(0);
    run_and_expire(helper, 0, 0);
    run_preempted_loop(helper, 0, 0);
    expect_assumed(2, WCLK_ASSUMED_LATE_REPLAY);
}
END_TEST

/* A launch in another stream ends the wait for it. */
START_TEST(a_launch_in_no_graph_that_was_closed_too_soon_draws_a_warning)
{
    begin(0);
    know_only_that_no_graph_has_them();
    run_and_expire(global, 0, 0);
    run_warp((gpu_identity){helper, 1, .grid_id = 1, .sm = 1}, 2, 50);
    drain_pass(host, DRAIN_RUNNING);
    drain_pass(host, DRAIN_RUNNING);
    run_block(global, 0, 1);
    expect_assumed(3, WCLK_ASSUMED_LATE_REPLAY);
}
END_TEST

static void wait_a_second(void) {
    gpu_wait(device, UINT64_C(1000) * 1000000000 * 1000 / device->cycle_fs);
}

START_TEST(a_loop_in_no_graph_may_pause_for_seconds)
{
    for (int is_helper = 0; is_helper < 2; is_helper++) {
        begin(0);
        know_only_that_no_graph_has_them();
        if (!is_helper)
            run_and_expire(global, 0, 0);
        for (int i = 0; i < ENTRIES; i++) {
            run_and_expire(is_helper ? helper : global, 0, 0);
            wait_a_second();
            drain_pass(host, DRAIN_RUNNING);
        }
        expect_calls(1);
    }
}
END_TEST

START_TEST(where_launches_are_seen_a_loop_may_pause_for_long)
{
    FOR_EACH_SEED(seed) {
        const bool is_replayed = seed / 4 % 2;
        begin(seed);
        know_all_boundaries();
        for (uint32_t launch = 0; launch < 2; launch++) {
            for (int i = 0; i < ENTRIES; i++) {
                run_and_expire(seed / 2 % 2 ? helper : global, launch, 0);
                gpu_wait(device, UINT64_C(4) * WCLK_WRAP_GAP_NS);
            }
            if (is_replayed)
                mark_end();
            else
                drain_pass(host, DRAIN_STILL);
        }
        expect_calls(2);
    }
}
END_TEST

START_TEST(the_wait_for_a_loop_ends_though_the_gpu_is_never_still)
{
    enum { A_SECOND, BOUNDARY, MANY_LAUNCH_CALLS, LATER_LAUNCH, SIGNS };
    for (int sign = 0; sign < SIGNS; sign++) {
        begin(0);
        know_all_boundaries();
        run_and_expire(sign == LATER_LAUNCH ? global : helper, 0, 0);
        EXPECT_THAT(host->decoder.launches.open.count == 1);
        if (sign == A_SECOND)
            wait_a_second();
        if (sign == BOUNDARY)
            mark_end();
        if (sign == MANY_LAUNCH_CALLS)
            host->replays.launch_calls += WCLK_GRID_IDS / 2;
        if (sign == LATER_LAUNCH)
            run_warp((gpu_identity){global, 1, .grid_id = 1}, 2, 50);
        drain_pass(host, DRAIN_RUNNING);
        drain_pass(host, DRAIN_RUNNING);
        EXPECT_THAT(host->decoder.launches.open.count == (sign == LATER_LAUNCH));
        expect_calls(1 + (sign == LATER_LAUNCH));
    }
}
END_TEST

START_TEST(late_replays_that_are_sure_draw_no_warning)
{
    enum { OTHER_SLOTS, BOUNDARY, STILL_PASS, SIGNS };
    for (int sign = 0; sign < SIGNS; sign++) {
        begin(0);
        host->replays.boundaries = boundaries;
        for (uint32_t launch = 0; launch < REPLAYS; launch++) {
            run_and_expire(helper, launch, sign == OTHER_SLOTS ? launch : 0);
            if (sign == BOUNDARY)
                mark_end();
            if (sign == STILL_PASS)
                drain_pass(host, DRAIN_STILL);
        }
        expect_calls(REPLAYS);
    }
}
END_TEST

/* Most of its warps are not recorded, so the first launch is still open. */
START_TEST(a_grid_id_that_comes_round_is_another_launch)
{
    begin(0);
    know_all_boundaries();
    run_block(helper, 0, 0);
    gpu_wait(device, UINT64_C(4) * WCLK_WRAP_GAP_NS);
    host->replays.launch_calls += WCLK_GRID_IDS;
    run_block(helper, 1, 1);
    expect_calls(2);
}
END_TEST

WCLK_TESTS(a_helper_that_comes_again_in_its_slots_is_one_call_with_a_warning,
           a_global_function_that_comes_again_in_its_slots_is_replayed_with_a_warning,
           warps_in_other_slots_are_of_a_replay, a_loop_in_a_graph_is_parted_where_slots_turn,
           one_warp_in_another_slot_shows_a_replay, another_warp_in_the_slot_between_shows_a_replay,
           two_kernels_of_one_function_are_each_parted, no_replay_begins_while_a_warp_runs,
           a_kernel_that_was_seen_to_enter_once_is_replayed_in_the_same_slots_too,
           a_rewritten_kernel_has_no_loop_to_warn_of, where_all_boundaries_are_known_they_alone_part_replays,
           a_boundary_that_is_too_vague_to_part_replays_does_not_join_them,
           where_all_boundaries_are_known_a_loop_may_be_preempted,
           a_warp_that_moved_is_not_of_a_replay_for_being_elsewhere,
           a_loop_that_outlasts_the_wait_for_it_draws_a_warning, late_replays_that_are_sure_draw_no_warning,
           where_launches_are_seen_a_loop_may_pause_for_long, the_wait_for_a_loop_ends_though_the_gpu_is_never_still,
           a_grid_id_that_comes_round_is_another_launch,
           a_boundary_that_is_placed_early_does_not_join_replays_in_other_slots,
           a_loop_in_no_graph_may_be_preempted_for_long, a_preempted_loop_draws_a_warning_where_launches_are_not_seen,
           a_loop_in_another_launch_casts_doubt_on_a_replay, one_preemption_does_not_show_that_a_kernel_enters_once,
           a_loop_that_is_preempted_within_an_entry_draws_a_warning, replays_that_lie_far_apart_draw_no_warning,
           a_preemption_that_outlasts_the_wait_for_a_loop_draws_a_warning,
           a_launch_in_no_graph_that_was_closed_too_soon_draws_a_warning, a_loop_in_no_graph_may_pause_for_seconds,
           a_shared_boundary_does_not_part_warps_that_come_once,
           replays_with_no_block_in_common_are_parted_beside_other_work_with_a_warning,
           a_shared_boundary_within_a_loop_draws_a_warning_only_if_a_graph_has_its_kernel,
           shared_boundaries_part_the_replays_of_a_kernel_that_has_shown_no_loop)
