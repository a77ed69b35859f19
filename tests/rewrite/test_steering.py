"""The parameters that decide a kernel's branches are found, and so is a branch that anything else decides."""
import unittest

from twins import Twin, module

LOOP = "mov.u32 %r2, 0; TOP: add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, %r1; @%p1 bra TOP;"
SIZES = ".param .u64 data, .param .u32 count, .param .align 8 .b8 sizes[32]"


def steering(body, before=""):
    """Each field as "parameter+offset:bytes", and "more" if they are not all."""
    return Twin(module(body, before).replace(".param .u64 data", SIZES), "k", "loops").steering


class Steering(unittest.TestCase):
    def test_a_kernel_with_no_branch_has_none(self):
        self.assertEqual(steering("ld.param.u64 %rd1, [data]; ld.global.u32 %r1, [%rd1]; st.global.u32 [%rd1], %r1;"), [])

    def test_a_count_is_followed_through_arithmetic(self):
        self.assertEqual(steering(f"""ld.param.u64 %rd1, [data]; ld.param.u32 %r3, [count]; mov.u32 %r4, %ctaid.x;
                                      mad.lo.u32 %r1, %r3, %r4, 7; {LOOP} st.global.u32 [%rd1], %r2;"""), ["1+0:4"])

    def test_only_the_members_of_a_struct_that_matter_are_taken(self):
        self.assertEqual(steering(f"ld.param.u64 %rd1, [sizes]; ld.param.v2.u32 {{%r5, %r1}}, [sizes+16]; {LOOP}"), ["2+16:8"])

    def test_a_guard_of_a_definition_counts(self):
        self.assertEqual(steering(f"ld.param.u16 %r3, [sizes+2]; setp.eq.u32 %p2, %r3, 0; @%p2 mov.u32 %r1, 9; {LOOP}"),
                         ["2+2:2"])

    def test_what_can_change_between_launches_is_more(self):
        for source in ("ld.global.u32 %r1, [%rd1]", "ld.shared.u32 %r1, [%r3]", "atom.global.add.u32 %r1, [%rd1], 1",
                       "mov.u32 %r1, %clock", "mov.u32 %r1, %smid", "ld.global.v2.u32 {%r5, %r1}, [%rd1]",
                       "mov.u64 %rd1, sizes; ld.param.u32 %r1, [%rd1+4]", "bar.red.popc.u32 %r1, 0, %p3"):
            with self.subTest(source):
                self.assertEqual(steering(f"{source}; {LOOP}"), ["more"])

    def test_a_load_that_reaches_the_branch_in_a_later_pass_is_more(self):
        self.assertEqual(steering("""TOP: setp.eq.u32 %p1, %r1, 0; @%p1 ret; mov.u32 %r1, %r2; mov.u32 %r2, %r3;
                                     ld.global.u32 %r3, [%rd1]; bra TOP;"""), ["more"])

    def test_a_call_is_more(self):
        self.assertEqual(steering("call leaves;", before=".func leaves() { exit; }"), ["more"])

    def test_a_spin_on_an_mbarrier_is_not_more_unless_it_does_more(self):
        poll = "mbarrier.try_wait.parity.shared.b64 %p1, [%r1], 0;"
        self.assertEqual(steering(f"WAIT: {poll} @!%p1 bra WAIT;"), [])
        self.assertEqual(steering(f"WAIT: {poll} @%p1 bra DONE; bra WAIT; DONE: ret;"), [])
        self.assertEqual(steering(f"WAIT: add.u32 %r2, %r2, 1; {poll} @!%p1 bra WAIT;"), ["more"])
        self.assertEqual(steering(f"{poll} @%p1 bra DONE; bar.sync 0; DONE: ret;"), ["more"])
