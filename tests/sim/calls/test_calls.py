"""Calls are launches, and a count that rests on an assumption says so."""

from collections import Counter

from simulated import SimTest, program, recorded

REPLAYS, ENTRIES = 6, 5


class Calls(SimTest):
    def assert_calls(self, recording, kernel, entries, assumed=None):
        """`entries` has the number of each call."""
        spans = [span for span in self.spans(recording) if span["section"] == "entered" and span["kernel"] == kernel]
        self.assertEqual(list(Counter(span["launch"] for span in spans).values()), entries)
        messages = [it["message"] for it in self.report(recording)["warnings"] if it["code"] == "ambiguous_calls"]
        self.assertEqual(len(messages), 1 if assumed else 0, messages)
        if assumed:
            self.assertRegex(messages[0], f"^{kernel}: .* counted as {assumed}")

    def check(self, scene, kernel, entries, assumed_by_api):
        """`record` sees the launches, so it assumes nothing."""
        self.run_to_end(program("calls", scene))
        self.assert_calls("api.wclk", kernel, entries, assumed_by_api)
        self.run_to_end(recorded(program("calls", scene)))
        self.assert_calls("record.wclk", kernel, entries)

    def test_a_helper_in_a_loop_is_one_call(self):
        self.check("loop", "helper", [ENTRIES], "one call")

    def test_a_helper_in_a_loop_is_one_call_in_each_replay(self):
        self.check("loop_in_graph", "helper", [ENTRIES] * REPLAYS, "one call")

    def test_a_plain_graph_draws_no_warning(self):
        self.check("plain_graph", "plain", [1] * REPLAYS, None)

    def test_replays_in_the_same_slot_are_calls(self):
        self.check("four_kernels", "plain", [1] * REPLAYS, "replays")

    def test_record_marks_every_replay_of_a_graph_that_changes_streams(self):
        self.run_to_end(recorded(program("calls", "loop_in_graph_on_two_streams")))
        self.assert_calls("record.wclk", "helper", [ENTRIES] * REPLAYS)

    def test_record_waits_for_a_loop_with_long_pauses(self):
        self.run_to_end(recorded(program("calls", "long_pauses")))
        self.assert_calls("record.wclk", "helper", [3] * 4)

    def test_record_goes_by_slots_where_it_cannot_mark_every_replay(self):
        self.run_to_end(recorded(program("calls", "loop_in_graph_beside_a_stream")))
        self.assert_calls("record.wclk", "helper", [ENTRIES] * REPLAYS, "one call")

    def test_the_end_of_a_graph_does_not_part_a_loop_in_another_stream(self):
        """The simulator does not show the agent which kernels a graph has."""
        for scene in ("two_graphs", "graph_beside_a_loop"):
            with self.subTest(scene):
                self.run_to_end(recorded(program("calls", scene)))
                self.assert_calls("record.wclk", "helper", [2], "one call")
