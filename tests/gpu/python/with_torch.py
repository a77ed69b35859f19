"""`warpclock.record` beside PyTorch and its profiler. See cases.py."""

from cases import WARPS, expect, gpu_lock, launches_in, load_extension, profiler, run_case


def an_earlier_extension_records_inside_and_around_the_profiler():
    import torch

    extension = load_extension()
    launch = extension.launch_increment
    values = torch.zeros(WARPS * 32, dtype=torch.int32).cuda()
    stream = torch.cuda.Stream()
    assert launch(values.data_ptr(), WARPS, stream.cuda_stream) == 0
    import warpclock

    def work(run, launches):
        for _ in range(launches):
            with run.stream_timer("launch", stream):
                assert launch(values.data_ptr(), WARPS, stream.cuda_stream) == 0
        stream.synchronize()

    with warpclock.record() as run, profiler() as profile:
        work(run, 1)
    expect(run, {"add": WARPS, "launch": 1})
    assert launches_in(profile, "increment") == 1
    with profiler() as profile:
        with warpclock.record() as run:
            work(run, 2)
        try:  # later versions of the profiler leave CUPTI's callbacks free
            with warpclock.record(auto="loops") as other:
                assert extension.launch_repeat(torch.empty_like(values).data_ptr(), WARPS, 3) == 0
            expect(other, {"loop": 3 * WARPS})
        except warpclock.Error as error:
            assert error.status == warpclock.Status.BUSY and "another profiler holds it" in str(error), error
    expect(run, {"add": 2 * WARPS, "launch": 2})
    assert launches_in(profile, "increment") == 2
    longest_ns = {row["section"]: row["max_ns"] for row in run.sections().to_pylist()}
    assert longest_ns["launch"] > longest_ns["add"] > 0, "a stream timer is shorter than a span inside it"
    assert set(values.tolist()) == {4}


def auto_rewrites_an_earlier_extension_and_lets_go_of_cupti():
    import torch

    extension = load_extension()
    values = torch.zeros(WARPS * 32, dtype=torch.int32).cuda()
    assert extension.launch_repeat(values.data_ptr(), WARPS, 1) == 0
    values.neg_()
    import warpclock

    for passes in 2, 3, 4:
        with warpclock.record(auto="loops") as run:
            assert extension.launch_repeat(values.data_ptr(), WARPS, passes) == 0
            assert extension.launch_increment(values.data_ptr(), WARPS, None) == 0
            values.neg_().neg_()
        expect(run, {"loop": passes * WARPS, "add": WARPS})
        assert [warning.code for warning in run.warnings].count("not_rewritten") == 1, "PyTorch's own has no PTX"
    with profiler() as profile:
        assert extension.launch_repeat(values.data_ptr(), WARPS, 1) == 0
        torch.cuda.synchronize()
    assert launches_in(profile, "repeat") == 1
    assert set(values.tolist()) == {-1 + 3 + 4 + 5 + 1}


def auto_holds_launches_back_and_loses_no_span():
    import torch
    import warpclock

    extension = load_extension()
    values = torch.zeros(4096 * 32, dtype=torch.int32).cuda()
    with gpu_lock(), warpclock.record(auto="loops", arena_bytes=64 << 20) as run:
        for _ in range(100):
            assert extension.launch_repeat(values.data_ptr(), 4096, 50) == 0
    totals = run.totals()
    print(totals)
    assert totals["dropped"] == 0
    assert sum(run.sections()["count"].to_pylist()) + totals["set_aside"] == 100 * 4096 * 50


def auto_rewrites_what_inductor_compiled_before():
    import torch
    import warpclock

    compiled = torch.compile(lambda x: (x * 2 + 1).relu())
    x = torch.arange(1 << 16, device="cuda")
    wanted = compiled(x)
    for launches in 1, 2:
        with warpclock.record(auto="lifetime") as run:
            results = [compiled(x) for _ in range(launches)]
        (kernel,) = run.kernels().to_pylist()
        assert kernel["kernel"].startswith("triton_") and kernel["calls"] == launches, kernel
        assert all(torch.equal(result, wanted) for result in results)


run_case(globals(), "torch")
