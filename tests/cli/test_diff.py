"""Comparing two runs. change.c tests how often the interval is right."""

import json

from harness import CliTest, hostile_csv

GATE = ("--fail-above", "p50=5%")


def script(levels, spans=100, device="0 0 0 0 0"):
    """A recording with one launch for each level, in which every span takes that many cycles."""
    lines = [
        f"device {device}",
        "kernel 0 0 k",
        "section 0 7 load",
        "section 1 9 a mark",
    ]
    for number, cycles in enumerate(levels):
        lines += [
            f"launch {number} 0 1",
            "warp 0 0 0 0",
            f"spans 0 0 {cycles} -1 {spans} {cycles}",
        ]
    return "\n".join([*lines, "spans 1 99999999 0 -1 1 0", ""])


def kernels(exits, launches=3, section="work"):
    """Each kernel's SMs leave at these nanoseconds. Every warp runs one span of 200 cycles."""
    lines = ["device 0 0 0 0 0"]
    for index, (name, times) in enumerate(exits.items()):
        lines += [f"kernel 0 0 {name}", f"section 0 7 {section}", "section 2 1"]
        for number in range(index * launches, (index + 1) * launches):
            start = 1000 * number
            lines.append(f"launch {number} {start} {start + max(times)}")
            for sm, ns in enumerate(times):
                lines += [
                    f"warp {sm} 0 {sm} 0",
                    f"spans {2 * index} {2 * start} 200 -1 1 0",
                ]
                lines.append(f"spans {2 * index + 1} {2 * start} {2 * ns} -1 1 0")
    return "\n".join([*lines, ""])


class DiffTest(CliTest):
    def runs(self, before, after):
        return self.recording(before, "before.wclk"), self.recording(
            after, "after.wclk"
        )

    def tables(self, header, before, after):
        return self.write(f"{header}\n{before}", "before.csv"), self.write(
            f"{header}\n{after}", "after.csv"
        )

    def diff(self, *arguments, status=0):
        result = json.loads(
            self.cli("diff", "--format", "json", *arguments, status=status).stdout
        )
        self.assertEqual(result["failed"], status == 1)
        self.warnings = {
            warning["code"]: warning["message"] for warning in result["warnings"]
        }
        self.pairs = [
            (pair["before"], pair["after"], pair["by"]) for pair in result["pairs"]
        ]
        self.kernels = result["kernels"]
        return result["sections"]


class Diff(DiffTest):
    def changes(self, before, after, *arguments, status=0):
        (section,) = self.diff(
            *self.runs(script(before), script(after)), *arguments, status=status
        )
        return {change["statistic"]: change for change in section["changes"]}

    def test_figures_are_the_reports(self):
        files = self.runs(script([300, 900, 5000, 310]), script([330, 1000, 7000]))
        (section,) = self.diff(*files)
        for side, file, launches in zip(("before", "after"), files, (4, 3)):
            reported = self.sections(file)["load"]
            figures = {
                change["statistic"]: change[side] for change in section["changes"]
            }
            self.assertEqual(
                figures,
                {key: reported["cycles"][key] for key in ("p50", "p99", "mean")},
            )
            expected = {
                key: reported[key]
                for key in ("kernel", "section", "file", "line", "count", "buckets")
            }
            self.assertEqual(section[side], {**expected, "launches": launches})

    def test_one_or_two_launches_give_no_interval_and_still_gate(self):
        for before, after in (
            ([200], [220]),
            ([200, 204], [224, 220]),
            ([200] * 9, [220]),
        ):
            p50 = self.changes(before, after, *GATE, status=1)["p50"]
            self.assertAlmostEqual(p50["change"], 0.1)
            self.assertEqual(
                (p50["low"], p50["high"], p50["gate"]), (None, None, "failed")
            )
            self.assertIn("3 launches", self.warnings["no_interval"])

    def test_a_gate_passes_up_to_its_limit_and_any_speed_up(self):
        for after in (100, 200, 210):
            self.assertEqual(
                self.changes([200], [after], *GATE)["p50"]["gate"], "passed"
            )
        self.changes([200], [211], *GATE, status=1)
        self.changes([200], [400])

    def test_each_statistic_has_its_own_gate(self):
        files = self.tables(
            "section,cycles", "a,100\n" * 1000, "a,100\n" * 995 + "a,200\n" * 5
        )
        (section,) = self.diff(
            *files, "--fail-above", "p99.9=50%,mean=1%", *GATE, status=1
        )
        gates = {change["statistic"]: change["gate"] for change in section["changes"]}
        self.assertEqual(
            gates, {"p50": "passed", "p99": None, "mean": "passed", "p99.9": "failed"}
        )

    def test_more_spans_in_the_same_launches_do_not_narrow_the_interval(self):
        before, after = [200, 190, 215, 204], [230, 220, 212, 231]
        few, many = (
            self.diff(*self.runs(script(before, n), script(after, n)))[0]["changes"]
            for n in (100, 10000)
        )
        self.assertEqual(few, many)
        self.assertTrue(all(change["high"] - change["low"] > 0.1 for change in many))

    def test_a_wide_interval_does_not_excuse_a_rise_in_every_launch(self):
        p50 = self.changes([200, 200, 200], [206, 220, 236], *GATE, status=1)["p50"]
        self.assertLess(p50["low"], 0)
        for after in ([200, 220, 236], [220, 200, 236], [220, 236, 200]):
            self.assertEqual(
                self.changes([200, 200, 200], after, *GATE)["p50"]["gate"], "unsteady"
            )

    def test_one_disturbed_launch_does_not_fail_a_gate(self):
        for launches in (2, 3, 20, 500):
            after = [200] * (launches - 1) + [200 * launches]
            mean = self.changes([200] * launches, after, "--fail-above", "mean=5%")[
                "mean"
            ]
            self.assertEqual(mean["gate"], "unsteady")
            self.assertFalse(mean["low"] and mean["low"] > 0)
            self.assertIn("only some launches", self.warnings["unsteady"])

    def test_nor_does_it_where_all_the_others_rose_a_little(self):
        for launches in (2, 3, 10, 500):
            after = [1002] * (launches - 1) + [1000 * launches]
            mean = self.changes([1000] * launches, after, "--fail-above", "mean=5%")["mean"]
            self.assertEqual(mean["gate"], "unsteady")

    def test_what_both_sides_launches_share_cancels(self):
        for before in (
            [5000, 1000, 1000, 1000],
            [1000 * (1 + n % 7) for n in range(300)],
        ):
            mean = self.changes(
                before, [cycles * 11 // 10 for cycles in before], *GATE, status=1
            )["mean"]
            for key in ("change", "low", "high"):
                self.assertAlmostEqual(mean[key], 0.1)

    def test_the_interval_allows_for_a_buckets_width(self):
        before, after = (
            "0,a,4000\n0,a,4097\n0,a,9000\n",
            "0,a,4000\n0,a,4126\n0,a,9000\n",
        )
        rows = (
            "".join(side.replace("0,a", f"{n},a") for n in range(3))
            for side in (before, after)
        )
        p50 = self.diff(*self.tables("launch,section,cycles", *rows))[0]["changes"][0]
        self.assertTrue(
            p50["change"] == 0 and 4126 / 4097 - 1 < p50["high"] < 0.008, p50
        )

    def test_merged_runs_are_replicates(self):
        runs = [
            self.recording(script([cycles]), f"{cycles}.wclk")
            for cycles in (200, 201, 202)
        ]
        self.cli("merge", *runs, "-o", "all.wclk")
        (section,) = self.diff("all.wclk", "all.wclk")
        self.assertEqual(
            (section["after"]["launches"], section["changes"][0]["low"], self.warnings),
            (3, 0, {}),
        )

    def test_a_duration_of_zero_is_compared(self):
        self.assertEqual(self.changes([0] * 3, [0] * 3, *GATE)["p50"]["change"], 0)
        self.assertEqual(self.changes([9] * 3, [0] * 3, *GATE)["p50"]["change"], -1)
        self.assertIsNone(
            self.changes([0] * 3, [9] * 3, *GATE, status=1)["p50"]["change"]
        )
        self.assertIn("+∞", self.cli("diff", "before.wclk", "after.wclk").stdout)

    def test_sections_match_although_they_moved(self):
        before = (
            "wait,a/k.cu,10,1\nwait,a/k.cu,20,2\nsync,a/k.cu,50,3\ngone,a/k.cu,60,4\n"
        )
        after = "wait,b/k.cu,20,1\nwait,b/k.cu,30,2\nsync,b/k.cu,45,9\nsync,b/k.cu,50,3\nnew,b/k.cu,60,9\n"
        files = self.tables("section,file,line,cycles", before, after)
        sides = ("before", "after")
        lines = [
            (s["section"], *(s[side] and s[side]["line"] for side in sides))
            for s in self.diff(*files)
        ]
        matched = [("wait", 10, 20), ("wait", 20, 30), ("sync", 50, 50)]
        self.assertEqual(
            lines, [*matched, ("gone", 60, None), ("sync", None, 45), ("new", None, 60)]
        )
        self.assertIn("3 of 6", self.warnings["unmatched"])
        self.assertRegex(
            self.cli("diff", *files).stdout,
            r"(?s)k\.cu:10 → 20.*only before +gone.*only after +new",
        )
        self.assertEqual(
            len(self.diff(*files, "-s", "gone", "-s", "new", "-s", "wait")), 4
        )

    def test_nothing_to_compare_is_an_error_not_a_pass(self):
        self.refused(
            [
                "diff",
                *self.tables("kernel,section,cycles", "k,a,1\nl,a,1", "j,a,1"),
                *GATE,
            ],
            "--pair A=B",
        )
        self.refused(
            ["diff", "before.csv", self.write("kernel,section,ns\nk,a,1")],
            "the same unit",
        )
        files = self.runs(script([200]), script([200, 300]))
        self.refused(["diff", *files, "--launch", "1", *GATE], "Only after.wclk has")
        self.refused(
            [
                "diff",
                self.recording("record 1 1\n" + script([200])),
                files[1],
                "--sm",
                "0",
            ],
            "histogram",
        )
        self.refused(["diff", *files, "--sm", "5"], "neither side")
        self.refused(["diff", *files, "-s", "laod"], "Did you mean 'load'?")

    def test_filters_apply_to_both_sides(self):
        self.assertEqual(
            self.changes([900, 200], [500, 220], "--launch", "1")["mean"]["before"], 200
        )

    def test_time_is_compared_where_a_side_has_no_cycles(self):
        (section,) = self.diff(
            self.recording(script([200])), self.write("kernel,section,ns\nk,load,150")
        )
        self.assertEqual(
            (
                section["unit"],
                section["changes"][0]["before"],
                section["changes"][0]["change"],
            ),
            ("ns", 100, 0.5),
        )

    def test_unlike_runs_draw_warnings(self):
        levels = [200] * 3
        cases = {
            script(levels): {},
            script(levels, device="0 0 0 0 0 Other"): {"different_gpu": "Other"},
            script(levels, device="0 0 0 0 7"): {"dropped": "after: "},
            script(levels * 2): {"different_launches": "3 before and 6 after"},
            script(levels, spans=50): {
                "different_counts": "100 spans a launch before and 50 after"
            },
            "record 16 0\n" + script(levels): {
                "different_sampling": "after, a sample of 1 in 16",
                "sampled": "after: ",
            },
            "record 1 1\n" + script(levels): {"no_interval": "histograms"},
            script(levels).replace("kernel", "hertz 1500000000\nkernel"): {
                "different_clock": "1500 MHz after"
            },
        }
        for after, expected in cases.items():
            (section,) = self.diff(*self.runs(script(levels), after))
            self.assertEqual(
                (section["changes"][0]["after"], set(self.warnings)),
                (200, set(expected)),
            )
            for code, phrase in expected.items():
                self.assertIn(phrase, self.warnings[code])

    def test_both_histograms_share_an_axis_and_a_failure_is_still_written(self):
        files = self.tables(
            "section,cycles", "a,100\n" * 3000 + "a,200\n" * 1000, "a,200\na,400\n"
        )
        for kind in ("text", "markdown"):
            done = self.cli("diff", *files, *GATE, "-f", kind, "-o", "out", status=1)
            self.assertIn(
                "the p50 of 'a' changed by +100.0%, above its limit of 5%", done.stderr
            )
            text = (self.folder / "out").read_text(encoding="utf-8")
            self.assertRegex(text, r"p50.* 100 .* 200 .* \+100\.0% .*FAILS 5%")
            self.assertRegex(
                text,
                r"100 +75\.0% +█+\n.*\n +200 +25\.0% +\S+ +50\.0% +\S+\n.*\n +400 {40,}50\.0%",
            )

    def test_names_stay_text(self):
        before, after = (
            self.write(hostile_csv(), "\033[1m.csv"),
            self.write(hostile_csv().replace(b",10\n", b",20\n")),
        )
        self.assertEqual(
            {section["section"] for section in self.diff(before, after)},
            set(self.sections(after)),
        )
        for kind in ("text", "markdown"):
            done = self.cli("diff", before, after, *GATE, "-f", kind, status=1)
            self.assertNotIn("\033", done.stdout + done.stderr)
            self.assertIn("two\\x0alines", done.stdout)


class KernelTime(DiffTest):
    EVEN, UNEVEN = kernels({"k": [200, 190, 200]}), kernels({"k": [150, 250, 160]})

    def figures(self, *keys):
        return {
            (row["kind"], change["statistic"]): tuple(change[key] for key in keys)
            for row in self.kernels
            for change in row["changes"]
        }

    def test_a_longer_tail_fails_each_gate_although_no_section_changed(self):
        files = self.runs(self.EVEN, self.UNEVEN)
        for gate, statistic in (
            ("time", "mean"),
            ("mean", "mean"),
            ("p50", "p50"),
            ("p99.9", "p99.9"),
        ):
            (section,) = self.diff(*files, "--fail-above", f"{gate}=5%", status=1)
            self.assertEqual(section["gate"], None if gate == "time" else "passed")
            self.assertEqual(
                [key for key, (of,) in self.figures("gate").items() if of],
                [("time", statistic)],
            )
        figures = self.figures("before", "after")
        self.assertEqual(
            (figures["time", "mean"], figures["tail", "mean"]), ((200, 250), (10, 100))
        )
        self.diff(*files, "--fail-above", "time=25%")
        self.diff(*files[::-1], "--fail-above", "time=5%")

    def test_time_and_tail_come_first_in_every_format(self):
        files = self.runs(self.EVEN, self.UNEVEN)
        for kind in ("text", "markdown"):
            text = self.cli("diff", *files, "-f", kind).stdout
            self.assertRegex(
                text,
                r"kernel time.*200 ns.*250 ns.*\+25\.0%.*slower(?s:.*)kernel tail(?s:.*)work",
            )
        self.assertRegex(
            self.cli("diff", *files, "-f", "csv").stdout,
            r"(?s),time,ns,.*,tail,ns,.*,span,cycles,",
        )

    def test_figures_are_those_of_report_and_sched(self):
        file = self.recording(self.UNEVEN)
        self.diff(file, file)
        launch = json.loads(self.cli("sched", file, "-f", "json").stdout)["launches"][0]
        self.assertEqual(self.figures("after")["tail", "mean"], (launch["tail_ns"],))
        self.assertEqual(
            self.figures("after")["time", "mean"],
            (self.report(file)["kernels"][0]["ns"]["mean"],),
        )

    def test_thousands_of_launches_keep_their_tails(self):
        file = self.recording(
            kernels({"k": [150, 250, 160]}, launches=3000).replace(
                "\nwarp 0", " 0 0 3\nwarp 0"
            )
        )
        self.diff(file, file)
        self.assertEqual(
            (self.kernels[1]["after"]["count"], self.figures("after")["tail", "mean"]),
            (3000, (100,)),
        )

    def test_time_replaces_the_limit_of_the_mean(self):
        self.diff(
            *self.runs(self.EVEN, self.UNEVEN), "--fail-above", "mean=5%,time=30%"
        )
        self.assertEqual(self.figures("limit")["time", "mean"], (0.3,))

    def test_filters_do_not_hide_the_time(self):
        for option in ("--section work", "--sm 1", "--warp 0", "--launch 1"):
            self.diff(
                *self.runs(self.EVEN, self.UNEVEN), *GATE, *option.split(), status=1
            )

    def test_the_mean_of_summed_launches_answers_for_a_percentile(self):
        after = "record 1 1\n" + self.UNEVEN.replace("launch 0 0 250", "launch 0 0 280")
        self.diff(*self.runs(self.EVEN, after), *GATE, status=1)
        figures = self.figures("after", "change", "gate")
        self.assertEqual(
            (figures["time", "p50"], figures["time", "mean"][::2]),
            ((None,) * 3, (260, "failed")),
        )

    def test_time_gates_the_timers_of_whole_kernels_alone(self):
        files = self.tables(
            "section,kind,ns",
            "f<1>,kernel,100\nstep,host,5",
            "f<2>,kernel,200\nstep,host,50",
        )
        rows = self.diff(*files, "--fail-above", "time=5%", status=1)
        self.assertEqual(
            {row["section"]: row["gate"] for row in rows},
            {"f<2>": "failed", "step": None},
        )
        self.refused(
            ["diff", *files, "--fail-above", "time=5%", "-s", "step"], "is for kernels"
        )

    def test_a_time_that_is_not_known_passes_no_gate(self):
        timed, untimed = (
            self.recording(self.EVEN),
            self.write("kernel,section,cycles\nk,work,200"),
        )
        self.refused(
            ["diff", untimed, timed, "--fail-above", "time=5%"], "has none for 'k'"
        )
        self.diff(timed, untimed, "--fail-above", "time=5%", status=1)
        hung = self.recording(
            kernels({"k": [200]}, launches=1).replace(
                "launch 0 0 200", "launch 0 0 0 1"
            ),
            "hung.wclk",
        )
        self.diff(timed, hung, *GATE, status=1)
        self.diff(hung, timed)
        self.assertIn("'k'", self.warnings["no_kernel_time"])


class Pairing(DiffTest):
    def named(self, before, after):
        return self.runs(
            *(
                kernels({name: [200] for name in names.split("|")})
                for names in (before, after)
            )
        )

    def test_kernels_pair_where_there_is_one_answer(self):
        for before, after, pairs in (
            ("naive", "tiled", [("naive", "tiled", "alone")]),
            (
                "k|f<T<1>, 2>::g<3>",
                "k|f<4>::g<5>",
                [("f<T<1>, 2>::g<3>", "f<4>::g<5>", "template")],
            ),
            ("f<1>|f<2>", "f<2>|f<3>", [("f<1>", "f<3>", "template")]),
            ("f [a1b2c3]|f [d4e5f6]", "f [d4e5f6]|f [a1b2c3]|new", []),
        ):
            self.diff(*self.named(before, after), *GATE)
            self.assertEqual(self.pairs, pairs)

    def test_a_kernel_with_no_partner_fails_any_gate_unless_it_is_filtered_out(self):
        for before, after in (
            ("k|old", "k|new"),
            ("k|f<1>", "k|f<2>|f<3>"),
            ("k|f<1>|f<2>", "k|f<3>"),
        ):
            files = self.named(before, after)
            self.diff(*files)
            self.assertEqual(self.pairs, [])
            for gate in ("p50=5%", "time=5%"):
                self.diff(*files, "--fail-above", gate, status=1)
                self.diff(*files, "--fail-above", gate, "--kernel", "k")
        for kind in ("text", "markdown"):
            done = self.cli("diff", *files, *GATE, "-f", kind, status=1)
            self.assertRegex(done.stdout, r"FAILS.*kernel time.*f<1>")
            self.assertIn("f<1>: 'kernel time' has no partner", done.stderr)

    def test_a_section_with_no_partner_fails_the_gates_that_apply_to_it(self):
        files = self.runs(
            kernels({"k": [200]}), kernels({"k": [200]}, section="renamed")
        )
        gates = {
            row["section"]: row["gate"] for row in self.diff(*files, *GATE, status=1)
        }
        self.assertEqual(gates, {"work": "failed", "renamed": None})
        self.diff(*files, "--fail-above", "time=5%")

    def test_a_slowdown_under_another_template_argument_fails(self):
        files = self.tables(
            "kernel,section,cycles",
            "k,a,100\ngemm<64>,b,100",
            "k,a,100\ngemm<128>,b,900",
        )
        row = self.diff(*files, *GATE, status=1)[0]
        self.assertEqual(
            (row["before"]["kernel"], row["kernel"], row["changes"][0]["change"]),
            ("gemm<64>", "gemm<128>", 8),
        )
        for kind in ("text", "markdown"):
            self.assertRegex(
                self.cli("diff", *files, "-f", kind).stdout,
                r"(?i)paired.*gemm<64>.*gemm<128>.*template",
            )

    def test_pair_takes_names_and_globs(self):
        for before, after, request, pairs in (
            ("k|old", "k|new", "o*=new", [("old", "new")]),
            ("a<1>|a<2>", "b<2>|b<1>", "a*=b*", [("a<1>", "b<1>"), ("a<2>", "b<2>")]),
            ("f<int*>|f<int**>", "g|f<int**>", "f<int*>=g", [("f<int*>", "g")]),
            ("f [a1]|f [b2]", "f [b2]|f [c3]", "f [a1]=f [c3]", [("f [a1]", "f [c3]")]),
            ("a|b", "a|b", "a=b", [("a", "b")]),
        ):
            self.diff(*self.named(before, after), *GATE, "--pair", request)
            self.assertEqual(self.pairs, [(*pair, "pair") for pair in pairs])

    def test_one_file_compares_just_the_pairs(self):
        file = self.recording(
            kernels({"v1": [200], "v2": [100], "v3": [300], "other": [500]})
        )
        for files in ([file], [file, file]):
            self.diff(*files, "--pair", "v1=v*", "--fail-above", "time=5%", status=1)
            found = [
                (row["kernel"], row["changes"][2]["change"], row["gate"])
                for row in self.kernels
            ]
            self.assertEqual(
                (found, self.warnings),
                ([("v2", -0.5, "passed"), ("v3", 0.5, "failed")], {}),
            )

    def test_a_pair_that_says_nothing_clear_is_refused(self):
        file, _ = self.named("one|two|three", "k")
        self.refused(["diff", file], "second file")
        self.refused(["diff", file, "--pair", "one"], "such as")
        self.refused(["diff", file, "--pair", "one=tow"], "no kernel matches 'tow'")
        self.refused(["diff", file, "--pair", "t*=one"], "2 kernels before and 1 after")
        self.refused(["diff", file, "--pair", "one=one"], "does not name two kernels")
        self.refused(
            ["diff", file, "--pair", "one=two", "-k", "one"], "pass the filters"
        )
