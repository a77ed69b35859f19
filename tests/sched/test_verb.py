"""sched's formats, filters, warnings, refusals and limits."""

import csv
import io

from scenes import BARRIER, LIFETIME, LOAD, MATH, SchedTest, head, warp
from test_measures import ONE_BLOCK_TOO_MANY

TABLES = "launches|blocks|warps|occupancy|timeline|fairness|ages|slots|crowding|barriers|arrivals|pairs|overlap"
SPANS = [(LOAD, 0, 30), (BARRIER, 30, 50), (MATH, 50, 90)]
WARPS = warp((0, 100), *SPANS) + warp((0, 100), *SPANS, number=1, slot=4) + warp((0, 90), *SPANS[:1], block=1, sm=1)


def codes(found):
    return [warning["code"] for warning in found["warnings"]]


class Formats(SchedTest):
    def test_csv_and_json_agree_on_every_table(self):
        self.recording(head() + WARPS)
        for name in TABLES.split("|"):
            arguments = ["in.wclk", "--table", name] + ["--overlap", "load", "math"] * (name == "overlap")
            rows = self.sched(*arguments)[name]
            lines = list(csv.DictReader(io.StringIO(self.cli("sched", *arguments, "--format", "csv").stdout)))
            self.assertTrue(0 < len(rows) == len(lines), name)
            names = ("kernel", "section", "first", "second")
            for row, line in zip(rows, lines):
                self.assertEqual(list(line), [*row, "biased"])
                self.holds(row, **{k: line[k] if k in names else float(line[k]) if line[k] else None for k in row})
            self.assertGreater(len(self.cli("sched", *arguments).stdout.splitlines()), len(rows))

    def test_text_points_to_the_tail(self):
        text = self.cli("sched", self.recording(ONE_BLOCK_TOO_MANY)).stdout
        self.assertIn("launch 0: 250 ns, 25.0% of its time. Its last wave filled 1 of 4 places", text)
        self.assertIn("SM 1 of device 0, whose last block was 4.", text)
        self.assertRegex(text, r"\|[▁-█]{50}\|  over 1.00 µs of launches")

    def test_text_names_the_whole_sm_and_says_why_a_table_is_empty(self):
        text = self.cli("sched", self.recording(ONE_BLOCK_TOO_MANY)).stdout
        self.assertRegex(text, r"whole SM +6 ")
        self.assertIn("none: --barrier NAME", text)

    def test_text_counts_the_rows_that_it_leaves_out(self):
        script = head() + "".join(f"launch {n} 0 1\n" + warp((n * 10, n * 10 + 8)) for n in range(1, 24))
        self.assertIn("3 more with --table launches", self.cli("sched", self.recording(script)).stdout)

    def test_names_stay_text(self):
        self.recording((head() + WARPS).replace(" k\n", " =k\x1b[2J\n"))
        self.assertNotIn("\x1b", self.cli("sched", "in.wclk").stdout)
        self.assertIn('\n"\'=k\\x1B[2J",'.lower(), self.cli("sched", "in.wclk", "-f", "csv").stdout.lower())


class Doubts(SchedTest):
    def test_losses_mark_every_format_and_say_what_they_bias(self):
        self.assertEqual(self.sched(self.recording(head() + WARPS))["biased"], False)
        found = self.sched(self.recording(head(5) + WARPS), "--overlap", "load", "math")
        self.holds(found, biased=True, dropped=5)
        said = " ".join(warning["message"] for warning in found["warnings"] if warning["code"] == "biased")
        for effect in ("gaps read long", "occupancy reads low", "starvation missed", "skew reads low", "overlap reads"):
            self.assertIn(effect, said)
        self.assertIn("! spans are missing", self.cli("sched", "in.wclk").stdout)
        self.assertTrue(self.cli("sched", "in.wclk", "-f", "csv").stdout.endswith(",1\n"))

    def test_a_partial_lifetime_gives_no_length(self):
        lives = f"warp 0 0 0 0\nspans {LIFETIME} 0 100 -4 1 0\n" + warp((0, 90), block=1, sm=1)
        self.recording(head() + lives)
        for table in ("warps", "blocks"):
            rows = self.sched("in.wclk", "--table", table)[table]
            self.assertEqual([(row["cycles"], row["ns"] is None) for row in rows], [(None, True), (90, False)])
        self.holds(self.sched("in.wclk")["launches"][0], ns=None, tail_ns=None, tail_cost_ns=None, blocks=2)

    def test_a_launch_has_a_time_only_once_its_end_is_known(self):
        life = warp((0, 100))
        launches = f"launch 1 0 -1\n{life}launch 2 0 0 1\n{life}launch 2 0 50 2\n"
        rows = self.sched(self.recording(head() + launches))["launches"]
        self.assertEqual([row["ns"] is None for row in rows], [True, False])

    def test_a_barrier_of_one_recorded_warp_is_blamed_on_the_loss(self):
        for dropped, advice in ((0, "Check that each warp begins"), (5, "Record every warp")):
            found = self.sched(self.recording(head(dropped) + warp((0, 100), *SPANS)))
            self.assertIn(advice, found["warnings"][codes(found).index("not_a_barrier")]["message"])

    def test_a_file_that_was_cut_is_biased(self):
        whole = (self.folder / self.recording(head() + WARPS)).read_bytes()
        self.assertTrue(self.sched(self.write(whole[:-40], "cut.wclk"))["biased"])

    def test_filters_apply_and_say_when_they_hide_neighbours(self):
        found = self.sched(self.recording(head() + WARPS), "--sm", "0", "--section", "load")
        self.holds(found["launches"][0], blocks=1)
        self.columns(found["fairness"], section=["load"])
        self.assertEqual(codes(found), [])
        self.assertEqual(codes(self.sched("in.wclk", "--block", "0")), ["filtered"])

    def test_a_bare_csv_gives_what_it_can(self):
        found = self.sched(self.write("section,sm,block,warp,start,end\na,0,0,0,0,10\na,0,0,0,20,40\na,0,1,0,45,50\n"))
        self.assertEqual(codes(found), ["no_lifetimes", "no_slots", "no_timeline"])
        self.holds(found["launches"][0], blocks=2, gap_max_cycles=5, ns=None, tail_cost_ns=None, concurrent_ns=None)
        self.assertEqual((found["timeline"], found["fairness"]), ([], []))


class Refusals(SchedTest):
    def test_mistakes_are_named(self):
        self.recording(head() + WARPS)
        for arguments, phrase in [
            ("--table wraps", TABLES),
            ("--table overlap", "--overlap A B"),
            ("--overlap load math --overlap load math", "one pair"),
            ("--overlap load mth", "Did you mean 'math'?"),
            ("--overlap load tick", "only marks"),
            ("--overlap load math --section load", "filters leave out"),
            ("--barrier nothing", "no section matches"),
            ("--sm 7", "no warp"),
            ("-f csv --table ages --table slots", "one table"),
        ]:
            self.refused(["sched", "in.wclk", *arguments.split()], phrase)

    def test_histograms_are_refused_with_advice_that_sched_can_take(self):
        self.cli("merge", self.recording(head() + WARPS), "--histograms-only", "-o", "small.wclk")
        self.refused(["sched", "small.wclk"], "sched needs single spans", "Choose others with --kernel")

    def test_a_csv_has_to_say_who_ran_where_and_when(self):
        for content, phrase in [
            ("section,warp,start,end\na,0,0,1\n", "no SM"),
            ("section,sm,start,end\na,0,0,1\n", "no warp"),
            ("section,sm,warp,cycles\na,0,0,1\n", "no start and end in cycles"),
            ("section,sm,block,warp,start,end\na,0,0,0,0,1\na,1,0,0,0,1\n", "launch column"),
            ("section,sm,slot,warp,start,end\n" + "".join(f"a,0,0,{n},0,9\n" for n in range(65)), "no GPU allows"),
        ]:
            self.refused(["sched", self.write(content)], phrase)

    def test_too_many_spans_leave_the_tables_that_need_none(self):
        self.recording(head() + f"warp 0 0 0 0\nspans {LOAD} 0 1 -1 {2**23 + 1} 2\nspans 0 0 {2**25} -1 1 0\n")
        found = self.sched("in.wclk")
        self.assertEqual(codes(found), ["too_many_spans"])
        self.holds(found["launches"][0], ns=2**24)
        self.assertNotIn("fairness", found)
        self.refused(["sched", "in.wclk", "--table", "fairness"], "8388608", "--sm")
