"""What becomes a section, and which kernels are left alone."""
import unittest

from twins import ARGUMENT, DONE, EMPTY, FORMAT, LIMIT, LeftAlone, Twin, module

STORE = "st.global.u32 [%rd1], %r1;"
ADD = "add.u32 %r1, %r1, 1;"
POLL = "mbarrier.try_wait.parity.shared::cta.b64 done, [%r1], %r2;"
TRITON_SPIN = f"{{ .reg .pred done; WAIT: {POLL} @!done bra.uni WAIT; }}"
CUTLASS_SPIN = f"{{ .reg .pred done; WAIT: {POLL} @done bra DONE; bra WAIT; DONE: }}"


def lines(*code):
    """A number stands for a .loc of that line of k.cu, and a pair for one of a file and a line."""
    places = ((1, part) if isinstance(part, int) else part for part in (1, *code))
    return "\n".join(part if isinstance(part, str) else ".loc {} {} 0".format(*part) for part in places)


def twin_of(body, *plan, registers=0, **parts):
    return Twin(module(body, **parts), "k", *plan, registers=registers)


class Sections(unittest.TestCase):
    def test_lifetime_adds_an_entry_and_one_exit_for_all_returns(self):
        self.assertEqual(twin_of(f"@%p1 ret; {STORE} exit;", "lifetime").outline(),
                         ["ENTER", "@%p1 bra wclk_exit;", STORE, "bra wclk_exit;", "wclk_exit:", "EXIT", "ret;", "}"])

    def test_a_pass_begins_after_the_loops_pragma_and_ends_before_its_last_jumps(self):
        body = lines('L: .pragma "nounroll";', 8, STORE, 7, "@%p1 bra OUT; bra.uni L; OUT:")
        self.assertEqual(twin_of(body, "loops").outline()[1:8], [
            "L:", '.pragma "nounroll";', "BEGIN 0", STORE, "END 0 loop at 7", "@%p1 bra OUT;", "bra.uni L;"])

    def test_a_loop_whose_jump_has_a_later_line_than_its_body_is_named_for_the_bodys_first(self):
        self.assertEqual(twin_of(lines("L:", 5, STORE, 4, STORE, 9, "@%p1 bra L;"), "loops").names, ["loop at 4"])

    def test_copies_of_a_loop_are_apart_and_copies_of_a_wait_together(self):
        copy = [5, "bar.sync 0;", STORE, 4]
        twin = twin_of(lines("A:", *copy, "@%p1 bra A; B:", *copy, "@%p1 bra B;"), "loops,waits")
        self.assertEqual(twin.sections, [("loop at 4", "/src/k.cu", 4), ("loop at 4 #2", "/src/k.cu", 4),
                                         ("barrier at 5", "/src/k.cu", 5)])
        self.assertEqual(twin.inside("barrier at 5"), [["bar.sync"]] * 2)

    def test_without_line_information_sections_are_numbered_and_have_the_lines_of_the_ptx(self):
        twin = twin_of(f"bar.sync 0;\n{STORE}\nbar.sync 0;", "waits")
        self.assertEqual(twin.sections, [("barrier", "(ptx)", 8), ("barrier #2", "(ptx)", 10)])

    def test_each_kind_of_wait_is_named(self):
        kinds = {"barrier.sync.aligned 1, 64;": "barrier", "bar.red.popc.u32 %r1, 0, %p1;": "barrier",
                 "barrier.cluster.wait.aligned;": "cluster", "cp.async.wait_all;": "cp.async",
                 "cp.async.wait_group 1;": "cp.async", "cp.async.bulk.wait_group.read 0;": "cp.async.bulk",
                 "wgmma.wait_group.sync.aligned 0;": "wgmma", "tcgen05.wait::ld.sync.aligned;": "tcgen05", POLL: "mbarrier"}
        for wait, name in kinds.items():
            self.assertEqual(twin_of(wait, "waits").names, [name], wait)
        for other in "bar.arrive 1, 64;", "bar.warp.sync -1;", "cp.async.commit_group;", "@%p1 bar.sync 0;":
            self.assertEqual(twin_of(other, "waits").names, [], other)

    def test_a_spin_on_an_mbarrier_is_one_wait_and_no_loop(self):
        for spin in TRITON_SPIN, CUTLASS_SPIN:
            twin = twin_of(lines("L:", 3, spin, STORE, 4, spin, 2, "@%p1 bra L;"), "loops,waits")
            self.assertEqual(twin.names, ["loop at 2", "mbarrier at 3", "mbarrier at 4"])
            outline = twin.outline()
            self.assertLess(outline.index("BEGIN 1"), outline.index("WAIT:"))
            self.assertEqual(sum(line.startswith("END") for line in outline), 3)
            self.assertEqual(twin_of(spin, "loops").names, [])

    def test_neighbouring_waits_are_merged_unless_work_or_a_loops_head_parts_them(self):
        self.assertEqual(twin_of(f"cp.async.wait_group 0; {ADD * 8} bar.sync 0;", "waits").names, ["cp.async+barrier"])
        self.assertEqual(twin_of(CUTLASS_SPIN + "bar.sync 0;", "waits").names, ["mbarrier+barrier"])
        for between, after in (STORE, ""), (ADD * 9, ""), ("add.f32 %f1, %f1, %f1;", ""), ("L:", "@%p1 bra L;"):
            twin = twin_of(f"cp.async.wait_group 0; {between} bar.sync 0; {after}", "waits")
            self.assertEqual(twin.names, ["cp.async", "barrier"], between)

    def test_a_section_has_the_kernels_line_and_a_range_may_name_the_helpers(self):
        body = lines(6, ".loc 2 40 0, function_name helper, inlined_at 1 6 0", "bar.sync 0;", 7, STORE)
        twin = twin_of(body, "waits", "call=k.cu:6", "helper=src/helper.h:30-50")
        self.assertEqual(twin.sections, [("call", "/src/k.cu", 6), ("helper", "/src/helper.h", 30),
                                         ("barrier at 6", "/src/k.cu", 6)])
        self.assertEqual(twin.inside("call") + twin.inside("helper"), [["bar.sync"]] * 2)

    def test_a_helper_whose_call_is_unknown_is_placed_by_the_work_around_it(self):
        body = lines(5, STORE, 2, ADD, (2, 40), "bar.sync 0;", 7, STORE)
        twin = twin_of(body, "waits", "around=k.cu:5-7", "edge=k.cu:5-6")
        self.assertEqual(twin.names, ["around", "edge", "barrier after 5"])
        self.assertEqual(twin.inside("around"), [["st.global.u32", "add.u32", "bar.sync", "st.global.u32"]])
        self.assertEqual(twin.inside("edge"), [["st.global.u32"]])
        self.assertEqual((twin.found, twin.unsure), (0b11, 0b10))

    def test_a_range_in_pieces_says_so_and_leaves_out_scattered_arithmetic(self):
        twin = twin_of(lines(5, ADD, 9, STORE, 5, STORE, 9, STORE, 5, STORE), "part=k.cu:5")
        self.assertEqual(twin.names, ["part (1 of 2)", "part (2 of 2)"])

    def test_a_whole_loop_of_arithmetic_is_a_piece_and_its_counting_alone_is_none(self):
        twin = twin_of(lines("L:", 5, ADD, "@%p1 bra L;", "M:", 7, ADD, 8, STORE, 7, ADD, "@%p1 bra M;", 9, STORE),
                       "spin=k.cu:5", "counting=k.cu:7")
        self.assertEqual(twin.names, ["spin"])
        self.assertEqual(twin.outline()[1:6], ["BEGIN 0", "L:", ADD, "@%p1 bra L;", "END 0 spin"])

    def test_a_loops_body_gives_a_span_a_pass_and_the_whole_loop_one(self):
        outline = twin_of(lines("L:", 5, STORE, 4, ADD, "@%p1 bra L;", 9, STORE), "body=k.cu:5", "all=k.cu:4-5").outline()
        self.assertEqual(outline[1:10], ["BEGIN 1", "L:", "BEGIN 0", STORE, "END 0 body", ADD, "@%p1 bra L;",
                                         "END 1 all", STORE])

    def test_no_marker_parts_a_call_a_carry_or_uncommitted_wgmma(self):
        cases = [("{ .param .b32 x; st.param.b32 [x], %r1;", "call f, (x); }"),
                 ("mad.lo.cc.u32 %r1, %r1, %r1, %r1;", "addc.u32 %r2, %r2, 0;"),
                 ("wgmma.mma_async.sync x;", "wgmma.commit_group.sync.aligned;")]
        for first, second in cases:
            twin = twin_of(lines(5, STORE, 6, first, 5, second, 7, STORE), "part=k.cu:5", before=".extern .func f();")
            self.assertEqual(twin.names, ["part"], first)
            self.assertEqual(len(twin.inside("part")[0]), 3 + first.startswith("{"), first)
        self.assertEqual(twin_of("wgmma.mma_async x; bar.sync 0; wgmma.commit_group;", "waits").names, [])

    def test_a_file_is_matched_by_whole_parts_of_its_path(self):
        for file, found in ("k.cu", 1), ("./src/k.cu", 1), ("/src/k.cu", 1), (".cu", 0), ("rc/k.cu", 0):
            self.assertEqual(twin_of(lines(5, STORE), "lifetime", f"a={file}:5").found, found, file)

    def test_names_and_paths_stay_text(self):
        text = module(lines(5, STORE)).replace("/src/k.cu", r"/d\303\251j\303\240 //vu/k.cu")
        self.assertEqual(Twin(text, "k", '100% "né"=k.cu:5').sections, [('100% "né"', "/déjà //vu/k.cu", 5)])


class Modules(unittest.TestCase):
    def left_alone(self, status, reason, text, *plan, **target):
        with self.assertRaises(LeftAlone) as caught:
            Twin(text, "k", *(plan or ["loops"]), **target)
        self.assertEqual(caught.exception.status, status, caught.exception.reason)
        self.assertIn(reason, caught.exception.reason)

    def test_a_twin_holds_only_what_its_kernel_needs_and_no_variable_of_its_own(self):
        before = f""".global .u32 counter = 5; .global .u32 idle; .const .u32 scale; .func used();
            .func unused() {{ ld.const.u32 %r1, [scale]; }} .entry other() {{ {STORE} }}
            .func used() {{ /* idle */ red.global.add.u32 [counter+4], 1; ret; }}"""
        text = twin_of("call used;", "lifetime", before=before).text
        self.assertNotRegex(text, "counter|idle|scale|unused|other")
        self.assertRegex(text, r"(?s)wclk_address_0 = \d+;.*\[wclk_address_0\];\nred.global.add.u32 \[wclk_variable\+4\]")

    def test_the_lower_limit_of_registers_holds_but_not_with_setmaxnreg(self):
        for head, body, limits in (("", "", ["40"]), (".maxnreg 64 .maxntid 32", "", ["40"]), (".maxnreg 32", "", ["32"]),
                                   (".maxnreg 168", "setmaxnreg.dec.sync.aligned.u32 24;", ["168"])):
            words = twin_of(body, "lifetime", head=head, registers=40).text.split()
            self.assertEqual([words[i + 1] for i, word in enumerate(words) if word == ".maxnreg"], limits)

    def test_with_nothing_to_add_there_is_no_twin(self):
        self.left_alone(DONE, "no work from the lines", module(lines(5, STORE)), "a=k.cu:6")
        self.left_alone(DONE, "no line information", module(STORE), "a=k.cu:6")
        self.left_alone(DONE, "markers of its own", twin_of(STORE, "lifetime").text)

    def test_a_kernel_that_could_go_wrong_in_another_module_is_left_alone(self):
        for reason, body, before in (
                ("__constant__", "ld.const.u32 %r1, [scale];", ".const .u32 scale;"),
                ("function's address", "mov.u64 %rd1, f;", ".func f() { ret; }"),
                ("function's address", "mov.u64 %rd1, child;", ".entry child() { ret; }"),
                ("through a pointer", "shape: .callprototype _ (); call %rd1, (), shape;", ""),
                ("texture", "txq.width.b32 %r1, [image];", ".global .texref image;"),
                ("hides", "{ .reg .b32 x; mov.b32 x, 0; }", ".global .u32 x;"),
                ("inside a function", ".global .u32 x;", ""),
                ("no address for its variable unknown", "mov.u64 %rd1, unknown;", ".global .u32 unknown;")):
            self.left_alone(ARGUMENT, reason, module(body, before))
        self.left_alone(ARGUMENT, "-G", module(STORE, target="sm_90, debug"))
        self.left_alone(ARGUMENT, "sm_70", module(STORE, target="sm_70"), architecture=70)
        self.left_alone(EMPTY, "does not hold it", module(STORE).replace(" k(", " other("))

    def test_broken_ptx_is_refused_with_its_line(self):
        self.left_alone(FORMAT, "line 8 jumps to no label", module("{ L: } bra L;"))
        self.left_alone(FORMAT, "no end", module("{"))
        self.left_alone(FORMAT, "address_size", module(STORE).replace("size 64", "size 32"))

    def test_a_kernel_may_have_512_ends(self):
        self.assertEqual(len(twin_of(f"bar.sync 0; {STORE}" * 512, "waits").names), 512)
        self.left_alone(LIMIT, "512", module(f"bar.sync 0; {STORE}" * 513), "waits")
        self.left_alone(LIMIT, "512", module("@%p1 ret; L:" + f"{STORE} @%p1 ret;" * 512 + f"{STORE} bra L;"))

    def test_a_bad_plan_is_refused(self):
        for plan in "loop", "loops,", "a=k.cu", "=k.cu:1", "a=:1", "a=k.cu:0", "a=k.cu:3-2", "a=k.cu:1-", "a=k.cu:1x":
            self.left_alone(ARGUMENT, "is not", module(STORE), plan)
        self.left_alone(ARGUMENT, "two ranges", module(STORE), "a=k.cu:1", "a=k.cu:2")
        self.left_alone(LIMIT, "at most 32", module(STORE), *(f"a{i}=k.cu:1" for i in range(33)))
        self.left_alone(LIMIT, "127 bytes", module(STORE), "a" * 128 + "=k.cu:1")
