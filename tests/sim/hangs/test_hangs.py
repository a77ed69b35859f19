"""`where` names the warp that hangs or faults, and its section."""

import json
import resource
import signal
import subprocess
import time

from harness import WARPCLOCK
from simulated import TIMEOUT_S, SimTest, program, recorded

TIMED_OUT = 124
SPANS_BEFORE_THE_HANG = 8 * (10 * 4 + 2) - 1


class Hangs(SimTest):
    def where(self, recording):
        return json.loads(self.cli("where", recording, "--format", "json", "--all").stdout)

    def assert_culprit(self, recording, cause):
        where = self.where(recording)
        self.assertEqual([(one["cause"], one["warps"], one["left_out"]) for one in where["snapshots"]], [(cause, 8, 0)])
        # A warp that the host happened to start early may have a group of its own, for having waited longest.
        odd, *others = (group for group in where["groups"] if group["outlasts"] is None)
        warp = odd["warps"][0]
        self.assertEqual((odd["count"], odd["role"], warp["block"], warp["warp"]), (1, "consumer", 2, 1))
        self.assertEqual([span["section"] for span in warp["open"]], ["wait full", "round"])
        self.assertEqual((warp["recent"][-1]["section"], warp["recent"][-1]["value"]), ("issue", 10))
        self.assertEqual({group["in"]["section"] for group in others}, {"barrier"})
        return warp

    def codes(self, recording):
        return {warning["code"] for warning in self.report(recording)["warnings"]}

    def start_hanging(self, name="hangs"):
        process = self.start(recorded(program(name, "hang"), "--arena", "1M"))
        self.assertEqual(process.stdout.readline(), "hanging\n")
        return process

    def test_a_timeout_ends_a_program_that_waits_for_a_hung_kernel(self):
        command = ["sh", "-c", '"$@"; exec sleep 100', "sh", *program("hangs", "hang_in_a_wait")]
        done = self.run_to_end(recorded(command, "--timeout", "4s", "--arena", "1M"), TIMED_OUT)
        self.assertIn("warpclock where record.wclk", done.stderr)
        self.assert_culprit("record.wclk", "timeout")
        self.assertEqual(self.report("record.wclk")["spans"], SPANS_BEFORE_THE_HANG)
        self.assertEqual(self.codes("record.wclk") & {"cut_short", "unfinished", "flight"}, {"cut_short", "flight"})

    def test_without_flight_a_timeout_keeps_the_spans_that_had_ended(self):
        command = program("hangs_without_flight", "hang_in_a_wait")
        self.run_to_end(recorded(command, "--timeout", "4s", "--arena", "1M"), TIMED_OUT)
        self.assertEqual(self.report("record.wclk")["spans"], SPANS_BEFORE_THE_HANG)
        warps = [warp for group in self.where("record.wclk")["groups"] for warp in group["warps"]]
        last = {(warp["block"], warp["warp"]): warp["recent"][-1]["section"] for warp in warps}
        self.assertEqual(last.pop((2, 1)), "issue")
        self.assertEqual(list(last.values()), ["wait full"] * 7)

    def test_an_exit_leaves_a_hung_kernel_behind_and_keeps_its_spans(self):
        self.run_to_end(recorded(program("hangs_without_flight", "start_hanging"), "--arena", "1M"))
        self.assertEqual(self.report("record.wclk")["spans"], SPANS_BEFORE_THE_HANG)
        self.assertIn("cut_short", self.codes("record.wclk"))

    def test_a_timeout_says_that_histograms_may_be_incomplete(self):
        command = program("hangs_with_histograms", "hang_in_a_wait")
        done = self.run_to_end(recorded(command, "--timeout", "4s", "--arena", "16M"), TIMED_OUT)
        self.assertIn("-DWCLK_HISTOGRAM had counted may be incomplete", done.stderr)

    def test_a_timeout_ends_a_program_that_ignores_sigterm_and_never_uses_a_gpu(self):
        self.run_to_end(recorded(["sh", "-c", "trap '' TERM; exec sleep 100"], "--timeout", "300 ms"), TIMED_OUT)

    def test_a_timeout_that_is_not_reached_changes_nothing(self):
        self.run_to_end(recorded(program("hangs", "hang"), "--timeout", "1h", "--arena", "1M"))
        self.assertEqual(self.report("record.wclk")["spans"], 8 * 12 * 4)
        self.assertNotIn("cut_short", self.codes("record.wclk"))

    def test_a_timeout_must_be_a_time(self):
        for text in "0", "-1s", "5x", "nan", "s", "1,5s":
            self.assertIn("is not a time", self.cli("record", "--timeout", text, "--", "true", status=2).stderr)

    def test_sigterm_takes_a_snapshot(self):
        process = self.start_hanging()
        process.terminate()
        process.wait(TIMEOUT_S)
        self.finish(process, 128 + signal.SIGTERM)
        self.assert_culprit("record.wclk", "signal")

    def test_sigusr1_takes_one_and_lets_the_program_go_on(self):
        process = self.start_hanging()
        process.send_signal(signal.SIGUSR1)
        deadline = time.monotonic() + TIMEOUT_S
        command = [WARPCLOCK, "where", "record.wclk"]
        while subprocess.run(command, cwd=self.folder, capture_output=True, check=False).returncode != 0:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        self.assert_culprit("record.wclk", "signal")
        self.finish(process)
        self.assertEqual(self.report("record.wclk")["spans"], 8 * 12 * 4)

    def test_the_host_api_takes_one_that_outlasts_the_program(self):
        self.run_to_end(program("hangs", "look_with_api"))
        self.assertGreater(self.assert_culprit("api.wclk", "request")["ns"], 0.29e9)

    def test_the_host_api_takes_one_without_flight(self):
        self.run_to_end(program("hangs_without_flight", "look_at_a_careless_warp"))
        self.assertEqual(self.where("api.wclk")["groups"][0]["warps"][0]["recent"][-1]["section"], "over")

    def test_the_newest_section_shows_however_many_are_open(self):
        self.run_to_end(program("hangs", "look_at_a_careless_warp"))
        self.assertEqual(self.where("api.wclk")["groups"][0]["in"]["section"], "stuck")

    def test_a_fault_leaves_a_snapshot_and_is_named(self):
        self.run_to_end(recorded(program("hangs", "fault"), "--arena", "1M"), 2)
        self.assert_culprit("record.wclk", "fault")
        self.assertIn("illegal", self.cli("where", "record.wclk").stderr)

    def test_so_does_one_after_which_the_program_aborts(self):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self.run_to_end(recorded(program("hangs", "fault_and_abort"), "--arena", "1M"), 128 + signal.SIGABRT)
        self.assert_culprit("record.wclk", "fault")

    def test_so_does_one_under_the_host_api(self):
        self.run_to_end(program("hangs", "fault_with_api"))
        self.assert_culprit("api.wclk", "fault")
