"""`warpclock where` on made-up snapshots."""

import csv
import json
from pathlib import Path

from harness import HOSTILE_NAMES, CliTest
from scenes import ALL, NOW, command, crowd, device, ended, inside, lost_arrival, plain_warp, snapshot, warp
from test_formats import FormatTest, markdown_tables

START = device() + snapshot()
BUSY = range(300, 900)


def outline(result):
    """Each group's section, size and longest warp."""
    return [
        (group["in"] and group["in"]["section"], group["count"], group["warps"][0]["block"], group["warps"][0]["warp"])
        for group in result["groups"]
    ]


class WhereTest(CliTest):
    def text(self, script, *options):
        return self.cli("where", self.recording(script), *options).stdout

    def where(self, script, *options):
        return json.loads(self.text(script, "--format", "json", *options))


class Groups(WhereTest):
    def test_a_lost_arrival_reads_as_the_manual_shows(self):
        text = self.text(lost_arrival())
        self.assertIn("\n\nblock 17 warp 3 is in `wait full` (pipeline.cu:88) for 4.90 s\n", text)
        self.assertIn("\n\n1,055 warps are in `barrier` (pipeline.cu:95) for 4.90 s\n", text)
        self.assertIn(f"```\n{text}```", (Path(__file__).parents[2] / "docs/where.md").read_text())

    def test_json_has_the_odd_warp_in_full(self):
        odd, rest = self.where(lost_arrival())["groups"]
        self.assertEqual(odd["in"], {"section": "wait full", "file": "src/pipeline.cu", "line": 88})
        self.assertEqual((odd["kernel"], odd["role"], odd["outlasts"]), ("pipeline", "consumer", None))
        (one,) = odd["warps"]
        self.assertEqual([one[key] for key in ("block", "warp", "sm", "lanes", "ns")], [17, 3, 17, ALL, 4.9e9])
        self.assertEqual([(s["section"], s["ns"]) for s in one["open"]], [("wait full", 4.9e9), ("main loop", 4.95e9)])
        self.assertEqual(
            [(s["section"], s["ended_ns_ago"], s["ns"], s["cycles"], s["value"]) for s in one["recent"]],
            [("wait full", 4_900_001_300, 210, 420, 40), ("multiply", 4_900_000_100, 1150, 2300, None)],
        )
        self.assertEqual((rest["count"], rest["min_ns"], rest["max_ns"]), (1055, 4_899_988_945, 4_899_990_000))

    def test_a_warp_that_stood_still_in_a_common_section_comes_first(self):
        script = device() + snapshot("fault") + crowd("store", BUSY) + warp(99, 2, inside("store", 7000))
        script += warp(6, 0, inside("rare", 200)) + command("note", "drain_failed", "an illegal memory access")
        result = self.where(script)
        self.assertEqual(outline(result), [("store", 1, 99, 2), ("rare", 1, 6, 0), ("store", 600, 174, 7)])
        self.assertEqual(result["groups"][0]["outlasts"], {"count": 600, "max_ns": 899})
        done = self.cli("where", "in.wclk")
        self.assertIn("much longer than 600 other warps there: 899 ns at most", done.stdout)
        self.assertIn("CUDA does not say which warp faulted", done.stdout)
        self.assertIn("an illegal memory access", done.stderr)

    def test_of_the_warps_that_a_fault_stopped_the_last_to_begin_a_section_comes_first(self):
        stopped = warp(5, 0, ended("load", 9000, 100)) + warp(5, 1, inside("barrier", 13000))
        stopped += warp(5, 2, inside("store", 7000)) + warp(5, 3, ended("a mark", 6900))
        script = device() + snapshot("fault") + crowd("store", BUSY[:200], first_block=10) + stopped
        self.assertEqual(outline(self.where(script))[0], ("store", 1, 5, 2))
        self.assertEqual(self.cli("where", "in.wclk").stdout.count("the last on its SM to begin"), 1)
        self.assertNotIn("the last on its SM", self.cli("where", "in.wclk", "--block", "5", "--warp", "1").stdout)

    def test_it_is_set_apart_from_others_of_its_sm_but_not_from_a_crowd_on_many(self):
        piled_up = "".join(warp(5, index, inside("store", 2_000_000 + 3000 * ((index - 5) % 8))) for index in range(8))
        script = device() + snapshot("fault") + crowd("grid barrier", [9_000_000] * 16) + piled_up
        self.assertEqual(outline(self.where(script)), [("store", 1, 5, 5), ("store", 7, 5, 4), ("grid barrier", 16, 100, 0)])
        self.assertIn("suspect the SM's 7 other warps there too", self.cli("where", "in.wclk").stdout)

    def test_after_an_assert_the_others_have_gone_on_so_the_longest_comes_first(self):
        script = device() + snapshot("assert") + warp(5, 1, inside("check", 90000)) + warp(5, 2, inside("next", 7000))
        self.assertEqual(outline(self.where(script))[0], ("check", 1, 5, 1))

    def test_each_wide_gap_parts_a_group(self):
        result = self.where(START + crowd("wait", [9_000_000, 50_000, 49_000, *BUSY]))
        self.assertEqual([group["count"] for group in result["groups"]], [1, 2, 600])

    def test_a_slight_lead_is_named_but_not_set_apart(self):
        text = self.text(START + crowd("store", BUSY) + warp(5, 2, inside("store", 1500)))
        self.assertIn("601 warps are in `store` (pipeline.cu:1) for 300 ns to 1.50 µs", text)
        self.assertIn("kernel pipeline\n    block 5 warp 2 for 1.50 µs", text)

    def test_one_tick_of_a_coarse_timer_sets_nobody_apart(self):
        script = device(tick_ns=1024) + snapshot() + crowd("store", [1024] + [0] * 20)
        self.assertEqual(outline(self.where(script)), [("store", 21, 100, 0)])

    def test_kernel_role_and_enclosing_sections_tell_places_apart(self):
        wait = inside("wait", 500)
        script = START + crowd("wait", [500] * 5) + warp(1, 0, wait, inside("epilogue", 600))
        script += warp(2, 0, wait, role="producer") + warp(3, 0, wait, kernel="other")
        self.assertEqual([group[1:3] for group in outline(self.where(script))], [(1, 1), (1, 2), (1, 3), (5, 100)])

    def test_a_diverged_warp_stands_at_each_of_its_places(self):
        spans = inside("lock", 900, 0x8000000D), inside("dead", 910, 0x100), inside("body", 920, 0xFF)
        script = START + warp(1, 0, ended("load", 950), *spans, alive=ALL & ~0x100)
        stands = [group["warps"][0] for group in self.where(script)["groups"]]
        self.assertEqual(
            {stand["lanes"]: [span["section"] for span in stand["open"]] for stand in stands},
            {0xD: ["lock", "body"], 0x80000000: ["lock"], 0xF2: ["body"], 0x7FFFFE00: []},
        )
        text = self.text(script)
        for phrase in "(lanes 0,2-3) is in `lock`", "(lane 31) is in `lock`", "only lanes 0-7,9-31 alive":
            self.assertIn(phrase, text)
        self.assertIn("1 running warp seen", text)
        self.assertNotIn("also has", text)

    def test_outside_sections_the_last_span_is_the_place(self):
        script = START + warp(1, 0, ended("a", 900), ended("b", 701, 50)) + warp(2, 0, ended("a", -40)) + warp(3, 0)
        text = self.text(script)
        self.assertIn("block 1 warp 0 is in no section, after `b` (pipeline.cu:1), for 701 ns", text)
        self.assertIn("block 2 warp 0 is in no section, after `a` (pipeline.cu:1), for 0 ns", text)
        self.assertIn("block 3 warp 0 is in no section yet, for 5.00 s", text)

    def test_an_unknown_time_stays_unknown(self):
        script = device() + snapshot(at=-1) + warp(1, 0, ended("a", 900))
        self.assertIn("for an unknown time", self.text(script))
        self.assertIsNone(self.where(script)["groups"][0]["max_ns"])


class DefaultBuilds(WhereTest):
    HANG = START + plain_warp(17, 3, ended("wait full", 9000), ended("barrier", 8000))
    HANG += "".join(plain_warp(17, n, ended("barrier", 8000), ended("wait full", 7000 - n)) for n in (0, 1, 2))

    def test_warps_are_grouped_by_their_last_span(self):
        result = self.where(self.HANG)
        keys = ("in", "open_known", "count", "max_ns")
        self.assertEqual(
            [(group["after"]["section"], *(group[key] for key in keys)) for group in result["groups"]],
            [("barrier", None, False, 1, 8000), ("wait full", None, False, 3, 7000)],
        )
        (odd,) = result["groups"][0]["warps"]
        self.assertEqual([odd[key] for key in ("warp", "lanes", "live_lanes", "open")], [3, None, None, []])
        self.assertEqual([warning["code"] for warning in result["warnings"]], ["no_open_sections"])

    def test_text_never_claims_that_they_are_in_no_section(self):
        text = self.text(self.HANG + plain_warp(18, 0))
        self.assertIn("block 17 warp 3 is past `barrier` (pipeline.cu:95), for 8.00 µs", text)
        self.assertIn("block 17 also has 3 warps past `wait full`", text)
        self.assertIn("block 18 warp 0 is past no known span, for 5.00 s", text)
        self.assertIn("-DWCLK_FLIGHT shows open sections", text)
        self.assertNotIn("in no section", text)

    def test_csv_and_markdown_say_so_too(self):
        rows = list(csv.DictReader(self.text(self.HANG, "--format", "csv").splitlines()))
        self.assertEqual([rows[0][key] for key in ("after_section", "open_known", "lanes")], ["barrier", "0", ""])
        self.assertRegex(self.text(self.HANG, "--format", "markdown"), r"(?s)FLIGHT to see open.*barrier.*wait full")

    def test_they_stay_apart_from_warps_that_are_known_to_be_in_no_section(self):
        script = self.HANG + warp(5, 0, ended("barrier", 7500))
        groups = self.where(script)["groups"]
        self.assertEqual([(g["count"], g["open_known"]) for g in groups], [(1, False), (1, True), (3, False)])
        self.assertEqual(self.where(script, "--block", "5")["warnings"], [])


class Snapshots(WhereTest):
    def test_the_last_one_counts_even_if_its_instant_is_earlier(self):
        script = START + crowd("old", [5] * 3) + snapshot("fault", left_out=2, at=NOW - 1000) + crowd("new", [5])
        result = self.where(script)
        self.assertEqual(outline(result), [("new", 1, 100, 0)])
        self.assertEqual(
            result["snapshots"], [{"device": 0, "rank": None, "cause": "fault", "warps": 1, "left_out": 2, "earlier": 1}]
        )
        self.assertRegex(self.text(script), "the last of 2 snapshots\nLeft out: 2 warps")

    def test_an_empty_one_replaces_the_one_before(self):
        script = START + crowd("old", [5]) + snapshot("request")
        self.assertEqual(self.where(script)["groups"], [])
        self.assertRegex(self.text(script), "0 running warps seen at the request.*\n.*-DWCLK_FLIGHT")

    def test_one_ranks_fault_is_not_hidden_by_the_others_hang(self):
        scripts = [device(rank) + snapshot() + crowd("step", [4_000_000_000] * 16) for rank in range(20, 30)]
        scripts += [device(30), device(31) + snapshot("fault") + crowd("step", [8000, *BUSY])]
        files = [self.recording(script, f"{n}.wclk") for n, script in enumerate(scripts)]
        text = self.cli("where", *files).stdout
        self.assertRegex(text, r"^GPU 11 \(rank 31\): 601 .* fault\nGPU 10 \(rank 30\): no snapshot\n")
        self.assertIn("and 4 more, which --all lists", text)
        self.assertRegex(text, r"\n\nGPU 11 \(rank 31\) block 100 warp 0 is in `step`(?s:.*)\n\n760 warps are in")
        self.cli("merge", *files, "-o", "job.wclk")
        self.assertEqual(self.cli("where", "job.wclk").stdout, text)

    def test_without_one_it_says_how_to_get_one(self):
        self.refused(["where", self.recording(device())], "no snapshot", "-DWCLK_FLIGHT", "--timeout")
        self.refused(["where", self.write("section,cycles\na,5\n")], "no snapshot")

    def test_a_binned_one_is_refused(self):
        self.cli("merge", self.recording(lost_arrival()), "--histograms-only", "-o", "bins.wclk")
        self.refused(["where", "bins.wclk"], "--histograms-only")
        self.refused(["where", "in.wclk", "bins.wclk"], "--histograms-only")

    def test_a_malformed_one_is_refused(self):
        self.refused(["where", self.recording(device() + warp(1, 0) + snapshot())], "before the snapshot")
        no_lifetime = START + command("batch", "k", 0, 0, 0, "") + inside("a", 5)
        self.refused(["where", self.recording(no_lifetime)], "lanes are alive")

    def test_a_cut_file_is_flagged(self):
        whole = (self.folder / self.recording(lost_arrival())).read_bytes()
        self.assertIn("may lack warps", self.cli("where", self.write(whole[:-5], "cut.wclk")).stderr)


class Output(WhereTest):
    def test_it_is_bounded_unless_all_is_asked_for(self):
        script = START + "".join(crowd(f"s{n}", [500] * (n + 1), 10 * n) for n in range(50))
        text = self.text(script)
        self.assertLess(text.count("\n"), 100)
        self.assertRegex(text, "40 more groups, which --all lists\n\n50 warps are in `s49`")
        self.assertEqual(self.text(script, "--all").count("for 500 ns · SM"), sum(range(2, 51)))
        for options, listed in ([], 8), (["--all"], 50):
            groups = self.where(script, *options)["groups"]
            self.assertEqual((len(groups), len(groups[-1]["warps"])), (50, listed))

    def test_filters_choose_warps(self):
        self.assertEqual([group[1] for group in outline(self.where(lost_arrival(), "--block", "17"))], [1, 7])
        self.assertIn("The filters leave 2.", self.cli("where", "in.wclk", "--sm", "3-4", "--warp", "0").stdout)
        self.refused(["where", "in.wclk", "--block", "999"], "no running warp passes")
        self.refused(["where", "in.wclk", "--kernel", "pipelin"], "Did you mean 'pipeline'?")

    def test_names_stay_text(self):
        script = START + "".join(
            warp(n, 0, ended(name, 9), inside(name, 5), inside(name, 6), role=name, kernel=name)
            for n, name in enumerate(HOSTILE_NAMES)
        )
        text = self.text(script)
        self.assertNotIn("\033", text)
        self.assertEqual(text.count("two\\x0alines"), 5)
        self.assertEqual([group[0] for group in outline(self.where(script))], HOSTILE_NAMES)


class Tables(FormatTest):
    def test_a_csv_has_every_warp_with_its_group(self):
        rows = self.csv_rows("where", self.recording(lost_arrival()))
        self.assertEqual([row["group"] for row in rows], ["0"] + ["1"] * 1055)
        keys = ("in_section", "in_line", "after_section", "count", "block", "warp", "ns")
        self.assertEqual([rows[0][key] for key in keys], ["wait full", "88", "", "1", "17", "3", "4900000000"])

    def test_a_csv_with_no_warps_keeps_its_columns(self):
        header = self.cli("where", self.recording(lost_arrival()), "-f", "csv").stdout.splitlines()[:1]
        self.assertEqual(self.cli("where", self.recording(START), "-f", "csv").stdout.splitlines(), header)

    def test_markdown_has_the_longest_warps_of_each_group_unless_all_are_asked_for(self):
        path = self.recording(lost_arrival())
        snapshots, warps = markdown_tables(self.markdown("where", path)).values()
        self.assertEqual((snapshots[0]["cause"], snapshots[0]["running warps"]), ("`timeout`", "1,056"))
        self.assertEqual(
            [(row["in"], row["warps in group"]) for row in warps], [("`wait full`", "1")] + [("`barrier`", "1,055")] * 8
        )
        self.assertEqual(len(markdown_tables(self.markdown("where", path, "--all"))["Warps, by group"]), 1056)
