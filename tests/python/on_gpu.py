"""on_gpu.py cupy, or on_gpu.py torch EXTENSION: `warpclock.record` beside that library, on a GPU."""

import ctypes
import importlib.util
import sys

import warpclock

WARPS = 64
SOURCE = r"""
#include <warpclock/device.cuh>

extern "C" __global__ void increment(int *values) {
    WCLK_KERNEL();
    WCLK_SCOPE("add");
    values[blockIdx.x * blockDim.x + threadIdx.x]++;
}
"""


def check(run, launches):
    rows = {row["section"]: row for row in run.sections().to_pylist()}
    counts = {name: rows[name]["count"] for name in ("add", "launch", "step")}
    print(counts, [warning.code for warning in run.warnings])
    assert counts == {"add": launches * WARPS, "launch": launches, "step": 1}
    assert rows["launch"]["max_ns"] > rows["add"]["max_ns"] > 0, "a stream timer is shorter than a span inside it"


def with_cupy():
    import cupy

    options = (f"-I{warpclock.include_dir()}", "-std=c++17")
    kernel = cupy.RawKernel(SOURCE, "increment", options=options)
    module = cupy.RawModule(code=SOURCE, options=options)
    values = cupy.zeros(WARPS * 32, dtype=cupy.int32)
    cupy.cuda.Device().synchronize()
    cases = (kernel, kernel), (kernel, kernel), (module, module.get_function("increment"))
    for launches, (code, function) in enumerate(cases, 1):
        with warpclock.record() as run, cupy.cuda.Stream() as stream, run.host_timer("step"):
            run.attach(code)
            for _ in range(launches):
                with run.stream_timer("launch", stream):
                    function((WARPS,), (32,), (values,))
        check(run, launches)
        function((WARPS,), (32,), (values,))
    assert set(values.tolist()) == {9}


def with_torch(extension):
    import torch

    launch = ctypes.CDLL(extension).launch_increment
    launch.argtypes = ctypes.c_void_p, ctypes.c_uint, ctypes.c_void_p
    values = torch.zeros(WARPS * 32, dtype=torch.int32).cuda()
    stream = torch.cuda.Stream()

    def record(launches):
        with warpclock.record() as run, run.host_timer("step"):
            for _ in range(launches):
                with run.stream_timer("launch", stream):
                    assert launch(values.data_ptr(), WARPS, stream.cuda_stream) == 0
        check(run, launches)

    record(1)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        record(2)
    assert sum("increment" in event.name for event in profile.events()) == 2
    assert set(values.tolist()) == {3}


if __name__ == "__main__":
    library, *arguments = sys.argv[1:]
    if not all(map(importlib.util.find_spec, [library, "pyarrow"])):
        print(f"SKIP: {sys.executable} lacks {library} or pyarrow")
        sys.exit(77)
    {"cupy": with_cupy, "torch": with_torch}[library](*arguments)
