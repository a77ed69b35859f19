"""check.py WARPCLOCK IS_USABLE [CASE...]: markers in Python give exact counts, and change no program's results."""
import collections
import concurrent.futures
import csv
import functools
import itertools
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "harness"))
from checks import line_of, needs

WARPCLOCK, IS_USABLE = sys.argv[1:3]
HERE = pathlib.Path(__file__).resolve().parent
BLOCKS, WARPS, STEPS = 3, 6, 5


def together(*calls):
    with concurrent.futures.ThreadPoolExecutor() as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


class Recording:
    def __init__(self, case, name, output):
        self.output = output
        self.report = json.loads(case.output_of(WARPCLOCK, "report", name, "--format", "json"))
        self.rows = list(csv.DictReader(case.output_of(WARPCLOCK, "export", name, "--format", "csv").splitlines()))
        self.notes = [warning["message"] for warning in self.report["warnings"] if warning["code"] == "marker_not_kept"]
        print(name, *(warning["message"] for warning in self.report["warnings"]), sep="\n")
        case.assertEqual(self.report["dropped"], 0)

    def count(self, kernel, *columns, kind="span", **wanted):
        """The rows of each value of these columns."""
        rows = [row for row in self.rows if kernel in row["kernel"] and {"kind": kind, **wanted}.items() <= row.items()]
        return collections.Counter(":".join(row[column] for column in columns) for row in rows)


class Program(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        caches = "XDG_CACHE_HOME", "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "NUMBA_CACHE_DIR", "CUTE_DSL_CACHE_DIR"
        self.environment = {**os.environ, **{name: f"{folder.name}/{name}" for name in caches}}
        self.command = sys.executable, "-B", HERE / self.file

    def source_of(self, recording):
        return HERE / self.file

    def output_of(self, *command):
        return subprocess.check_output(command, cwd=self.folder, env=self.environment, text=True)

    def record(self, name, *options):
        command = WARPCLOCK, "record", "--arena", "128M", "-o", name, *options, "--", *self.command
        return Recording(self, name, self.output_of(*command))

    def run_every_way(self):
        """All with one cache, which the two orders of a plain run and a recording must not mix up."""
        plain, marked, both = together(lambda: self.output_of(*self.command), lambda: self.record("marked.wclk"),
                                       lambda: self.record("both.wclk", "--auto", "waits"))
        self.assertEqual([marked.output, both.output], [plain, plain])
        return marked, both

    def check_blocks(self, roles):
        hashes = self.output_of(*self.command[:2], HERE / "in_blocks.py", self.file.removesuffix(".py")).split()
        self.assertEqual((len(hashes), len(set(hashes))), (4, 1))
        first, second = (Recording(self, name, None) for name in ("first.wclk", "second.wclk"))
        self.check_every_marker(first, roles)
        self.check_every_marker(second, roles, barriers=True)
        return first, second

    def check_every_marker(self, recording, roles, barriers=False):
        count = functools.partial(recording.count, "every_marker")
        source = self.source_of(recording)
        step, inner, helper = (line_of(text, source) for text in ("the step", "the inner step", "the helper's scope"))
        sections = count("section")
        self.assertEqual(sum(sections.pop(name) for name in list(sections) if "barrier" in name) >= WARPS * STEPS, barriers)
        self.assertEqual(sections, {"whole": WARPS, "step": 2 * WARPS * STEPS, "helper": WARPS * STEPS})
        self.assertEqual(count("line", "value", section="step"),
                         {f"{inner}:": WARPS * STEPS, **{f"{step}:{i}": WARPS for i in range(STEPS)}})
        self.assertEqual(count("file", "line", section="helper"), {f"{source}:{helper}": WARPS * STEPS})
        self.assertEqual(count("block", "value", section="whole"), {f"{i}:{i}": 2 for i in range(BLOCKS)})
        self.assertEqual(count("section", "value", kind="mark"), {f"done:{2**32 - 1}": WARPS})
        self.assertEqual(count("warp", "role", section="whole"), {f"{i}:{role}": BLOCKS for i, role in enumerate(roles)})
        times = collections.defaultdict(dict)
        for row in recording.rows:
            if "every_marker" in row["kernel"] and row["kind"] == "span":
                warp = times[row["block"], row["warp"]]
                part = row["section"] if row["section"] != "step" else int(row["line"])
                warp[part] = warp.get(part, 0) + int(row["cycles"])
        for warp in times.values():
            self.assertTrue(warp["whole"] > warp[step] > warp[inner] + warp["helper"] > 0, warp)


@needs("torch", "triton")
class Triton(Program):
    file = "in_triton.py"

    def test_every_marker_and_every_kind_of_loop(self):
        marked, both = self.run_every_way()
        self.check_every_marker(marked, ["first", "first"])
        self.check_every_marker(both, ["first", "first"], barriers=True)
        self.assertNotIn("not_rewritten", [warning["code"] for warning in marked.report["warnings"]])
        if marked.count("pipelined", "section"):
            self.check_hopper(marked)

    def test_repeated_launches_turn_lean_and_then_neighbours_abut(self):
        self.command = *self.command[:2], HERE / "repeats.py"
        recording = self.record("repeats.wclk", "--launches", "1000")
        warps = collections.defaultdict(list)
        for row in recording.rows:
            if row["kind"] == "span":
                warps[int(row["launch"]), row["block"], row["warp"]].append(row)
        self.assertEqual(len(warps), 40 * WARPS)
        abuts = {}
        for (launch, _, _), spans in warps.items():
            spans.sort(key=lambda row: int(row["start"]))
            self.assertEqual([(row["section"], row["value"]) for row in spans], [
                span for i in range(STEPS) for span in (("load", str(i)), ("wait", ""), ("store", str(i + 100)))])
            gaps = [int(b["start"]) - int(a["start"]) - int(a["cycles"]) for a, b in itertools.pairwise(spans)]
            self.assertGreaterEqual(min(gaps), 0)
            abuts[launch] = gaps[0::3] == gaps[1::3] == [0] * STEPS
        self.assertEqual((abuts[0], abuts[39]), (False, True))

    def test_a_with_block(self):
        self.check_blocks(["first", "first"])

    def check_hopper(self, recording):
        self.assertEqual(recording.count("specialized", "role", "section"),
                         {"default:default": BLOCKS * 4 * STEPS, "worker:worker": BLOCKS * STEPS})
        products = 16 * 8 * 4
        self.assertEqual(recording.count("pipelined", "value", section="tile"), {str(tile): 4 for tile in range(16)})
        for kernel in "pipelined", "flattened":
            self.assertEqual(recording.count(kernel, "section")["dot"], products)
            self.assertEqual(recording.count(kernel, "section", kind="mark"), {"loaded": products})
        self.assertTrue(all(name.startswith("tile (") for name in recording.count("flattened", "section").keys() - {"dot"}))
        shared_out = recording.count("shared_out", "section")
        self.assertEqual([shared_out["dot (1 of 2)"], shared_out["dot (2 of 2)"]], [products, products])
        self.assertEqual(len(recording.notes), 3)
        source = HERE / self.file
        for pattern in (
            rf"In flattened, shared_out, the section 'tile' at .*:{line_of('the tile', source)} is timed by its source lines",
            rf"In shared_out, the mark 'loaded' at .*:{line_of('the mark', source)} is left out",
            rf"In shared_out, the section 'dot' at .*:{line_of('the product', source)} is timed by its source lines",
        ):
            self.assertRegex("\n".join(recording.notes), pattern)


@needs("torch", "triton")
class Proton(Program):
    file = "with_proton.py"

    def test_its_scopes_need_no_edit_and_no_package(self):
        del self.environment["PYTHONPATH"]
        plain, recording, beside = together(
            lambda: self.output_of(*self.command), lambda: self.record("ours.wclk"),
            lambda: self.output_of(WARPCLOCK, "record", "--", *self.command, "protons"))
        self.assertEqual([recording.output, beside], [plain, plain])
        self.assertEqual(recording.count("scoped", "section"), {"whole": 2 * WARPS, "step": 2 * WARPS * STEPS})
        self.assertEqual(list(recording.count("scoped", "line", section="step")), [str(line_of("the step", HERE / self.file))])
        self.assertIn('"step"', (self.folder / "protons.hatchet").read_text())


@needs("torch", "triton")
class TorchCompile(Program):
    file = "in_torch_compile.py"

    def setUp(self):
        super().setUp()
        self.environment["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # PyTorch may hang at an exit while its workers start

    def source_of(self, recording):
        """Inductor compiles a copy."""
        (file,) = recording.count("every_marker", "file", section="whole")
        return pathlib.Path(file)

    def test_a_kernel_keeps_its_markers_and_inductors_cache_keeps_it_apart(self):
        plain, cold = together(lambda: self.output_of(*self.command), lambda: self.record("cold.wclk"))
        again, warm = together(lambda: self.output_of(*self.command), lambda: self.record("warm.wclk"))
        self.assertEqual([again, cold.output, warm.output], [plain] * 3)
        for recording in cold, warm:
            self.check_every_marker(recording, ["first", "first"])
        graphs = [b"in a recording" in file.read_bytes() for file in self.folder.glob("TORCHINDUCTOR*/fxgraph/*/*/*")]
        self.assertEqual(sorted(graphs), [False, True])

    def test_a_with_block(self):
        self.check_blocks(["first", "first"])


@needs("numba_cuda")
class Numba(Program):
    file = "in_numba.py"

    def test_every_marker_and_every_way_out(self):
        marked, both = self.run_every_way()
        self.check_every_marker(marked, ["first", "second"])
        self.check_every_marker(both, ["first", "second"], barriers=True)
        self.assertEqual(marked.count("leaves_early", "section", "value"),
                         {"pass:": 4 * WARPS, "first block:7": 2, "last:": WARPS})
        (note,) = marked.notes
        self.assertRegex(note, "leaves_early.*, the section 'never ended' .* is left out")
        plain, again = together(lambda: self.output_of(*self.command), lambda: self.record("again.wclk"))
        self.assertEqual([plain, again.output], [marked.output] * 2)
        self.check_every_marker(again, ["first", "second"])
        cached = [b"wclk_placeholder" in file.read_bytes() for file in self.folder.glob("NUMBA_CACHE_DIR/*/*.nbc")]
        self.assertEqual(sorted(cached), [False, True])

    def test_a_with_block(self):
        for recording in self.check_blocks(["first", "second"]):
            self.assertEqual(recording.count("leaves_early", "section")["pass"], 4 * WARPS)


@needs("torch", "cutlass")
class Cute(Program):
    file = "in_cute.py"

    def test_every_marker(self):
        marked, both = self.run_every_way()
        self.check_every_marker(marked, ["first", "second"])
        self.check_every_marker(both, ["first", "second"], barriers=True)


if subprocess.run([IS_USABLE], check=False).returncode == 77:
    sys.exit(77)
result = unittest.main(argv=[sys.argv[0], "-v", *sys.argv[3:]], exit=False).result
sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
