"""Runs the command line in a fresh folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

WARPCLOCK = os.environ["WARPCLOCK"]

# Names that try to be more than text.
HOSTILE_NAMES = ["</script>", 'a "b", c;', "two\nlines", "\033[2J", "=1+1", "%s%n", "a|b`c\\|", "stage 2", "# [x](y)"]


def require(found, what):
    """Returns `found`, or skips the calling test or class."""
    if not found:
        raise unittest.SkipTest(f"{what} is not installed")
    return found


def hostile_csv():
    """One span for each hostile name, as its kernel, section, file and role, and one whose name is not UTF-8."""
    names = [name.replace('"', '""').encode() for name in HOSTILE_NAMES] + [b"bad\xff"]
    rows = [b'"%s",' % name * 4 + b"0,%d,%d,10\n" % (n, 10 * n) for n, name in enumerate(names)]
    return b"kernel,section,file,role,sm,warp,start,cycles\n" + b"".join(rows)


class CliTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, content, name="in.csv"):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def recording(self, script, name="in.wclk"):
        """make_recording.c describes the script."""
        subprocess.run([os.environ["MAKE_RECORDING"], name], input=script.encode(), cwd=self.folder, check=True)
        return name

    def cli(self, *arguments, status=0, **options):
        done = subprocess.run(
            [WARPCLOCK, *arguments], cwd=self.folder, capture_output=True, encoding="utf-8", check=False, **options
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def report(self, *arguments):
        return json.loads(self.cli("report", "--format", "json", *arguments).stdout)

    def sections(self, *arguments):
        return {section["section"]: section for section in self.report(*arguments)["sections"]}

    def refused(self, arguments, *phrases):
        done = self.cli(*arguments, status=2)
        self.assertEqual(done.stdout, "")
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)
