"""What a recording holds when the run does not end quietly."""

import os
import signal
import socket

from simulated import SimTest, program, recorded

FAULT = "an illegal memory access was encountered"


class Endings(SimTest):
    def counts(self, recording):
        return {name: section["count"] for name, section in self.sections(recording).items()}

    def assert_drained_kept_and_fault_named(self, recording):
        self.assertEqual(self.counts(recording), {"before": 400})
        self.assertIn(FAULT, " ".join(warning["message"] for warning in self.report(recording)["warnings"]))

    def test_host_api_keeps_what_was_drained_before_a_fault(self):
        done = self.run_to_end(program("endings", "api_fault"))
        self.assertIn(FAULT, done.stdout)
        self.assert_drained_kept_and_fault_named("api.wclk")

    def test_record_fills_in_rank_host_and_process(self):
        process = self.start(recorded(program("ties", "one_tick"), "-o", "%r-%h-%p-%%.wclk"), SLURM_PROCID=3)
        self.finish(process)
        self.assertEqual(self.counts(f"3-{socket.gethostname()}-{process.pid}-%.wclk"), {"tick": 1})

    def test_record_keeps_what_was_drained_before_a_fault(self):
        done = self.run_to_end(recorded(program("endings", "api_fault")), status=2)
        self.assertIn(FAULT, done.stderr)
        self.assert_drained_kept_and_fault_named("record.wclk")

    def test_closing_leaves_no_kernel_writing_to_freed_memory(self):
        self.run_to_end(program("endings", "api_close_while_running"))
        self.assertEqual(self.counts("api.wclk"), {"before": 400, "lingering": 100})

    def test_record_carries_on_after_a_reset(self):
        self.run_to_end(recorded(program("endings", "reset_between_launches")))
        self.assertEqual(self.counts("record.wclk"), {"before": 400})

    def assert_sigterm_completes(self, is_sent_to_record):
        process = self.start(recorded(program("endings", "await_signal")))
        program_id = int(process.stdout.readline())
        os.kill(process.pid if is_sent_to_record else program_id, signal.SIGTERM)
        self.finish(process, status=128 + signal.SIGTERM)
        self.assertEqual(self.counts("record.wclk"), {"before": 400, "lingering": 100})
        self.assertNotIn("unfinished", [warning["code"] for warning in self.report("record.wclk")["warnings"]])

    def test_sigterm_to_the_program_completes_the_recording(self):
        self.assert_sigterm_completes(is_sent_to_record=False)

    def test_sigterm_to_record_completes_the_recording(self):
        self.assert_sigterm_completes(is_sent_to_record=True)
