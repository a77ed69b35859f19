"""`record` gets into each Python that a program starts, and leaves it as it was."""
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest


@unittest.skipIf(sys.version_info < (3, 10), "the package needs Python 3.10")
class Startup(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def python(self, code, path, *options, is_recorded=True):
        record = [os.environ["WARPCLOCK"], "record", *options, "--"] if is_recorded else []
        done = subprocess.run([*record, sys.executable, "-B", "-c", code], cwd=self.folder, capture_output=True, text=True,
                              env={**os.environ, "PYTHONPATH": str(path)}, check=False)
        self.assertNotRegex(done.stderr, "Traceback|sitecustomize")
        return done.stdout

    def test_the_programs_own_path_and_sitecustomize_hold(self):
        (self.folder / "sitecustomize.py").write_text("print('its own')")
        code = "import sys; print(sys.path, getattr(sys.modules.get('sitecustomize'), '__file__', None))"
        self.assertEqual(self.python(code, self.folder), self.python(code, self.folder, is_recorded=False))
        self.assertEqual(*(self.python("import sys; print(sys.path)", "", is_recorded=way) for way in (True, False)))

    def test_markers_are_on_only_in_a_recording_and_import_no_compiler(self):
        code = ("import sys, warpclock._markers as markers;"
                "print(markers.is_recording(), {'triton', 'numba', 'cutlass', 'torch'} & set(sys.modules))")
        self.assertEqual(self.python(code, os.environ["PACKAGE"]), "True set()\n")
        self.assertEqual(self.python(code, os.environ["PACKAGE"], is_recorded=False), "False set()\n")

    def test_they_are_off_in_a_baseline(self):
        code = "import _warpclock_markers as markers; open('state', 'w').write(str(markers.is_recording()))"
        self.python(code, "", "--baseline", sys.executable)
        self.assertEqual((self.folder / "state").read_text(), "False")

    def test_a_module_that_is_waited_for_is_imported_as_ever(self):
        (self.folder / "awaited.py").write_text("print('runs')")
        code = ("import importlib.util, sys; from _warpclock_markers.imports import when_imported;"
                "[when_imported('awaited', lambda i=i: print('then', i)) for i in (1, 2)]; importlib.util.find_spec('awaited');"
                "import awaited; print(type(awaited.__spec__.loader).__name__); when_imported('awaited', lambda: print('now'))")
        self.assertEqual(self.python(code, self.folder).splitlines(), ["runs", "then 1", "then 2", "SourceFileLoader", "now"])
