/* Seeded random programs, with passes at random moments. WARPCLOCK_RING_SEEDS asks for more of them. */
#include "trial.h"

#include <stdlib.h>

#define FOR_EACH_SEED(seed) for (uint64_t seed = first_seed(); (seed) < first_seed() + seed_count(); (seed)++)

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static uint64_t first_seed(void) {
    return setting("WARPCLOCK_RING_FIRST_SEED", 0);
}

static uint64_t seed_count(void) {
    return setting("WARPCLOCK_RING_SEEDS", 30);
}

/* Many short warps, some of middling length, or a few long ones. */
static program_plan shaped(program_plan plan, uint64_t seed) {
    static const uint32_t shapes[][3] = {{6, 90, 4}, {4, 30, 50}, {2, 12, 300}};
    plan.launches = shapes[seed % 3][0];
    plan.warps = shapes[seed % 3][1];
    plan.most_steps = shapes[seed % 3][2];
    return plan;
}

static program_plan run_roomy(program_plan plan, uint64_t seed) {
    plan = shaped(plan, seed);
    trial_new_gpu(seed);
    trial_attach(plan.is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA, plan.is_lean ? 2 * ROOMY_BYTES : ROOMY_BYTES);
    trial_run(&plan, trial_pace(seed));
    return plan;
}

static void run_tiny(program_plan plan, uint64_t seed) {
    plan = shaped(plan, seed);
    trial_begin(TINY_BYTES, seed);
    trial_run(&plan, trial_pace(seed));
}

START_TEST(whole_warps_keep_everything)
{
    FOR_EACH_SEED(seed) {
        const program_plan plan = run_roomy((program_plan){0}, seed);
        expect_all_kept(plan.launches);
        expect_true_times(0.01);
        EXPECT_THAT(found.partial_lifetimes == 0 && found.roleless == 0);
        for (const wclk_launch *launch = all->launches.items; launch < all->launches.items + plan.launches; launch++) {
            EXPECT_THAT(launch->warps == plan.warps && (launch->number == 0 || launch[-1].end_ns < launch->start_ns));
            ck_assert_mem_eq(launch->grid, &device->grid_size, sizeof launch->grid);
            ck_assert_mem_eq(launch->block, &device->block_size, sizeof launch->block);
        }
    }
}
END_TEST

START_TEST(replays_are_launches_of_their_own)
{
    FOR_EACH_SEED(seed) {
        expect_all_kept(run_roomy((program_plan){.replays = true}, seed).launches);
    }
}
END_TEST

START_TEST(warps_that_sleep_keep_everything)
{
    FOR_EACH_SEED(seed) {
        expect_all_kept(run_roomy((program_plan){.sleep_one_in = 200}, seed).launches);
        expect_true_times(0.01);
    }
}
END_TEST

START_TEST(divergent_lanes_merge_into_each_warps_order)
{
    FOR_EACH_SEED(seed) {
        expect_all_kept(run_roomy((program_plan){.divergence_one_in = 4}, seed).launches);
        EXPECT_THAT(found.partial_lifetimes == 0 && (found.roleless == 0 || host->passes > 1));
    }
}
END_TEST

START_TEST(a_lifetime_ends_with_its_last_lane)
{
    FOR_EACH_SEED(seed) {
        expect_all_kept(run_roomy((program_plan){.divergence_one_in = 8, .early_exit_one_in = 12}, seed).launches);
        EXPECT_THAT(found.partial_lifetimes == 0);
    }
}
END_TEST

START_TEST(a_ptx_exit_leaves_a_partial_lifetime)
{
    FOR_EACH_SEED(seed) {
        const program_plan plan = run_roomy((program_plan){.divergence_one_in = 8, .ptx_exit_one_in = 30}, seed);
        expect_exact_count();
        /* What lanes wrote after their owner had gone is dropped, if they ran no exit to name their warp. */
        EXPECT_THAT(found.lost < found.emitted / 4 && found.partial_lifetimes > 0 && found.whole_with_ptx_exit == 0);
        EXPECT_THAT(found.misgrouped == 0 && all->launches.count == plan.launches);
    }
}
END_TEST

START_TEST(lanes_are_counted_out_however_few_entered)
{
    FOR_EACH_SEED(seed) {
        const bool exits = seed / 3 % 2;
        (void)run_roomy(
            (program_plan){
                .bounds_one_in = 2, .early_exit_one_in = 10, .ptx_exit_one_in = exits ? 30 : 0, .nest_one_in = 5},
            seed);
        expect_exact_count();
        EXPECT_THAT(found.whole_with_ptx_exit == 0 && (found.partial_lifetimes > 0) == exits);
    }
}
END_TEST

START_TEST(lanes_that_enter_in_turns_are_one_life_whenever_passes_come)
{
    FOR_EACH_SEED(seed) {
        const bool nests = seed / 3 % 2;
        const program_plan plan = run_roomy((program_plan){.bounds_one_in = 1,
                                                           .has_turns = true,
                                                           .divergence_one_in = 4,
                                                           .early_exit_one_in = 10,
                                                           .nest_one_in = nests ? 10 : 0},
                                            seed);
        expect_only_truth();
        EXPECT_THAT(found.kept == found.emitted && found.lifetimes == device->lives.count &&
                    found.partial_lifetimes == 0);
        EXPECT_THAT(nests || all->launches.count == plan.launches);
    }
}
END_TEST

/* Passes come so often that a warp's successor is read before all of its own records have been. */
START_TEST(a_warp_whose_slot_is_taken_has_one_lifetime)
{
    static const program_plan ways[] = {{.ptx_exit_one_in = 20, .stall_one_in = 100, .replays = true},
                                        {.move_one_in = 100},
                                        {.move_one_in = 100, .divergence_one_in = 8, .early_exit_one_in = 5}};
    FOR_EACH_SEED(seed) {
        const program_plan plan = shaped(ways[seed / 3 % WCLK_COUNT(ways)], seed);
        trial_begin(ROOMY_BYTES, seed);
        trial_run(&plan, (drain_pace){5 + seed % 7 * 30, false});
        expect_only_truth();
        EXPECT_THAT(all->launches.count == plan.launches &&
                    (plan.ptx_exit_one_in || found.lifetimes == device->lives.count));
        for (size_t i = 0; i < all->launches.count; i++)
            EXPECT_THAT(all->launches.items[i].warps <= plan.warps);
    }
}
END_TEST

START_TEST(nested_kernels_keep_their_own_spans)
{
    FOR_EACH_SEED(seed) {
        (void)run_roomy((program_plan){.nest_one_in = 20}, seed);
        expect_only_truth();
        EXPECT_THAT(found.kept == found.emitted && found.lost == 0 && found.lifetimes == device->lives.count);
    }
}
END_TEST

/* Their lanes write no WARP record, and an outer one may begin its ring long after it found a claim. */
START_TEST(nested_kernels_keep_their_own_spans_through_ptx_exits)
{
    FOR_EACH_SEED(seed) {
        (void)run_roomy(
            (program_plan){.divergence_one_in = 4, .early_exit_one_in = 10, .ptx_exit_one_in = 20, .nest_one_in = 5},
            seed);
        expect_exact_count();
    }
}
END_TEST

/* Passes come so often that a first warp, whose inner ring is new, is read after its launch has been announced. */
START_TEST(a_launch_starts_with_a_warp_that_is_read_late)
{
    FOR_EACH_SEED(seed) {
        const program_plan plan = {
            .launches = 6, .warps = 12, .most_steps = 30, .nest_one_in = 10, .replays = seed % 2};
        trial_begin(ROOMY_BYTES, seed);
        wclk_sites_numbered(&host->decoder.sites, GPU_INNER + 1)->is_in_device_function = true;
        trial_run(&plan, (drain_pace){5, false});
        expect_exact_count();
    }
}
END_TEST

/* In this one an inner ring waits a pass, is parked over, and has more read than a look ahead covers. */
START_TEST(a_ring_that_stalled_is_read_to_its_end)
{
    (void)run_roomy((program_plan){.nest_one_in = 20}, 605);
    EXPECT_THAT(found.kept == found.emitted && found.lifetimes == device->lives.count);
}
END_TEST

START_TEST(spans_after_a_move_or_backwards_are_set_aside)
{
    FOR_EACH_SEED(seed) {
        (void)run_roomy((program_plan){.divergence_one_in = 10, .move_one_in = 100, .backwards_one_in = 20}, seed);
        uint64_t moved = 0;
        uint64_t backwards = 0;
        for (const gpu_span *span = device->spans.items; span < device->spans.items + device->spans.count; span++) {
            moved += span->is_moved;
            backwards += !span->is_moved && span->start.cycles > span->end.cycles;
        }
        expect_exact_count();
        EXPECT_THAT(moved > 0 && losses->moved <= moved && losses->moved + losses->overwritten >= moved);
        EXPECT_THAT(backwards > 0 && losses->backwards <= backwards &&
                    found.lost < moved + backwards + found.emitted / 50);
        EXPECT_THAT(losses->moved_warps > 0 && all->catalog.kernels.items->lost_spans);
        expect_true_times(0.01);
    }
}
END_TEST

START_TEST(replays_whose_warps_move_draw_no_warning)
{
    FOR_EACH_SEED(seed) {
        const program_plan plan = run_roomy((program_plan){.replays = true, .move_one_in = 100}, seed);
        EXPECT_THAT(all->launches.count == plan.launches && all->catalog.kernels.items->ambiguous_calls == 0);
    }
}
END_TEST

/* The other SMs' counters are a move behind the first one's in their low 31 bits, so markers find their epochs again.
 */
START_TEST(moves_that_markers_do_not_notice_are_counted_exactly)
{
    FOR_EACH_SEED(seed) {
        const program_plan plan = shaped((program_plan){.divergence_one_in = 10, .move_one_in = 100}, seed);
        trial_new_gpu(seed);
        for (uint64_t sm = 0; sm < GPU_SMS; sm++)
            device->first_cycles[sm] =
                (device->first_cycles[sm] >> 32 << 32) + (sm ? INT32_MAX - PROGRAM_MOVE_CYCLES : 0);
        trial_attach(WCLK_DEFAULT_ARENA, ROOMY_BYTES);
        trial_run(&plan, trial_pace(seed));
        expect_exact_count();
    }
}
END_TEST

START_TEST(an_overflow_is_counted_exactly)
{
    uint64_t lost = 0;
    FOR_EACH_SEED(seed) {
        run_tiny((program_plan){.replays = seed / 3 % 2}, seed);
        expect_exact_count();
        /* The device counts what it overwrites a pass before the host can know that it had read all of that. */
        const bool is_flagged = all->catalog.kernels.items->lost_spans;
        EXPECT_THAT(found.disordered == 0 && (is_flagged == (found.lost > 0) || (is_flagged && host->passes > 1)));
        lost += found.lost;
    }
    EXPECT_THAT(lost > 0);
}
END_TEST

/* Tags come round, and a ring goes round while it is being copied. These programs are long, so few of them run: seeds
 * 51 and 74 meet a parked position of another lap, and a ring that looks abandoned. */
START_TEST(many_laps_between_passes_are_counted_exactly)
{
    for (uint64_t i = 0; i <= seed_count() / 10; i++) {
        const uint64_t seed = first_seed() + 51 + 23 * i;
        trial_begin(TINY_BYTES, seed);
        host->most_steps_a_copy = 8U << seed % 6;
        trial_run(&(program_plan){.launches = 3, .warps = 14, .most_steps = 800}, (drain_pace){2000, false});
        expect_exact_count();
        EXPECT_THAT(losses->backwards == 0);
    }
}
END_TEST

START_TEST(an_overflow_of_divergent_warps_is_counted_exactly)
{
    uint64_t ringless_warps = 0;
    FOR_EACH_SEED(seed) {
        run_tiny((program_plan){.divergence_one_in = 4, .early_exit_one_in = 30, .ptx_exit_one_in = 40}, seed);
        expect_exact_count();
        ringless_warps += losses->ringless_warps;
    }
    EXPECT_THAT(ringless_warps > 0);
}
END_TEST

START_TEST(a_move_is_counted_exactly_when_rings_are_overwritten)
{
    FOR_EACH_SEED(seed) {
        const program_plan plan = shaped((program_plan){.move_one_in = 100}, seed);
        trial_begin(TINY_BYTES, seed);
        trial_run(&plan, (drain_pace){0});
        expect_exact_count();
        /* A pass that is short of room may take a moved warp's ring for abandoned, and then counts too few. */
        run_tiny(plan, seed);
        expect_only_truth();
        EXPECT_THAT(found.kept + found.lost <= found.emitted && all->catalog.kernels.items->lost_spans);
    }
}
END_TEST

/* But for what may put a span under the wrong warp: lanes that part inside an inner WCLK_KERNEL. */
static const program_plan wild = {.replays = true,
                                  .divergence_one_in = 6,
                                  .early_exit_one_in = 40,
                                  .ptx_exit_one_in = 80,
                                  .sleep_one_in = 1000,
                                  .backwards_one_in = 50};

START_TEST(everything_at_once_is_counted_exactly)
{
    FOR_EACH_SEED(seed) {
        (void)run_roomy(wild, seed);
        expect_exact_count();
        run_tiny(wild, seed);
        expect_exact_count();
    }
}
END_TEST

/* In this one a replay is seen while the ring of an owner that left by a PTX exit is still to be read. */
START_TEST(a_replay_does_not_take_an_earlier_warps_spans)
{
    (void)run_roomy(wild, 346);
    expect_exact_count();
    EXPECT_THAT(found.misgrouped == 0);
}
END_TEST

/* The same program, with the same grid ids and the same tags, wrote them. */
START_TEST(an_earlier_recorders_records_stay_dead)
{
    FOR_EACH_SEED(seed) {
        const bool is_lean = seed / 3 % 2;
        const program_plan plan =
            run_roomy((program_plan){.is_lean = is_lean, .divergence_one_in = is_lean ? 0 : 8}, seed);
        trial_attach(is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA, decoded_device(all)->arena_bytes);
        trial_run(&plan, trial_pace(seed + 2));
        expect_all_kept(plan.launches);
    }
}
END_TEST

/* Together they write many times what the arena holds, and no pass comes unless they wait for it. */
START_TEST(launches_that_are_held_lose_nothing)
{
    const program_plan plan = {.launches = 150, .warps = 12, .most_steps = 30};
    for (uint64_t seed = 0; seed < 2; seed++) {
        trial_begin(SMALL_BYTES / 2, seed);
        trial_run(&plan, (drain_pace){.holds = true});
        expect_all_kept(plan.launches);
        EXPECT_THAT(host->passes > 4 && host->passes < plan.launches);
    }
}
END_TEST

START_TEST(lean_warps_that_fit_keep_everything)
{
    FOR_EACH_SEED(seed) {
        expect_all_kept(run_roomy((program_plan){.is_lean = true, .replays = true}, seed).launches);
        expect_true_times(0.01);
        EXPECT_THAT(found.partial_lifetimes == 0 && found.roleless == 0);
    }
}
END_TEST

START_TEST(lean_warps_count_what_they_cannot_keep)
{
    static const program_plan ways[] = {
        {.divergence_one_in = 5}, {.early_exit_one_in = 10}, {.sleep_one_in = 100}, {.backwards_one_in = 10}};
    FOR_EACH_SEED(seed) {
        program_plan plan = ways[seed / 3 % WCLK_COUNT(ways)];
        plan.is_lean = true;
        (void)run_roomy(plan, seed);
        expect_exact_count();
        EXPECT_THAT(found.kept > 0 && found.lost > 0 && all->catalog.kernels.items->lost_spans);
    }
}
END_TEST

START_TEST(a_lean_overflow_is_counted_exactly)
{
    FOR_EACH_SEED(seed) {
        program_plan plan = shaped((program_plan){.is_lean = true, .divergence_one_in = 20}, seed);
        plan.most_steps *= 2;
        trial_new_gpu(seed);
        trial_attach(WCLK_LEAN_ARENA, TINY_BYTES);
        trial_run(&plan, trial_pace(seed));
        expect_exact_count();
    }
}
END_TEST

/* Its exit cannot count its spans, so the warp itself is counted. */
START_TEST(a_lean_warp_that_loses_its_slot_is_reported)
{
    static const program_plan ways[] = {{.ptx_exit_one_in = 30}, {.nest_one_in = 30}, {.move_one_in = 50}};
    FOR_EACH_SEED(seed) {
        program_plan plan = ways[seed / 3 % WCLK_COUNT(ways)];
        plan.is_lean = true;
        (void)run_roomy(plan, seed);
        expect_only_truth();
        EXPECT_THAT(found.kept + found.lost <= found.emitted && losses->broken_promises > 0);
        EXPECT_THAT(plan.ptx_exit_one_in == 0 || losses->overwritten == 0);
        EXPECT_THAT(all->catalog.kernels.items[0].lost_spans ||
                    all->catalog.kernels.items[all->catalog.kernels.count - 1].lost_spans);
    }
}
END_TEST

WCLK_TESTS(whole_warps_keep_everything, replays_are_launches_of_their_own, warps_that_sleep_keep_everything,
           divergent_lanes_merge_into_each_warps_order, a_lifetime_ends_with_its_last_lane,
           a_ptx_exit_leaves_a_partial_lifetime, lanes_are_counted_out_however_few_entered,
           lanes_that_enter_in_turns_are_one_life_whenever_passes_come, a_warp_whose_slot_is_taken_has_one_lifetime,
           nested_kernels_keep_their_own_spans, nested_kernels_keep_their_own_spans_through_ptx_exits,
           a_launch_starts_with_a_warp_that_is_read_late, a_ring_that_stalled_is_read_to_its_end,
           spans_after_a_move_or_backwards_are_set_aside, replays_whose_warps_move_draw_no_warning,
           moves_that_markers_do_not_notice_are_counted_exactly, an_overflow_is_counted_exactly,
           many_laps_between_passes_are_counted_exactly, an_overflow_of_divergent_warps_is_counted_exactly,
           a_move_is_counted_exactly_when_rings_are_overwritten, everything_at_once_is_counted_exactly,
           a_replay_does_not_take_an_earlier_warps_spans, an_earlier_recorders_records_stay_dead,
           launches_that_are_held_lose_nothing, lean_warps_that_fit_keep_everything,
           lean_warps_count_what_they_cannot_keep, a_lean_overflow_is_counted_exactly,
           a_lean_warp_that_loses_its_slot_is_reported)
