"""programs.py NAME: runs kernels that have no markers, and fails unless their results are exactly right."""
import ctypes
import pathlib
import sys

STORES = """.version 7.0
.target sm_75
.address_size 64
.func real() {{ ret; }}
.func other(); .alias other, real;
.entry {name}(.param .u64 out) {{ .reg .b64 at; ld.param.u64 at, [out]; {call} st.global.u32 [at], {value}; }}
"""


def driver():
    """One handle comes to mean several kernels. The twin of the last lacks a function, and does not assemble."""
    library = ctypes.CDLL("libcuda.so.1")

    def call(name, *arguments):
        assert getattr(library, name)(*arguments) == 0, name

    context, module, function, out = (ctypes.c_void_p() for _ in range(4))
    found = ctypes.c_uint()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuMemAlloc_v2", ctypes.byref(out), ctypes.c_size_t(4))
    for value, name, more in (1, "stores", ""), (2, "stores", ""), (3, "from_file", ""), (4, "aliased", "call other;"):
        text = STORES.format(name=name, value=value, call=more).encode()
        pathlib.Path("module.ptx").write_bytes(text)
        image = ctypes.create_string_buffer(b"module.ptx" if name == "from_file" else text)
        call("cuModuleLoad" if name == "from_file" else "cuModuleLoadData", ctypes.byref(module), image)
        ctypes.memset(image, 0, len(image))
        pathlib.Path("module.ptx").unlink()
        call("cuModuleGetFunction", ctypes.byref(function), module, name.encode())
        call("cuLaunchKernel", function, 1, 1, 1, 32, 1, 1, 0, None, (ctypes.c_void_p * 1)(ctypes.addressof(out)), None)
        call("cuMemcpyDtoH_v2", ctypes.byref(found), out, ctypes.c_size_t(4))
        assert found.value == value
        call("cuModuleUnload", module)


def triton_kernels():
    """Prints what it computes, for a run without warpclock to be compared with. Later rounds may be lean."""
    import hashlib

    import torch
    import triton
    import triton_kernels as kernels

    triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
    torch.manual_seed(1)
    x = torch.randn(16, 4096).cuda()
    a, b = torch.randn(2, 512, 512).half().cuda()
    sums, plain, tma = torch.empty(16, device="cuda"), torch.empty_like(a), torch.empty_like(a)
    for _ in range(3):
        kernels.row_sums[(16,)](x, sums.zero_(), 4096)
        kernels.matmul[(8, 8)](a, b, plain.zero_(), 512)
        kernels.tma_matmul[(4, 4)](a, b, tma.zero_(), 512, False)
        for result in sums, plain, tma, a @ b, x + 1:
            print(hashlib.sha1(result.cpu().numpy().tobytes()).hexdigest())


def autotuned():
    import torch
    import triton
    import triton_kernels as kernels

    configs = [triton.Config({}, num_warps=warps) for warps in (2, 4)]
    tuned = triton.autotune(configs, [], cache_results=True, do_bench=lambda run, quantiles: [run() and 1.0] * 3)
    sums = torch.ones(16).cuda()
    tuned(kernels.row_sums)[(16,)](torch.zeros(16, 4096).cuda(), sums, 4096)
    assert sums.tolist() == [0] * 16


def compiled():
    """It runs once as it is, once to be captured, and then as a graph."""
    import torch

    x = torch.arange(64 * 256).remainder(7).float().reshape(64, 256)
    model = torch.compile(lambda x: (x * 2 + 1).sum(1), mode="reduce-overhead")
    for _ in range(5):
        assert torch.equal(model(x.cuda()).cpu(), (x * 2 + 1).sum(1))


def warm():
    """Under warpclock it must find its graph and its autotuner's choice in a cache."""
    import hashlib
    import os

    import torch
    from torch._dynamo.utils import counters

    torch.manual_seed(1)
    x = torch.randn(512, 8192).cuda()
    model = torch.compile(lambda x: x.sin().sum(1))
    for _ in range(3):
        print(hashlib.sha1(model(x).cpu().numpy().tobytes()).hexdigest())
    assert counters["inductor"]["fxgraph_cache_hit"] == ("WARPCLOCK_CACHES" in os.environ), counters


def cupy_kernels():
    import cupy
    import numpy

    source = """extern "C" __global__ void doubles(int *x, int count) {
        #pragma unroll 1
        for (int i = 0; i < count; i++)
            x[threadIdx.x] *= 2;
    }"""
    x = cupy.asarray(numpy.arange(64, dtype=numpy.int32))
    cupy.RawKernel(source, "doubles", options=("-lineinfo",))((1,), (64,), (x, numpy.int32(5)))
    assert (x + 1).get().tolist() == [32 * i + 1 for i in range(64)]


globals()[sys.argv[1]]()
