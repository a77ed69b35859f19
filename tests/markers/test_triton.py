"""What Triton compiles markers to, within a recording and outside one."""
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "rewrite"))
from twins import DONE, TRITON, LeftAlone, Twin


@unittest.skipUnless(TRITON.exists(), "Triton is not where .ci/run installs it")
class Compiling(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.environment = {**os.environ, "TRITON_CACHE_DIR": folder.name, "PYTHONPATH": os.environ["PACKAGE"]}

    def compile(self, case, is_recorded=False):
        record = [os.environ["WARPCLOCK"], "record", "--"] if is_recorded else []
        done = subprocess.run([*record, TRITON, "-B", HERE / "compile_triton.py", case], cwd=self.folder,
                              env=self.environment, capture_output=True, text=True, check=False)
        self.assertNotRegex(done.stderr, "Traceback|error:")
        return done.stdout.splitlines()

    def twin(self, name, kernel=None, architecture=90):
        return Twin((self.folder / f"{name}.cubin").read_bytes(), kernel or name, architecture=architecture)

    def test_no_cache_crosses_the_edge_of_a_recording(self):
        self.assertEqual(self.compile("switching"), ["False False ''", "True True 'warpclock'"] * 2)
        twin = self.twin("every_marker")
        self.assertEqual((twin.names, twin.notes), (["first", "whole", "step", "helper", "step", "done"], []))

    def test_protons_scopes_are_ours_only_under_record_even_without_line_information(self):
        self.environment.update(PYTHONPATH="", TRITON_DISABLE_LINE_INFO="1")
        self.compile("proton", is_recorded=True)
        source = HERE.parent / "gpu/markers/with_proton.py"
        line = next(i + 1 for i, text in enumerate(source.read_text().splitlines()) if "pl.enter_scope" in text)
        self.assertEqual(self.twin("scoped").sections, [("whole", str(source), line), ("step", str(source), line + 2)])
        del self.environment["TRITON_DISABLE_LINE_INFO"]
        self.compile("proton")
        with self.assertRaises(LeftAlone) as caught:
            self.twin("scoped")
        self.assertEqual(caught.exception.status, DONE)

    def test_a_marker_that_a_loop_cannot_keep_falls_back_or_is_named(self):
        self.compile("loops", is_recorded=True)
        self.assertEqual(self.twin("specialized").names, ["default", "default", "worker", "worker"])
        all_three = ["section 'tile' timed", "mark 'loaded' left", "section 'dot' timed"]
        for name, architecture, fates in (("pipelined", 90, []), ("flattened", 90, all_three[:1]),
                                          ("shared_out", 90, all_three), ("blackwell", 100, all_three)):
            with self.subTest(name):
                twin = self.twin(name, "tiles", architecture)
                self.assertEqual([re.sub(r"the (.*') at .*? is (\w+).*", r"\1 \2", note) for note in twin.notes], fates)
                self.assertLessEqual({"tile", "dot"}, {name.split()[0] for name in twin.names})
                if fates == all_three:
                    spans = [span for piece in twin.names if piece.startswith("dot") for span in twin.inside(piece)]
                    self.assertTrue(any(re.match(r"wgmma\.mma|tcgen05\.mma", opcode) for span in spans for opcode in span))

    def test_a_mistake_is_an_error_in_a_recording_and_outside_one(self):
        patterns = ["must be a constant string", "must take 1 to 127 bytes", *["must be one integer"] * 2] * 2
        self.assertRegex("\n".join(self.compile("mistakes")), "\n".join(f".*{pattern}.*" for pattern in patterns))
