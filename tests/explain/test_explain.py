"""What `explain` and `report` find in the cubins of kernels.cu. The spans are made up; the machine code is nvcc's."""

import csv
import json
import shutil
import subprocess
import tempfile
from os import environ
from pathlib import Path

from browser import CHROMIUM, Browser
from harness import CliTest, require

SOURCE = Path(__file__).with_name("kernels.cu")
ON_EVERY_GPU = {
    ("loads_in_flight", "hasty", "fetch"),
    ("loads_in_flight", "many_loads", "fetch"),
    ("at_floor", "sunk", "math"),
    ("at_floor", "unrolled", "nothing"),
}
MOVED = {("moved_work", "sunk", "math"), ("moved_work", "half_sunk", "work")}
SPLIT = {("split_wgmma", "tensor", "split")}


def line_of(text):
    """The last line of kernels.cu that has this text."""
    return max(number for number, line in enumerate(SOURCE.read_text("utf-8").splitlines(), 1) if text in line)


def named(document):
    return {(it["code"], it["message"].split(":")[0], it["message"].split("'")[1]) for it in document["warnings"]}


class Compiled(CliTest):
    FLAGS = ("-arch=sm_90a", "-lineinfo")

    @classmethod
    def setUpClass(cls):
        nvcc = require(shutil.which(environ["NVCC"]), "nvcc")
        require(shutil.which("nvdisasm"), "nvdisasm")
        architecture = cls.FLAGS[0].removeprefix("-arch=").removesuffix("a")
        require(architecture in subprocess.check_output([nvcc, "--list-gpu-code"], text=True), f"nvcc for {architecture}")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.cubin, cls.input = Path(folder.name, "kernels.cubin"), Path(folder.name, "kernels.wclk")
        subprocess.run([nvcc, "-cubin", *cls.FLAGS, "-I", environ["INCLUDE"], SOURCE, "-o", cls.cubin], check=True)
        subprocess.run([environ["MAKE_EXPLAINED"], cls.input, cls.cubin], check=True)

    def explain(self, *arguments):
        return json.loads(self.cli("explain", self.input, "--format", "json", *arguments).stdout)

    def code(self, kernel, section, *arguments):
        (found,) = self.explain("--kernel", kernel, "--section", section, *arguments)["sections"]
        return found

    def work(self, kernel, section):
        """Its counts of the kinds that the source decides."""
        kinds = self.code(kernel, section)["kinds"]
        return {kind: count for kind, count in kinds.items() if count and kind not in ("integer", "branch", "marker")}


class AnyBuild(Compiled):
    WARNINGS = ON_EVERY_GPU | MOVED

    def test_report_and_explain_warn_of_the_traps_and_of_nothing_else(self):
        self.assertEqual(named(self.report(self.input)), self.WARNINGS)
        self.assertEqual(named(self.explain()), self.WARNINGS)

    def test_instructions_are_counted_by_kind(self):
        self.assertEqual(self.work("awaited", "fetch"), {"global_load": 2})
        self.assertEqual(self.work("awaited", "math"), {"float": 40})
        self.assertEqual(self.work("epilogue", "guarded"), {"float": 144, "global_store": 48})

    def test_every_case_of_a_switch_counts(self):
        self.assertEqual(self.work("chosen", "switch"), {"float": 2, "global_load": 3, "global_store": 9})

    def test_the_stores_and_atomics_of_nested_markers_are_not_the_kernels(self):
        self.assertEqual(self.work("awaited", "all"), {"float": 41, "global_load": 2, "global_store": 1})
        self.assertEqual(self.code("awaited", "all")["earlier_loads"], 0)
        self.assertEqual(self.work("assorted", "stack"), {"spill": 2})

    def test_loads_in_flight_on_purpose_are_a_fact(self):
        self.assertEqual(self.code("pipelined", "prefetch")["loads_in_flight"], 1)
        self.assertEqual(self.code("awaited", "fetch")["loads_in_flight"], 0)
        self.assertEqual(self.code("many_loads", "fetch")["loads_in_flight"], 64)

    def test_loops_calls_and_copies_are_told(self):
        sections = self.explain()["sections"]
        self.assertEqual([it["section"] for it in sections if it["has_loop"]], ["loop"])
        self.assertEqual([it["section"] for it in sections if it["has_call"]], ["call"])
        self.assertEqual({it["section"]: it["copies"] for it in sections if it["copies"] != 1}, {"store": 3})


class WithLines(AnyBuild):
    def test_moved_work_is_traced_to_its_line(self):
        self.assertEqual(self.code("half_sunk", "work")["moved_out"], 80)
        lines = {it["line"]: it["instructions"] for it in self.code("half_sunk", "keep")["lines"]}
        self.assertEqual(lines[line_of("squares<80>")], 80)
        (warning,) = self.explain("--kernel", "half_sunk")["warnings"]
        self.assertIn("80 instructions of 'work' out of it, so their time is counted in 'keep'", warning["message"])


class Sm80(WithLines):
    FLAGS = ("-arch=sm_80", "-lineinfo")


class Sm120(WithLines):
    FLAGS = ("-arch=sm_120", "-lineinfo")


class Lean(WithLines):
    """A marker with no branch leaves a wgmma's group whole."""

    FLAGS = ("-arch=sm_90a", "-lineinfo", "-DWCLK_LEAN")


class NoLines(AnyBuild):
    FLAGS = ("-arch=sm_90a",)
    WARNINGS = ON_EVERY_GPU | SPLIT | {("maybe_moved_work", "sunk", "keep"), ("maybe_moved_work", "half_sunk", "keep")}

    def test_it_asks_for_lineinfo(self):
        self.assertIn("Build with -lineinfo", self.cli("explain", self.input).stdout)
        code = self.code("half_sunk", "work")
        self.assertEqual((code["lines"], code["moved_out"]), ([], None))


class Sm90(WithLines):
    WARNINGS = ON_EVERY_GPU | MOVED | SPLIT

    def test_text_gives_kinds_and_lines_and_on_request_the_instructions(self):
        text = self.cli("explain", self.input, "-k", "awaited", "-s", "math", "--sass").stdout
        self.assertIn("40 instructions: 40 float;", text)
        self.assertIn(f"40 from kernels.cu:{line_of('a = squares<40>(a)')}\n", text)
        self.assertEqual(text.count("FFMA"), 40)
        self.assertNotIn("FFMA", self.cli("explain", self.input).stdout)

    def test_every_format_has_the_counts(self):
        arguments = "explain", self.input, "-k", "awaited", "-s", "math", "--format"
        (row,) = csv.DictReader(self.cli(*arguments, "csv").stdout.splitlines())
        self.assertEqual((row["section"], row["kinds_float"]), ("math", "40"))
        self.assertRegex(self.cli(*arguments, "markdown").stdout, r"\| `math` \|.*\| 40 \|")
        self.assertEqual([it["kind"] for it in self.code("awaited", "math", "--sass")["sass"]].count("float"), 40)

    def test_a_report_warns_only_of_the_sections_that_it_shows(self):
        self.assertEqual(named(self.report(self.input, "--kernel", "tensor")), SPLIT)

    def test_only_json_has_a_kernels_whole_name(self):
        for verb in ("explain", "report"):
            for form in ("text", "csv", "markdown"):
                done = self.cli(verb, self.input, "--kernel", "many_loads", "--format", form)
                self.assertIn("a label", done.stdout, (verb, form))
                self.assertIn("warning: a label: ", done.stderr, (verb, form))
        self.assertEqual(self.code("a label", "fetch")["kernel"], "many_loads")

    def test_a_merge_keeps_one_copy_of_the_code(self):
        self.cli("merge", self.input, shutil.copy(self.input, self.folder / "copy.wclk"), "-o", "both.wclk")
        merged = json.loads(self.cli("explain", "both.wclk", "--format", "json").stdout)
        self.assertEqual(merged["sections"], self.explain()["sections"])

    def test_input_with_no_machine_code_is_refused(self):
        self.refused(["explain", self.write("section,cycles\na,1\n")], "holds no machine code", "nvdisasm")
        self.refused(["explain", self.input, "--section", "absent"], "absent")

    def test_a_missing_or_failing_nvdisasm_is_named_and_costs_no_span(self):
        def make():
            command = [environ["MAKE_EXPLAINED"], "out.wclk", self.cubin]
            environment = {"PATH": str(self.folder), "CUDA_HOME": str(self.folder)}
            done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
            self.assertEqual(self.report("out.wclk")["spans"], self.report(self.input)["spans"])
            return done.stderr

        self.assertIn("nvdisasm, which comes with the CUDA Toolkit, is neither on the PATH", make())
        (self.folder / self.write("#!/bin/sh\necho too old >&2; exit 1", "nvdisasm")).chmod(0o755)
        self.assertIn("nvdisasm failed: too old", make())


class Page(Compiled):
    def test_the_page_counts_instructions_beside_their_lines(self):
        require(CHROMIUM, "chromium")
        self.cli("report", self.input, "-k", "half_sunk", "-s", "keep", "--format", "html", "-o", "out.html")
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(self.folder / "out.html")
        text = browser.js("document.body.innerText")
        self.assertRegex(text, r"squares<80>\(x\); +← 80 instructions")
        self.assertRegex(text, r"Between its clock reads: \d+ instructions \(80 float, 1 global store")
        self.assertEqual(browser.errors(), [])
