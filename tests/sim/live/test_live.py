"""Spans leave the arena while their kernel runs."""

import json
import signal
import subprocess
import time
from collections import defaultdict
from pathlib import Path

from harness import WARPCLOCK
from simulated import TIMEOUT_S, SimTest, program, recorded

WARPS = 4
BURST = 1000
# A loaded machine keeps the simulated warps from running steadily.
HARMLESS = {"clock_moved", "at_floor"}


class LiveTest(SimTest):
    def steps(self, recording):
        values = defaultdict(list)
        for span in self.spans(recording):
            if span["section"] == "step":
                values[span["kernel"], span["launch"], span["block"]].append(int(span["value"]))
        return values

    def codes(self, recording):
        return {warning["code"] for warning in self.report(recording)["warnings"]} - HARMLESS

    def assert_whole(self, recording, warps, spans):
        steps = self.steps(recording)
        self.assertEqual(len(steps), warps)
        self.assertTrue(all(values == list(range(spans)) for values in steps.values()))
        self.assertEqual(self.report(recording)["dropped"], 0)

    def await_spans(self, count):
        deadline = time.monotonic() + TIMEOUT_S
        command = [WARPCLOCK, "report", "record.wclk", "--format", "json"]
        while time.monotonic() < deadline:
            done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
            if done.returncode == 0 and json.loads(done.stdout)["spans"] == count:
                return
            time.sleep(0.02)
        self.fail(f"the growing recording never had {count} spans")

    def start_bursts(self, bursts, *options):
        """Leaves the kernel running, once the growing file has all that it wrote."""
        process = self.start(recorded(program("live", "burst_on_request"), "--live", "--arena", "512K", *options))
        for done in range(1, bursts + 1):
            process.stdin.write("\n")
            process.stdin.flush()
            self.await_spans(done * WARPS * BURST)
        return process


class Record(LiveTest):
    def test_a_growing_file_is_read_and_more_spans_are_kept_than_the_arena_holds(self):
        process = self.start_bursts(12)
        self.assertIn("unfinished", self.codes("record.wclk"))
        self.finish(process)
        self.assert_whole("record.wclk", WARPS, 12 * BURST)
        self.assertEqual(self.codes("record.wclk"), set())
        self.assertEqual(self.report("record.wclk")["launches"], 1)
        self.assertEqual(sorted(path.name for path in self.folder.glob("record*")), ["record.wclk"])

    def test_histograms_alone_grow_too(self):
        self.finish(self.start_bursts(3, "--histograms-only"))
        report = self.report("record.wclk")
        self.assertEqual((report["spans"], report["launches"]), (WARPS * (3 * BURST + 1), 1))

    def test_sigterm_completes_the_recording_of_a_kernel_that_never_ends(self):
        process = self.start_bursts(2)
        process.terminate()
        process.wait(TIMEOUT_S)
        self.finish(process, 128 + signal.SIGTERM)
        self.assert_whole("record.wclk", WARPS, 2 * BURST)
        self.assertEqual(self.codes("record.wclk"), {"cut_short", "unended_calls", "snapshot"})

    def test_sigkill_keeps_what_had_been_drained(self):
        process = self.start_bursts(2)
        child = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        if not child.exists():
            self.skipTest("this kernel does not list a process's children")
        subprocess.run(["kill", "-KILL", *child.read_text().split()], check=True)
        self.finish(process, 128 + signal.SIGKILL)
        self.assert_whole("record.wclk", WARPS, 2 * BURST)
        self.assertEqual(self.codes("record.wclk"), {"unfinished"})

    def test_replays_beside_a_persistent_kernel_are_told_apart(self):
        self.run_to_end(recorded(program("live", "replay_for_a_while"), "--live", "--arena", "4M"))
        self.assert_whole("record.wclk", 100 * 2, 20)
        self.assertEqual(self.report("record.wclk")["launches"], 101)

    def test_launches_that_are_passed_over_neither_count_as_dropped_nor_crowd_out(self):
        for option in "--live", "--timeout=1h":
            options = option, "--arena", "256K", "--skip", "1", "--launches", "1"
            self.run_to_end(recorded(program("live", "small_launch_between_large_ones"), *options))
            self.assert_whole("record.wclk", WARPS, 100)


class HostApi(LiveTest):
    def test_a_drain_does_not_wait_for_the_kernel(self):
        self.run_to_end(program("live", "drain_between_bursts"))
        self.assert_whole("api.wclk", WARPS, 36 * BURST)
        self.assertEqual(self.codes("api.wclk"), set())

    def test_the_same_under_a_record_that_is_not_live(self):
        self.run_to_end(recorded(program("live", "drain_between_bursts"), "--arena", "1M"))
        self.assert_whole("api.wclk", WARPS, 36 * BURST)
        self.assert_whole("record.wclk", WARPS, 36 * BURST)

    def test_what_outruns_the_drain_is_counted_and_the_rest_is_in_order(self):
        self.run_to_end(program("live", "outrun_the_drain"))
        report = self.report("api.wclk")
        self.assertEqual(report["spans"] + report["dropped"] + report["set_aside"], WARPS * (200 * BURST + 1))
        self.assertIn("dropped", self.codes("api.wclk"))
        steps = self.steps("api.wclk")
        self.assertTrue(steps and all(values == sorted(set(values)) for values in steps.values()))
        newest = {span["block"] for span in self.spans("api.wclk") if span["section"] == "whole"}
        self.assertLessEqual({block for *_, block in steps}, newest)

    def test_an_exit_without_a_close_keeps_the_spans(self):
        self.run_to_end(program("live", "exit_without_closing"))
        self.assert_whole("api.wclk", WARPS, BURST)

    def test_other_threads_may_launch_during_a_drain(self):
        self.run_to_end(program("live", "drain_beside_launching_threads"))
        self.assert_whole("api.wclk", 4 * 50 * 2, 20)

    def test_other_threads_may_launch_during_a_close(self):
        """The simulator unmaps what is freed, so a late store would be a crash."""
        self.run_to_end(program("live", "close_beside_launching_threads"))
        for recording in "api0.wclk", "api2.wclk":
            steps = self.steps(recording).values()
            self.assertTrue(steps and all(values == list(range(20)) for values in steps))
            self.assertEqual(self.codes(recording), set())

    def test_a_drain_in_a_pause_makes_room_for_new_warps(self):
        self.run_to_end(program("live", "empty_the_arena_in_a_pause"))
        persistent = [values for (kernel, *_), values in self.steps("api.wclk").items() if kernel == "persistent"]
        self.assertEqual(persistent, [list(range(100))] * WARPS)
