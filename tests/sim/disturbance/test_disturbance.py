"""`record --baseline`, and what a report says of the markers' effect."""

import csv
import json
import subprocess

from harness import WARPCLOCK
from simulated import SimTest, program, recorded

RESOURCES = "registers", "local_bytes", "blocks_per_sm"


class Disturbance(SimTest):
    def record(self, scene, *options, build="disturbance", status=0):
        command = recorded(program(build, scene), *options)
        ended = subprocess.run(command, cwd=self.folder, input="x", capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(ended.returncode, status, ended.stderr)
        return ended

    def against_baseline(self, scene, *options):
        return self.record(scene, "--baseline", *program("undisturbed"), *options)

    def shown(self, form="text"):
        return self.run_to_end([WARPCLOCK, "report", "record.wclk", "--format", form]).stdout

    def kernel(self, name):
        return next(kernel for kernel in json.loads(self.shown("json"))["kernels"] if kernel["kernel"] == name)

    def warned(self, code):
        return [warning["message"] for warning in json.loads(self.shown("json"))["warnings"] if warning["code"] == code]

    def test_every_format_gives_the_change(self):
        self.assertIn("times as slow", self.against_baseline("three_calls").stderr)
        kernel = self.kernel("slowed")
        self.assertEqual([kernel[key] for key in RESOURCES], [64, 24, 16])
        self.assertEqual([kernel["baseline"][key] for key in (*RESOURCES, "calls")], [32, 0, 32, 3])
        self.assertGreaterEqual(kernel["baseline"]["ns"], 2e6)
        self.assertGreaterEqual(kernel["slowdown"] * kernel["baseline"]["ns"], 199e6)
        self.assertRegex(self.warned("disturbed")[0], "slowed: .* 24 bytes of spills .* from 32 to 16.*-DWCLK_LEAN")
        self.assertIn("registers 32 to 64 · local bytes 0 to 24 · blocks an SM 32 to 16", self.shown())
        self.assertNotIn("cold call", self.shown())
        self.assertIn("registers, unmarked", self.shown("markdown"))
        (row,) = csv.DictReader(self.shown("csv").splitlines())
        self.assertEqual((row["build_registers"], row["build_baseline_registers"]), ("64", "32"))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["record.wclk"])

    def test_input_and_output_are_the_marked_runs_and_only_recorded_launches_are_compared(self):
        ended = self.against_baseline("three_calls", "--launches", "1")
        self.assertEqual(ended.stdout, "read x\n")
        self.assertIn("read -", ended.stderr)
        self.assertEqual(self.kernel("slowed")["baseline"]["calls"], 1)

    def test_a_baseline_that_is_of_no_use_costs_no_older_file(self):
        (self.folder / "record.wclk").write_text("older")
        for baseline, status, cause in (
            (program("disturbance")[0], 2, "it has markers"),
            ("true", 2, "gave no time"),
            ("./missing", 127, "cannot run"),
        ):
            self.assertIn(cause, self.record("in_a_functor", "--baseline", baseline, status=status).stderr)
            self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["older"])

    def test_a_kernel_that_the_baseline_lacks_is_named(self):
        self.against_baseline("one_more_when_marked")
        self.assertIsNone(self.kernel("slowed")["slowdown"])
        self.assertIsNotNone(self.kernel("quick")["slowdown"])
        self.assertEqual([message.split()[0] for message in self.warned("no_baseline")], ["slowed"])

    def test_without_a_baseline_a_functor_has_its_wrappers_resources_and_a_line_says_how_to_get_more(self):
        self.record("in_a_functor")
        kernel = self.kernel("functor::operator()")
        self.assertEqual([kernel[key] for key in (*RESOURCES, "slowdown", "baseline")], [64, 24, 16, None, None])
        self.assertIn("record --baseline", self.shown())

    def test_resources_are_withheld_where_either_of_two_kernels_may_have_run_it(self):
        self.record("in_either_of_two")
        self.assertIsNone(self.kernel("functor::operator()")["registers"])

    def test_failed_launches_are_named(self):
        self.record("too_many_registers")
        registers, grid = self.warned("launch_failed")
        self.assertRegex(registers, r"slowed\(\) needs 2000 registers.*__launch_bounds__\(64\)")
        self.assertIn("left()", grid)
        self.assertNotIn("__launch_bounds__", grid)

    def test_a_debug_build_has_no_floor_and_no_costs(self):
        self.record("in_a_functor", build="debug_disturbance")
        report = json.loads(self.shown("json"))
        self.assertEqual({row["floor_cycles"] for row in report["devices"] + report["sections"]}, {None})
        self.assertEqual({kernel["marker_share"] for kernel in report["kernels"]}, {None})
        self.assertEqual(len(self.warned("debug_build")), 2)
        self.assertIn("no floor is known", self.shown())
        refused = self.run_to_end([WARPCLOCK, "report", "record.wclk", "--subtract-overhead"], status=2)
        self.assertIn("-G", refused.stderr)
