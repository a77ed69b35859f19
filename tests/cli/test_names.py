"""Labels, and long names of kernels."""

import csv
import io
import itertools
import os
import shutil

from harness import CliTest, require

POLICIES = ", ".join(f"a_policy_with_a_name_as_in_a_template_library<{n}>" for n in range(90))


def long_name(stages):
    return f"k<list<{POLICIES}>, {stages}>"


def script(*names, labels=()):
    text = "device 0 8 30 30 0\n"
    for n, (name, label) in enumerate(itertools.zip_longest(names, labels)):
        text += f"label {label}\n" if label else ""
        text += f"kernel 0 0 {name}\nsection 2 1 (warp lifetime)\nsection 0 2 work\nlaunch {n} 0 100\n"
        text += f"warp 0 0 0 0\nspans {2 * n + 1} 0 50 -1 1 0\nspans {2 * n} 0 100 -1 1 0\n"
    return text


def timer_script(name):
    return f"device 0 8 30 30 0\nkernel 0 0 (all kernels)\nsection 6 0 {name}\ntrack 3 7\ntimes 0 1000 50 1 0\n"


class Names(CliTest):
    def shown(self, *names, labels=()):
        rows = self.cli("export", self.recording(script(*names, labels=labels)), "-f", "csv").stdout
        return [row["kernel"] for row in csv.DictReader(io.StringIO(rows)) if row["kind"] == "span"]

    def test_a_long_name_keeps_what_tells_it_from_the_others(self):
        self.assertEqual(self.shown(long_name(3)), ["k<…>"])
        self.assertEqual(self.shown(long_name(3), long_name(32)), ["k<…3>", "k<…32>"])
        self.assertEqual(self.shown(long_name(3), long_name(3) + " #2"), ["k<…>", "k<…> #2"])
        tiles = [f"gemm<{POLICIES}, Shape<128, {n}>, {POLICIES}>" for n in (64, 256)]
        self.assertEqual(self.shown(*tiles), ["gemm<…Shape<128, 64…>", "gemm<…Shape<128, 256…>"])

    def test_short_names_stay_and_different_names_never_meet(self):
        short = ["k<…>", "scan<float, 4>", "x" * 100]
        wordy = ["é" * 80 + end for end in "ab"] + ["<" * 200, "f(" + ")" * 200, "g<" + "a, " * 60]
        variants = [f"k<{a}, {POLICIES}, {b}, {c}>" for a, b, c in itertools.product(["1", "12", "T<1>"], repeat=3)]
        shown = self.shown(*short, *wordy, *variants, long_name(1))
        self.assertEqual(shown[:3], short)
        self.assertEqual(len(set(shown)), len(shown))
        self.assertLessEqual(max(len(name.encode()) for name in shown), 110)

    def test_a_label_stands_for_the_name(self):
        names = [long_name(3), "scan<int>", "scan<float>", "a", "b"]
        shown = self.shown(*names, labels=["gemm", "sum", "sum", "step", "step"])
        self.assertEqual(shown, ["gemm", "sum<int>", "sum<float>", "step (a)", "step (b)"])
        kernels = self.report("in.wclk", "--kernel", "sum")["kernels"]
        self.assertEqual({(row["kernel"], row["label"]) for row in kernels}, {(name, "sum") for name in names[1:3]})

    def test_only_json_has_the_whole_name_and_filters_take_either(self):
        file = self.recording(script(long_name(3), long_name(5)))
        outputs = [[verb, "-f", form] for verb in ("report", "sched") for form in ("text", "csv", "markdown")]
        outputs += [["report", "-f", "html"]] + [["export", "-f", form] for form in ("csv", "chrome", "folded")]
        for arguments in outputs:
            self.assertNotIn("a_policy", self.cli(*arguments, file).stdout, arguments)
        for glob in ("k<…5>", long_name(5), "*library<89>>, 5>"):
            self.assertEqual([row["kernel"] for row in self.report(file, "-k", glob)["kernels"]], [long_name(5)])
            text = self.cli("report", file, "-k", glob).stdout
            self.assertIn("k<…5>", text)
            self.assertNotIn("k<…3>", text)

    def test_diff_tells_the_kernels_of_both_runs_apart(self):
        files = [self.recording(script(long_name(n)), f"{n}.wclk") for n in (3, 5)]
        for form in ("text", "markdown", "csv"):
            text = self.cli("diff", *files, "-f", form).stdout
            self.assertRegex(text, "k<…3>.*k<…5>")
            self.assertNotIn("a_policy", text)
        self.assertIn(long_name(5), self.cli("diff", *files, "-f", "json").stdout)
        both = self.recording(script(long_name(3), long_name(5), "third", labels=["", "", "label"]))
        self.assertIn("k<…5> → label", self.cli("diff", both, "--pair", "k<…5>=label").stdout)

    def test_diff_takes_the_names_that_each_sides_report_shows(self):
        files = [self.recording(script(long_name(n), "other"), f"{n}.wclk") for n in (3, 5)]
        self.assertIn("k<…3> → k<…5> (by --pair)", self.cli("diff", *files, "--pair", "k<…>=k<…>").stdout)
        text = self.cli("diff", *files, "-k", "k<…>").stdout
        self.assertIn("k<…3> → k<…5>", text)
        self.assertNotIn("other", text)

    def test_diff_warns_and_refuses_in_short_names(self):
        timer = timer_script(long_name(3)).split("\n", 1)[1].replace("times 0", "times 2")
        once = self.recording(script(long_name(3)) + timer, "once.wclk")
        twice = self.recording(script(long_name(3)) + "launch 1 200 300\n", "twice.wclk")
        others = self.recording(script("a", "b"))
        warnings = self.cli("diff", once, twice).stderr
        self.assertIn("k<…>: the number of launches", warnings)
        self.assertIn("such as 'k<…>'", warnings)
        self.assertNotIn("a_policy", self.cli("diff", twice, others, "-k", "k*", status=2).stderr)

    def test_a_symbol_too_long_for_the_recorder_is_demangled(self):
        require(shutil.which("c++filt"), "c++filt")
        file = self.recording(timer_script("_Z1kIJ" + "6policy" * 200 + "EEvPi"))
        self.assertEqual(self.report(file)["timers"][0]["timer"], f"void k<{', '.join(['policy'] * 200)}>(int*)")
        self.assertIn("void k<…>(int*)", self.cli("report", file, "-k", "void k<policy*").stdout)
        done = self.cli("report", file, env={**os.environ, "PATH": str(self.folder)})
        self.assertIn("stay mangled", done.stderr)
