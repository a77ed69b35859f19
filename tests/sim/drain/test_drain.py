"""The drain on several GPUs, behind a long queue, and on lesser machines."""

from collections import Counter

from simulated import SimTest, program, recorded

WARPS_IN_THREE_LAUNCHES = 3 * 8


class Drain(SimTest):
    def assert_three_launches_on_each(self, recording, gpus):
        report = self.report(recording)
        self.assertEqual((len(report["devices"]), report["dropped"]), (gpus, 0))
        steps = [span for span in self.spans(recording) if span["section"] == "step"]
        wanted = {(gpu, 1000 * gpu + i): WARPS_IN_THREE_LAUNCHES for gpu in range(gpus) for i in range(50)}
        self.assertEqual(Counter((int(span["device"]), int(span["value"])) for span in steps), wanted)
        self.assertEqual(len({span["launch"] for span in steps}), 3 * gpus)

    def test_record_keeps_each_gpus_spans_apart(self):
        self.run_to_end(recorded(program("drain", "two_gpus")), WARPCLOCK_SIM_GPUS=2)
        self.assert_three_launches_on_each("record.wclk", 2)

    def test_capture_that_another_gpu_began_stays_valid_and_is_recorded(self):
        self.run_to_end(recorded(program("drain", "graph_over_two_gpus")), WARPCLOCK_SIM_GPUS=2)
        self.assert_three_launches_on_each("record.wclk", 2)

    def test_kernels_in_a_child_graph_are_recorded(self):
        self.run_to_end(recorded(program("drain", "child_graph")))
        self.assert_three_launches_on_each("record.wclk", 1)

    def test_recording_goes_on_where_memory_cannot_be_pinned(self):
        self.run_to_end(recorded(program("drain", "three_launches")), WARPCLOCK_SIM_CANNOT_PIN=1)
        self.assert_three_launches_on_each("record.wclk", 1)

    def test_coarse_globaltimer_loses_nothing(self):
        self.run_to_end(recorded(program("drain", "three_launches")), WARPCLOCK_SIM_TICK_NS=1024)
        self.assert_three_launches_on_each("record.wclk", 1)

    def test_queued_launches_are_held_and_not_lost(self):
        self.run_to_end(recorded(program("drain", "long_queue"), "--arena", "1M"))
        report = self.report("record.wclk")
        self.assertEqual((report["spans"], report["dropped"]), (600 * 8 * 200, 0))

    def test_a_launch_that_lost_warps_has_no_time_and_is_named(self):
        for scene in "flood_of_spans", "flood_of_warps":
            with self.subTest(scene):
                self.run_to_end(recorded(program("drain", scene), "--arena", "64K"))
                report = self.report("record.wclk")
                (kernel,) = report["kernels"]
                if kernel["warps"] == 30 * 1024:
                    self.skipTest("the drain kept up with the simulated GPU")
                warps = Counter(span["launch"] for span in self.spans("record.wclk") if span["kind"] == "lifetime")
                self.assertLessEqual(kernel["timed_calls"], sum(count == 1024 for count in warps.values()))
                codes = {warning["code"] for warning in report["warnings"]}
                self.assertIn("dropped", codes)
                self.assertEqual("missing_launches" in codes, kernel["calls"] < 30)

    def test_a_wait_that_outlasts_several_passes_still_finds_the_gpu_idle(self):
        self.run_to_end(program("drain", "sampled_by_the_host_api"), WARPCLOCK_SIM_FREE_US=100_000)
        codes = {warning["code"] for warning in self.report("api.wclk")["warnings"]}
        self.assertEqual(codes & {"sampled", "cut_short"}, {"sampled"})

    def test_arena_makes_way_for_the_programs_own_memory(self):
        self.run_to_end(recorded(program("drain", "takes_nearly_all_memory"), "--arena", "128M"))
        self.assert_three_launches_on_each("record.wclk", 1)
