"""`warpclock.record` on the simulated GPU. tests/sim/python/extension.cpp has the kernels."""

import ctypes
import gc
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import warpclock
from inputs import cli_json
from threads import repeating

WARPS = 4
LOAD = "import ctypes, os; extension = ctypes.CDLL(os.environ['EXTENSION'])"

extension = ctypes.CDLL(os.environ["EXTENSION"])
extension.new_stream.restype = extension.module_handle.restype = extension.graph_of_launch.restype = ctypes.c_void_p

# What the simulator's clocks draw warnings for is not under test.
pytestmark = pytest.mark.usefixtures("any_warnings")


@pytest.fixture(autouse=True)
def temporary_files_go_here(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def counts(run):
    return {row["section"]: row["count"] for row in run.sections().to_pylist()}


def python(code, *launcher, **environment):
    """For what a process can do only once."""
    command = [*launcher, sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def test_each_block_has_its_own_launches_alone():
    runs = []
    for spans in 3, 5, 7:
        extension.launch(100)
        with warpclock.record() as run:
            extension.launch(spans)
        runs.append(run)
    assert [counts(run) for run in runs] == [{"step": WARPS * spans} for spans in (3, 5, 7)]
    assert "<iframe" in run._repr_html_()


def test_a_path_keeps_the_file_and_nothing_else(tmp_path):
    folder = tmp_path / "100% sure"
    folder.mkdir()
    with warpclock.record(folder / "kept.wclk") as run:
        extension.launch(2)
    assert list(folder.iterdir()) == list(run.paths) == [folder / "kept.wclk"]
    del run
    assert cli_json("report", folder / "kept.wclk")["sections"][0]["count"] == WARPS * 2


def test_each_rank_has_a_file_of_its_own(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in 0, 1:
        monkeypatch.setenv("RANK", str(rank))
        with warpclock.record("job.wclk") as run:
            extension.launch(1)
        assert run.paths[0].name == f"job.rank{rank}.wclk"
    assert sorted(os.listdir()) == ["job.rank0.wclk", "job.rank1.wclk"]


def test_a_temporary_file_goes_with_its_run_and_its_last_stream():
    with warpclock.record() as run:
        extension.launch(40000)
    batches = run.span_batches(section="step")
    del run
    gc.collect()
    assert batches.read_all()["kind"].to_pylist().count("span") == WARPS * 40000
    del batches
    gc.collect()
    assert os.listdir() == []


def test_a_forked_childs_exit_leaves_the_file():
    python(f"""import sys, warpclock; {LOAD}
with warpclock.record() as run:
    extension.launch(1)
if os.fork() == 0:
    sys.exit()
os.wait()
assert run.paths[0].exists()""")


@pytest.mark.parametrize("exception", [ValueError, KeyboardInterrupt])
def test_an_exception_keeps_the_spans_and_ends_the_timers(exception):
    with pytest.raises(exception), warpclock.record() as run, run.host_timer("outer"), run.stream_timer("queued", 0):
        extension.launch(3)
        raise exception
    assert counts(run) == {"step": WARPS * 3, "outer": 1, "queued": 1}


@pytest.mark.parametrize(("ranks", "name"), [("1", "job.wclk"), ("2", "job.rank0.wclk")])
def test_an_empty_block_says_why_and_leaves_no_stale_file(monkeypatch, ranks, name):
    monkeypatch.setenv("WORLD_SIZE", ranks)
    monkeypatch.setenv("RANK", "0")
    Path(name).write_text("older")
    with pytest.raises(warpclock.Error, match="no instrumented kernel ran") as caught, warpclock.record("job.wclk"):
        pass
    assert caught.value.status == warpclock.Status.EMPTY
    assert (os.listdir(), Path(f"{name}.old").read_text()) == ([f"{name}.old"], "older")


def test_a_link_is_written_through_and_what_it_held_is_kept():
    Path("target.wclk").write_text("older")
    Path("link.wclk").symlink_to("target.wclk")
    with warpclock.record("link.wclk"):
        extension.launch(2)
    assert Path("link.wclk").is_symlink() and Path("target.wclk.old").read_text() == "older"
    assert counts(warpclock.load("link.wclk")) == {"step": WARPS * 2}


@pytest.mark.parametrize(("auto", "advice"), [(None, r'record\(auto="loops"\)'), ("loops", "Launch a kernel")])
def test_an_empty_block_gets_advice_for_python(auto, advice):
    with pytest.raises(warpclock.Error, match=advice) as caught, warpclock.record(auto=auto):
        pass
    assert "--auto" not in str(caught.value)


def test_a_failed_close_does_not_hide_the_blocks_exception():
    with pytest.raises(ZeroDivisionError), warpclock.record() as run:
        raise ZeroDivisionError
    assert "no instrumented kernel ran" in str(run.warnings[0])


@pytest.mark.parametrize("auto", [None, "loops"])
def test_a_fault_is_raised_and_what_was_written_is_kept(auto):
    python(f"""import pytest, warpclock; {LOAD}
with pytest.raises(warpclock.Error) as caught, warpclock.record(auto={auto!r}) as run:
    with run.host_timer("before"):
        extension.launch(1)
    extension.launch_crash()
assert caught.value.status == warpclock.Status.FAULT
assert run.sections(section="before")["count"].to_pylist() == [1]""")


@pytest.mark.parametrize("auto", [None, "loops"])
def test_a_block_that_ends_inside_a_capture_can_be_closed_later(auto):
    stream = ctypes.c_void_p(extension.new_stream())
    with pytest.raises(warpclock.Error) as caught, warpclock.record(auto=auto) as run:
        extension.launch(2)
        extension.begin_capture(stream)
    assert caught.value.status == warpclock.Status.CAPTURING
    extension.end_capture(stream)
    run.close()
    assert counts(run) == {"step": WARPS * 2}


def test_host_timers_nest_and_cover_their_blocks():
    with warpclock.record() as run, run.host_timer("outer"):
        for _ in range(3):
            with run.host_timer("inner µ"):
                time.sleep(0.002)
    assert counts(run) == {"outer": 1, "inner µ": 3}
    least_ns = {row["section"]: row["min_ns"] for row in run.sections().to_pylist()}
    assert least_ns["outer"] >= 3 * least_ns["inner µ"] >= 6e6


@pytest.mark.parametrize(
    "wrap",
    [
        int,
        lambda handle: SimpleNamespace(cuda_stream=handle),
        lambda handle: SimpleNamespace(ptr=handle),
        lambda handle: SimpleNamespace(__cuda_stream__=lambda: (0, handle)),
    ],
)
def test_a_stream_timer_is_on_the_stream_that_it_names(wrap):
    stream = extension.new_stream()
    with warpclock.record() as run:
        with run.stream_timer("pause", wrap(stream)):
            extension.launch_pause(ctypes.c_void_p(stream), 20)
        extension.begin_capture(ctypes.c_void_p(stream))
        with pytest.raises(warpclock.Error, match="captur"), run.stream_timer("refused", wrap(stream)):
            pass
        extension.end_capture(ctypes.c_void_p(stream))
    (row,) = run.sections().to_pylist()
    assert (row["section"], row["count"]) == ("pause", 1)
    assert row["min_ns"] >= 20e6


def test_another_threads_timer_may_outlast_the_block():
    begun, closed = threading.Event(), threading.Event()

    def wait():
        with run.host_timer("late"):
            begun.set()
            closed.wait()

    with warpclock.record() as run:
        thread = threading.Thread(target=wait)
        thread.start()
        begun.wait()
        extension.launch(1)
    closed.set()
    thread.join()
    assert "timer_left_open" in [warning.code for warning in run.warnings]


def test_options_reach_the_recorder():
    with warpclock.record(warp_mask=0b10, histograms_only=True, arena_bytes=1 << 20) as run:
        extension.launch(5)
    assert counts(run) == {"step": 2 * 5}
    with pytest.raises(warpclock.Error, match="histogram"):
        run.spans()


def test_misuse_is_refused_and_harms_no_recording():
    with warpclock.record() as run:
        extension.launch(1)
        for message, mistake in {
            "has a recorder already": lambda: warpclock.record().__enter__(),
            "after its `with` block": run.sections,
            "recorded once": run.__enter__,
            "is not a stream": lambda: run.stream_timer("a", None),
            "is not a CUmodule": lambda: run.attach("kernel"),
            "null character": lambda: run.host_timer("a\0"),
            "warp_mask is 4294967296": lambda: warpclock.record(warp_mask=1 << 32),
            "arena_bytes is -1": lambda: warpclock.record(arena_bytes=-1),
            "cannot write the recording": lambda: warpclock.record("missing/a.wclk").__enter__(),
            "not lifetime, loops or waits": lambda: warpclock.record(auto="lopos").__enter__(),
            "is not NAME=FILE:A-B": lambda: warpclock.record(lines="a.py:3").__enter__(),
            "is a folder": lambda: warpclock.record(".").__enter__(),
            "or a device": lambda: warpclock.record(os.devnull).__enter__(),
        }.items():
            with pytest.raises(warpclock.Error, match=message):
                mistake()
    with pytest.raises(warpclock.Error, match="not being recorded"), run.host_timer("after"):
        pass
    assert counts(run) == {"step": WARPS}
    assert len(os.listdir()) == 1


EARLY = f"""{LOAD}; extension.launch(1); import warpclock
for _ in range(2):
    with warpclock.record() as run, run.host_timer("block"):
        extension.launch(3)
    print(sorted(run.sections()["count"].to_pylist()))"""


def test_an_extension_may_come_before_the_import():
    assert python(EARLY).stdout == f"[1, {WARPS * 3}]\n" * 2


def test_a_module_is_attached_by_its_handle():
    with warpclock.record() as run:
        run.attach(extension.module_handle())
        extension.launch(3)
    assert counts(run) == {"step": WARPS * 3}


def test_under_the_command_both_recordings_get_the_spans():
    done = python(EARLY, os.environ["WARPCLOCK"], "record", "-o", "whole.wclk", "--")
    assert done.stdout == f"[1, {WARPS * 3}]\n" * 2
    assert counts(warpclock.load("whole.wclk")) == {"block": 2, "step": WARPS * 7}


@pytest.fixture
def take_cupti():
    """As another profiler would. It gives whether CUPTI was free."""
    cupti, subscriber = ctypes.CDLL(os.environ["CUPTI"]), ctypes.c_void_p()
    ignore = ctypes.CFUNCTYPE(None)(lambda: None)
    yield lambda: cupti.cuptiSubscribe(ctypes.byref(subscriber), ignore, None) == 0
    if subscriber:
        cupti.cuptiUnsubscribe(subscriber)


def test_auto_holds_cupti_for_its_block_alone(take_cupti):
    for spans in 3, 50000, 7:
        extension.launch(100)
        with warpclock.record(auto=["loops", "waits"]) as run:
            assert not take_cupti()
            extension.launch(spans)
            extension.launch(spans)
        assert counts(run) == {"step": 2 * WARPS * spans}
    assert take_cupti()


def test_where_cupti_is_taken_only_auto_is_refused(take_cupti):
    assert take_cupti()
    with pytest.raises(warpclock.Error, match="another profiler holds it") as caught, warpclock.record(auto="loops"):
        raise AssertionError
    assert caught.value.status == warpclock.Status.BUSY
    with warpclock.record() as run:
        extension.launch(3)
    assert counts(run) == {"step": WARPS * 3}


def test_an_empty_block_with_auto_says_what_was_left_alone():
    with pytest.raises(warpclock.Error, match="no PTX of it was found: pause_for"), warpclock.record(auto="loops"):
        extension.launch_pause(None, 0)
    with warpclock.record(auto="loops") as run:
        extension.launch(1)
    assert "pause_for" not in str(run.warnings)


def test_auto_says_that_an_earlier_graph_keeps_its_kernels():
    graph = ctypes.c_void_p(extension.graph_of_launch(3))
    with warpclock.record(auto="loops") as run:
        extension.replay(graph)
    assert counts(run) == {"step": WARPS * 3}
    assert "a graph that was made before the recording began" in str(run.warnings)


def test_a_process_may_exit_inside_a_block():
    python(f"import warpclock; {LOAD}; run = warpclock.record(auto='loops').__enter__(); extension.launch(3)",
           TMPDIR=os.getcwd())


def test_another_thread_may_launch_while_auto_comes_and_goes():
    with repeating(lambda: extension.launch_and_wait(2, 3)):
        for _ in range(5):
            with warpclock.record(auto="loops") as run:
                extension.launch(3)
            assert counts(run)["step"] % 3 == 0


@pytest.mark.parametrize("auto", [None, "loops"])
def test_a_grid_of_many_waves_may_be_running_when_a_block_begins(auto):
    with repeating(lambda: extension.launch_and_wait(100, 0)):
        for _ in range(5):
            with warpclock.record(auto=auto) as run:
                extension.launch(3)
            assert counts(run) == {"step": WARPS * 3}


def test_with_no_gpu_the_block_is_not_entered():
    code = """import pytest, warpclock
with pytest.raises(warpclock.Error) as caught, warpclock.record():
    raise AssertionError
assert caught.value.status == warpclock.Status.NO_GPU"""
    python(code, LD_LIBRARY_PATH="", CUDA_VISIBLE_DEVICES="", TMPDIR=os.getcwd())
    assert os.listdir() == []
