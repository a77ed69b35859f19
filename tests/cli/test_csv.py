"""CSVs as people save them, and names that try to be more than text."""

import csv
import io

from harness import CliTest

CLEAN = "section,cycles,ns\nload tile,1200,600.5\nmath,40,20\n"

SAME = {
    "semicolons": "section;cycles;ns\nload tile;1.200;600,5\nmath;40;20\n",
    "tabs": "section\t\tcycles\tns\nload tile\t\t1200\t600.5\nmath\t\t40\t20",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "case, spaces and quotes": ' "Section" , CYCLES , NS\n "load tile" , "1,200" , 600.5\n math ,40.0,2e1\n',
    "order and extras": "ns,note,cycles,section,\n600.5,x,1200,load tile,\n20,,40,math,\n",
    "title and empty rows": 'Run 3; "fast\n\n' + CLEAN.replace("\nmath", "\n\n,,\n# note\nmath"),
    "pasted from a page": "```csv\n" + CLEAN + "```\n",
    "joined files": CLEAN.replace("math", "section,cycles,ns\nmath"),
    "other titles and units": "Name,Duration (cycles),Duration (µs)\nload tile,1200,0.6005\nmath,40,0.02\n",
    "a row of units": "section,cycles,ns\n-,-,ms\nload tile,1200,0.0006005\nmath,40,2e-5\n",
    "a row of no units": CLEAN.replace("\nload", "\n,-,-\nload"),
    "units in the cells": "section,cycles,ns\nload tile,1200 cycles,0.6005 μs\nmath,40,20ns\n",
    "extras with a profiler's titles": "Name,section,cycles,ns,Duration,ms\nx,load tile,1200,600.5,1,1\nx,math,40,20,1,1\n",
    "invisible ends": CLEAN.replace("math", "\ufeff\u3000math\u200b"),
    "instants": "section,start,end,Start (ns),End (ns)\n"
    "load tile,100,1300,1700000000000000000,1700000000000000600.5\nmath,0,40,5,25\n",
}

WRONG = {
    "section,start,end\na,5,9\na,9,5\n": "line 3, column 3 (end): '5' is before the start",
    "section,cycles\r\n\r\na,-4\r\n": "line 3, column 2 (cycles): '-4' is negative",
    'section,cycles\n"a\nb",4\na,fast\n': "line 4, column 2 (cycles): 'fast' is not a number",
    "section,cycles\na,18446744073709551000\n": "wrapped",
    "section,cycles\na,18446744073709551615\n": "wrapped",
    "section,ns\na,18446744073709551000\n": "wrapped",
    "section,cycles\na,1.5\n": "not a whole number",
    "section,cycles\na,\n": "line 2, column 2",
    "section,cycles\na,1,200\n": "line 2, column 3: the row has more fields",
    "kernel,section,cycles,sm\na,100,3\n": "fewer fields",
    "section;ns\na;1.234\n": "line 2, column 2: the mark in this number",
    "section,start,end\na,1.2E+11,1.3E+11\n": "lost its last digits",
    "section,start,end,cycles\na,1,5,9\n": "is not end minus start",
    'section,cycles\n"a,5\nb,6\n': "never closed",
    'section,cycles\n"a"x,5\n"b",6\n': "line 2, column 1: a stray quote",
    "section,cycles,Cycles\na,1,2\n": "same name",
    "section,time\na,1\n": "no column of times",
    # The zero byte ends the first 256 KiB, and its field goes on in the next.
    "section,cycles\n" + "a,1\n" * 65532 + "\0b,1\n": "line 65534, column 1: a zero byte",
    "Name,Duration\na,5\n": "line 2, column 2 (Duration): '5' has no unit",
    "section,cycles\na,5 ns\n": "is a time, and the column is of cycles",
    "Name,Name,Duration (ns)\na,b,5\n": "same name",
    "Time (%),Total Time (ns),Instances,Avg (ns),Name\n100,50,5,10,k\n": "summary has no single calls",
    '"Type","Time(%)","Time","Calls","Name"\n,%,us,,\n"GPU activities",100,50,5,"k"\n': "summary has no single calls",
    "section,cycles,note\na,1,\n,,late\n": "line 3",
    "section,start,end\na,0,0\na,0,0\n": "never written",
    "section,cycles\n": "no rows",
    "": "is empty",
    "section,cycles\n" + "a" * 70000 + ",1\n": "longer than 65,536",
    "section,cycles\n" + "".join(f"s{n},1\n" for n in range(65537)): "line 65538",
}


class Input(CliTest):
    def test_a_file_as_really_saved_reads_as_the_clean_one(self):
        clean = self.report(self.write(CLEAN))
        self.assertEqual([(s["cycles"]["sum"], s["ns"]["sum"]) for s in clean["sections"]], [(1200, 600.5), (40, 20)])
        for name, text in SAME.items():
            with self.subTest(name):
                self.assertEqual(self.report(self.write(text)), clean)

    def test_what_is_wrong_or_ambiguous_is_refused_with_its_place(self):
        for text, phrase in WRONG.items():
            with self.subTest(text[:50]):
                self.refused(["report", self.write(text)], "in.csv", phrase)

    def test_foreign_files_are_named_for_what_they_are(self):
        self.refused(["report", self.write(CLEAN.encode("utf-16"))], "UTF-16")
        self.refused(["report", self.write(b"\x7fELF\0\0\0\0\0")], "binary")
        self.refused(["report", "absent"], "absent", "No such file")
        self.refused(["report", "."], "directory")

    def test_a_unit_that_is_absent_is_null(self):
        section = self.sections(self.write("section,ns\na,2.5"))["a"]
        self.assertEqual((section["cycles"], section["share"], section["ns"]["max"]), (None, None, 2.5))

    def test_a_likely_32_bit_wrap_draws_a_warning(self):
        (warning,) = self.report(self.write("section,cycles\na,4294967000"))["warnings"]
        self.assertEqual(warning["code"], "maybe_wrapped")

    def codes(self, text):
        return [warning["code"] for warning in self.report(self.write(text))["warnings"]]

    def test_names_that_only_look_alike_are_kept_apart_with_a_warning(self):
        for twin in ("load\u00a0tile", "Load tile", "load tile.", "load  tile", "\uff4coad tile"):
            with self.subTest(twin):
                self.assertEqual(self.codes(f"section,cycles\nload tile,1\n{twin},2"), ["similar_names"])
                self.assertEqual(len(self.sections("in.csv")), 2)
        self.assertEqual(self.codes("kernel,section,cycles\ngemm,a,1\nGEMM,a,2"), ["similar_names"])
        self.assertEqual(self.codes("section,line,cycles\na+b,1,1\na-b,1,2\na-b,2,2\nv1.0,1,3\nv10,1,3"), [])

    def test_composed_and_decomposed_spellings_are_one_name(self):
        composed, decomposed = "caf\u00e9", "cafe\u0301"
        file = self.write("kernel,section,role,cycles\n" + f"{composed}," * 3 + "1\n" + f"{decomposed}," * 3 + "2\n")
        report = self.report(file, "--by", "role", "--section", decomposed)
        (section,) = report["sections"]
        self.assertEqual((section["kernel"], section["section"], section["cycles"]["sum"]), (composed, composed, 3))
        self.assertEqual((len(section["groups"]), report["warnings"]), (1, []))
        self.assertEqual(self.codes("section,cycles\n\u00c9t\u00e9,1\ne\u0301te\u0301,2"), ["similar_names"])

    def test_a_last_row_that_totals_the_others_draws_a_warning(self):
        self.assertEqual(self.codes("section,cycles\na,1\nb,2\nTotal,3"), ["maybe_total"])
        self.assertEqual(self.codes("section,ns\na,1.5\nb,2\nSum,3.5"), ["maybe_total"])
        self.assertEqual(self.codes("section,cycles\na,1\nb,2\nTotal,4"), [])
        self.assertEqual(self.codes("section,cycles\na,1\nb,2\nc,3"), [])

    def test_rows_of_several_ranks_may_alternate(self):
        groups = self.sections(self.write("section,rank,cycles\na,4,1\na,5,2\na,4,4\na,5,8"), "--by", "rank")["a"]["groups"]
        self.assertEqual({group["rank"]: group["cycles"]["sum"] for group in groups}, {4: 5, 5: 10})

    def test_a_pipe_can_be_filtered(self):
        done = self.cli("report", "-", "--sm", "1", input="section,sm,cycles\na,0,5\na,1,7\n")
        self.assertIn("1 pass the filters", done.stdout)

    def test_self_time_is_right_or_absent_whatever_the_order_of_rows(self):
        header = "section,warp,start,end\n"
        self.assertEqual(self.sections(self.write(header + "a,0,0,100\nb,0,10,40\n"))["a"]["self"]["cycles"], 70)
        self.assertIsNone(self.sections(self.write(header + "a,0,0,100\nb,1,5,9\nb,0,10,40\n"))["a"]["self"])

    def test_names_stay_text_in_every_format(self):
        names = ["</script>", 'a "b", c;', "two\nlines", "\033[2J", "=1+1", "%s%n"]
        rows = "".join('"{}",5\n'.format(name.replace('"', '""')) for name in names)
        file = self.write(b"section,cycles\n" + rows.encode() + b"bad\xff,5\n")
        self.assertEqual(set(self.sections(file)), {*names, "bad\\xff"})
        text = self.cli("report", file).stdout
        self.assertNotIn("\033", text)
        self.assertIn("two\\x0alines", text)
        cells = {row["section"] for row in csv.DictReader(io.StringIO(self.cli("report", "-f", "csv", file).stdout))}
        self.assertEqual(cells, {*names[:3], "\\x1b[2J", "'=1+1", "%s%n", "bad\\xff"})
        self.assertEqual(list(self.sections(self.write("section,cycles\n'=1+1,5"))), ["=1+1"])


class Profilers(CliTest):
    """The layouts are the profilers'; the figures are made up."""

    def spans(self, text):
        rows = csv.DictReader(io.StringIO(self.cli("export", "-f", "csv", self.write(text)).stdout))
        self.assertEqual(self.report("in.csv")["warnings"], [])
        return [(row["section"], int(row["start_ns"]), float(row["ns"]), row["role"]) for row in rows]

    def test_nvprof_has_units_in_a_row_which_may_change_where_files_were_joined(self):
        head = (
            '==7== NVPROF is profiling process 7, command: ./a -n 1,2\n==7== Profiling result:\n'
            '"Start","Duration","Grid X","Registers Per Thread","Size","Device","Context","Stream","Name"\n'
        )
        first = 's,ms,,,MB,,,,\n0.000000,900.000000,,,4.0,"A GPU (0)","1","7","[CUDA memcpy HtoD]"\n'
        second = 'ms,us,,,MB,,,,\n901.250000,1.568000,8,16,,"A GPU (1)","2","9","scale(float*, int) [112]"\n'
        self.assertEqual(
            self.spans(head + first + head + second + "======== Error: Application returned non-zero code 1\n"),
            [("[CUDA memcpy HtoD]", 0, 9e8, "stream 7"), ("scale(float*, int)", 901250000, 1568, "stream 9")],
        )
        devices = self.report("in.csv")["devices"]
        self.assertEqual([(device["name"], device["ordinal"]) for device in devices], [("A GPU", 0), ("A GPU", 1)])

    def test_nvprofs_launches_of_one_kernel_are_one_section(self):
        head = '==7== Profiling application: ./a 1,2,3,4,5\n"Start","Duration","Name","Correlation_ID"\nus,us,,\n'
        call = '{0}.000000,2.500000,"cudaLaunchKernel (scale(float*, int) [{0}])",{0}\n'
        self.assertEqual(
            self.spans(head + call.format(114) + head + call.format(116) + '120.000000,1.000000,"cuStep (2)",117\n'),
            [
                ("cudaLaunchKernel (scale(float*, int))", 114000, 2500, ""),
                ("cudaLaunchKernel (scale(float*, int))", 116000, 2500, ""),
                ("cuStep (2)", 120000, 1000, ""),
            ],
        )

    def test_nvprofs_page_faults_are_marks(self):
        head = '"Start","Duration","Registers Per Thread","Stream","Unified Memory","Name"\nus,us,,,,\n'
        fault = '3.000000,,,"","PC 0x400e1c","[Unified Memory CPU page faults]"\n'
        self.assertEqual(
            self.spans(head + fault + '5.000000,2.000000,16,"7","","add(int)"\n'),
            [("[Unified Memory CPU page faults]", 3000, 0, ""), ("add(int)", 5000, 2000, "stream 7")],
        )
        rows = csv.DictReader(io.StringIO(self.cli("export", "-f", "csv", "in.csv").stdout))
        self.assertEqual([row["kind"] for row in rows], ["mark", "span"])

    def test_each_trace_of_nsys_gives_the_span_that_it_is_about(self):
        traces = {
            "Start (ns),Duration (ns),CorrId,BlkX,Device,Ctx,Strm,Name\n5000,250,3,32,A GPU (0),1,7,k [1]": "stream 7",
            "Start (μs),Duration (μs),Name,Result,CorrID,Pid,Tid,Thread Name\n5.000,0.250,k [1],0,3,8,9,a": "thread 9",
            "Start (ns),End (ns),Duration (ns),DurChild (ns),Name,PID,TID\n5000,5250,250,90,k [1],8,9": "thread 9",
            "API Start (ns),API Dur (ns),Kernel Start (ns),Kernel Dur (ns),Total Dur (ns),DevId,Kernel Name\n"
            "4000,70,5000,250,1250,0,k [1]": "",
            "Name,Projected Start (ns),Projected Duration (ns),Orig Start (ns),Orig Duration (ns)\n"
            "k [1],5000,250,4000,70": "",
        }
        for text, role in traces.items():
            with self.subTest(text[:40]):
                above = "Generating SQLite file a.sqlite from a.nsys-rep\nProcessing [a.sqlite] with [trace.py]... \n"
                self.assertEqual(self.spans(above + text + "\n\n"), [("k [1]", 5000, 250, role)])


class Unwritten(CliTest):
    def outcome(self, rows, unit="cycles"):
        header = "section,start,end\n" if unit == "cycles" else "section,start_ns,end_ns\n"
        report = self.report(self.write(header + "\n".join(rows.split())))
        sums = {section["section"]: (section["count"], section[unit]["sum"]) for section in report["sections"]}
        return sums, [warning["code"] for warning in report["warnings"]]

    def test_slots_that_were_never_written_are_set_aside_and_counted(self):
        for unit, at in ("cycles", 70_000_000), ("cycles", 2**40), ("ns", 1_700_000_000 * 10**9):
            real = f"a,{at},{at + 400} a,{at + 1000},{at + 1300}"
            for row in "a,0,0", ",0,0", f"a,{at + 500},0", f"a,0,{at + 900}":
                for rows in f"{row} {real} {row}", real.replace(" ", f" {row} {row} "):
                    with self.subTest(rows):
                        self.assertEqual(self.outcome(rows, unit), ({"a": (2, 700)}, ["unwritten"]))
                        self.assertIn("2 rows are set aside", self.cli("report", "in.csv").stderr)

    def test_a_section_that_never_got_a_start_is_set_aside(self):
        at = 2**40
        self.assertEqual(self.outcome(f"b,0,{at} a,{at},{at + 9}"), ({"a": (1, 9)}, ["unwritten"]))

    def test_an_unwritten_start_is_found_in_any_batch(self):
        rows = [f"a,{0 if n % 4096 == 0 else 10**8 + 10 * n},{10**8 + 10 * n + 5}" for n in range(1, 20001)]
        self.assertEqual(self.outcome(" ".join(rows)), ({"a": (19996, 5 * 19996)}, ["unwritten"]))

    def test_batches_with_no_start_at_all_are_judged_by_the_rows_after_them(self):
        at = 2**40
        startless = " ".join(f"b,0,{at + n}" for n in range(20000))
        self.assertEqual(self.outcome(f"{startless} a,{at},{at + 9}"), ({"a": (1, 9)}, ["unwritten"]))
        self.assertIn("20000 rows are set aside", self.cli("report", "in.csv").stderr)
        self.assertEqual(self.outcome(startless), ({"b": (20000, sum(range(at, at + 20000)))}, []))

    def test_a_file_that_counts_from_0_keeps_its_first_spans(self):
        self.assertEqual(self.outcome("a,0,50000 a,200,300"), ({"a": (2, 50100)}, []))
        self.assertEqual(self.outcome("a,0,9 a,0,90000"), ({"a": (2, 90009)}, []))
        self.assertEqual(self.outcome("a,0,90000 a,90000,90010"), ({"a": (2, 90010)}, ["maybe_unwritten"]))

    def test_a_mark_at_0_is_kept_unless_the_counter_is_far_from_0(self):
        for at, names in (5, {"m", "a"}), (2**40, {"a"}):
            file = self.write(f"section,kind,start,cycles\nm,mark,0,0\na,span,{at},9\n")
            self.assertEqual(set(self.sections(file)), names)

    def test_a_duration_of_0_alone_is_counted(self):
        self.assertEqual(self.sections(self.write("section,ns\na,0\na,32\n"))["a"]["count"], 2)
