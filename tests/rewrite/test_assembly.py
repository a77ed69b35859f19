"""ptxas takes the twins of real kernels, for every architecture."""
import os
import pathlib
import re
import subprocess
import tempfile
import types
import unittest
import unittest.mock

from test_flow import random_kernel
from test_placeholders import EVERY_KIND
from twins import TRITON, LeftAlone, Twin, kernels_of, module

HERE = pathlib.Path(__file__).parent
TRITON_KERNELS = HERE.parent / "gpu/twins/triton_kernels.py"
ROOT = HERE.parent.parent
NVCC = pathlib.Path(os.environ["NVCC"])
KNOWN = subprocess.check_output([NVCC, "--list-gpu-code"], encoding="utf-8").split()
ARCHITECTURES = [number for number in (75, 80, 86, 89, 90, 100, 120) if f"sm_{number}" in KNOWN]


class Assembling(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def assemble(self, twin, target=None):
        """Gives the registers that it takes."""
        (self.folder / "twin.ptx").write_text(twin.text)
        target = target or re.search(r"\.target (\w+)", twin.text)[1]
        done = subprocess.run([NVCC.with_name("ptxas"), "-v", "-arch", target, "twin.ptx"], cwd=self.folder,
                              capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotRegex(done.stderr, r"C75\d\d", "wgmma was serialised")
        return int(re.search(r"Used (\d+) registers", done.stderr)[1])


class Samples(Assembling):
    def compile(self, sample, *options):
        subprocess.run([NVCC, "-std=c++17", "-lineinfo", f"-I{ROOT}/include", *options, ROOT / "samples" / sample,
                        "-o", self.folder / "image"], check=True)
        return (self.folder / "image").read_bytes()

    def test_the_samples_twins_assemble_for_every_architecture(self):
        for sample in "first.cu", "gemm.cu", "cub_scan.cu", "pointer_chase.cu":
            image = self.compile(sample, "-ptx", "-arch=sm_75", "-DWCLK_DISABLE")
            kernel = kernels_of(image, 75)[-1]
            for number in ARCHITECTURES:
                with self.subTest(sample, architecture=number):
                    retargeted = image.replace(b"sm_75", b"sm_%d" % number)
                    twin = Twin(retargeted, kernel, "loops,waits", f"all={sample}:1-999", architecture=number, registers=64)
                    self.assertLessEqual(self.assemble(twin), 64)

    @unittest.mock.patch.dict(os.environ, LEAN="1")
    def test_lean_twins_assemble(self):
        for number in 75, 80, 90:
            twin = Twin(module(random_kernel(number)[0], target=f"sm_{number}"), "k", "loops,waits", architecture=number)
            self.assertIn("wclk_stores,", twin.text)
            self.assemble(twin)

    def test_ptx_for_an_old_gpu_assembles_for_a_new_one(self):
        twin = Twin(module("DONE: bar.sync 0; @%p1 bra DONE;", target="sm_75").replace("8.0", "6.3"), "k", "loops,waits",
                    architecture=75)
        self.assemble(twin, f"sm_{ARCHITECTURES[-1]}")

    def test_placeholders_assemble_for_every_architecture_filled_or_not(self):
        for number in ARCHITECTURES:
            text = module(EVERY_KIND, target=f"sm_{number}").replace("8.0", "8.7" if number >= 100 else "8.0", 1)
            with self.subTest(architecture=number):
                self.assemble(types.SimpleNamespace(text=text))
                self.assemble(Twin(text, "k", "loops,waits", architecture=number))
                with unittest.mock.patch.dict(os.environ, LEAN="1"):
                    self.assemble(Twin(text, "k", architecture=number))

    def test_any_control_flow_assembles(self):
        for seed in range(12):
            self.assemble(Twin(module(random_kernel(seed)[0]), "k", "loops,waits", "range=k.cu:11-13"))

    def test_a_kernel_with_markers_gets_no_twin(self):
        image = self.compile("first.cu", "-fatbin", "-arch=sm_75")
        with self.assertRaisesRegex(LeftAlone, "markers of its own"):
            Twin(image, next(name for name in kernels_of(image, 75) if "anchor" not in name), "loops", architecture=75)

    @unittest.skipUnless(os.environ["HAVE_CUBLAS"], "the Hopper sample includes cuBLAS")
    def test_the_hopper_gemm_keeps_its_wgmma_and_its_registers(self):
        image = self.compile("hopper_gemm/main.cu", "-fatbin", "-gencode=arch=compute_90a,code=sm_90a", "-DWCLK_DISABLE")
        twins = [Twin(image, kernel, "loops,waits") for kernel in kernels_of(image)]
        (twin, *_) = [twin for twin in twins if "wgmma" in twin.text]
        self.assertLessEqual({"loop", "mbarrier", "wgmma"}, {word for name in twin.names for word in re.findall(r"\w+", name)})
        self.assertEqual(self.assemble(twin), 168)


@unittest.skipUnless(TRITON.exists(), "Triton is not where .ci/run installs it")
class Triton(Assembling):
    def line_of(self, comment):
        lines = TRITON_KERNELS.read_text().splitlines()
        return next(i + 1 for i, line in enumerate(lines) if line.endswith(f"# {comment}"))

    def check(self, cubin, number):
        sine, product = self.line_of("reads a table in global memory"), self.line_of("the product")
        plan = "loops,waits", f"sum=triton_kernels.py:{sine}-{sine + 2}", f"dot=triton_kernels.py:{product}"
        twin = Twin(cubin.read_bytes(), cubin.stem, *plan, architecture=number)
        self.assemble(twin)
        self.assertIn(f"loop at {self.line_of(f'the loop of {cubin.stem}')}", twin.names)
        self.assertEqual(twin.found, {"row_sums": 0b01, "matmul": 0b10, "tma_matmul": 0}[cubin.stem])
        if cubin.stem == "row_sums":
            self.assertIn(f"barrier after {sine}", twin.names)
        if number == 90:
            from_text = Twin(cubin.with_suffix(".ptx").read_bytes(), cubin.stem, *plan)
            self.assertEqual(twin.sections, from_text.sections)

    def test_twins_from_tritons_cubins_assemble_for_every_architecture(self):
        for number in ARCHITECTURES:
            folder = self.folder / str(number)
            folder.mkdir()
            subprocess.run([TRITON, "-B", TRITON_KERNELS, str(number), folder], check=True,
                           env={**os.environ, "TRITON_CACHE_DIR": str(self.folder / "cache")})
            self.assertEqual(len(list(folder.glob("*.cubin"))), 2 + (number >= 90))
            for cubin in folder.glob("*.cubin"):
                with self.subTest(cubin.stem, architecture=number):
                    self.check(cubin, number)
