"""What runs in each launch under `record --auto`, and that the report accounts for all of them."""

from simulated import SimTest, program, recorded


class Twins(SimTest):
    def record(self, source, counts, *options):
        """Gives a letter for what ran in each launch."""
        command = recorded(program("twins", source, *map(str, counts)), "--auto", "loops", "--arena", "16M", *options)
        ended = self.run_to_end(command, XDG_CACHE_HOME=self.folder)
        ran, self.said = ended.stdout, ended.stderr
        report = self.report("record.wclk")
        (self.kernel,) = report["kernels"]
        self.assertEqual((self.kernel["calls"], self.kernel["unrecorded_calls"]), (len(ran) - ran.count("o"), ran.count("o")))
        self.assertEqual((self.kernel["is_rewritten"], self.kernel["is_lean"]), (True, "l" in ran))
        passes = sum(count for count, build in zip(counts, ran) if build != "o")
        self.assertEqual((report["dropped"], sum(section["count"] for section in report["sections"])), (0, passes))
        return ran

    def test_only_a_launch_that_repeats_one_that_fitted_is_lean(self):
        """A first launch that the host has pre-empted for long rules lean markers out."""
        runs = (self.record("parameter", [2, 2, 3000, 3000, 2]) for _ in range(10))
        self.assertEqual(next(ran for ran in runs if "l" in ran), "dlddl")

    def test_a_loaded_count_is_never_lean_and_the_original_runs_at_longer_intervals(self):
        self.assertEqual(self.record("memory", [2] * 24 + [3000]), "d" * 6 + "oo" + "d" * 10 + "oo" + "d" * 5)

    def test_a_trial_gives_the_slowdown(self):
        """One that the host has disturbed does not count."""
        runs = (self.record("memory", [0] * 9) and self.kernel for _ in range(10))
        kernel = next(kernel for kernel in runs if kernel["slowdown"])
        self.assertGreaterEqual(kernel["baseline"]["ns"], 20_000_000)
        self.assertGreaterEqual(kernel["baseline"]["ns"] * kernel["slowdown"], 39_900_000)
        self.assertEqual((kernel["baseline"]["calls"], kernel["baseline"]["registers"]), (1, 32))

    def test_added_spills_are_told_without_a_trial(self):
        for source, *options in ["parameter"], ["parameter", "--launches", "1"], ["graph"]:
            with self.subTest(source=source, options=options):
                self.record(source, [2], *options)
                blocks = self.kernel["blocks_per_sm"]
                baseline = {"ns": None, "calls": 0, "registers": 32, "local_bytes": 0, "blocks_per_sm": blocks}
                self.assertEqual((self.kernel["slowdown"], self.kernel["baseline"]), (None, baseline))
                self.assertIn("work: the markers added 16 bytes of spills a thread.", self.said)

    def test_lifetimes_alone_are_counted_as_such(self):
        self.record("parameter", [0, 0])
        self.assertRegex(self.said, "wrote record.wclk: 2 warp lifetimes of 2 launches.\n.*`warpclock sched record.wclk`")
        self.assertNotIn("longer sections", self.said)

    def test_a_number_of_launches_has_none_left_out(self):
        self.assertNotIn("o", self.record("parameter", [2] * 12, "--launches", "12"))
