"""Kernels that share a name: builds of one source, overloads, and static kernels of several files."""

import json
from typing import NamedTuple

from harness import CliTest

INT, FLOAT = 1, 3  # hashes of signatures


class Kernel(NamedTuple):
    cycles: int
    code: int
    signature: int = INT
    line: int = 1
    file: str = "k.cu"
    label: str = ""
    name: str = "k"
    sass: tuple = ()


def script(*kernels):
    text = "device 0 8 30 30 0\n"
    for n, it in enumerate(kernels):
        text += f"label {it.label}\ncode {it.signature} {it.code} {it.line} {it.file}\nkernel 0 0 {it.name}\n"
        text += "".join(f"sass {instruction}\n" for instruction in it.sass)
        text += f"section 2 {it.line} (warp lifetime)\nsection 0 {it.line} work\nlaunch {n} 0 {it.cycles}\n"
        text += f"warp 0 0 0 0\nspans {2 * n + 1} 0 {it.cycles} -1 1 0\nspans {2 * n} 0 {it.cycles} -1 1 0\n"
    return text


def lambdas(*bodies):
    """Each body is cycles and an instruction. As in a module, a kernel's markers and labels follow its place."""
    return [
        Kernel(
            cycles,
            cycles + n,
            name=f"each<f()::{{lambda()#{n}}}>",
            sass=(f"LDC R1, c[0x3][{0x800 * n:#x}]", f"LEA R2, R1, {8 * n:#x}, 0x10", work, f"BRA `(.L_x_{9 * n})"),
        )
        for n, (cycles, work) in enumerate(bodies, 1)
    ]


class Builds(CliTest):
    def means(self, *arguments):
        return {row["kernel"]: row["cycles"]["mean"] for row in self.report(*arguments)["sections"]}

    def compared(self, before, after, *options, status=0):
        """The cycles of each pair, and the rules that made pairs."""
        files = [self.recording(script(*side), f"{n}.wclk") for n, side in enumerate((before, after))]
        done = self.cli("diff", *files, "--fail-above", "mean=5%", "-f", "json", *options, status=status)
        result = json.loads(done.stdout)
        medians = [row["changes"][0] for row in result["sections"] if row["changes"]]
        return sorted((it["before"], it["after"]) for it in medians), {pair["by"] for pair in result["pairs"]}

    def test_any_namesakes_with_different_code_get_suffixes(self):
        for other in (Kernel(900, 2), Kernel(900, 2, FLOAT, line=9), Kernel(900, 2, line=9, file="other.cu")):
            file = self.recording(script(Kernel(100, 1), other))
            self.assertEqual(self.means(file), {"k #00000001": 100, "k #00000002": 900})
            self.write(self.cli("export", file, "-f", "csv").stdout)
            self.assertEqual(self.means("in.csv"), self.means(file))

    def test_the_same_code_is_one_kernel_and_a_merge_changes_no_name(self):
        kernels = (Kernel(100, 1), Kernel(300, 1), Kernel(900, 2), Kernel(100, 1, line=9, file="other.cu"))
        files = [self.recording(script(it), f"{n}.wclk") for n, it in enumerate(kernels)]
        self.assertEqual([(row["kernel"], row["calls"]) for row in self.report(*files[::3])["kernels"]], [("k", 2)])
        self.cli("merge", *files[1:3], "-o", "merged.wclk")
        self.assertEqual(self.means(files[0], "merged.wclk"), {"k #00000001": 200, "k #00000002": 900})

    def test_a_filter_takes_a_name_with_or_without_its_suffix(self):
        long = f"g<{'Policy, ' * 20}1>"
        kernels = [Kernel(100 * code, code, name=name) for name in ("k", long) for code in (1, 2)]
        file = self.recording(script(*kernels))
        for name in ("k", "g<…>", long):
            self.assertEqual(sorted(self.means(file, "-k", name).values()), [100, 200])
            self.assertEqual(list(self.means(file, "-k", name + " #00000002").values()), [200])

    def test_namesakes_pair_whatever_their_order_and_hashes(self):
        for first, second in (
            ({}, {"signature": FLOAT}),
            ({}, {"file": "other.cu"}),
            ({"label": "small"}, {"label": "large"}),
        ):
            before = [Kernel(100, 1, line=1, **first), Kernel(900, 2, line=9, **second)]
            after = [Kernel(910, 3, line=1, **second), Kernel(101, 4, line=9, **first)]
            self.assertEqual(self.compared(before, after), ([(100, 101), (900, 910)], {"build"}))

    def test_a_build_pairs_with_its_own_code_or_with_the_only_one_left(self):
        small, large = Kernel(100, 1), Kernel(900, 2)
        self.assertEqual(self.compared([small], [large, small]), ([(100, 100)], {"build"}))
        edited = self.compared([small, large], [small, Kernel(990, 3)], "-k", "k", status=1)
        self.assertEqual(edited, ([(100, 100), (900, 990)], {"build"}))

    def test_builds_that_nothing_tells_apart_fail_the_gate_unpaired(self):
        other = Kernel(50, 9, name="other")
        before, after = ([other, Kernel(100, code), Kernel(900, code + 1)] for code in (1, 3))
        self.assertEqual(self.compared(before, after, status=1), ([(50, 50)], set()))

    def test_a_label_follows_a_renamed_function(self):
        def side(function, *labels):
            return [Kernel(100 * n, n, name=f"{function}<{n}>", label=it) for n, it in enumerate(labels, 1)]

        pairs = [(100, 100), (200, 200)]
        self.assertEqual(self.compared(side("v1", "a", "b"), side("v2", "a", "b")), (pairs, {"label"}))
        self.assertEqual(self.compared(side("v1", "a", "a"), side("v2", "a", "a")), (pairs, {"label"}))
        self.assertEqual(self.compared(side("v1", "a", "a"), side("v2", "b", "b"), "--pair", "a=b"), (pairs, {"pair"}))

    def test_lambdas_of_one_function_pair_by_their_code(self):
        short, long = (100, "MOV R0, 0x7d0"), (900, "MOV R0, 0x4e20")
        pairs = [(100, 100), (900, 900)]
        self.assertEqual(self.compared(lambdas(short, long), lambdas(short, long)), (pairs, set()))
        self.assertEqual(self.compared(lambdas(short, long), lambdas(long, short)), (pairs, {"code"}))
        inserted = lambdas((5000, "FADD R0, R0, R0"), short, long)
        self.assertEqual(self.compared(lambdas(short, long), inserted), (pairs, {"code"}))

    def test_an_edited_lambda_is_still_gated(self):
        add, before = (100, "FADD R0, R0, R0"), (900, "MOV R0, 0x4e20")
        pairs = [(100, 100), (900, 990)]
        for work, rules in (("MOV R0, 0x5e20", {"code"}), ("FMUL R0, R0, R0", {"code", "template"})):
            self.assertEqual(self.compared(lambdas(add, before), lambdas((990, work), add), status=1), (pairs, rules))
            self.assertEqual(self.compared(lambdas(add, before), lambdas(add, (990, work)), status=1), (pairs, set()))
