"""Shares, values, groups of several keys, roles and blocks' coordinates."""

import csv
import io
import json
from pathlib import Path

from harness import CliTest

LIFETIME, OUTER, INNER = range(3)
MIXED, SPLIT = -2, -3
HEAD = "device 0 8 30 30 0\nkernel 0 0 k\nsection 2 1 (warp lifetime)\nsection 0 2 outer\nsection 0 3 inner\n"
LAUNCH = "launch 0 0 1\n"


def span(section, start, end, value=-1):
    return f"spans {section} {start} {end - start} {value} 1 0\n"


def warp(*spans, life=40000, block=0, number=0, role=""):
    return f"warp {block} {number} 0 0 {role}\n" + "".join(spans) + span(LIFETIME, 0, life)


ONE_BY_ONE = HEAD + LAUNCH + warp(*[span(OUTER, 100, 100 + 1000 * n) for n in range(1, 33)])
RECURSION = HEAD + LAUNCH + warp(*[span(OUTER, 1000 * n, 30000 - 1000 * n) for n in reversed(range(10))])


class Shares(CliTest):
    def test_a_cycle_counts_once_however_the_recording_is_read(self):
        for script, share, split in ((ONE_BY_ONE, 0.8, 1), (RECURSION, 0.75, 0)):
            whole = self.recording(script)
            self.cli("merge", whole, "--histograms-only", "-o", "bins.wclk")
            self.cli("merge", "bins.wclk", "-o", "again.wclk")
            killed = self.recording(script + "kill 9\n", "killed.wclk")
            paused = self.recording(script.replace(" 1 0\nspans", " 1 0\npause 0\nspans"), "paused.wclk")
            ways = [[whole], [whole, "--self"], [whole, "--by", "sm"], [whole, "--by", "value"], [paused]]
            ways += [[paused, "--sm", "0"], [killed], ["bins.wclk"], ["again.wclk", "--by", "rank"]]
            for arguments in ways:
                with self.subTest(arguments=arguments, split=split):
                    outer = self.sections(*arguments)["outer"]
                    for stats in [outer, *outer.get("groups", [])]:
                        self.assertAlmostEqual(stats["share"], share)
                        self.assertEqual(stats["split_share"], split)

    def test_recursion_around_many_batches_counts_once(self):
        calls = f"spans {OUTER} 1000 10 -1 20000 20\n"
        script = HEAD + LAUNCH + warp(span(OUTER, 0, 100), calls, span(OUTER, 900, 500800), life=1000000)
        self.assertAlmostEqual(self.sections(self.recording(script))["outer"]["share"], 0.5)

    def test_a_recording_whose_summary_knows_no_overlap_is_scanned_for_it(self):
        old = str(Path(__file__).parent / "fixtures/overlap_0.1.0.wclk")
        self.assertAlmostEqual(self.sections(old)["outer"]["share"], 0.8)
        self.assertAlmostEqual(self.sections(old, "--by", "rank")["outer"]["groups"][0]["share"], 0.8)
        self.cli("merge", old, "--histograms-only", "-o", "bins.wclk")
        report = self.report("bins.wclk")
        self.assertIsNone(report["sections"][0]["share"])
        self.assertIn("overlapping", [warning["code"] for warning in report["warnings"]])

    def test_subtraction_leaves_the_outermost_span(self):
        outer = self.sections(self.recording(RECURSION), "--subtract-overhead")["outer"]
        self.assertAlmostEqual(outer["share"], (30000 - 8 - 9 * 38) / (40000 - 10 * 38))

    def test_the_split_column_shows_only_where_warps_split(self):
        script = HEAD + LAUNCH + warp(span(OUTER, 0, 100, SPLIT), f"spans {OUTER} 200 100 -1 3 200\n")
        self.assertRegex(self.cli("report", self.recording(script)).stdout, r"split +count(.|\n)*outer.* 25\.0% +4 ")
        self.assertNotIn("split", self.cli("report", self.recording(RECURSION)).stdout)


TILES = warp(
    *[span(INNER, 10, 20), span(INNER, 30, 50), span(OUTER, 0, 100, 7)],
    *[span(INNER, 110, 150), span(INNER, 160, 165, 3), span(OUTER, 100, 200, 9)],
    *[span(INNER, 210, 260), span(OUTER, 200, 300, MIXED), span(INNER, 400, 460)],
    life=1000,
)


class Groups(CliTest):
    def groups(self, script, keys, *arguments):
        groups = self.sections(self.recording(script), *arguments)["inner"]["groups"]
        return [(*(group[key] for key in keys), group["cycles"]["sum"]) for group in groups]

    def test_a_span_with_no_value_takes_that_of_the_span_around_it(self):
        expected = [(3, False, 5), (7, False, 30), (9, False, 40), (None, True, 50), (None, False, 60)]
        for tiles in (TILES, TILES.replace(" 1 0\nspans", " 1 0\npause 0\nspans")):
            found = self.groups(HEAD + LAUNCH + tiles, ["value", "mixed"], "--by", "value", "--section", "inner")
            self.assertEqual(found, expected)

    def test_mixed_values_are_named_in_reports_and_exports(self):
        file = self.recording(HEAD + LAUNCH + TILES)
        self.assertIn("mixed values", self.cli("report", file, "--by", "value").stdout)
        rows = csv.DictReader(io.StringIO(self.cli("export", file, "-f", "csv", "-s", "outer").stdout))
        found = [(row["value"], row["mixed"]) for row in rows if row["kind"] == "span"]
        self.assertEqual(found, [("7", ""), ("9", ""), ("", "1")])
        events = json.loads(self.cli("export", file, "-f", "chrome").stdout)["traceEvents"]
        self.assertEqual([event["name"] for event in events if event.get("args", {}).get("mixed")], ["outer"])

    def test_iterations_start_again_within_a_span_on_request(self):
        script = HEAD + LAUNCH + TILES
        self.assertEqual(len(self.groups(script, [], "--by", "iteration")), 6)
        found = self.groups(script, ["iteration"], "--by", "iteration", "--within", "outer", "-s", "inner")
        self.assertEqual(found, [(0, 100), (1, 25), (None, 60)])
        self.refused(["report", "in.wclk", "--within", "outer"], "--by iteration")
        self.refused(["report", "in.wclk", "--by", "iteration", "--within", "outr"], "Did you mean 'outer'")

    def test_several_keys_make_a_group_of_each_combination(self):
        script = HEAD + LAUNCH + warp(span(INNER, 0, 10, 1), span(INNER, 10, 30, 2), life=100)
        script += warp(span(INNER, 0, 40, 1), number=1, life=50)
        for by in (["--by", "warp,value"], ["--by", "warp", "--by", "value", "--by", "warp"]):
            found = self.groups(script, ["warp", "value", "share"], *by)
            self.assertEqual(found, [(0, 1, 0.1, 10), (0, 2, 0.2, 20), (1, 1, 0.8, 40)])
        self.assertIn("warp 1, value 1", self.cli("report", "in.wclk", "--by", "warp,value").stdout)
        self.refused(["report", "in.wclk", "--by", "warp,valu"], "Did you mean value")


class Roles(CliTest):
    SCRIPT = HEAD + LAUNCH + warp(span(OUTER, 0, 50), life=100, role="producer")
    SCRIPT += warp(span(INNER, 0, 30), number=1, life=300, role="consumer") + warp(span(INNER, 0, 9), number=2)

    def test_every_verb_keeps_only_the_chosen_roles(self):
        file = self.recording(self.SCRIPT)
        shares = {name: row["share"] for name, row in self.sections(file, "--role", "cons*").items()}
        self.assertEqual(shares, {"inner": 0.1})
        rows = csv.DictReader(io.StringIO(self.cli("export", file, "-f", "csv", "--role", "producer").stdout))
        self.assertEqual([row["role"] for row in rows], ["producer"] * 2)
        warps = json.loads(self.cli("sched", file, "-f", "json", "--table", "warps", "--role", "consumer").stdout)
        self.assertEqual([row["warp"] for row in warps["warps"]], [1])
        compared = self.cli("diff", file, file, "--role", "producer").stdout
        self.assertIn("outer", compared)
        self.assertNotIn("inner", compared)
        for verb in ("report", "sched", "where"):
            self.refused([verb, file, "--role", "produce"], "Did you mean 'producer'")

    def test_a_warp_that_changes_role_lends_its_lifetime_to_each(self):
        first = "warp 0 0 0 0 first\n" + span(INNER, 0, 40) + "pause 0\n"
        file = self.recording(HEAD + LAUNCH + first + warp(span(INNER, 50, 60), life=100, role="second"))
        self.assertEqual(self.sections(file, "--role", "first")["inner"]["share"], 0.4)
        groups = self.sections(file, "--by", "role")["inner"]["groups"]
        self.assertEqual([group["share"] for group in groups], [0.4, 0.1])


class Blocks(CliTest):
    def test_a_block_is_shown_by_the_grid_of_its_own_launch(self):
        script = HEAD + "grid 4 3 2\n" + LAUNCH + warp(span(OUTER, 0, 90), block=21)
        file = self.recording(script)
        self.assertIn("block 21 (1, 2, 1)", self.cli("report", file, "--by", "block").stdout)
        self.assertIn("(1, 2, 1)", self.cli("sched", file, "--table", "blocks").stdout)
        file = self.recording(script + "grid 10 3 1\nlaunch 1 0 1\n" + warp(span(OUTER, 0, 80), block=21))
        found = [row["block_idx"] for row in self.report(file, "--outliers", "2")["outliers"]]
        self.assertEqual(found, [{"x": 1, "y": 2, "z": 1}, {"x": 1, "y": 2, "z": 0}])
        self.assertNotIn("block 21 (", self.cli("report", file, "--by", "block").stdout)
        self.assertIn("launch 1, block 21 (1, 2, 0)", self.cli("report", file, "--by", "launch,block").stdout)
