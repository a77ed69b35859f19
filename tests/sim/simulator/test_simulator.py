"""The simulator's own promises."""

import signal
import time

from simulated import SimTest, program, recorded


class Simulator(SimTest):
    def test_scenes_that_check_themselves(self):
        for scene in (
            "events_wait_for_their_stream_alone",
            "copies_beside_a_kernel_tear_no_record",
            "fault_stops_all_warps_and_sticks",
            "legacy_stream_knows_of_a_capture",
            "stream_waits_for_a_word",
            "memory_is_dirty_and_runs_out",
            "gpus_have_their_own_clocks_constants_and_faults",
        ):
            with self.subTest(scene):
                self.run_to_end(program("simulator", scene), WARPCLOCK_SIM_GPUS=2)

    def test_kernel_that_writes_to_freed_memory_crashes(self):
        unhandled = "handle_segv=0"
        command = program("simulator", "write_to_freed_memory")
        self.run_to_end(command, status=-signal.SIGSEGV, ASAN_OPTIONS=unhandled, TSAN_OPTIONS=unhandled)

    def test_sites_in_templates_are_in_the_bank(self):
        self.run_to_end(recorded(program("simulator", "two_instances")))
        sections = self.report("record.wclk")["sections"]
        self.assertCountEqual([(s["section"], s["count"]) for s in sections], [("in a template", n) for n in (1, 2)])

    def test_activity_has_every_kernel_in_unix_time(self):
        before_ns = time.time_ns()
        rows = [line.split() for line in self.run_to_end(program("simulator", "print_activity")).stdout.splitlines()]
        self.assertEqual([name for name, _, _ in rows], ["_Z4holdv"] * 300)
        times = [before_ns, *(int(ns) for _, start, end in rows for ns in (start, end)), time.time_ns()]
        self.assertTrue(times == sorted(times))
