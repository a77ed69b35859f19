"""A marker leaves ptxas to fuse the same products and sums as without it."""
import unittest

from twins import Twin, module

PRODUCT, BARRIER = "mul.f32 %f3, %f1, %f2;", "bar.sync 0;"
SUM, STORE = "sub.f32 %f4, %f3, %f1;", "st.global.f32 [%rd1], %f3;"


def code(*body, plan="waits"):
    lines = Twin(module("\n".join(body)), "k", plan).outline()
    return [line for line in lines[: lines.index("wclk_exit:")] if line.endswith(";")]


class Fusing(unittest.TestCase):
    def test_a_product_is_repeated_for_a_sum_after_a_marker(self):
        self.assertEqual(code(PRODUCT, BARRIER, SUM), [PRODUCT, BARRIER, PRODUCT, SUM])

    def test_so_is_its_negation(self):
        negation, total = "neg.f32 %f5, %f3;", "add.f32 %f4, %f5, %f1;"
        self.assertEqual(code(PRODUCT, negation, BARRIER, total), [PRODUCT, negation, BARRIER, PRODUCT, negation, total])

    def test_a_product_with_another_use_after_a_marker_stays_unfused(self):
        self.assertEqual(code(PRODUCT, SUM, BARRIER, STORE), ["mul.rn.f32 %f3, %f1, %f2;", SUM, BARRIER, STORE])

    def test_nothing_else_changes(self):
        for body in ([PRODUCT, SUM, BARRIER], [PRODUCT, STORE, BARRIER, SUM], [PRODUCT, BARRIER, "@%p1 bra wclk_exit;", SUM],
                     [PRODUCT, "mov.f32 %f2, %f1;", BARRIER, SUM], [f"@%p1 {PRODUCT}", BARRIER, SUM],
                     ["mul.f32 %f3, %f3, %f2;", BARRIER, SUM], ["mul.rn.f32 %f3, %f1, %f2;", BARRIER, SUM]):
            self.assertEqual(code(*(line.replace("bra wclk_exit", "ret") for line in body)), body)
        self.assertEqual(code(PRODUCT, BARRIER, SUM, plan="lifetime"), [PRODUCT, BARRIER, SUM])
