"""What a recording holds when the run does not end quietly."""

import os
import resource
import signal
import socket

from simulated import SimTest, program, recorded

FAULT = "an illegal memory access was encountered"


class Endings(SimTest):
    def counts(self, recording):
        return {name: section["count"] for name, section in self.sections(recording).items()}

    def warnings(self, *recordings):
        return {warning["code"]: warning["message"] for warning in self.report(*recordings)["warnings"]}

    def assert_drained_kept_and_fault_named(self, recording):
        self.assertEqual(self.counts(recording), {"before": 400})
        self.assertIn(FAULT, self.warnings(recording)["fault"])
        text = self.cli("report", recording).stdout
        self.assertRegex(text, f"fault .* ended in a fault.*{FAULT}")
        self.assertNotIn("none dropped", text)

    def test_host_api_keeps_what_was_drained_before_a_fault(self):
        done = self.run_to_end(program("endings", "api_fault"))
        self.assertIn(FAULT, done.stdout)
        self.assert_drained_kept_and_fault_named("api.wclk")

    def test_host_api_gives_each_rank_a_file_and_names_the_one_that_faulted(self):
        self.run_to_end(program("endings", "api_close_while_running"), RANK=0, WORLD_SIZE=2)
        self.run_to_end(program("endings", "api_fault"), RANK=1, WORLD_SIZE=2)
        self.assertEqual(self.counts("api.rank0.wclk"), {"before": 400, "lingering": 100})
        self.assertRegex(self.warnings("api.rank0.wclk", "api.rank1.wclk")["fault"], "^Rank 1 ended")

    def test_a_merge_beside_its_own_input_draws_a_warning(self):
        for rank in (0, 1):
            self.run_to_end(program("endings", "api_close_while_running"), PMIX_RANK=rank)
        self.cli("merge", "api.wclk", "api.rank1.wclk", "-o", "all.wclk")
        self.assertNotIn("repeated", self.warnings("all.wclk"))
        self.assertIn("repeated", self.warnings("all.wclk", "api.rank1.wclk"))

    def test_record_fills_in_rank_host_and_process(self):
        process = self.start(recorded(program("ties", "one_tick"), "-o", "%r-%h-%p-%%.wclk"), SLURM_PROCID=3)
        self.finish(process)
        self.assertEqual(self.counts(f"3-{socket.gethostname()}-{process.pid}-%.wclk"), {"tick": 1})

    def test_record_keeps_what_was_drained_before_a_fault(self):
        done = self.run_to_end(recorded(program("endings", "api_fault")), status=2)
        self.assertIn(FAULT, done.stderr)
        self.assert_drained_kept_and_fault_named("record.wclk")
        self.assert_drained_kept_and_fault_named("api.wclk")

    def test_launches_that_a_kill_or_a_fault_took_are_counted(self):
        for scene, status in ("kill_with_a_queue", 128 + signal.SIGKILL), ("fault_with_a_queue", 2):
            with self.subTest(scene):
                self.run_to_end(recorded(program("endings", scene)), status)
                self.assertEqual(self.counts("record.wclk"), {"before": 3})
                self.assertRegex(self.warnings("record.wclk")["missing_launches"], "At least [67] of 10 launches")

    def test_closing_leaves_no_kernel_writing_to_freed_memory(self):
        self.run_to_end(program("endings", "api_close_while_running"))
        self.assertEqual(self.counts("api.wclk"), {"before": 400, "lingering": 100})

    def test_record_carries_on_after_a_reset(self):
        self.run_to_end(recorded(program("endings", "reset_between_launches")))
        self.assertEqual(self.counts("record.wclk"), {"before": 400})

    def assert_sigterm_completes(self, is_sent_to_record, scripts=()):
        wrappers = [word for script in scripts for word in ("sh", "-c", script, "sh")]
        process = self.start(recorded(wrappers + program("endings", "await_signal")))
        program_id = int(process.stdout.readline())
        os.kill(process.pid if is_sent_to_record else program_id, signal.SIGTERM)
        self.finish(process, status=128 + signal.SIGTERM)
        self.assertEqual(self.counts("record.wclk"), {"before": 400, "lingering": 100})
        self.assertNotIn("unfinished", self.warnings("record.wclk"))

    def test_sigterm_to_the_program_completes_the_recording(self):
        self.assert_sigterm_completes(is_sent_to_record=False)

    def test_sigterm_to_record_completes_the_recording(self):
        self.assert_sigterm_completes(is_sent_to_record=True)

    def test_sigterm_reaches_a_program_inside_scripts(self):
        self.assert_sigterm_completes(is_sent_to_record=True, scripts=['trap "exit 143" TERM; "$@" & wait', '"$@"; :'])

    def test_other_fatal_signals_complete_the_recording(self):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in signal.SIGALRM, signal.SIGUSR2, signal.SIGXCPU, signal.SIGTRAP:
            with self.subTest(number.name):
                process = self.start(recorded(program("endings", "await_signal")))
                os.kill(int(process.stdout.readline()), number)
                self.finish(process, status=128 + number)
                self.assertEqual(self.counts("record.wclk"), {"before": 400, "lingering": 100})

    def test_a_program_does_not_run_on_after_a_fatal_signal(self):
        done = self.run_to_end(recorded(program("endings", "sleep_until_an_alarm")), status=128 + signal.SIGALRM)
        self.assertEqual(done.stdout, "")
        self.assertEqual(self.counts("record.wclk"), {"before": 400, "lingering": 100})

    def test_launches_in_an_exit_handler_are_kept(self):
        self.run_to_end(recorded(program("endings", "launch_at_exit")))
        self.assertEqual(self.counts("record.wclk"), {"before": 800})

    def test_launches_in_handlers_that_are_older_than_the_context_are_kept(self):
        done = self.run_to_end(recorded(program("endings", "launch_in_old_handlers")))
        self.assertNotIn("missing", done.stderr)
        self.assertEqual(self.counts("record.wclk"), {"before": 1200})

    def test_a_launch_after_an_exit_has_given_up_on_a_kernel_is_warned_of(self):
        done = self.run_to_end(recorded(program("endings", "launch_after_a_busy_exit")))
        self.assertIn("Launches that came during the exit are missing", done.stderr)
        self.assertEqual(self.counts("record.wclk"), {"before": 400})

    def test_a_signal_that_the_programs_handler_sends_again_completes_the_recording(self):
        self.run_to_end(recorded(program("endings", "handle_and_send_again")), status=128 + signal.SIGINT)
        self.assertEqual(self.counts("record.wclk"), {"before": 400, "lingering": 100})

    def test_a_process_that_does_not_record_is_sent_no_signal(self):
        script = '(read line <&3; echo "$line" >bystander) & "$@"'
        process = self.start(recorded(["sh", "-c", f"exec 3<&0; {script}; :", "sh", *program("endings", "await_signal")]))
        process.stdout.readline()
        process.terminate()
        self.assertIn("wrote record.wclk", process.stderr.readline())
        print("alive", file=process.stdin, flush=True)
        self.finish(process, status=128 + signal.SIGTERM)
        self.assertEqual((self.folder / "bystander").read_text(), "alive\n")

    def test_record_waits_for_a_process_that_outlives_the_command(self):
        script = ["sh", "-c", '"$@" & read line', "sh"]
        process = self.start(recorded(script + program("endings", "await_signal")))
        program_id = int(process.stdout.readline())
        print(file=process.stdin, flush=True)
        self.assertIn("Waiting for a process", process.stderr.readline())
        os.kill(program_id, signal.SIGTERM)
        self.finish(process)
        self.assertEqual(self.counts("record.wclk"), {"before": 400, "lingering": 100})
