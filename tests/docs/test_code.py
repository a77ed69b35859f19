"""Compiles the code in the manual. fragments.py has the rule for blocks that are not whole files."""

import os
import re
import shutil
import subprocess
import unittest

from fragments import c_source, cuda_source, fortran_source
from harness import CliTest, require
from pages import ROOT, Code, blocks

HERE = ROOT / "tests/docs"
HINT = "\nIf a block leaves a name to its reader, declare it in tests/docs/given.h, given.cuh or given.f90."


class Compiled(CliTest):
    def compile(self, command, source, name):
        """Gives the compiler's complaints, or None."""
        command = [*command, f"-I{ROOT}/include", f"-I{HERE}", self.write(source, name)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        return done.stdout + done.stderr + HINT if done.returncode else None

    def check_each(self, found):
        self.assertTrue(found, "the manual has no such block")
        for block in found:
            with self.subTest(f"{block.page}:{block.line}"):
                if complaints := self.complaints(block):
                    self.fail(complaints)


def needs_toolkit(block):
    return re.search(r"\bcu(da|blas)?[A-Z_]|\bCU[a-z]", block.text)


class C(Compiled):
    includes = ()

    def complaints(self, block):
        command = [os.environ["C_COMPILER"], "-std=c11", "-fsyntax-only", "-Wall", "-Werror", "-Wno-unused"]
        return self.compile([*command, *self.includes], c_source(block), "block.c")

    def test_blocks_compile(self):
        self.check_each([block for block in blocks("c") if not needs_toolkit(block)])

    def test_a_wrong_call_is_found_at_its_line(self):
        text = "static int helper(void) {\n    return 1;\n}\nif (helper())\n    wclk_recorder_close(rec, 1);\n"
        self.assertIn("page.md:14:", self.complaints(Code("page.md", 10, text)))


class Cuda(C):
    @classmethod
    def setUpClass(cls):
        cls.nvcc = require(os.environ.get("NVCC"), "nvcc, as far as this build knows,")
        cls.includes = [f"-isystem{folder}" for folder in os.environ["CUDA_INCLUDES"].split(":")]
        cls.includes += ["-include", "cuda_runtime_api.h"]

    def test_blocks_compile(self):
        self.assertTrue(blocks("cuda"))
        command = [self.nvcc, "-ccbin", os.environ["CXX_COMPILER"], "-std=c++17", "-arch=sm_90a", "-rdc=true", "-cubin"]
        if complaints := self.compile(command, cuda_source(blocks("cuda")), "blocks.cu"):
            self.fail(complaints)
        self.assertIn(b"gemm", (self.folder / "blocks.cubin").read_bytes())
        if found := [block for block in blocks("c") if needs_toolkit(block)]:
            self.check_each(found)


class Fortran(Compiled):
    @classmethod
    def setUpClass(cls):
        if not blocks("fortran"):
            raise unittest.SkipTest("the manual has no Fortran")
        cls.command = [require(shutil.which("gfortran"), "gfortran"), "-std=f2008", "-fsyntax-only"]

    def complaints(self, block):
        return self.compile(self.command, fortran_source(block), "block.F90")

    def test_blocks_compile(self):
        for module in ROOT / "src/fortran/warpclock.f90", HERE / "given.f90":
            self.assertIsNone(self.compile(self.command, module.read_text(), module.name))
        self.check_each(blocks("fortran"))
