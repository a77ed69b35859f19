"""check.py WARPCLOCK PROGRAM: holds what the machine code says of sections against the cycles that they read."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest

WARPCLOCK, PROGRAM = sys.argv[1:3]
CODES = {"loads_in_flight", "moved_work", "maybe_moved_work", "split_wgmma", "at_floor", "unexplained"}
EXPECTED = {
    ("loads_in_flight", "hasty", "fetch"),
    ("loads_in_flight", "many_loads", "fetch"),
    ("moved_work", "sunk", "math"),
    ("at_floor", "sunk", "math"),
    ("moved_work", "half_sunk", "work"),
}


class Run:
    def __init__(self, blocks, threads, environment=None):
        with tempfile.TemporaryDirectory() as folder:

            def run(*arguments):
                return subprocess.run(
                    [WARPCLOCK, *arguments], cwd=folder, env=environment, capture_output=True, text=True, check=False
                )

            self.record = run("record", "--", PROGRAM, str(blocks), str(threads))
            assert self.record.returncode == 0, self.record.stderr
            self.report = json.loads(run("report", "warpclock.wclk", "--format", "json").stdout)
            self.explain = run("explain", "warpclock.wclk", "--format", "json")

    def cycles(self, kernel, section):
        (row,) = (it for it in self.report["sections"] if (it["kernel"], it["section"]) == (kernel, section))
        return row["cycles"]["p50"]

    def warnings(self):
        """The section that only waits for a value is rightly at the floor if the value has come."""
        found = ((it["code"], it["message"]) for it in self.report["warnings"] if it["code"] in CODES)
        named = {(code, message.split(":")[0], message.split("'")[1]) for code, message in found}
        return named - {("at_floor", "epilogue", "only waits")}


class Explain(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.lone = Run(1, 32)

    def test_every_section_that_ran_is_explained(self):
        def names(document):
            return {(it["kernel"], it["section"]) for it in document["sections"]}

        self.assertEqual(names(json.loads(self.lone.explain.stdout)), names(self.lone.report) - {("assorted", "mark")})

    def test_a_lone_warp_and_a_full_gpu_draw_the_same_warnings(self):
        self.assertEqual(self.lone.warnings(), EXPECTED)
        self.assertEqual(Run(1056, 256).warnings(), EXPECTED)

    def test_a_section_that_leaves_its_loads_in_flight_does_read_short(self):
        self.assertLess(self.lone.cycles("hasty", "fetch") + 100, self.lone.cycles("awaited", "fetch"))

    def test_moved_work_is_counted_where_the_warning_says(self):
        least_cycles = 80 * 4
        self.assertLess(self.lone.cycles("sunk", "math"), 40)
        self.assertGreater(self.lone.cycles("sunk", "keep"), least_cycles)
        self.assertGreater(self.lone.cycles("half_sunk", "keep"), least_cycles)

    def test_without_nvdisasm_record_says_so_once_and_keeps_the_spans(self):
        with tempfile.TemporaryDirectory() as empty:
            run = Run(1, 32, {**os.environ, "PATH": empty, "CUDA_HOME": empty})
        self.assertEqual(run.record.stderr.count("nvdisasm"), 1, run.record.stderr)
        self.assertEqual(run.report["spans"], self.lone.report["spans"])
        self.assertEqual(run.explain.returncode, 2)


if subprocess.run([PROGRAM], check=False).returncode == 77:
    print("SKIP: there is no GPU")
    sys.exit(77)
if not shutil.which("nvdisasm", path=f"{os.environ['PATH']}:{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/bin"):
    print("SKIP: nvdisasm is not installed")
    sys.exit(77)
unittest.main(argv=sys.argv[:1])
