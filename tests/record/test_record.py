"""What `warpclock record` does around its command. stand_in.py plays the processes that record."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from harness import WARPCLOCK, CliTest

STAND_IN = shlex.join([sys.executable, "-B", str(Path(__file__).resolve().with_name("stand_in.py"))])
PATIENCE_S = 20


def launches(count):
    script = "device -1 10 20 10 0\nkernel 0 0 k\nsection 0 1 body\n"
    return script + "".join(f"launch {n} {n}000 {n}900\nwarp 0 0 0 0\nspans 0 {2000 * n} 50 -1 1 0\n" for n in range(count))


class RecordTest(CliTest):
    def setUp(self):
        """`record` wants an agent beside it, which only CUDA would load."""
        super().setUp()
        self.program = self.folder / "prefix/a/b/bin/warpclock"
        agent = Path(os.path.normpath(self.program.parent / os.environ["BIN_TO_LIB"] / "warpclock"))
        self.program.parent.mkdir(parents=True)
        agent.mkdir(parents=True)
        (agent / "libwarpclock-agent.so").touch()
        shutil.copy(WARPCLOCK, self.program)
        self.recording(launches(3), "three")

    def start(self, script, *options, before=(), **variables):
        """In the script, `gpu` is the stand-in."""
        command = [*before, self.program, "record", "-o", "run.wclk", *options, "--", "sh", "-c"]
        with (self.folder / "log").open("w") as log:
            process = subprocess.Popen(
                [*command, f'gpu() {{ {STAND_IN} "$@"; }}; {script}'],
                cwd=self.folder,
                stderr=log,
                env={**os.environ, **variables},
            )
        self.addCleanup(process.wait)
        self.addCleanup((self.folder / "go").touch)
        return process

    def finish(self, process, status=0):
        process.wait(PATIENCE_S)
        log = (self.folder / "log").read_text()
        self.assertEqual(process.returncode, status, log)
        self.assertEqual(list(self.folder.glob("*.part*")), [])
        return log

    def record(self, script, *options, status=0, **variables):
        return self.finish(self.start(script, *options, **variables), status)

    def await_that(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def await_file(self, name):
        self.await_that((self.folder / name).exists)

    def await_message(self, words):
        self.await_that(lambda: words in (self.folder / "log").read_text())

    def let_go(self, process):
        self.write("", "go")
        return self.finish(process)

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("run.wclk*")}

    def launches(self):
        return self.report("run.wclk")["launches"]


class OlderFile(RecordTest):
    def test_runs_that_record_nothing_leave_no_stale_file_and_destroy_none(self):
        self.write("older", "run.wclk")
        self.assertRegex(self.record("true"), r"nothing was recorded(?s:.*)earlier run is now .*run\.wclk\.old")
        self.assertNotIn("earlier run", self.record("true"))
        self.assertEqual(self.files(), {"run.wclk.old": b"older"})

    def test_it_has_moved_before_the_command_starts(self):
        self.write("older", "run.wclk")
        self.assertNotIn("earlier run", self.record("test ! -e run.wclk && gpu part=three"))
        self.assertEqual((self.launches(), self.files()["run.wclk.old"]), (3, b"older"))

    def test_an_empty_file_does_not_replace_the_old_one(self):
        self.write("older", "run.wclk.old")
        self.write("", "run.wclk")
        self.record("gpu part=three")
        self.assertEqual((self.launches(), self.files()["run.wclk.old"]), (3, b"older"))

    def test_one_that_cannot_move_stops_the_run(self):
        self.write("older", "run.wclk")
        (self.folder / "run.wclk.old").mkdir()
        self.assertIn("cannot move the older run.wclk", self.record("touch ran", status=2))
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual((self.folder / "run.wclk").read_text(), "older")

    def test_a_live_run_that_records_nothing_takes_its_file_back(self):
        self.write("older", "run.wclk")
        self.record(f"gpu part={self.recording(launches(0))} await=run.wclk", "--live")
        self.assertEqual(self.files(), {"run.wclk.old": b"older"})


class Endings(RecordTest):
    def test_a_closed_pipe_for_its_messages_loses_no_recording(self):
        reader, writer = os.pipe()
        os.close(reader)
        script = f"{STAND_IN} part=three; sleep 100 >/dev/null & echo $! >daemon; kill -PIPE $$"
        command = [self.program, "record", "-o", "run.wclk", "--", "sh", "-c", script]
        done = subprocess.run(command, cwd=self.folder, stderr=writer, timeout=PATIENCE_S, check=False)
        os.close(writer)
        os.kill(int((self.folder / "daemon").read_text()), signal.SIGTERM)
        self.assertEqual((done.returncode, list(self.files()), self.launches()), (128 + signal.SIGPIPE, ["run.wclk"], 3))

    def test_a_timeout_ends_the_programs_of_a_script(self):
        script = "sh -c 'sleep 100 & echo $! >inner; wait' & (trap '' TERM; exec sleep 100) & echo $! >deaf; wait"
        self.assertNotIn("still running", self.record(script, "--timeout", "2s", status=124))
        for name in "inner", "deaf":
            self.assertRaises(ProcessLookupError, os.kill, int((self.folder / name).read_text()), 0)


class LatePrograms(RecordTest):
    def test_programs_in_the_background_are_recorded(self):
        log = self.record("(sleep 0.2; gpu part=three; sleep 0.2; gpu part=three) &")
        self.assertEqual(self.launches(), 6)
        self.assertNotIn("missed", log)

    def test_a_daemon_is_named_and_left_running(self):
        log = self.record("gpu part=three; setsid sleep 100 >/dev/null & echo $! >daemon")
        daemon = int((self.folder / "daemon").read_text())
        os.kill(daemon, signal.SIGTERM)
        self.assertRegex(log, rf"sleep \(process {daemon}\) is still running.*missed")
        self.assertEqual(self.launches(), 3)

    def test_an_orphans_status_is_not_the_commands(self):
        self.record("(gpu kill &); gpu part=three; sleep 0.2; exit 7", status=7)

    def test_a_child_from_before_the_command_is_not_its_own(self):
        before = ["sh", "-c", 'sleep 100 >/dev/null & echo $! >earlier; exec "$@"', "sh"]
        log = self.finish(self.start("gpu part=three", before=before))
        os.kill(int((self.folder / "earlier").read_text()), signal.SIGTERM)
        self.assertNotIn("missed", log)


class Looking(RecordTest):
    def test_sigusr1_reaches_the_program_in_a_script_and_shows_the_file(self):
        process = self.start("gpu catch part=three touch=ready await=go; exit $?")
        self.await_file("ready")
        self.assertFalse((self.folder / "run.wclk").exists())
        process.send_signal(signal.SIGUSR1)
        self.await_file("looked")
        self.await_file("run.wclk")
        self.assertEqual(self.launches(), 3)
        self.let_go(process)
        self.assertEqual(list(self.files()), ["run.wclk"])

    def assert_survives(self, steps):
        process = self.start(f"exec {STAND_IN} {steps}")
        self.await_file("ready")
        process.send_signal(signal.SIGUSR1)
        self.await_message("takes no snapshot")
        self.let_go(process)
        self.assertEqual(self.launches(), 3)

    def test_it_spares_a_program_that_has_not_started_cuda(self):
        self.assert_survives("touch=ready await=go part=three")

    def test_it_spares_one_that_records_but_has_no_handler(self):
        self.assert_survives("part=three touch=ready await=go")

    def test_a_file_that_shows_one_process_of_several_is_said_to(self):
        process = self.start("gpu part=three; gpu part=three await=go", "--live")
        self.await_message("shows its first process alone")
        self.let_go(process)
        self.assertEqual(self.launches(), 6)


class Kills(RecordTest):
    def setUp(self):
        super().setUp()
        self.unfinished = (self.folder / self.recording(launches(3) + "kill 9\n", "killed")).read_bytes()

    def missing(self):
        return [w["message"] for w in self.report("run.wclk")["warnings"] if w["code"] == "missing_launches"]

    def test_missing_launches_are_counted_and_the_spans_are_not_rewritten(self):
        log = self.record("gpu part=killed count=1003 kill", status=137)
        (message,) = self.missing()
        self.assertIn("At least 1,000 of 1,003 launches are missing", message)
        self.assertIn(message, log)
        self.assertNotIn(".parts-", log)
        self.assertEqual(self.launches(), 3)
        self.assertTrue(self.files()["run.wclk"].startswith(self.unfinished))

    def test_a_kill_inside_a_block_does_not_hide_the_warning(self):
        self.write(self.unfinished + b"torn", "torn")
        self.record("gpu part=torn count=5 kill", status=137)
        self.assertEqual((self.launches(), len(self.missing())), (3, 1))

    def test_each_killed_process_has_its_own_count(self):
        self.write("", "empty")
        self.record("gpu part=killed count=4 kill; gpu part=empty kill; gpu part=killed count=5 kill; gpu part=three")
        self.assertEqual([message.split(" launches")[0] for message in self.missing()], ["At least 1 of 4", "At least 2 of 5"])
        self.assertEqual(self.launches(), 9)

    def test_nothing_is_said_where_nothing_is_known_to_be_missing(self):
        self.record("gpu part=killed count=3; gpu part=killed count=0; gpu part=killed; gpu part=three count=9")
        self.assertEqual((self.launches(), self.missing()), (12, []))

    def test_a_kill_before_any_span_gives_the_count_and_no_file(self):
        self.recording(launches(0) + "kill 9\n", "bare")
        log = self.record("gpu part=bare count=7 kill", status=137)
        self.assertIn("nothing was recorded. At least 7 of 7 launches are missing", log)
        self.assertEqual(self.files(), {})


class Ranks(RecordTest):
    def test_pmix_ranks_inside_one_slurm_task_get_a_file_each(self):
        for rank in "01":
            self.record("gpu part=three", PMIX_RANK=rank, SLURM_PROCID="0", SLURM_STEP_NUM_TASKS="1")
        self.assertEqual({path.name for path in self.folder.glob("run*")}, {"run.wclk", "run.rank1.wclk"})

    def test_slurm_says_how_many_pmix_ranks_there_are(self):
        self.record("gpu part=three", PMIX_RANK="0", SLURM_PROCID="0", SLURM_STEP_NUM_TASKS="2")
        self.assertTrue((self.folder / "run.rank0.wclk").exists())
