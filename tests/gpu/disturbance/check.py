"""check.py WARPCLOCK PREFIX: holds the report's figures of disturbance against those that CUDA gives the program."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest

WARPCLOCK, PREFIX = sys.argv[1:3]
RESOURCES = "registers", "local_bytes", "blocks_per_sm"


def cuda_figures(output):
    rows = (line.split() for line in output.splitlines())
    return {row[0]: dict(zip(("ns", *RESOURCES), map(int, row[1:]), strict=True)) for row in rows}


def record(command, *options):
    """Gives what the program printed, and the report of warpclock.wclk."""
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(command, cwd=folder, text=True)
        report = [WARPCLOCK, "report", "warpclock.wclk", "--format", "json", *options]
        return cuda_figures(output), json.loads(subprocess.check_output(report, cwd=folder))


def kernels(report):
    return {kernel["kernel"]: kernel for kernel in report["kernels"]}


def warnings(report, code):
    return " ".join(warning["message"] for warning in report["warnings"] if warning["code"] == code)


class Disturbance(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        command = [WARPCLOCK, "record", "--baseline", PREFIX + "unmarked", "--", PREFIX + "marked"]
        cls.marked, cls.report = record(command, "--subtract-overhead")

    def test_resources_are_cudas_on_both_sides(self):
        for name, expected in self.marked.items():
            kernel = kernels(self.report)[name]
            for key in RESOURCES:
                self.assertEqual((kernel[key], kernel["baseline"][key]), (expected[key], UNMARKED[name][key]), name)

    def test_the_slowdown_of_a_long_kernel_is_within_two_points_of_events(self):
        by_events = self.marked["outer_loop"]["ns"] / UNMARKED["outer_loop"]["ns"]
        self.assertAlmostEqual(kernels(self.report)["outer_loop"]["slowdown"], by_events, delta=0.02)

    def test_only_the_kernel_that_lost_its_unrolling_draws_the_warning(self):
        self.assertIn("inner_loop", warnings(self.report, "disturbed"))
        self.assertNotIn("outer_loop", warnings(self.report, "disturbed"))

    def test_a_launch_with_too_many_registers_is_named(self):
        self.assertRegex(warnings(self.report, "launch_failed"), r"too_wide.*__launch_bounds__\(1024\)")

    def test_a_launch_with_an_empty_grid_is_named(self):
        self.assertIn("without_blocks", warnings(self.report, "launch_failed"))

    def test_the_range_holds_the_time_of_a_loop_without_inner_markers(self):
        loops = {section["kernel"]: section for section in self.report["sections"] if section["section"] == "chase"}
        truth, ranged = loops["chase<false>"]["cycles"]["p50"], loops["chase<true>"]
        self.assertLess(ranged["cycles"]["p50"], truth)
        self.assertGreater(ranged["upper"]["cycles"]["p50"], 0.98 * truth)

    @unittest.skipUnless(shutil.which("nvdisasm"), "nvdisasm is not on the PATH")
    def test_the_time_between_adjacent_sections_is_the_markers(self):
        _, report = record([WARPCLOCK, "record", "--kernel", "all_in_sections", "--", PREFIX + "marked"])
        kernel = kernels(report)["all_in_sections"]
        self.assertGreater(kernel["uncovered_share"], 0.01)
        self.assertAlmostEqual(kernel["uncovered_marker_share"], kernel["uncovered_share"], delta=0.005)

    def test_lanes_that_work_on_after_the_last_span_are_not_the_markers(self):
        kernel = kernels(self.report)["outlasted<false, false>"]
        self.assertGreater(kernel["warp_cycles"], 1_000_000)
        self.assertLess(kernel["marker_share"], 0.01)

    def test_a_call_has_no_time_if_its_last_lanes_leave_by_a_ptx_exit(self):
        for is_nested in "false", "true":
            found = [kernels(self.report)[f"outlasted<{way}, {is_nested}>"] for way in ("false", "true")]
            self.assertEqual([kernel["timed_calls"] for kernel in found], [1, 0])

    def test_the_host_api_knows_registers_and_local_memory(self):
        figures, report = record([PREFIX + "api"])
        for name, expected in figures.items():
            for key in "registers", "local_bytes":
                self.assertEqual(kernels(report)[name][key], expected[key], name)

    def test_a_debug_build_has_no_floor(self):
        _, report = record([WARPCLOCK, "record", "--", PREFIX + "debug", "short"])
        self.assertIn("-G", warnings(report, "debug_build"))
        self.assertEqual([row["floor_cycles"] for row in report["devices"] + report["sections"]], [None, None])


if __name__ == "__main__":
    alone = subprocess.run([PREFIX + "unmarked"], stdout=subprocess.PIPE, text=True, check=False)
    if alone.returncode != 0:
        sys.exit(alone.returncode)
    UNMARKED = cuda_figures(alone.stdout)
    unittest.main(argv=sys.argv[:1])
