"""Reports of synthetic recordings whose answers can be worked out on paper."""

import csv
import io
import json
import os
import pty
import resource
import subprocess
from pathlib import Path

from harness import WARPCLOCK, CliTest

# Made-up data in format version 1, never to be written again: a kernel with spans, one with bins, a choice of warps and
# every kind of loss.
FIXTURE = Path(__file__).resolve().parent / "fixtures" / "version1.wclk"
# Likewise, with timers, ties, wall time and launches in two stages.
LATER_FIXTURE = FIXTURE.with_name("version1_timers.wclk")
# Likewise, with two snapshots of warps, some of them diverged.
SNAPSHOT_FIXTURE = FIXTURE.with_name("version1_snapshot.wclk")

# An empty section reads 20, a nested span costs 10 more, and a mark 6.
HEAD = """
device {rank} 20 10 6 {dropped}
kernel {local} {lost} k<int>
section 2 1
section 3 1
section 0 5 outer
section 0 3 inner
section 0 9 straddle
section 1 7 send
section 1 8 wake
launch 0 0 500
"""


def head(rank=0, dropped=0, local=0):
    return HEAD.format(rank=rank, dropped=dropped, local=local, lost=int(dropped > 0))


# outer, 100 to 600, holds two inner spans, a mark and a pause of 50. straddle begins inside it and ends after it.
NESTED = """
warp 0 0 0 0
spans 3 150 100 -1 2 120
spans 5 400 0 -1 1 0
spans 1 420 50 -1 1 0
spans 2 100 500 -1 1 0
spans 4 550 150 -1 1 0
spans 0 0 1000 -1 1 0
"""

TWO_LAUNCHES = """
warp 0 0 0 1 producer
spans 3 0 100 7 2 100
spans 0 0 400 -1 1 0
launch 1 1000 2500
warp 3 1 2 6 consumer
spans 3 2000 200 7 1 0
spans 3 2200 240 9 1 0
spans 0 2000 1000 -1 1 0
"""

# Value 1 wakes two warps of its block, value 2 only a warp of another block, and value 3 was never sent.
MARKS = """
warp 0 0 0 0
spans 5 100 0 1 1 0
spans 5 120 0 2 1 0
warp 0 1 0 1
spans 6 200 0 1 1 0
spans 6 210 0 3 1 0
warp 0 2 0 2
spans 6 300 0 1 1 0
warp 1 0 5 0
spans 6 920 0 2 1 0
"""


class Statistics(CliTest):
    def test_percentiles_are_nearest_rank_in_cycles_and_time(self):
        spans = "".join(f"spans 3 {300 * n} {100 + n} -1 1 0\n" for n in range(1, 101))
        file = self.recording(head() + "warp 0 0 0 0\n" + spans)
        inner = self.sections(file, "--percentiles", "2.5,25")["inner"]
        expected = {"min": 101, "mean": 150.5, "p2.5": 103, "p25": 125, "p50": 150, "p90": 190, "p99": 199}
        self.assertEqual(inner["cycles"], {**expected, "p999": 200, "max": 200, "sum": 15050})
        self.assertEqual((inner["ns"]["min"], inner["ns"]["sum"]), (50.5, 7525))
        self.assertEqual(inner["buckets"][0], [101, 101, 1])

    def test_self_times_and_the_uncovered_share_add_up_to_the_lifetime(self):
        report = self.report(self.recording(head() + NESTED))
        rows = [(s["section"], s["kind"], s["parent"], s["share"], s["self"]["cycles"]) for s in report["sections"]]
        expected = [
            ("outer", "span", None, 0.5, 250),
            ("inner", "span", "outer", 0.2, 200),
            ("send", "mark", "outer", 0, 0),
            ("straddle", "span", None, 0.15, 150),
        ]
        self.assertEqual(rows, expected)
        self.assertEqual((report["spans"], report["kernels"][0]["uncovered_share"]), (5, 0.4))

    def test_subtraction_takes_off_the_floor_and_every_marker_inside(self):
        file = self.recording(head() + NESTED)
        sums = {name: s["cycles"]["sum"] for name, s in self.sections(file, "--subtract-overhead").items()}
        outer = 500 - 20 - 2 * 30 - 6 - 50 - 15
        self.assertEqual(sums, {"outer": outer, "inner": 160, "send": 0, "straddle": 150 - 20 - 15})
        self.assertEqual(self.sections(file, "--subtract-overhead", "-s", "outer")["outer"]["ns"]["sum"], outer / 2)

    def test_subtraction_stops_at_zero_and_needs_a_floor(self):
        file = self.recording(head() + "warp 0 0 0 0\nspans 3 0 15 -1 1 0")
        self.assertEqual(self.sections(file, "--subtract-overhead")["inner"]["cycles"]["max"], 0)
        self.refused(["report", "--subtract-overhead", self.write("section,cycles\na,5")], "empty section")

    def test_a_large_recording_gives_exact_self_time_on_request(self):
        file = self.recording(head() + "warp 0 0 0 0\nspans 3 10 30 -1 2000000 50\nspans 2 0 100000000 -1 1 0")
        self.assertIsNone(self.sections(file)["outer"]["self"])
        self.assertEqual(self.sections(file, "--self")["outer"]["self"]["cycles"], 40_000_000)

    def test_a_median_at_the_floor_draws_a_warning_with_the_remedy(self):
        file = self.recording(head() + "warp 0 0 0 0\nspans 3 0 22 -1 3 50\nspans 2 200 30 -1 3 50")
        (warning,) = self.report(file)["warnings"]
        self.assertEqual(warning["code"], "at_floor")
        self.assertRegex(warning["message"], "'inner'.*WCLK_END_AFTER.*WCLK_PIN")

    def test_every_format_shows_drops_and_flags_the_sections(self):
        file = self.recording(head(dropped=1234, local=48) + NESTED)
        text = self.cli("report", file).stdout
        for phrase in ("1,234 dropped", "outer !", "48 bytes of local memory", "2,000 MHz", "±48 ns", "test.cu:5"):
            self.assertIn(phrase, text)
        report = self.report(file)
        self.assertEqual((report["dropped"], report["sections"][0]["lost_spans"]), (1234, True))
        row = next(csv.DictReader(io.StringIO(self.cli("report", "-f", "csv", file).stdout)))
        self.assertEqual((row["run_dropped"], row["lost_spans"], row["p50_cycles"]), ("1234", "1", "500"))

    def test_binned_lifetimes_that_often_end_with_the_first_lane_draw_a_warning(self):
        for partial, codes in (1, []), (2, ["first_lanes"]):
            script = "record 1 1\ndevice 0 20 10 6 0\nkernel 0 0 k\nsection 2 1\nlaunch 0 -1 -1 0 1 100\n" + "".join(
                f"warp {n} 0 0 0\nspans 0 0 900 {-4 if n < partial else -1} 1 0\n" for n in range(100)
            )
            warnings = self.report(self.recording(script))["warnings"]
            self.assertEqual([it["code"] for it in warnings if it["code"] == "first_lanes"], codes)

    def test_ambiguous_calls_are_one_warning_that_follows_the_filter(self):
        def script(assumed):
            return "device 0 20 10 6 0\n" + "".join(
                f"kernel 0 0 k{n}\nassumed {bits}\nsection 2 1\nlaunch {n} 0 900\nwarp 0 0 0 0\nspans {n} 0 900 -1 1 0\n"
                for n, bits in enumerate(assumed)
            )

        def messages(*arguments):
            warnings = json.loads(self.cli(*arguments, "-f", "json").stdout)["warnings"]
            return [warning["message"] for warning in warnings if warning["code"] == "ambiguous_calls"]

        file = self.recording(script([0] + [1] * 20 + [2]))
        (message,) = messages("report", file)
        self.assertRegex(message, "^k1, k2, k3, k4 and 16 more: .* as one call.* k21: .* as replays")
        flags = {kernel["kernel"]: kernel["ambiguous_calls"] for kernel in self.report(file)["kernels"]}
        self.assertEqual(flags, {f"k{n}": n > 0 for n in range(22)})
        for verb in (["report", file], ["sched", file], ["diff", file, file]):
            self.assertEqual(messages(*verb, "-k", "k0"), [])
            self.assertRegex(messages(*verb, "-k", "k20")[0], "^(before: )?k20: [^:]* as one call[^:]*$")
        self.assertNotIn("k1", self.cli("export", "-f", "csv", file, "-k", "k20").stderr)
        self.cli("merge", file, self.recording(script([0, 4]), "other.wclk"), "-o", "both.wclk")
        self.assertRegex(messages("report", "both.wclk", "-k", "k1")[0], "as one call.* k1: .* had been closed")

    def test_a_cut_recording_warns(self):
        whole = (self.folder / self.recording(head() + NESTED)).read_bytes()
        report = self.report(self.write(whole[:-3], "cut.wclk"))
        self.assertEqual((report["spans"], len(report["warnings"])), (5, 1))


class Slices(CliTest):
    def test_filters_pick_spans_and_shares_follow_them(self):
        file = self.recording(head() + TWO_LAUNCHES)
        for option, value in (("--launch", "1-"), ("--sm", "1-2"), ("--block", "3,9"), ("--warp", "1")):
            inner = self.sections(file, option, value, "-k", "k<*", "-s", "in*")["inner"]
            self.assertEqual((inner["count"], inner["share"]), (2, 0.44))
        self.refused(["report", file, "--sm", "7"], "no span passes")
        self.refused(["report", file, "-s", "innre"], "Did you mean 'inner'?")

    def test_each_key_groups_by_its_own_field(self):
        file = self.recording(head(rank=4) + TWO_LAUNCHES)
        expected = {
            "role": {"producer": 200, "consumer": 440},
            "sm": {0: 200, 2: 440},
            "scheduler": {1: 200, 2: 440},
            "block": {0: 200, 3: 440},
            "warp": {0: 200, 1: 440},
            "launch": {0: 200, 1: 440},
            "iteration": {0: 300, 1: 340},
            "value": {7: 400, 9: 240},
            "device": {0: 640},
            "rank": {4: 640},
        }
        for key, sums in expected.items():
            groups = self.sections(file, "--by", key)["inner"]["groups"]
            self.assertEqual({group[key]: group["cycles"]["sum"] for group in groups}, sums)
        self.assertEqual([g["share"] for g in self.sections(file, "--by", "sm")["inner"]["groups"]], [0.5, 0.44])
        self.assertIn("slowest: consumer", self.cli("report", file, "--by", "role").stdout)

    def test_outliers_and_the_kernel_table_say_who_and_when(self):
        report = self.report(self.recording(head() + TWO_LAUNCHES), "--outliers", "1")
        found = [[o[key] for key in ("cycles", "launch", "block", "warp", "sm", "at_ns")] for o in report["outliers"]]
        self.assertEqual(found, [[240, 1, 3, 1, 2, 1100]])
        self.assertEqual(report["kernels"][0]["ns"], {"min": 500, "mean": 1000, "max": 1500, "sum": 2000})

    def test_sort_puts_the_largest_first(self):
        file = self.recording(head() + NESTED)
        self.assertEqual(list(self.sections(file, "--sort", "max")), ["outer", "straddle", "inner", "send"])

    def test_between_pairs_by_block_and_value_and_counts_the_rest(self):
        file = self.recording(head() + MARKS)
        report = self.report("--between", "send", "wake", file)
        self.assertEqual(report["between"], {"pairs": 2, "unpaired_from": 1, "unpaired_to": 2})
        self.assertEqual(report["sections"][0]["buckets"], [[100, 100, 1], [200, 200, 1]])

    def test_between_across_blocks_uses_the_timeline(self):
        (row,) = self.report(self.recording(head() + MARKS), "--between", "send", "wake", "--across-blocks")["sections"]
        self.assertEqual((row["count"], row["cycles"], row["ns"]["max"]), (3, None, 400))

    def test_between_marks_far_apart_follows_a_change_of_the_clock(self):
        script = "clock 0 200000\nwarp 0 0 0 0\nspans 5 0 0 1 1 0\nspans 6 1000000 0 1 1 0"
        (row,) = self.report(self.recording(head() + script), "--between", "send", "wake")["sections"]
        self.assertEqual((row["cycles"]["max"], row["ns"]["max"]), (1000000, 600000))

    def test_a_rank_with_a_slow_clock_is_the_straggler(self):
        file = self.write("section,rank,cycles,ns\nwork,0,1000,500\nwork,1,1000,700\nwork,2,1010,505\n")
        groups = self.sections(file, "--by", "rank", "--sort", "mean")["work"]["groups"]
        self.assertEqual([(group["rank"], group["slowest"]) for group in groups], [(1, True), (2, False), (0, False)])
        text = self.cli("report", file, "--by", "rank").stdout
        self.assertIn("slowest: rank 1, at 1.23 times", text)
        self.assertRegex(text, r"rank 1 .*\n.* time +700 ns")

    def test_a_merge_reports_the_same_as_its_inputs(self):
        files = [self.recording(head(0) + NESTED, "a"), self.recording(head(1) + TWO_LAUNCHES, "b")]
        files.append(self.write("section,cycles\nx,5"))
        self.cli("merge", *files, "-o", "all")
        self.assertEqual(self.report("all", "--by", "rank"), self.report(*files, "--by", "rank"))
        self.assertEqual(self.sections("all")["inner"]["count"], 6)


def statistics(report):
    """What histograms can give of each section and group, by name."""

    def pick(stats):
        return {key: stats.get(key) for key in ("rank", "device", "slowest", "count", "share", "cycles", "ns", "buckets")}

    return {s["section"]: [pick(s), *map(pick, s.get("groups", []))] for s in report["sections"]}


class Histograms(CliTest):
    def binned(self, file):
        self.cli("merge", file, "--histograms-only", "-o", file + ".bins")
        return file + ".bins"

    def test_histograms_alone_or_mixed_report_what_the_spans_do(self):
        a, b = self.recording(head(0) + NESTED, "a"), self.recording(head(1) + TWO_LAUNCHES, "b")
        inputs = [[self.binned(a), self.binned(b)], [a, self.binned(b)]]
        self.cli("merge", *inputs[1], "-o", "mixed")
        self.cli("merge", *inputs[1], "--histograms-only", "-o", "small")
        for options in ([], ["--by", "rank"], ["--by", "device", "-k", "k*", "-s", "in*"]):
            whole = self.report(a, b, "--launch", "0-", *options)  # the filter makes it count the spans themselves
            for files in (*inputs, ["mixed"], ["small"]):
                report = self.report(*files, *options)
                self.assertEqual(statistics(report), statistics(whole))
                self.assertEqual(report["kernels"][0]["ns"], whole["kernels"][0]["ns"])
                self.assertEqual({(s["self"], s["parent"]) for s in report["sections"]}, {(None, None)})
        self.assertEqual([self.report(file)["binned"] for file in (a, "mixed", "small")], [0, 4, 9])

    def test_what_needs_single_spans_says_why_it_cannot(self):
        file = self.recording(head() + NESTED + MARKS)
        needs = ["--sm 0", "--launch 0", "--by warp", "--outliers 1", "--self", "--between send wake"]
        for files in ([self.binned(file)], [file, self.binned(file)]):
            for options in needs:
                self.refused(["report", *files, *options.split()], "needs single spans", "only in histograms")
            self.refused(["report", *files, "--subtract-overhead"], "markers inside it")

    def test_sections_that_have_their_spans_answer_beside_those_that_do_not(self):
        for choice in (["-k", "ring*"], ["-s", "inner"]):
            groups = self.sections(FIXTURE, *choice, "--by", "sm", "--subtract-overhead")["inner"]["groups"]
            self.assertEqual({group["sm"]: group["cycles"]["sum"] for group in groups}, {9: 80, 10: 81})
        marks = self.recording(head() + MARKS)
        self.assertEqual(self.report(FIXTURE, marks, "--between", "send", "wake")["between"]["pairs"], 2)
        self.refused(["report", FIXTURE, "-s", "step", "--by", "sm"], "'step' in bins")

    def test_a_section_with_spans_is_refused_if_its_kernels_lifetimes_are_partly_binned(self):
        files = [self.recording(head() + NESTED, "a"), self.binned(self.recording(head() + TWO_LAUNCHES, "b"))]
        self.refused(["report", *files, "-s", "outer", "--by", "sm"], "some warps' lifetimes in k<int>")

    def test_by_rank_names_the_straggler_among_more_files_than_may_be_open(self):
        scripts = [head(rank) + f"warp 0 0 0 0\nspans 3 0 {300 if rank == 17 else 100} -1 5 400" for rank in range(40)]
        files = [self.recording(script, f"rank{rank}") for rank, script in enumerate(scripts)]
        few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))}
        self.cli("merge", *files, "--histograms-only", "-o", "job", **few)
        for inputs in (files, ["job"]):
            self.assertIn("slowest: rank 17, at 2.86 times", self.cli("report", *inputs, "--by", "rank", **few).stdout)


class Fixture(CliTest):
    def expect_at_least(self, got, want, path=""):
        """Later versions may add keys, and reword messages."""
        if isinstance(want, dict):
            for key in want.keys() - {"message"}:
                self.expect_at_least(got[key], want[key], f"{path}.{key}")
        elif isinstance(want, list):
            self.assertEqual(len(got), len(want), path)
            for index, item in enumerate(want):
                self.expect_at_least(got[index], item, f"{path}[{index}]")
        else:
            self.assertEqual(got, want, path)

    def test_a_recording_of_version_1_and_its_merge_report_what_it_always_has(self):
        for fixture, verb in (FIXTURE, ["report"]), (LATER_FIXTURE, ["report"]), (SNAPSHOT_FIXTURE, ["where", "-a"]):
            self.cli("merge", fixture, "-o", "copy")
            for file in (fixture, "copy"):
                got = json.loads(self.cli(*verb, file, "-f", "json").stdout)
                self.expect_at_least(got, json.loads(fixture.with_suffix(".json").read_text()))

    def test_a_recording_on_a_pipe_is_called_one(self):
        with FIXTURE.open("rb") as file:
            self.assertIn("is a recording", self.cli("report", "-", status=2, stdin=file).stderr)

    def test_text_and_csv_say_what_was_sampled_and_what_is_missing(self):
        sample = "kernels named ring* or bins; launches after the first 5; at most 100 launches; warps 0,4-7 of each "
        sample += "block; a sample of 1 in 16"
        text = self.cli("report", FIXTURE).stdout
        for phrase in (sample, "kernel (in the sample)", "may be missing from 5 warps", "20 only in histo"):
            self.assertIn(phrase, text)
        for options in ([], ["--outliers", "1", "-k", "ring*"]):
            row = next(csv.DictReader(io.StringIO(self.cli("report", "-f", "csv", FIXTURE, *options).stdout)))
            self.assertEqual((row["run_sample"], row["run_broken_promises"], row["run_dropped"]), (sample, "5", "29"))
        whole = self.recording(head() + NESTED)
        self.assertIsNone(self.report(whole)["sample"])
        self.assertEqual(self.report(FIXTURE, whole)["sample"], sample + " (in 1 of 2 processes)")


class Terminal(CliTest):
    def test_narrow_modes_and_one_far_outlier_each_get_a_bar(self):
        values = [30] * 3000 + [38] * 2000 + list(range(600, 1000)) * 5 + [5_000_000]
        text = self.cli("report", self.write("section,cycles\n" + "".join(f"a,{v}\n" for v in values))).stdout
        self.assertRegex(text, r" 30 +█+ +3,000 .*\n +⋮\n +38 +█+\S* +2,000 .*\n +⋮\n +600 ")
        self.assertRegex(text, r"⋮\n +5,000,000 +▏ +1 ")
        self.assertLessEqual(max(map(len, text.splitlines())), 120)

    def test_colour_is_for_terminals_that_want_it(self):
        file = self.write("section,cycles\na,5")
        self.assertNotIn("\033", self.cli("report", file).stdout)
        for refusal, coloured in (("", True), ("1", False)):
            ours, theirs = pty.openpty()
            environment = {**os.environ, "TERM": "xterm", "NO_COLOR": refusal}
            subprocess.run([WARPCLOCK, "report", file], cwd=self.folder, stdout=theirs, env=environment, check=True)
            self.assertEqual(b"\033[" in os.read(ours, 4096), coloured)
            os.close(ours)
            os.close(theirs)
