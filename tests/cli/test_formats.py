"""Every verb that gives tables has every format, and the formats agree."""

import csv
import html
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import test_export
from harness import CliTest, hostile_csv, require

FIXTURES = Path(__file__).resolve().parent / "fixtures"
GEMM = str(Path(__file__).resolve().parents[2] / "samples" / "gemm.wclk")
SPANS = "section,line,sm,cycles,ns\nload,3,0,1000,500\nload,3,1,3000,1500\n"


def markdown_tables(text):
    """Each heading's table, as a list of rows. No cell may hold a bar."""
    tables = {}
    for title, body in re.findall(r"^### (.*)\n\n((?:\|.*\n)+)", text, re.MULTILINE):
        head, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in body.splitlines()]
        tables[title] = [dict(zip(head, row)) for row in rows]
    return tables


class FormatTest(CliTest):
    def csv_rows(self, *arguments, **options):
        return list(csv.DictReader(io.StringIO(self.cli(*arguments, "-f", "csv", **options).stdout)))

    def markdown(self, *arguments):
        return self.cli(*arguments, "-f", "markdown").stdout


class Report(FormatTest):
    def test_markdown_has_each_sections_figures_in_both_units(self):
        (row,) = markdown_tables(self.markdown("report", self.write(SPANS)))["Sections"]
        self.assertEqual((row["section"], row["line"], row["count"]), ("`load`", "3", "2"))
        self.assertEqual((row["min, cycles"], row["mean, cycles"], row["max"]), ("1,000", "2,000.00", "1.50 µs"))

    def test_markdown_tells_sections_apart_by_their_files(self):
        text = self.markdown("report", self.write("section,file,line,cycles\nload,src/a.cu,3,7\nload,src/b.cu,3,9\n"))
        rows = markdown_tables(text)["Sections"]
        self.assertEqual([(row["file"], row["max, cycles"]) for row in rows], [("`a.cu`", "7"), ("`b.cu`", "9")])

    def test_markdown_follows_unit_percentiles_and_groups(self):
        text = self.markdown("report", self.write(SPANS), "--unit", "ns", "--percentiles", "95", "--by", "sm")
        rows = markdown_tables(text)["Sections"]
        self.assertEqual(
            [(row["sm"], row["slowest"], row["p95"]) for row in rows], [("0", "no", "500 ns"), ("1", "yes", "1,500 ns")]
        )
        self.assertNotIn("cycles", text)
        self.assertNotIn("p50", text)

    def test_markdown_falls_back_to_the_unit_that_the_input_has(self):
        text = self.markdown("report", self.write("section,cycles\nload,7\n"), "--unit", "time")
        self.assertEqual(markdown_tables(text)["Sections"][0]["p50, cycles"], "7")

    def test_markdown_holds_the_losses_and_every_warning(self):
        path = str(FIXTURES / "version1.wclk")
        text, report = self.markdown("report", path), self.report(path)
        self.assertIn(f"- Dropped: {report['dropped']}\n", text)
        self.assertEqual(text.count("- Warning: "), len(report["warnings"]))
        lost = [row["lost spans"] == "yes" for row in markdown_tables(text)["Sections"]]
        self.assertEqual(lost, [section["lost_spans"] for section in report["sections"]])

    def test_markdown_has_timers_kernels_and_outliers(self):
        path = str(FIXTURES / "version1_timers.wclk")
        timers = markdown_tables(self.markdown("report", path))["Timers"]
        self.assertEqual([row["timer"] for row in timers], [f"`{row['timer']}`" for row in self.report(path)["timers"]])
        tables = markdown_tables(self.markdown("report", GEMM, "--outliers", "2"))
        self.assertEqual([row["kernel"] for row in tables["Kernels"]], ["`gemm`"])
        slowest = [f"{row['cycles']:,}" for row in self.report(GEMM, "--outliers", "2")["outliers"]]
        self.assertEqual([row["cycles"] for row in tables["Slowest spans"]], slowest)

    def test_a_csv_with_no_rows_keeps_its_columns(self):
        empty = self.cli("report", str(FIXTURES / "version1_snapshot.wclk"), "-f", "csv").stdout
        self.assertEqual(empty.splitlines(), self.cli("report", GEMM, "-f", "csv").stdout.splitlines()[:1])

    def test_a_csv_gives_a_count_past_2_to_the_53_exactly(self):
        (row,) = self.csv_rows("report", self.write(f"section,cycles\nlong,{2**53 + 1}\n"))
        self.assertEqual((row["max_cycles"], row["sum_cycles"]), (str(2**53 + 1),) * 2)


class Diff(FormatTest):
    def test_csv_has_a_row_for_each_statistic_and_for_each_unmatched_section(self):
        before = self.write("section,cycles\nload,100\ngone,5\n", "before.csv")
        after = self.write("section,cycles\nload,110\n", "after.csv")
        rows = self.csv_rows("diff", before, after, "--fail-above", "p50=5%,mean=20%", status=1)
        keys = ("section", "statistic", "before", "after", "limit", "gate", "before_count", "after_count")
        self.assertEqual(
            [tuple(row[key] for key in keys) for row in rows],
            [
                ("load", "p50", "100", "110", "0.05", "failed", "1", "1"),
                ("load", "p99", "100", "110", "", "", "1", "1"),
                ("load", "mean", "100", "110", "0.2", "passed", "1", "1"),
                ("gone", "", "", "", "", "failed", "1", ""),
            ],
        )
        self.assertAlmostEqual(float(rows[0]["change"]), 0.1)

    def test_warnings_that_stderr_leaves_out_are_in_the_json_that_it_names(self):
        rows = "section,cycles\n" + "".join(f"s{n},5\n" for n in range(8))
        files = self.write(rows, "a.csv"), self.write(rows + rows * 2, "b.csv")
        self.assertIn("3 more like these; `warpclock diff --format json`", self.cli("diff", *files).stderr)
        warnings = json.loads(self.cli("diff", *files, "-f", "json").stdout)["warnings"]
        self.assertEqual([warning["code"] for warning in warnings].count("different_counts"), 8)

    def test_csv_says_that_spans_were_dropped(self):
        path = str(FIXTURES / "version1.wclk")
        dropped = {row["after_run_dropped"] for row in self.csv_rows("diff", path, path)}
        self.assertEqual(dropped, {str(self.report(path)["dropped"])})

    def test_no_name_in_a_csv_is_a_formula(self):
        names = {row["section"] for row in self.csv_rows("diff", self.write(hostile_csv()), "in.csv")}
        self.assertIn("'=1+1", names)


class Sched(FormatTest):
    def test_markdown_has_the_main_tables(self):
        tables = markdown_tables(self.markdown("sched", GEMM))
        launch = json.loads(self.cli("sched", GEMM, "-f", "json").stdout)["launches"][0]
        self.assertEqual(tables["Launches: waves and tails"][0]["blocks"], str(launch["blocks"]))
        self.assertEqual(
            [title.split()[0] for title in tables], ["Launches:", "Occupancy:", "Fairness", "Barriers:", "Overlap"]
        )

    def test_markdown_counts_the_rows_that_it_leaves_out_unless_the_table_is_named(self):
        path = self.write("section,launch,sm,warp,start,end\n" + "".join(f"s,{n},0,0,{n}0,{n}5\n" for n in range(25)))
        title = "Launches: waves and tails"
        summary = self.markdown("sched", path)
        self.assertEqual(len(markdown_tables(summary)[title]), 20)
        self.assertIn("And 5 more", summary)
        self.assertEqual(len(markdown_tables(self.markdown("sched", path, "--table", "launches"))[title]), 25)


class CmarkGfm(FormatTest):
    @classmethod
    def setUpClass(cls):
        require(shutil.which("cmark-gfm"), "cmark-gfm")

    def test_names_stay_text(self):
        markdown = self.markdown("report", self.write(hostile_csv()), "--by", "role")
        command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"]
        page = subprocess.run(command, input=markdown, capture_output=True, encoding="utf-8", check=True).stdout
        ours = {"h3", "ul", "li", "code", "table", "thead", "tbody", "tr", "th", "td"}
        self.assertEqual(set(re.findall(r"<(\w+)", page)), ours)
        names = re.findall(r"<tr>\n<td><code>(.*)</code></td>\n<td><code>.*</code></td>\n<td><code>\1</code>", page)
        self.assertCountEqual(map(html.unescape, names), test_export.SHOWN_NAMES)
