"""The Fortran module's arguments reach the recorder, and its results come back."""

import re
from collections import Counter
from pathlib import Path

from simulated import SimTest, program, recorded

ROOT = Path(__file__).resolve().parents[3]
WARPS = 64


def constants(*paths):
    text = "".join((ROOT / path).read_text() for path in paths)
    return dict(re.findall(r"\b(WCLK_\w+) = (\d+)\b", text))


class Fortran(SimTest):
    def counts(self, recording):
        return Counter(span["section"] for span in self.spans(recording) if not span["section"].startswith("("))

    def steps(self, recording):
        return [span for span in self.spans(recording) if span["section"] == "step"]

    def test_constants_are_those_of_the_headers(self):
        in_c = constants("include/warpclock/status.h", "include/warpclock/warpclock.h")
        self.assertIn("WCLK_RECORD_LIVE", in_c)
        self.assertEqual(constants("src/fortran/warpclock.f90"), in_c)

    def test_timers_take_padded_names_and_every_kind_of_stream(self):
        expected = {"whole job": 1, "step 1": 1, "step 2": 2, "default": 2, "pointer": 1, "integer": 1}
        command = program("fortran", "timers")
        for run in command, recorded(command):
            self.run_to_end(run)
            self.assertEqual(self.counts("padded path.wclk"), expected | {"step": 5 * WARPS})
            (self.folder / "padded path.wclk").unlink()

    def test_a_pause_leaves_out_its_launch(self):
        self.run_to_end(program("fortran", "pausing"))
        self.assertEqual(self.counts("warpclock.wclk"), {"step": (1 + 2 + 8) * WARPS})

    def test_each_option_reaches_its_field(self):
        self.run_to_end(program("fortran", "options"))
        self.assertEqual([span["warp"] for span in self.steps("warps.wclk")], ["1"] * (WARPS // 2))
        self.assertEqual(self.report("warps.wclk")["devices"][0]["arena_bytes"], 24 << 20)
        self.assertRegex(str(self.report("sample.wclk")["sample"]), r"\b4\b")
        self.assertEqual(self.report("histograms.wclk")["binned"], WARPS)
        self.assertEqual(len(self.steps("live.wclk")), WARPS)

    def test_mistakes_give_whole_messages_and_a_refused_close_keeps_the_recorder(self):
        messages = self.run_to_end(program("fortran", "mistakes")).stdout.splitlines()
        unopened, mismatch, capturing, closed = messages
        self.assertEqual(unopened, "<wclk_recorder_drain needs a recorder>")
        self.assertIn("begun", mismatch)
        self.assertIn("ended", mismatch)
        self.assertIn("being captured", capturing)
        self.assertIn("recorder", closed)
        self.assertEqual(self.counts("warpclock.wclk"), {"begun": 1, "step": WARPS})
