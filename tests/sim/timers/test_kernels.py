"""`record --all-kernels`."""

import time

from simulated import program, recorded
from timed import TimerTest

NAP = "void app::nap<10>(float*)"


class AllKernels(TimerTest):
    def play(self, scene):
        self.run_to_end(recorded(program("all_kernels", scene), "--all-kernels"))
        return self.listing("record.wclk")

    def test_kernels_without_markers_are_timed_with_no_arena(self):
        before = time.time_ns()
        listing = self.play("two_streams")
        self.assertEqual(listing.counts, {NAP: 3, "f": 3})
        self.assertEqual(len({(span.name, span.block) for span in listing.spans}), 2)
        self.assertEqual(len({span.block for span in listing.spans}), 2)
        for span in listing.spans:
            self.assertTrue(before < span.start <= span.end < time.time_ns())
            self.assertGreaterEqual(span.ns, 10e6 if span.name == NAP else 0)
        ((name, arena_bytes),) = listing.devices
        self.assertEqual((bool(name), arena_bytes, listing.warnings), (True, "0", []))

    def test_marked_kernels_share_their_device_and_calibration_is_left_out(self):
        listing = self.play("with_markers")
        self.assertEqual((listing.counts, len(listing.devices)), ({"f": 1, "marked": 1}, 1))

    def test_nothing_is_timed_without_the_option(self):
        self.run_to_end(recorded(program("all_kernels", "with_markers")))
        self.assertEqual(self.listing("record.wclk").spans, [])

    def test_times_reach_the_file_before_a_reset(self):
        self.assertEqual(self.play("reset_then_killed").counts, {NAP: 1})

    def test_timing_goes_on_after_a_reset(self):
        self.assertEqual(self.play("across_a_reset").counts, {"f": 1, NAP: 1})

    def test_records_that_come_out_of_order_are_put_in_order(self):
        self.assertEqual(self.play("many_out_of_order").counts, {"f": 1, "made": 150 * 1024})

    def test_records_without_times_are_noted(self):
        listing = self.play("without_times")
        self.assertEqual(listing.counts, {"f": 1})
        self.assert_warned(listing, "kernel_times_lost", "2 without a time")

    def test_kernels_that_another_user_of_cupti_hid_are_counted(self):
        listing = self.play("turned_off_by_another_user")
        self.assertEqual(listing.counts, {"f": 1})
        self.assert_warned(listing, "kernel_times_lost", "3 launched and never reported")

    def test_dropped_records_are_noted(self):
        if self.run_to_end(recorded(program("all_kernels", "without_buffers"), "--all-kernels")).stdout:
            self.skipTest("malloc cannot be made to fail under a sanitizer")
        self.assert_warned(self.listing("record.wclk"), "kernel_times_lost", "5 dropped")
