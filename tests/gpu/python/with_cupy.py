"""`warpclock.record` beside CuPy. See cases.py."""

import gc

from cases import WARPS, expect, run_case

MARKED = r"""
#include <warpclock/device.cuh>

extern "C" __global__ void increment(int *values) {
    WCLK_KERNEL();
    WCLK_SCOPE("add");
    values[blockIdx.x * blockDim.x + threadIdx.x] += STEP;
}
"""
UNMARKED = r"""
extern "C" __global__ void repeat(volatile int *values) {
#pragma unroll 1
    for (int i = 0; i < PASSES; i++)
        values[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}
"""


def options(step):
    import warpclock

    return f"-I{warpclock.include_dir()}", "-std=c++17", f"-DSTEP={step}"


def kernels_of_any_age_need_no_call():
    import cupy

    values = cupy.zeros(WARPS * 32, dtype=cupy.int32)
    import warpclock

    warm, cold = (cupy.RawKernel(MARKED, "increment", options=options(step)) for step in (1, 10))
    module = cupy.RawModule(code=MARKED, options=options(100))
    broken = cupy.RawKernel("this was never run", "broken")
    warm((WARPS,), (32,), (values,))
    names = set()
    for launches, find in enumerate([lambda: warm, lambda: cold, lambda: module.get_function("increment")] * 2, 1):
        with warpclock.record() as run, cupy.cuda.Stream() as stream, run.host_timer("step"):
            for _ in range(launches):
                with run.stream_timer("launch", stream):
                    find()((WARPS,), (32,), (values,))
        expect(run, {"add": launches * WARPS, "launch": launches, "step": 1})
        names |= set(run.kernels()["kernel"].to_pylist())
    assert set(values.tolist()) == {1 + (1 + 4) + (2 + 5) * 10 + (3 + 6) * 100}
    assert names == {"increment"}, names
    del broken


def a_frozen_kernel_is_found():
    import cupy
    import warpclock

    values = cupy.zeros(WARPS * 32, dtype=cupy.int32)
    kernel = cupy.RawKernel(MARKED, "increment", options=options(1))
    kernel((WARPS,), (32,), (values,))
    gc.freeze()
    with warpclock.record() as run:
        kernel((WARPS,), (32,), (values,))
    expect(run, {"add": WARPS})
    assert run.kernels()["is_rewritten"].to_pylist() == [False]


def it_may_be_imported_in_the_block():
    import warpclock

    with warpclock.record() as run:
        import cupy

        values = cupy.zeros(WARPS * 32, dtype=cupy.int32)
        cupy.RawKernel(MARKED, "increment", options=options(1))((WARPS,), (32,), (values,))
    expect(run, {"add": WARPS})


def auto_follows_an_edited_kernel():
    import cupy
    import warpclock

    values = cupy.zeros(WARPS * 32, dtype=cupy.int32)
    for passes in 3, 5, 7:
        kernel = cupy.RawKernel(UNMARKED, "repeat", options=(f"-DPASSES={passes}",))
        if passes != 5:
            kernel((WARPS,), (32,), (values,))
        with warpclock.record(auto="loops") as run:
            kernel((WARPS,), (32,), (values,))
        expect(run, {"loop": passes * WARPS})
        del kernel
        cupy.clear_memo()  # so that the next one may get its handles
    assert set(values.tolist()) == {2 * 3 + 5 + 2 * 7}


run_case(globals(), "cupy")
