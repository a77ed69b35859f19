"""What a report says of the markers' own effect, on synthetic recordings."""

import csv

from harness import CliTest
from test_report import NESTED, head

# An unmarked kernel of 1,000 ns, 24 registers, no local memory and 4 blocks an SM. The marked one has 32 registers.
BASELINE = "baseline 1000 {ns} 24 0 4 {blocks}\n"
LIFETIMES = """
device -1 6 20 20 0
kernel 8 0 work
twin 0 0
baseline {times} 24 0 4 4
section 2 1 work
launch 0 0 500 0 1 1
warp 0 0 0 0
spans 0 0 1000 -1 1 0
"""


class Markers(CliTest):
    def test_the_markers_row_and_the_rest_add_up_to_the_time_outside_sections(self):
        file = self.recording(head() + NESTED)
        (kernel,) = self.report(file)["kernels"]
        four_spans, mark, pause = 4 * 30, 6, 50
        self.assertAlmostEqual(kernel["marker_share"], (four_spans + mark + pause) / 1000)
        self.assertEqual((kernel["uncovered_share"], kernel["uncovered_marker_share"]), (0.4, 0.01))
        self.assertRegex(
            self.cli("report", file).stdout,
            r"(?s)at least 17\.6% of warp time \(1\.0% outside sections\).*record --baseline"
            r".*\(markers\) +1\.0%\n +\(in no section\) +39\.0%",
        )

    def test_a_run_fits_lean_unless_a_warp_has_too_many_spans_or_was_split(self):
        for value, count, fits in (-1, 96, True), (-1, 97, False), (-3, 2, False):
            file = self.recording(head() + f"warp 0 0 0 0\nspans 3 0 30 {value} {count} 50\nspans 0 0 9000 -1 1 0")
            self.assertEqual(self.report(file)["kernels"][0]["fits_lean"], fits)
            self.assertEqual("-DWCLK_LEAN" in self.cli("report", file).stdout, fits)

    def test_a_partial_lifetime_does_not_fit_lean(self):
        file = self.recording(head() + "warp 0 0 0 0\nspans 3 0 30 -1 2 50\nspans 0 0 9000 -4 1 0")
        self.assertFalse(self.report(file)["kernels"][0]["fits_lean"])

    def test_subtraction_gives_a_range_only_where_there_are_markers_inside(self):
        file = self.recording(head() + NESTED)
        sections = self.sections(file, "--subtract-overhead")
        self.assertEqual(sections["outer"]["upper"]["cycles"]["p50"], 500 - 20)
        self.assertIsNone(sections["inner"]["upper"])
        self.assertRegex(self.cli("report", file, "--subtract-overhead").stdout, r"cycles ≥ +349 .*\n +cycles ≤ +480 ")
        rows = csv.DictReader(self.cli("report", file, "--subtract-overhead", "-f", "csv").stdout.splitlines())
        self.assertEqual({row["section"]: row["upper_p50_cycles"] for row in rows}["outer"], "480")
        markdown = ["report", file, "--subtract-overhead", "-f", "markdown"]
        self.assertIn("lower ends", self.cli(*markdown).stdout)
        self.assertNotIn("lower ends", self.cli(*markdown, "-s", "inner").stdout)

    def test_the_warning_comes_above_a_tenth_more_time_at_any_spill_and_at_lost_occupancy(self):
        for ns, local, blocks, phrase in (
            (1100, 0, 4, None),
            (1101, 0, 4, "10.1% slower"),
            (1000, 8, 4, "8 bytes"),
            (900, 0, 3, "from 4 to 3"),
        ):
            script = head(local=local) + BASELINE.format(ns=ns, blocks=blocks) + NESTED
            report = self.report(self.recording(script))
            self.assertEqual(report["kernels"][0]["slowdown"], ns / 1000)
            messages = [warning["message"] for warning in report["warnings"] if warning["code"] == "disturbed"]
            self.assertEqual([phrase in message for message in messages], [True] if phrase else [])

    def test_a_baseline_with_no_time_still_shows_spills_and_outlasts_a_file_with_none(self):
        file = self.recording(head(0, local=8) + "baseline 0 0 24 0 4 4\n" + NESTED, "0.wclk")
        other = self.recording(head(1) + NESTED, "1.wclk")
        for files in (file, other), (other, file):
            (kernel,) = self.report(*files)["kernels"]
            self.assertEqual((kernel["slowdown"], kernel["baseline"]["ns"], kernel["baseline"]["registers"]), (None, None, 24))
        shown = self.cli("report", file)
        self.assertIn("! markers' slowdown not measured · registers 24 to 32 · local bytes 0 to 8", shown.stdout)
        self.assertIn("the markers added 8 bytes of spills a thread. Its sections", shown.stderr)

    def test_lifetimes_alone_get_no_advice_on_sections_and_no_share(self):
        for times, suggests_sampling in ("1000 1400", True), ("0 0", False):
            file = self.recording(LIFETIMES.format(times=times))
            report = self.report(file)
            messages = {warning["code"]: warning["message"] for warning in report["warnings"]}
            self.assertIsNone(report["kernels"][0]["marker_share"])
            self.assertNotIn("sections", messages["disturbed"])
            self.assertEqual("--sample" in messages["disturbed"], suggests_sampling)
            self.assertIn("`sched`", messages["no_spans"])
            self.assertIn("only lifetimes, of 1 warp in 1 launch", self.cli("report", file).stdout)

    def test_lifetimes_alone_pass_filters(self):
        file = self.recording(LIFETIMES.format(times="0 0"))
        for verb in "report", "export":
            self.assertIn("`sched`", self.cli(verb, file, "-f", "csv", "--launch", "0").stderr)
            self.assertIn("no span passes", self.cli(verb, file, "-f", "csv", "--launch", "9", status=2).stderr)

    def test_unrecorded_calls_are_told_and_add_up_over_files_but_not_within_one(self):
        script = NESTED + "twin 2 0\nlaunch 1 600 900\ntwin 4 0\nlaunch 2 900 990\n"
        files = [self.recording(head(rank) + script + end, f"{rank}.wclk") for rank, end in enumerate(["", "kill 9"])]
        self.assertEqual(self.report(*files)["kernels"][0]["unrecorded_calls"], 8)
        text = self.cli("report", files[0]).stdout
        self.assertIn("4 more calls ran without markers", text)
        self.assertNotIn("-DWCLK_", text)
        self.assertIn("unrecorded calls", self.cli("report", files[0], "-f", "markdown").stdout)

    def test_each_launch_of_a_twin_has_the_cost_of_its_own_markers_taken_off(self):
        script = head() + "twin 0 0\n" + NESTED + "twin 0 1\nlaunch 1 600 900\n" + NESTED
        outer = self.sections(self.recording(script), "--subtract-overhead")["outer"]["cycles"]
        self.assertEqual((outer["min"], outer["max"]), (349, 380))

    def test_a_kernel_with_no_section_still_shows_its_change(self):
        file = self.recording(head() + BASELINE.format(ns=1050, blocks=4) + "warp 0 0 0 0\nspans 0 0 1000 -1 1 0")
        text = self.cli("report", file).stdout
        self.assertIn("5.0% slower (1.00 µs to 1.05 µs, in one cold call) · registers 24 to 32", text)
