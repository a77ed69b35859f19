"""A block finds the kernels that frameworks loaded before it. stand_ins.py has the frameworks."""

import ctypes
import gc
import multiprocessing
import threading
import warnings
import weakref
from concurrent.futures import ProcessPoolExecutor

import pytest
import warpclock
from inputs import cli, cli_json
from threads import repeating
from warpclock._markers.instances import instances_of


class Kernel:
    pass


@pytest.fixture(autouse=True)
def thaw():
    yield
    gc.unfreeze()


def in_fresh_process(function, *arguments):
    ignore = ("ignore", warpclock.RunWarning)  # what the simulator's clocks draw warnings for is not under test
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), warnings.simplefilter, ignore) as pool:
        return pool.submit(function, *arguments).result()


def record_passes(kind, freezes):
    import stand_ins

    kernel = getattr(stand_ins, kind)()
    kernel(1)
    if freezes:
        gc.freeze()
    with warpclock.record("run.wclk") as run:
        kernel(3)
    return run.sections()["count"].to_pylist(), run.kernels()["is_rewritten"].to_pylist()


@pytest.mark.parametrize("kind", ["RawKernel", "CompiledKernel"])
def test_a_frozen_kernel_is_recorded(kind):
    counts, _ = in_fresh_process(record_passes, kind, True)
    assert counts == [3]


@pytest.mark.parametrize(("kind", "is_rewritten"), [("RawKernel", False), ("CompiledKernel", True)])
def test_a_block_knows_a_twin_without_cupti_and_is_not_advised_to_run_a_baseline(kind, is_rewritten):
    assert in_fresh_process(record_passes, kind, False) == ([3], [is_rewritten])
    assert "--baseline" not in cli("report", "run.wclk").stdout
    assert cli_json("report", "run.wclk")["devices"][0]["is_in_process"]


def test_a_block_tells_of_the_spills_that_a_twin_added():
    in_fresh_process(record_passes, "CompiledKernel", False)
    report = cli_json("report", "run.wclk")
    assert [(it["local_bytes"], it["baseline"]["local_bytes"], it["slowdown"]) for it in report["kernels"]] == [(16, 0, None)]
    assert "disturbed" in [warning["code"] for warning in report["warnings"]]


def record_beside_launches():
    import stand_ins

    kernel, counts = stand_ins.RawKernel(), []
    with repeating(lambda: kernel(0, blocks=64)):
        for _ in range(5):
            with warpclock.record() as run:
                kernel(3)
            counts += run.sections()["count"].to_pylist()
    return counts


def test_an_earlier_kernel_may_be_running_when_a_block_begins():
    assert in_fresh_process(record_beside_launches) == [3] * 5


def rewrite_after_an_early_launch():
    import stand_ins
    from warpclock import _frameworks

    kernel, introduce = stand_ins.CompiledKernel(), _frameworks.introduce

    def launch_and_introduce(block):
        kernel(1)  # as another thread might
        introduce(block)

    _frameworks.introduce = launch_and_introduce
    with warpclock.record(auto="lifetime") as run:
        kernel(3)
    return run.sections()["count"].to_pylist()


def test_a_launch_while_a_block_begins_does_not_keep_its_kernel_from_being_rewritten():
    assert in_fresh_process(rewrite_after_an_early_launch) == [3]


def overloads_in_a_block():
    from stand_ins import CUDADispatcher, extension
    from warpclock._markers import numba_backend

    marker = object()
    numba_backend.install([marker])
    marked, unmarked = CUDADispatcher(lambda: marker), CUDADispatcher(lambda: None)
    gc.freeze()
    with warpclock.record():
        extension.launch(1)
        return len(marked.overloads), len(unmarked.overloads)


def test_a_frozen_numba_kernel_is_compiled_anew_if_it_has_markers():
    assert in_fresh_process(overloads_in_a_block) == (0, 1)


def hidden(make):
    """Gives a function for an object that only C code holds, and that is frozen."""
    held = ctypes.py_object(make())
    ctypes.pythonapi.Py_IncRef(held)
    address = id(held.value)
    del held
    gc.freeze()
    return lambda: ctypes.cast(address, ctypes.py_object).value


def figures_of_hidden_kernels():
    from stand_ins import CUDADispatcher, RawKernel
    from warpclock._markers import numba_backend

    marker = object()
    numba_backend.install([marker])
    raw, dispatcher = hidden(RawKernel), hidden(lambda: CUDADispatcher(lambda: marker))
    assert instances_of([RawKernel, CUDADispatcher]) == []
    with warpclock.record() as run:
        raw()(3)
        overloads = len(dispatcher().overloads)
    return run.sections()["count"].to_pylist(), overloads


def test_frozen_kernels_that_only_c_code_holds_are_found():
    assert in_fresh_process(figures_of_hidden_kernels) == ([3], 0)


def warnings_of_replays():
    from stand_ins import CUDAGraph

    outside, inside, told = CUDAGraph(), CUDAGraph(), []
    outside.capture_begin()
    with warpclock.record():
        inside.capture_begin()
        inside.replay()
    for graph in outside, inside:
        with warpclock.record() as run:
            graph.replay()
        told.append([warning.code for warning in run.warnings if "captured outside" in str(warning)])
    return told


def test_a_graph_that_was_captured_outside_a_block_is_warned_of():
    assert in_fresh_process(warnings_of_replays) == [["not_attached"], []]


def warnings_of_a_lone_launcher():
    from stand_ins import CompiledKernel, extension

    kernel = CompiledKernel()
    launcher, function = kernel._run, kernel.function
    del kernel
    with warpclock.record() as run:
        launcher(1, 1, 1, 0, function, (1, 1, 0), 3)
        extension.launch(1)
    return [warning.code for warning in run.warnings]


def test_a_launcher_whose_kernel_is_not_found_is_warned_of():
    assert "not_attached" in in_fresh_process(warnings_of_a_lone_launcher)


def test_frozen_objects_are_found_once_wherever_they_are_held(monkeypatch):
    has_made, may_end = threading.Event(), threading.Event()

    def hold():
        of_thread = Kernel()
        has_made.set()
        may_end.wait()
        return of_thread

    thread = threading.Thread(target=hold)
    thread.start()
    has_made.wait()
    monkeypatch.setattr(warpclock, "of_module", {"deep": [(Kernel(),)]}, raising=False)
    of_function, moved = Kernel(), Kernel()
    gc.freeze()
    young = [moved, of_function, Kernel()]
    del moved
    found = instances_of([Kernel])
    may_end.set()
    thread.join()
    assert len(found) == len(set(found)) == 5
    assert instances_of([Kernel], even_frozen=False) == young[2:]


def test_the_search_thaws_freezes_and_keeps_nothing():
    kernel = Kernel()
    watch = weakref.ref(kernel)
    gc.freeze()
    young = []
    assert kernel in instances_of([Kernel])
    listed = set(map(id, gc.get_objects()))
    assert (id(young) in listed, id(kernel) in listed) == (True, False)
    del kernel
    assert watch() is None
