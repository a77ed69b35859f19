"""The numbers inside a page. These need no browser."""

import json
import os
import pty
import random
import subprocess

from harness import WARPCLOCK
from pages import TWO_SMS, PageTest, contested, crowded, script


def section(data, name):
    return next(section for section in data["sections"] if section["section"] == name)


def map_of(data, name):
    return next(found for found in data["maps"]["sections"] if found["id"] == section(data, name)["id"])


def heat_cells(found, scope):
    """Each cell that is not empty: its latencies, its starts and its count."""
    heat, edges = found[scope], found["edges"]
    columns, width = len(heat["counts"]) // (len(edges) - 1), heat["column_width"]
    places = [(*divmod(index, columns), count) for index, count in enumerate(heat["counts"]) if count]
    return [
        (range(edges[row], edges[row + 1]), range(column * width, (column + 1) * width), count)
        for row, column, count in places
    ]


def columns_of(rows, model):
    """The rows, with only the columns of the report's JSON that a page has."""
    return [
        {key: columns_of(row[key], like[key]) if key == "groups" else row[key] for key in like if key != "buckets"}
        for row, like in zip(rows, model)
    ]


class Numbers(PageTest):
    def test_statistics_are_those_of_the_json_report_under_every_option(self):
        recording = self.recording(script())
        for options in (
            [],
            ["--sm", "3"],
            ["-s", "inner"],
            ["--subtract-overhead"],
            ["--between", "send", "wake"],
            ["--by", "role", "--sort", "max"],
            ["--block", "0", "--warp", "0", "--launch", "0"],
        ):
            with self.subTest(options):
                data = self.data(recording, *options)
                shown = sorted(data["sections"], key=lambda section: section["order"])
                expected = self.report(recording, *options)["sections"]
                self.assertEqual(len(shown), len(expected))
                self.assertEqual(columns_of(shown, expected), columns_of(expected, expected))
                self.assertEqual(
                    {
                        found["id"]: (sum(found["launch"]["counts"]), sum(found["cells"][2::3]))
                        for found in data["maps"]["sections"]
                    },
                    {s["id"]: (s["count"], s["cycles"]["sum"]) for s in shown if s["kind"] != "mark"},
                )

    def test_every_span_is_in_the_heat_cell_of_its_latency_and_start(self):
        chance = random.Random(1)
        spans = [(0, 0)] + [(chance.randrange(10**6), int(2 ** chance.uniform(0, 30))) for _ in range(500)]
        rows = "".join(f"s,{10**18 + start},{cycles},1\n" for start, cycles in spans)
        cells = heat_cells(map_of(self.data(self.write("section,start_ns,cycles,ns\n" + rows)), "s"), "launch")
        self.assertEqual(sum(count for _, _, count in cells), len(spans))
        for latencies, starts, count in cells:
            self.assertEqual(count, sum(start in starts and cycles in latencies for start, cycles in spans))

    def test_launches_lie_on_each_other_in_one_heat_map_and_apart_in_the_other(self):
        again = "launch 1 10000 10500\nwarp 0 0 0 4\nspans 1 20200 400 -1 1 0\nspans 0 20000 1000 -1 1 0\n"
        found = map_of(self.data(self.recording(script(TWO_SMS + again)), "--sm", "0"), "outer")
        self.assertEqual([(100 in starts, count) for _, starts, count in heat_cells(found, "launch")], [(True, 2)])
        self.assertEqual([10100 in starts for _, starts, _ in heat_cells(found, "run")], [False, True])

    def test_cycles_of_two_sms_are_never_subtracted(self):
        data = self.data(
            self.write("section,sm,start,end\ns,0,500,600\ns,1,90000000,90000100\ns,1,90000100,90000300\n")
        )
        self.assertTrue(data["timeline"]["in_cycles"])
        self.assertEqual(data["timeline"]["launches"][-2:], [0, 300])

    def test_a_terminal_is_not_flooded(self):
        terminal, other_end = pty.openpty()
        done = subprocess.run(
            [WARPCLOCK, "report", "-f", "html", self.recording(script())],
            cwd=self.folder,
            stdout=other_end,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
            timeout=60,
        )
        os.close(terminal)
        os.close(other_end)
        self.assertEqual(done.returncode, 2)
        self.assertIn("-o report.html", done.stderr)


class Thinning(PageTest):
    def test_the_timeline_is_whole_up_to_its_cut_and_the_maps_count_all(self):
        data = self.data(self.recording(crowded(200_000)))
        spans = data["timeline"]["spans"]
        self.assertEqual(spans["cut"], {"launch_index": 0, "sm": 1, "device": 0, "start": 50_000 * 50})
        self.assertEqual(spans["rows"][::7], [0] + [50] * 199_999 + [-50 * 199_999] + [50] * 49_999)
        self.assertEqual(sum(map_of(data, "outer")["launch"]["counts"]), 600_000)

    def test_long_numbers_do_not_take_a_page_past_20_mb(self):
        wide = "".join(
            f"warp {4 * 10**9 + warp} 0 0 0\nspans 1 0 {10**15} {4 * 10**9} 5 {10**15}\nspans 0 0 {5 * 10**15} -1 1 0\n"
            for warp in range(66_000)
        )
        self.assertLess(self.page(self.recording(script("launch 0 0 1\n" + wide))).stat().st_size, 17_000_000)

    def test_the_slowest_group_outlasts_the_limit_on_groups(self):
        rows = "".join(f"s,{value},{900 if value == 4999 else 10}\n" for value in range(5000))
        shown = section(self.data(self.write("section,value,cycles\n" + rows), "--by", "value"), "s")
        self.assertEqual((len(shown["groups"]), shown["group_count"]), (4096, 5000))
        self.assertEqual([group["value"] for group in shown["groups"] if group["slowest"]], [4999])


class Scheduling(PageTest):
    def test_the_tables_are_those_of_sched_under_the_same_filters(self):
        recording = self.recording(contested())
        for options in ([], ["--sm", "0"], ["--launch", "0", "-s", "outer"], ["--warp", "0"]):
            expected = json.loads(self.cli("sched", "-f", "json", recording, *options).stdout)
            tables = self.data(recording, *options)["sched"]["tables"]
            for name in ("launches", "occupancy", "fairness", "ages", "barriers", "arrivals", "pairs", "warnings"):
                self.assertEqual(tables[name], expected[name], (options, name))

    def test_the_costliest_tail_outlasts_the_limit_on_launches(self):
        launches = "".join(
            f"launch {n} 0 1\nwarp 0 0 0 0\nspans 0 {n * 1000} 100 -1 1 0\n"
            f"warp 1 0 1 0\nspans 0 {n * 1000} {900 if n == 2999 else 200} -1 1 0\n"
            for n in range(3000)
        )
        sched = self.data(self.recording(script(launches).replace("k<int>", "k" * 500)))["sched"]
        self.assertEqual((sched["costliest_tail"]["launch"], sched["tables"]["lengths"]["launches"]), (2999, 3000))
        self.assertLess(len(json.dumps(sched["tables"]["launches"])), 230_000)

    def test_too_many_spans_leave_occupancy_and_waves(self):
        tables = self.data(self.recording(crowded(1_400_000)))["sched"]["tables"]
        self.assertEqual([warning["code"] for warning in tables["warnings"]], ["too_many_spans"])
        self.assertEqual((tables["launches"][0]["blocks"], "fairness" in tables), (3, False))


class Source(PageTest):
    def source(self, file, line=2):
        return section(self.data(self.write(f"section,cycles,file,line\nload,5,{file},{line}\n")), "load")["source"]

    def test_lines_come_from_the_recorded_path_or_from_its_tail(self):
        self.write(b'// \xff\n\tx = WCLK_BEGIN("load");\r\n' + b"y" * 500, "k.cu")
        expected = {"first": 1, "lines": ["// \\xff", '    x = WCLK_BEGIN("load");', "y" * 160 + "…"]}
        self.assertEqual(self.source(self.folder / "k.cu"), expected)
        self.assertEqual(self.source(self.folder / "built/elsewhere/k.cu"), expected)

    def test_an_edited_file_is_not_passed_off_as_the_recorded_one(self):
        self.write('\nWCLK_BEGIN("store");\nWCLK_END(load);\nWCLK_BEGIN(Op::name);\n', "k.cu")
        self.assertEqual(
            ["lines" in self.source("k.cu", line) for line in (1, 2, 3, 4, 5)], [False, False, False, True, False]
        )

    def test_only_source_files_are_read(self):
        (self.folder / "link.cu").symlink_to(self.write('\n"load"\n', "notes.txt"))
        os.mkfifo(self.folder / "pipe.cu")
        for file in ("notes.txt", "link.cu", "pipe.cu", "absent.cu"):
            self.assertEqual(self.source(file), {"absence": "missing"})
