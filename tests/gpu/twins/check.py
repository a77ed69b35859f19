"""check.py WARPCLOCK PREFIX [CASE...]: `record --auto` gives exact counts, and changes nothing that a program computes."""
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "harness"))
from checks import line_of, needs

WARPCLOCK, PREFIX = sys.argv[1:3]
HERE = pathlib.Path(__file__).resolve().parent
KERNELS = HERE / "kernels.cu"
TRITON_KERNELS = HERE / "triton_kernels.py"
CACHES = ("CUDA_CACHE_PATH", "CUPY_CACHE_DIR", "JAX_COMPILATION_CACHE_DIR", "NUMBA_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR",
          "TRITON_CACHE_DIR")


def script(name, *arguments):
    return sys.executable, "-B", HERE / name, *arguments


def program(*arguments):
    return script("programs.py", *arguments)


class Recorded(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.usual = self.folder / "usual"
        self.environment = {**os.environ, "XDG_CACHE_HOME": folder.name, "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
                            **{variable: str(self.usual / variable) for variable in CACHES}}

    def start(self, *command):
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, text=True)

    def output_of(self, process):
        output = process.communicate()[0]
        self.assertEqual(process.returncode, 0, output)
        return output

    def record(self, options, *command, is_compared=False):
        plain = self.start(*command) if is_compared else None
        self.output = self.output_of(self.start(WARPCLOCK, "record", "--arena", "256M", *options, "--", *command))
        self.report = json.loads(self.output_of(self.start(WARPCLOCK, "report", "warpclock.wclk", "--format", "json")))
        self.kernels = {kernel["kernel"]: kernel for kernel in self.report["kernels"]}
        print(self.id(), self.output, sep="\n")
        for name, kernel in self.kernels.items():
            print(name, [kernel[key] for key in ("calls", "unrecorded_calls", "is_lean", "warps", "registers", "slowdown")], self.counts(name))
        if plain:
            self.assertEqual(self.output, self.output_of(plain))
        self.assertEqual(self.report["dropped"], 0)

    def counts(self, kernel):
        return {row["section"]: row["count"] for row in self.report["sections"]
                if row["kernel"] == kernel and row["kind"] == "span"}

    def usual_files(self):
        return {path: path.read_bytes() for path in self.usual.rglob("*") if path.is_file()}

    def record_after_plain_run(self, options, *command):
        """That run fills the usual caches, and the recorded one must leave them as they are."""
        plain = self.output_of(self.start(*command))
        files = self.usual_files()
        self.record(options, *command)
        self.assertEqual(self.output, plain)
        self.assertEqual([path for path, data in self.usual_files().items() if data != files.get(path)], [])

    def assert_left_alone(self, kernel, reason):
        self.assertNotIn(kernel, self.kernels)
        messages = [warning["message"] for warning in self.report["warnings"] if warning["code"] == "not_rewritten"]
        self.assertTrue(any(kernel in message and reason in message for message in messages), messages)


class Binaries(Recorded):
    def check_all(self, build):
        swap = line_of("the swap", KERNELS)
        self.record(["--auto", "loops,waits", "--lines", f"swap=kernels.cu:{swap}"], PREFIX + build, is_compared=True)
        spans = dict.fromkeys([f"loop at {line_of('the loop', KERNELS)}", f"barrier at {swap}", "swap"], 3 * 8 * 4 * 10)
        for kernel in "passes<0>", "passes<1>":
            self.assertEqual((self.kernels[kernel]["calls"], self.counts(kernel)), (3, spans))
        for kernel, warps in (("returns_early", 4), ("fuses", 4), ("calls_directly", 4), ("takes_shared_memory", 8),
                              ("uses_variables", 8), ("in_clusters", 8)):
            self.assertEqual(self.kernels[kernel]["warps"], warps, kernel)
        self.assertIn(f"blocks {self.kernels['cooperates']['blocks_per_sm']}\n", self.output)
        self.assertIn("tally 1024\n", self.output)
        self.assert_left_alone("uses_constant", "__constant__")
        self.assert_left_alone("calls_by_pointer", "pointer")
        self.assert_left_alone("passes<2>", "by hand")

    def test_embedded_ptx(self):
        self.check_all("ptx")

    def test_machine_code_with_line_information(self):
        self.check_all("lines")

    def test_markers_by_hand_stay_as_they_are(self):
        self.check_all("marked")
        self.assertEqual(self.counts("marked"), {"by hand": 4})

    def test_old_ptx_without_lines_and_a_reset(self):
        self.record(["--auto", "loops", "--kernel", "passes<0>"], PREFIX + "old", "reset", is_compared=True)
        self.assertEqual(list(self.kernels), ["passes<0>"])
        self.assertEqual(self.counts("passes<0>"), {"loop": 2 * 3 * 8 * 4 * 10})
        self.assertNotIn("not_rewritten", [warning["code"] for warning in self.report["warnings"]])

    def test_the_program_is_its_own_baseline_and_a_range_that_misses_is_told(self):
        self.record(["--auto", "lifetime", "--lines", "none=kernels.cu:1", "--baseline", PREFIX + "ptx"], PREFIX + "ptx")
        self.assertEqual(self.counts("passes<0>"), {})
        self.assertGreater(self.kernels["passes<0>"]["slowdown"], 0)
        self.assertIn("lines_not_found", [warning["code"] for warning in self.report["warnings"]])

    def test_machine_code_alone_runs_and_is_explained(self):
        done = subprocess.run([WARPCLOCK, "record", "--auto", "loops", "--", PREFIX + "bare"], cwd=self.folder,
                              capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, "tally 1024" in done.stdout), (0, True), done.stderr)
        self.assertRegex(done.stderr, "nothing was recorded: .*no PTX.*returns_early")

    def test_a_kernel_that_another_waits_for_is_not_held_up(self):
        self.record(["--auto", "lifetime"], PREFIX + "ptx", "side_by_side")
        self.assertIn("the flag: -1", self.output)
        self.assert_left_alone("sets_flag", "stayed busy")

    def test_a_plain_record_suggests_auto(self):
        done = subprocess.run([WARPCLOCK, "record", "--", PREFIX + "ptx", "repeats"], cwd=self.folder, capture_output=True,
                              text=True, check=False)
        self.assertRegex(done.stderr, "nothing was recorded: .*record --auto")

    def test_modules_that_come_and_go(self):
        self.record_after_plain_run(["--auto", "lifetime"], *program("driver"))
        self.assertTrue(any(path.is_file() for path in self.folder.glob("warpclock/auto/driver/*/*/*")))
        self.assertEqual(sorted((name.split()[0], kernel["calls"]) for name, kernel in self.kernels.items()),
                         [("from_file", 1), ("stores", 1), ("stores", 1)])
        self.assert_left_alone("aliased", "could not load")


class Repeats(Recorded):
    """Another process's kernels would pre-empt these, and so rule out lean markers."""

    def check(self, kernel, calls, unrecorded, is_lean, passes):
        found = self.kernels[kernel]
        self.assertEqual((found["calls"], found["unrecorded_calls"], found["is_lean"]), (calls, unrecorded, is_lean), kernel)
        self.assertEqual(list(self.counts(kernel).values()), [8 * 4 * passes], kernel)

    def test_lean_markers_lose_nothing_and_the_original_gives_the_slowdown(self):
        self.record(["--auto", "loops"], PREFIX + "ptx", "repeats", is_compared=True)
        calls, unrecorded = (self.kernels["by_parameter<0>"][key] for key in ("calls", "unrecorded_calls"))
        self.assertEqual((calls + unrecorded, list(self.counts("by_parameter<0>").values())), (60, [8 * 4 * 200 * calls]))
        self.check("by_parameter<1>", 6, 0, True, 4 * 200 + 2 * 5000)
        self.check("by_memory<0>", 6, 0, False, 5 * 200 + 5000)
        self.check("by_memory<1>", 54, 6, False, 27 * 200 + 27 * 5000)
        self.check("without_first_lane", 6, 0, False, 6 * 200)
        self.assertEqual([name for name, kernel in self.kernels.items() if kernel["slowdown"]], ["by_parameter<0>"])
        self.assertGreater(self.kernels["by_parameter<0>"]["baseline"]["registers"], 0)

    def test_a_number_of_launches_has_none_left_out(self):
        self.record(["--auto", "loops", "--skip", "2", "--launches", "30"], PREFIX + "ptx", "repeats")
        self.assertEqual([(kernel["calls"], kernel["unrecorded_calls"]) for kernel in self.kernels.values()], [(30, 0)])
        (kernel,) = self.kernels.values()
        self.assertIsNone(kernel["slowdown"])
        self.assertGreater(kernel["baseline"]["registers"], 0)


class Frameworks(Recorded):
    @needs("torch", "triton")
    def test_triton(self):
        product = line_of("the product", TRITON_KERNELS)
        self.record(["--auto", "loops,waits", "--lines", f"dot=triton_kernels.py:{product}"],
                    *program("triton_kernels"), is_compared=True)
        for kernel, passes in ("row_sums", 16 * 4 * 8), ("matmul", 64 * 4 * 16), ("tma_matmul", 16 * 4 * 8):
            self.assertEqual(self.counts(kernel)[f"loop at {line_of(f'the loop of {kernel}', TRITON_KERNELS)}"], 3 * passes)
        self.assertEqual(self.counts("matmul")["dot"], 3 * 64 * 4 * 16)
        self.assert_left_alone("", "NVIDIA's libraries")
        self.assert_left_alone("elementwise_kernel", "no PTX")

    @needs("torch", "triton")
    def test_an_autotuners_variants_are_apart_and_its_usual_cache_is_untouched(self):
        self.record(["--auto", "lifetime"], *program("autotuned"))
        self.assertEqual(sorted(kernel["warps"] // kernel["calls"] for kernel in self.kernels.values()), [32, 64])
        self.assertEqual(self.usual_files(), {})
        self.assertTrue(list(self.folder.glob("warpclock/auto/triton/*/*.autotune.json")))

    @needs("torch", "triton")
    def test_an_autotuners_usual_choice_is_kept(self):
        self.record_after_plain_run(["--auto", "lifetime"], *program("autotuned"))
        self.assertEqual([kernel["calls"] for kernel in self.kernels.values()], [1])

    @needs("torch", "triton")
    def test_gluon(self):
        self.record(["--auto", "loops,waits"], *script("gluon_kernel.py"), is_compared=True)
        loop = line_of("the loop", HERE / "gluon_kernel.py")
        self.assertEqual(self.counts("decays"), {f"loop at {loop}": 2 * 4 * 10, f"barrier at {loop + 2}": 2 * 4 * 10})

    @needs("numba_cuda")
    def test_numba(self):
        self.record_after_plain_run(["--auto", "loops,waits"], *script("numba_kernel.py"))
        loop = line_of("the loop", HERE / "numba_kernel.py")
        sections = f"loop at {loop}", f"barrier at {loop + 1}", f"barrier at {loop + 1} #2"
        self.assertEqual(self.counts("__main__::mixes"), dict.fromkeys(sections, 2 * 4 * 10))

    def check_pallas(self, backend):
        self.record_after_plain_run(["--auto", "loops"], *script("pallas_kernel.py", backend))
        self.assertEqual([list(self.counts(name).values()) for name in self.kernels], [[4 * 7]])

    @needs("jax")
    def test_pallas_with_triton(self):
        self.check_pallas("triton")

    @needs("jax")
    def test_pallas_with_mosaic(self):
        self.check_pallas("mosaic")

    @needs("torch", "cutlass")
    def test_cute_dsl(self):
        self.record(["--auto", "loops,waits"], *script("cute_kernel.py"), is_compared=True)
        loop = line_of("the loop", HERE / "cute_kernel.py")
        sections = f"loop at {loop + 1}", f"barrier at {loop + 2}"
        self.assertEqual([self.counts(name) for name in self.kernels], [dict.fromkeys(sections, 2 * 4 * 10)])

    @needs("torch", "triton")
    def test_torch_compile_with_a_warm_cache(self):
        self.record_after_plain_run(["--auto", "loops"], *program("warm"))
        self.assertEqual([(kernel["calls"], kernel["unrecorded_calls"]) for kernel in self.kernels.values()], [(3, 0)])

    @needs("torch", "triton")
    def test_torch_compile_with_graphs(self):
        self.record(["--auto", "loops,waits"], *program("compiled"))
        self.assertEqual([(name[:7], kernel["calls"]) for name, kernel in self.kernels.items()], [("triton_", 5)])

    @needs("torch", "triton")
    def test_the_tutorials_fix_draws_the_same_tokens(self):
        runs = [self.start(*script("../../../samples/python/sampler.py", *options)) for options in ([], ["--split"])]
        before, after = map(self.output_of, runs)
        self.assertEqual((len(before.split()), before), (1 + 8, after))

    @needs("cupy")
    def test_cupy(self):
        self.record(["--auto", "loops"], *program("cupy_kernels"))
        self.assertEqual(self.counts("doubles"), {"loop at 3": 2 * 5})
        self.assertTrue(any(name.startswith("cupy_add") for name in self.kernels))
        self.assertFalse(any(b"wclk_" in data for data in self.usual_files().values()))


if subprocess.run([PREFIX + "ptx"], stdout=subprocess.DEVNULL, check=False).returncode == 77:
    print("SKIP: there is no GPU")
    sys.exit(77)
result = unittest.main(argv=[sys.argv[0], "-v", *sys.argv[3:]], exit=False).result
sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
