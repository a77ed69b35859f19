"""Older drivers, and modules that come and go."""

from simulated import TIMEOUT_S, SimTest, program, recorded

OLD_DRIVER = 11080
KERNELS = 128
LOADS_THAT_FIT = 32767 // KERNELS
LOADS = LOADS_THAT_FIT + 5


class Machines(SimTest):
    def steps(self):
        spans = self.spans("record.wclk")
        return sorted((int(span["value"]), span["kernel"]) for span in spans if span["section"] == "step")

    def test_driver_older_than_the_toolkit_records_on_each_architecture(self):
        for major in 8, 9:
            with self.subTest(major=major):
                command = recorded(program("machines", "once"))
                self.run_to_end(command, WARPCLOCK_SIM_DRIVER=OLD_DRIVER, WARPCLOCK_SIM_MAJOR=major)
                self.assertEqual(self.steps(), [(0, "work<0>")])
                (device,) = self.report("record.wclk")["devices"]
                self.assertEqual((device["driver_version"], device["compute_capability"]), (OLD_DRIVER, 10 * major))

    def test_refusal_of_the_ptx_or_of_the_machine_code_names_both_versions(self):
        for driver, major, name in (OLD_DRIVER, 99, "11.8"), (10020, 9, "10.2"):
            with self.subTest(name):
                command = recorded(program("machines", "once"))
                process = self.start(command, WARPCLOCK_SIM_DRIVER=driver, WARPCLOCK_SIM_MAJOR=major)
                _, stderr = process.communicate(timeout=TIMEOUT_S)
                self.assertRegex(stderr, rf"built with CUDA 1\d\.\d.*the driver is for CUDA {name}")

    def test_module_that_is_loaded_again_and_again_uses_up_no_kernel_numbers(self):
        self.run_to_end(recorded(program("machines", "two_cubins_again_and_again")))
        steps = self.steps()
        expected = [(load, f"work<{load // 2 % KERNELS}>") for load in range(LOADS)]
        self.assertEqual([(load, name.split(" #")[0]) for load, name in steps], expected)
        self.assertEqual(len({name for _, name in steps}), 2 * KERNELS)

    def test_modules_past_the_limit_are_refused_and_the_program_goes_on(self):
        result = self.run_to_end(recorded(program("machines", "unknown_code_again_and_again")))
        self.assertIn("at most 32767 kernels", result.stderr)
        steps = self.steps()
        self.assertEqual([load for load, _ in steps], list(range(LOADS_THAT_FIT)))
        self.assertEqual(len({name for _, name in steps}), LOADS_THAT_FIT)
        self.assertIn("not_attached", [warning["code"] for warning in self.report("record.wclk")["warnings"]])
