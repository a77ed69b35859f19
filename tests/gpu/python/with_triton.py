"""`warpclock.record` beside Triton. See cases.py."""

import gc
import threading
import warnings

from cases import WARPS, expect, launches_in, profiler, run_case


def zeros():
    import torch

    return torch.zeros(WARPS * 32, dtype=torch.int32).cuda()


def auto_rewrites_a_kernel_that_ran_before():
    import torch
    from triton_kernels import repeat

    values = zeros()
    repeat[WARPS,](values, 1, num_warps=1)
    import warpclock

    for passes in 2, 3, 4:
        with warpclock.record(auto="loops") as run:
            repeat[WARPS,](values, passes, num_warps=1)
        expect(run, {"loop": passes * WARPS})
        repeat[WARPS,](values, 1, num_warps=1)
    with warpclock.record(lines="body=triton_kernels.py:11") as run:
        repeat[WARPS,](values, 5, num_warps=1)
    expect(run, {"body": 5 * WARPS})

    graph = torch.cuda.CUDAGraph()
    with warpclock.record(auto="loops") as run:
        with torch.cuda.graph(graph):
            repeat[WARPS,](values, 6, num_warps=1)
        graph.replay()
    expect(run, {"loop": 6 * WARPS})
    graph.replay()
    for auto in "loops", None:
        with warpclock.record(auto=auto) as run:
            graph.replay()
        expect(run, {"loop": 6 * WARPS})
    assert set(values.tolist()) == {1 + 3 + 4 + 5 + 5 + 4 * 6}


def auto_rewrites_a_kernel_that_another_thread_keeps_launching():
    import torch
    import warpclock
    from triton_kernels import repeat

    values, is_done = zeros(), threading.Event()

    def launch_until_done():
        while not is_done.is_set():
            repeat[1,](values, 0, num_warps=1)
            torch.cuda.current_stream().synchronize()

    repeat[WARPS,](values, 2, num_warps=1)
    thread = threading.Thread(target=launch_until_done, daemon=True)
    thread.start()
    for _ in range(3):
        with warpclock.record(auto="loops") as run:
            repeat[WARPS,](values, 2, num_warps=1)
        assert run.sections()["count"].to_pylist() == [2 * WARPS], run.sections()
    is_done.set()
    thread.join()


def an_autotuner_times_the_originals():
    import warpclock

    values = zeros()
    with warpclock.record(auto="lifetime") as run:
        from triton_kernels import tuned

        tuned[WARPS,](values)
    assert [(row["kernel"], row["calls"]) for row in run.kernels().to_pylist()] == [("tuned", 1)], run.kernels()
    assert set(values.tolist()) == {1}


def markers_need_no_cupti():
    import torch
    import warpclock

    values = zeros()
    with warpclock.record() as run:
        from marked_triton import repeat

        repeat[WARPS,](values, 2, num_warps=1)
    expect(run, {"pass": 2 * WARPS})
    repeat[WARPS,](values, 1, num_warps=1)
    with warpclock.record(auto="lifetime") as run:
        repeat[WARPS,](values, 3, num_warps=1)
    expect(run, {"pass": 3 * WARPS})
    with profiler() as profile, warpclock.record() as run:
        repeat[WARPS,](values, 4, num_warps=1)
        repeat[WARPS,](values, 5, num_warps=1)
    expect(run, {"pass": 9 * WARPS})
    assert launches_in(profile, "repeat") == 2

    graph = torch.cuda.CUDAGraph()
    with warpclock.record() as run:
        with torch.cuda.graph(graph):
            repeat[WARPS,](values, 6, num_warps=1)
        graph.replay()
    expect(run, {"pass": 6 * WARPS})
    assert set(values.tolist()) == {21}


def a_graph_from_before_the_block_is_warned_of():
    import torch
    import warpclock
    from marked_triton import repeat

    values, graph = zeros(), torch.cuda.CUDAGraph()
    repeat[WARPS,](values, 1, num_warps=1)
    with torch.cuda.graph(graph):
        repeat[WARPS,](values, 2, num_warps=1)
    with warnings.catch_warnings(action="ignore"), warpclock.record() as run:
        graph.replay()
        repeat[WARPS,](values, 3, num_warps=1)
    assert run.sections()["count"].to_pylist() == [3 * WARPS]
    assert [warning.code for warning in run.warnings if "captured outside" in str(warning)] == ["not_attached"]


def a_handle_from_before_the_block_is_warned_of_if_it_has_markers():
    import marked_triton
    import triton_kernels
    import warpclock

    values = zeros()
    handles = [module.repeat[WARPS,](values, 1, num_warps=1) for module in (marked_triton, triton_kernels)]
    for auto in None, "lifetime":
        for handle, codes in zip(handles, (["not_attached"], []), strict=True):
            with warnings.catch_warnings(action="ignore"), warpclock.record(auto=auto) as run:
                handle[WARPS, 1, 1](values, 2)
                marked_triton.repeat[WARPS,](values, 3, num_warps=1)
            assert run.sections()["count"].to_pylist() == [3 * WARPS]
            assert [warning.code for warning in run.warnings if "compiled outside" in str(warning)] == codes


def a_frozen_kernel_is_found_and_known_as_rewritten():
    import warpclock
    from marked_triton import repeat

    values = zeros()
    with warpclock.record(auto="lifetime"):  # so that its launcher is first looked up after the freeze
        repeat[WARPS,](values, 1, num_warps=1)
    gc.freeze()
    for auto in None, "lifetime":
        with warpclock.record(auto=auto) as run:
            repeat[WARPS,](values, 2, num_warps=1)
        expect(run, {"pass": 2 * WARPS})
        assert run.kernels()["is_rewritten"].to_pylist() == [True]


run_case(globals(), "torch", "triton")
