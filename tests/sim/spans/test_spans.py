"""Every span reaches the recording, or is counted."""

from collections import defaultdict
from itertools import product

from simulated import SimTest, program, recorded

THREE_LAUNCHES = {"launches": 3, "blocks": 20}
EIGHT_THREADS = {"launches": 80, "blocks": 2}


class Spans(SimTest):
    def steps(self, recording):
        """The values of each warp's spans, in order."""
        values = defaultdict(list)
        for span in self.spans(recording):
            if span["section"] == "step":
                values[int(span["launch"]), int(span["block"]), int(span["warp"])].append(int(span["value"]))
        return values

    def assert_whole(self, recording, launches, blocks):
        steps = self.steps(recording)
        self.assertCountEqual(steps, product(range(launches), range(blocks), range(2)))
        for warp, values in steps.items():
            self.assertEqual(values, list(range(50)), warp)
        report = self.report(recording)
        self.assertEqual(report["dropped"], 0)
        self.assertIn("Simulated GPU", report["devices"][0]["name"])

    def assert_newest_kept_and_rest_counted(self, recording):
        steps = self.steps(recording)
        report = self.report(recording)
        self.assertGreater(report["dropped"], 0)
        self.assertEqual(sum(map(len, steps.values())), report["spans"])
        self.assertEqual(report["spans"] + report["dropped"] + report["set_aside"], 4 * 20000)
        for warp, values in steps.items():
            self.assertTrue(values == sorted(set(values)), warp)
            self.assertEqual(values[-1], 19999, warp)

    def test_host_api_keeps_every_span(self):
        self.run_to_end(program("spans", "api_three_launches"))
        self.assert_whole("api.wclk", **THREE_LAUNCHES)

    def test_record_keeps_every_span(self):
        self.run_to_end(recorded(program("spans", "three_launches")))
        self.assert_whole("record.wclk", **THREE_LAUNCHES)

    def test_host_api_under_record_gives_both_every_span(self):
        self.run_to_end(recorded(program("spans", "api_three_launches")))
        self.assert_whole("api.wclk", **THREE_LAUNCHES)
        self.assert_whole("record.wclk", **THREE_LAUNCHES)

    def test_second_recorder_has_only_its_own_launches(self):
        self.run_to_end(program("spans", "two_recorders"))
        self.assert_whole("api.wclk", **THREE_LAUNCHES)

    def test_lean_kernel_keeps_every_span(self):
        self.run_to_end(recorded(program("lean_spans", "three_launches")))
        self.assert_whole("record.wclk", **THREE_LAUNCHES)

    def test_histogram_kernel_counts_every_span(self):
        self.run_to_end(recorded(program("binned_spans", "three_launches")))
        self.assertEqual(self.sections("record.wclk")["step"]["count"], 3 * 40 * 50)

    def test_each_replay_of_a_graph_is_a_launch(self):
        self.run_to_end(recorded(program("spans", "three_replays")))
        self.assert_whole("record.wclk", **THREE_LAUNCHES)

    def test_host_api_overflow_keeps_newest_and_counts_rest(self):
        self.run_to_end(program("spans", "api_one_long_launch"))
        self.assert_newest_kept_and_rest_counted("api.wclk")

    def test_record_overflow_keeps_newest_and_counts_rest(self):
        self.run_to_end(recorded(program("spans", "one_long_launch"), "--arena", "256K"))
        self.assert_newest_kept_and_rest_counted("record.wclk")

    def test_host_api_keeps_launches_from_many_threads(self):
        self.run_to_end(program("spans", "api_eight_threads"))
        self.assert_whole("api.wclk", **EIGHT_THREADS)

    def test_a_recorder_may_open_while_another_thread_launches(self):
        self.run_to_end(program("spans", "opens_beside_launches"))
        self.assertEqual(list(self.steps("api.wclk").values()), [list(range(50))] * (3 * 20 * 2))

    def test_record_keeps_launches_from_many_threads(self):
        self.run_to_end(recorded(program("spans", "eight_threads")))
        self.assert_whole("record.wclk", **EIGHT_THREADS)

    def test_record_accounts_for_every_span_while_it_drains_among_threads(self):
        """Whether it drains in time depends on the machine's load, so some spans may be dropped."""
        self.run_to_end(recorded(program("spans", "eight_threads"), "--arena", "128K"))
        report = self.report("record.wclk")
        self.assertEqual(report["spans"] + report["dropped"], 80 * 4 * 50)
