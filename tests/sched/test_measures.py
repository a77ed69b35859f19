"""Each measure on a recording whose answer can be worked out on paper, and on random ones against a plain count."""

import random

from scenes import BARRIER, LOAD, MATH, TICK, SchedTest, head, passes, warp

# Two SMs hold two blocks each. The fifth block starts 100 cycles after block 1 has left SM 1.
ONE_BLOCK_TOO_MANY = head() + "".join(
    [
        warp((0, 1000), block=0, sm=0),
        warp((10, 900), block=1, sm=1),
        warp((20, 1000), block=2, sm=0, slot=1),
        warp((30, 1000), block=3, sm=1, slot=1),
        warp((1000, 1500), block=4, sm=1),
        warp((1100, 2000), block=4, number=1, sm=1, slot=2),
    ]
)


class Blocks(SchedTest):
    def test_one_block_past_a_wave_is_the_tail(self):
        (launch,) = self.table("launches", ONE_BLOCK_TOO_MANY)
        self.holds(launch, kernel="k", ns=1000, blocks=5, sms=2, blocks_per_sm=2, waves=1.25, last_wave_blocks=1)
        self.holds(launch, tail_ns=500, tail_cost_ns=250, tail_sm=1, tail_block=4)
        self.holds(launch, gap_p50_cycles=100, gap_max_cycles=100, concurrent_ns=0, shared_sms=0)

    def test_blocks_come_in_order_of_start_and_last_as_long_as_their_warps(self):
        blocks = self.table("blocks", ONE_BLOCK_TOO_MANY)
        self.columns(blocks, block=range(5), order=range(5), sm=[0, 1, 0, 1, 1], wave=[0, 0, 0, 0, 1])
        self.columns(blocks, gap_cycles=[None] * 4 + [100], start_ns=[0, 5, 10, 15, 500])
        self.holds(blocks[4], warps=2, cycles=1000, ns=500)

    def test_a_successor_takes_the_place_that_was_freed_first(self):
        lives = {3: (0, 300), 2: (2, 200), 1: (250, 600), 0: (310, 600)}
        blocks = self.table("blocks", head() + "".join(warp(life, block=block) for block, life in lives.items()))
        self.columns(blocks, block=[3, 2, 1, 0], gap_cycles=[None, None, 50, 10])

    def test_a_block_with_one_warp_left_is_not_a_whole_place(self):
        script = head()
        for block in range(8):
            start = block // 2 * 20100
            for number in range(24):
                script += warp((start, start + (20000 if number else 22000)), block=block, number=number, slot=number)
        (launch,) = self.table("launches", script)
        self.holds(launch, blocks_per_sm=2, waves=4, last_wave_blocks=2, gap_max_cycles=0)

    def test_warps_with_nothing_to_do_leave_a_block_whole(self):
        script = head()
        for block, start in enumerate((0, 100, 5050, 5150)):
            script += warp((start, start + 5000), block=block) + warp((start, start + 20), block=block, number=1)
        self.holds(self.table("launches", script)[0], blocks_per_sm=2, waves=2, gap_max_cycles=50)

    def test_a_full_wave_has_no_tail(self):
        (launch,) = self.table("launches", head() + warp((0, 80)) + warp((0, 80), block=1, sm=1))
        self.holds(launch, waves=1, last_wave_blocks=2, tail_cost_ns=0, tail_sm=None, gap_p50_cycles=None)

    def test_concurrent_launches_share_time_and_only_some_sms(self):
        script = head() + warp((0, 1000)) + warp((0, 500), block=1, sm=1)
        script += "launch 1 0 1\n" + warp((600, 1400), slot=1) + warp((600, 700), block=1, sm=1)
        script += "launch 2 0 1\n" + warp((800, 900), sm=2) + "launch 3 0 1\n" + warp((1400, 1600))
        self.columns(self.table("launches", script), concurrent_ns=[200, 200, 50, 0], shared_sms=[1, 1, 0, 0])

    def test_devices_do_not_meet(self):
        files = [self.recording(head() + warp((100, 200)), name) for name in ("a", "b")]
        found = self.sched(*files)
        self.columns(found["launches"], device=[0, 1], start_ns=[0, 0], concurrent_ns=[0, 0], shared_sms=[0, 0])
        self.assertEqual({row["max_warps"] for row in found["occupancy"]}, {1})


class Occupancy(SchedTest):
    # SM 0 is active for 1,000 cycles and SM 1 for 500.
    SCRIPT = head() + "".join(
        [
            warp((0, 1000), slot=1),
            warp((0, 500), number=1, slot=5),
            warp((500, 1000), number=2, slot=0),
            warp((0, 500), block=1, sm=1, slot=4),
        ]
    )

    def test_the_scheduler_follows_the_slot_and_not_the_warp(self):
        self.columns(self.table("warps", self.SCRIPT), warp=[0, 1, 2, 0], slot=[1, 5, 0, 4], scheduler=[1, 1, 0, 0])
        groups = self.report(self.recording(head() + warp((0, 9), (LOAD, 1, 2), slot=6)), "--by", "scheduler")
        (found,) = self.sched("in.wclk", "--table", "warps")["warps"]
        self.assertEqual(found["scheduler"], groups["sections"][0]["groups"][0]["scheduler"])

    def test_means_are_over_the_time_in_which_an_sm_is_active(self):
        self.columns(
            self.table("occupancy", self.SCRIPT),
            scheduler=[None, 0, 1],
            warps=[4, 2, 2],
            mean_warps=[2500 / 1500, 1000 / 1500, 1.0],
            max_warps=[2, 1, 2],
        )
        rows = self.table("occupancy", self.SCRIPT, "--per-sm")
        self.columns(rows, sm=[0, 0, 0, 1, 1, 1], mean_warps=[2, 0.5, 1.5, 1, 1, 0])

    def test_the_timeline_has_fifty_steps(self):
        rows = self.table("timeline", self.SCRIPT)
        self.columns(rows[:50], mean_warps=[1.5] * 25 + [1] * 25, start_ns=range(0, 500, 10), ns=[10] * 50)
        rows = [
            row for row in self.table("timeline", self.SCRIPT, "--per-sm") if (row["sm"], row["scheduler"]) == (0, 1)
        ]
        self.columns(rows, mean_warps=[2] * 25 + [1] * 25)

    def test_the_timeline_cuts_out_the_pause_between_launches(self):
        script = head() + warp((0, 400)) + "launch 1 0 1\n" + warp((10**6, 10**6 + 600))
        rows = self.table("timeline", script + warp((10**6, 10**6 + 600), number=1, slot=4))[:50]
        self.columns(rows, mean_warps=[1] * 20 + [2] * 30, start_ns=[*range(0, 200, 10), *range(500_000, 500_300, 10)])

    def test_a_counter_that_starts_again_does_not_crowd_the_sm(self):
        rows = "".join(f"{kind},s,{n},0,0,0,0,100,{n}000,{n}050\n" for n in (1, 2) for kind in ("span", "lifetime"))
        found = self.sched(self.write("kind,section,launch,sm,slot,warp,start,end,start_ns,end_ns\n" + rows))
        self.holds(found["occupancy"][0], warps=2, max_warps=1)
        self.columns(found["launches"], shared_sms=[0, 0])
        self.columns(found["crowding"], resident_warps=[1], count=[2])


class Fairness(SchedTest):
    # Until cycle 300 the old warp makes one pass and the young one three. Slot 1 is on another scheduler.
    UNFAIR = head() + "".join(
        [
            warp((0, 500), *passes(300, 400, 500), slot=8),
            warp((0, 300), *passes(100, 200, 300), block=1, slot=4),
            warp((0, 900), *passes(900), block=2, slot=1),
        ]
    )

    def test_one_pass_against_three(self):
        (row,) = self.table("fairness", self.UNFAIR)
        self.holds(row, section="math", line=3, contested_cycles=300, mean_rivals=2, jain=16 / 20)
        self.holds(row, oldest_progress=0.5, youngest_progress=1.5)
        self.columns(self.table("ages", self.UNFAIR), age_rank=[0, 1], progress=[0.5, 1.5])
        self.columns(self.table("slots", self.UNFAIR), slot=[4, 8], progress=[1.5, 0.5])

    def test_starvation_is_the_longest_pass_that_a_rival_lapped(self):
        (row,) = self.table("fairness", self.UNFAIR)
        self.holds(row, starved_cycles=300, starved_launch=0, starved_block=0, starved_warp=0, starved_sm=0)

    def test_equal_warps_out_of_step_are_fair(self):
        script = head() + warp((0, 300), *passes(100, 200, 300))
        script += warp((270, 470), *passes(370, 470, start=270), number=1, slot=4)
        self.holds(self.table("fairness", script)[0], contested_cycles=30, jain=1.0, starved_cycles=None)

    def test_warps_in_step_that_swap_the_lead_starve_nobody(self):
        script = head() + warp((0, 300), *passes(99, 201, 300)) + warp((0, 300), *passes(100, 200, 300), number=1, slot=4)
        self.holds(self.table("fairness", script)[0], starved_cycles=None)

    def test_a_shorter_life_inside_a_longer_one_starves_nobody(self):
        script = head() + warp((0, 300), (MATH, 290, 300)) + warp((10, 290), (MATH, 280, 290), number=1, slot=4)
        self.holds(self.table("fairness", script)[0], starved_cycles=None)

    def test_marks_count_as_passes(self):
        script = head() + warp((0, 100), (TICK, 100, 100))
        script += warp((0, 100), (TICK, 50, 50), (TICK, 100, 100), number=1, slot=4)
        self.holds(self.table("fairness", script)[0], section="tick", jain=9 / 10)

    def test_launches_are_not_rivals_but_do_crowd(self):
        script = head() + warp((0, 100), *passes(100)) + "launch 1 0 1\n" + warp((0, 100), *passes(100), slot=4)
        self.assertEqual(self.table("fairness", script), [])
        self.columns(self.table("crowding", script), resident_warps=[2])

    def test_latency_by_resident_warps(self):
        rows = self.table("crowding", self.UNFAIR)
        self.columns(rows, resident_warps=[1, 2], count=[3, 4], mean_cycles=[1100 / 3, 150], p50_cycles=[100, 100])


def at_barrier(arrivals, block=0):
    """Each warp's arrivals. All leave 10 cycles after the last has come."""
    releases = [max(meeting) + 10 for meeting in zip(*arrivals)]
    return "".join(
        warp((0, 1000), *[(BARRIER, *span) for span in zip(own, releases)], block=block, number=number, slot=number)
        for number, own in enumerate(arrivals)
    )


class Barriers(SchedTest):
    # Skews are 40, 20, 60 and 10. Warp 2 is last twice, warp 0 once, and warps 1 and 2 tie once.
    ARRIVALS = ((100, 220, 300, 400), (110, 200, 330, 410), (140, 210, 360, 410))

    def test_skew_and_who_comes_last(self):
        script = head() + at_barrier(self.ARRIVALS)
        (row,) = self.table("barriers", script)
        self.holds(row, meetings=4, mean_warps=3, lone_spans=0, last_warp=2, last_share=2.5 / 4)
        self.holds(row, skew_mean_cycles=32.5, skew_p50_cycles=20, skew_max_cycles=60)
        rows = self.table("arrivals", script)
        self.columns(rows, warp=[0, 1, 2], last_share=[0.25, 0.125, 0.625], late_mean_cycles=[5, 12.5, 30])

    def test_blocks_on_one_sm_meet_apart(self):
        script = head() + at_barrier([(100,), (130,)]) + at_barrier([(105,), (115,)], block=1)
        self.holds(self.table("barriers", script)[0], meetings=2, mean_warps=2, skew_mean_cycles=20)

    def test_a_lost_span_does_not_shift_later_meetings(self):
        script = (head(1) + at_barrier(self.ARRIVALS)).replace(f"spans {BARRIER} 100 50 -1 1 0\n", "")
        self.holds(self.table("barriers", script)[0], meetings=4, mean_warps=2.75, skew_mean_cycles=30)

    def test_spans_that_miss_the_wait_give_a_warning_and_no_skew(self):
        script = head() + "".join(warp((0, 99), (BARRIER, at, at + 8), number=at) for at in (0, 4, 30))
        found = self.sched(self.recording(script))
        self.assertEqual((found["barriers"], found["arrivals"]), ([], []))
        self.assertEqual([warning["code"] for warning in found["warnings"]], ["not_a_barrier"])

    def test_other_names_have_to_be_given(self):
        script = (head() + at_barrier(self.ARRIVALS)).replace("barrier", "wait")
        self.assertEqual(self.table("barriers", script), [])
        self.holds(self.table("barriers", script, "--barrier", "wa*")[0], section="wait", meetings=4)


class Overlap(SchedTest):
    # On SM 0, loads cover 0 to 50 and math 40 to 70. On SM 1 there are only loads.
    SCRIPT = head() + "".join(
        [
            warp((0, 100), (LOAD, 0, 30), (MATH, 40, 70)),
            warp((0, 100), (LOAD, 20, 50), number=1, slot=1),
            warp((0, 100), (LOAD, 50, 70), block=1, sm=1),
        ]
    )

    def test_shares_of_an_sms_time(self):
        rows = self.table("overlap", self.SCRIPT, "--overlap", "load", "math", "--per-sm")
        self.columns(rows, both=[0.1, 0], only_first=[0.4, 0.2], only_second=[0.2, 0], neither=[0.3, 0.8])

    def test_sms_are_pooled_and_other_kernels_are_left_out(self):
        other = "kernel 0 0 other\nsection 2 1 (warp lifetime)\nlaunch 1 0 1\n" + warp((200, 900), lifetime=5)
        (row,) = self.table("overlap", self.SCRIPT + other, "--overlap", "load", "math")
        self.holds(row, cycles=200, both=0.05, only_first=0.3, only_second=0.1, neither=0.55)

    def test_pairs_are_of_each_kernels_four_largest_sections(self):
        other = "kernel 0 0 other\nsection 2 1 (warp lifetime)\n" + "".join(f"section 0 {n} {n}\n" for n in range(5))
        spans = [(6 + n, 200, 200 + cycles) for n, cycles in enumerate((30, 10, 50, 20, 40))]
        rows = self.table("pairs", self.SCRIPT + other + "launch 1 0 1\n" + warp((200, 300), *spans, lifetime=5))
        self.holds(rows[0], kernel="k", first="load", second="math", cycles=200, both=0.05, only_first=0.3)
        self.columns(rows[1:], first="222440", second="403033", both=[0.4, 0.3, 0.2, 0.3, 0.2, 0.2], cycles=[100] * 6)


def random_warp(rng):
    start, *ends = sorted(rng.sample(range(200), rng.randint(2, 6)))
    spans = [(LOAD, *sorted(rng.sample(range(start, ends[-1] + 1), 2)))]
    spans += [(MATH, rng.randrange(begin, end), end) for _, begin, end in passes(*ends, start=start)]
    return {"start": start, "ends": ends, "spans": spans, "slot": rng.randrange(8)}


def rate(who, cycle):
    return next(1 / (end - begin) for _, begin, end in passes(*who["ends"], start=who["start"]) if cycle < end)


class AgainstACountOfEveryCycle(SchedTest):
    def test_occupancy_overlap_and_fairness(self):
        for seed in range(25):
            rng = random.Random(seed)
            warps = [random_warp(rng) for _ in range(12)]
            script = head() + "".join(
                warp((who["start"], who["ends"][-1]), *who["spans"], block=block, slot=who["slot"])
                for block, who in enumerate(warps)
            )
            found = self.sched(self.recording(script), "--overlap", "load", "math")
            cycles = {c: [who for who in warps if who["start"] <= c < who["ends"][-1]] for c in range(200)}
            cycles = {c: resident for c, resident in cycles.items() if resident}
            counts = [len(resident) for resident in cycles.values()]
            self.holds(found["occupancy"][0], mean_warps=sum(counts) / len(counts), max_warps=max(counts))

            open_at = [{s for who in warps for s, begin, end in who["spans"] if begin <= c < end} for c in cycles]
            shares = {"both": {LOAD, MATH}, "only_first": {LOAD}, "only_second": {MATH}, "neither": set()}
            self.holds(found["overlap"][0], **{key: open_at.count(s) / len(cycles) for key, s in shares.items()})
            (pair,) = found["pairs"]
            sides = ["only_first", "only_second"][:: 1 if pair["first"] == "load" else -1]
            self.assertEqual(
                [pair[key] for key in ("both", *sides, "neither")], [found["overlap"][0][key] for key in shares]
            )
            self.holds(
                next(row for row in found["fairness"] if row["section"] == "math"), jain=self.jain(warps, cycles)
            )

    @staticmethod
    def jain(warps, cycles):
        stretches = {}
        for cycle, resident in cycles.items():
            for scheduler in range(4):
                rivals = tuple(warps.index(who) for who in resident if who["slot"] % 4 == scheduler)
                changes = sum(
                    t <= cycle for w in warps if w["slot"] % 4 == scheduler for t in (w["start"], w["ends"][-1])
                )
                if len(rivals) > 1:
                    stretches.setdefault((rivals, changes), []).append(cycle)
        weighted = 0
        for (rivals, _), stretch in stretches.items():
            made = [sum(rate(warps[rival], cycle) for cycle in stretch) for rival in rivals]
            weighted += len(stretch) * sum(made) ** 2 / len(made) / sum(x * x for x in made)
        return weighted / sum(map(len, stretches.values()))
