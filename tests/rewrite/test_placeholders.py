"""What becomes of the placeholders that markers in Python leave."""
import os
import re
import unittest
from unittest import mock

from twins import DONE, FIXTURES, FORMAT, LIMIT, LeftAlone, Marker, Twin, marker, module

STORE = "st.global.u32 [%rd1], 1;\n"
EVERY_KIND = (marker("role", "worker", 2) + marker("begin", "whole", 3, value="%r1") + "TOP:\n" + marker("begin", "pass", 4, 5)
              + "bar.sync 0;\n" + marker("end", "pass", 4, 5) + marker("begin", "next", 5)
              + marker("end", "next", 5) + "@%p1 bra TOP;\n" + marker("mark", "done", 6, value="-1")
              + marker("end", "whole", 7, value="%r2") + marker("begin", "lonely", 8))


def twin_of(body, *plan, **more):
    return Twin(module(body, **more), "k", *plan)


def at(line, text=STORE):
    return f".loc 1 {line} 0\n{text}"


def records(twin):
    return twin.text.count("mov.pred wclk_is_span")


class Placeholders(unittest.TestCase):
    def refusal(self, body):
        with self.assertRaises(LeftAlone) as caught:
            twin_of(body)
        return caught.exception.status

    def test_an_empty_plan_fills_them_and_leaves_any_other_kernel_alone(self):
        twin = twin_of(EVERY_KIND)
        self.assertEqual(twin.sections, [(name, "/src/k.cu", line) for name, line in
                                         (("worker", 2), ("whole", 3), ("pass", 4), ("next", 5), ("done", 6))])
        self.assertEqual(records(twin), 5)
        self.assertEqual(self.refusal(STORE), DONE)

    def test_the_fuzzers_seed_is_in_todays_format(self):
        self.assertEqual(Twin((FIXTURES / "placeholders.ptx").read_text(), "k").names, ["moved", "r", "s", "m"])

    def test_a_plan_adds_its_sections_and_merges_no_waits_across_a_marker(self):
        body = at(1, "bar.sync 0;") + marker("mark", "between", 2) + at(3, "bar.sync 0;")
        self.assertEqual(twin_of(body, "waits").names, ["between", "barrier at 1", "barrier at 3"])

    def test_copies_of_a_marker_are_one_section_and_scopes_of_one_name_nest(self):
        inner = marker("begin", "s", 2, 3) + STORE + marker("end", "s", 2, 3)
        twin = twin_of(marker("begin", "s", 1, 3) + inner * 2 + marker("end", "s", 1, 3))
        self.assertEqual([line for _, _, line in twin.sections], [1, 2])
        self.assertEqual(re.findall(r"wclk_start_(\d), wclk_[ab]", twin.text), list("011110"))
        self.assertEqual(twin.notes, [])

    def test_lean_neighbours_share_a_clock_read_and_their_records_wait_in_order(self):
        def steps(body, *plan, is_lean=True):
            """C for each read of the clock, and for each record the number of its end among the placeholders."""
            with mock.patch.dict(os.environ, {"LEAN": "1"} if is_lean else {}):
                text = twin_of(body, *plan).text
            found = re.finditer(r"wclk_[ab], %clock64|wclk_b\}, wclk_ended_(\d+)", text)
            return " ".join(step[1] or "C" for step in found)

        def span(name, body=STORE):
            return marker("begin", name, 1) + body + marker("end", name, 2)

        a, b, apart = span("a"), span("b"), "C C 1 C C 3"
        self.assertEqual(steps(a + "add.u32 %r1, %r1, 1;" + b), "C C C 1 3")
        self.assertEqual(steps(a * 6), "C C C C C 1 3 5 7 C C C 9 11")
        self.assertEqual(steps(a + b, is_lean=False), apart)
        for body in a + STORE + b, a + "@%p1 bra B; B:" + b, a + span("b", "@%p1 ret;"):
            self.assertEqual(steps(body), apart)
        self.assertEqual(steps(a + span("b", span("c"))), "C C 1 C C C 4 C 5")
        self.assertEqual(steps(a + span("b", "bar.sync 0;"), "waits"), "C C 1 C C C C 3")

    def test_a_begin_or_an_end_that_can_give_no_span_is_named(self):
        begin, again, end, last = (marker(kind, "s", i + 1) for i, kind in enumerate(("begin", "begin", "end", "end")))
        for body, lines, count in ((begin, [1], 0), (end + begin, [3, 1], 0), (begin + again + end + last, [1, 4], 1),
                                   (f"@%p1 bra A; {begin} A: @%p2 bra B; {end} B: ret;", [], 1),
                                   (f"TOP: {end} {begin} @%p1 bra TOP;", [], 1)):
            twin = twin_of(body)
            self.assertEqual([int(re.search(r"'s' at /src/k.cu:(\d) is left out", note)[1]) for note in twin.notes], lines)
            self.assertEqual(records(twin), count)

    def test_a_displaced_span_falls_back_to_its_lines_whatever_is_left_of_it(self):
        work = at(1) + at(3, "ld.global.u32 %r1, [%rd1];") + at(5) + at(7, "red.global.add.u32 [%rd1], 1;")
        for places in ((2, 4), (2, 4)), ((2, 0), (4, 0)):
            listed = [marker(kind, "s", *place, is_displaced=True) for kind, place in zip(("begin", "end"), places)]
            left = marker("begin", "s", *places[0]) + STORE + marker("end", "s", *places[1])
            for head in "".join(listed), listed[1] + at(1, left):
                twin = twin_of(head + work)
                self.assertEqual(twin.sections, [("s", "/src/k.cu", 2)])
                self.assertEqual((twin.inside("s"), records(twin)), ([["ld.global.u32"]], 1))
                (note,) = twin.notes
                self.assertIn("is timed by its source lines", note)

    def test_what_cannot_fall_back_is_named(self):
        listed = "".join(marker(*fields, is_displaced=True) for fields in (("mark", "m", 2), ("role", "r", 3), ("begin", "s", 8, 9)))
        twin = twin_of(listed + at(1) + "call helper;", before=f".func helper() {{ {marker('mark', 'deep', 20)} ret; }}")
        self.assertEqual(records(twin), 0)
        self.assertRegex("\n".join(twin.notes), "^the mark 'm' .* left out.*\nthe role 'r' .* left out.*\n"
                                                "the section 's' .* left out.*\nthe mark 'deep' .* not inlined$")

    def test_names_and_paths_stay_text(self):
        name, path = '"; } é %n\\', "/a b/{é};.py"
        self.assertEqual(twin_of(Marker("mark", name, path, 1).ptx()).sections, [(name, path, 1)])

    def test_a_foreign_placeholder_or_too_many_are_refused(self):
        for text in b"pause 1 0\0a\0f", b"mark 1 0 2\0a\0f", b"mark 1 0", b"mark 1 0\0" + b"a" * 128:
            self.assertEqual(self.refusal(f"mov.b32 wclk_placeholder_{text.hex()}, 0;"), FORMAT)
        self.assertEqual(self.refusal("mov.b32 wclk_placeholder_xyz, 0;"), FORMAT)
        self.assertEqual(self.refusal(marker("mark", "m", 1) * 1025), LIMIT)
