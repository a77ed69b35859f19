"""As much of CuPy, Triton, Numba and PyTorch as a block looks at, on the simulated GPU. Importing this puts them in sys.modules.

Their kernel is that of tests/sim/twins/kernel.cpp, in one warp.
"""

import ctypes
import os
import sys
import types

from warpclock import _markers
from warpclock._markers.placeholder import Marker

BEGIN = Marker("begin", "loop", "kernel.py", 1)
PTX = f""".version 8.0
.target sm_90
.address_size 64
.visible .entry work(.param .u64 loaded, .param .u32 count, .param .u64 build) {{
    {BEGIN.ptx()}
    {BEGIN.as_end().ptx()}
    ret;
}}""".encode()

extension = ctypes.CDLL(os.environ["EXTENSION"])
extension.module_handle()  # starts the GPU


def module(name, **members):
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(members)


def load(build):
    """Gives the handles of a module and of its kernel."""
    library = ctypes.CDLL(os.environ["TWIN"].replace("DEFAULT", build))
    library.sim_load_kernels.restype = ctypes.c_void_p
    handle, function = library.sim_load_kernels(ctypes.create_string_buffer(256)), ctypes.c_void_p()
    assert extension.cuModuleGetFunction(ctypes.byref(function), ctypes.c_void_p(handle), b"work") == 0
    return handle, function.value


def launch(function, passes, blocks=1):
    extension.module_handle()  # gives this thread a context
    loaded, build = ctypes.c_uint(), ctypes.c_char()
    values = ctypes.pointer(loaded), ctypes.c_uint(passes), ctypes.pointer(build)
    parameters = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    assert extension.cuLaunchKernel(ctypes.c_void_p(function), blocks, 1, 1, 32, 1, 1, 0, None, parameters, None) == 0
    assert extension.cuCtxSynchronize() == 0


@ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
def compile_twin(_):
    return load("DEFAULT")[0]


class Module:
    cache = []  # noqa: RUF012

    def __init__(self, handle):
        self.ptr = handle
        self.cache.append(self)


class RawKernel:
    __slots__ = ("functions",)

    def __init__(self):
        handle, function = load("DEFAULT")
        self.functions = [types.SimpleNamespace(ptr=function, module=Module(handle))]

    def __getstate__(self):
        return {}

    def __call__(self, passes, blocks=1):
        launch(self.functions[0].ptr, passes, blocks)


class CudaLauncher:
    def __call__(self, x, y, z, stream, function, metadata, passes):
        launch(function, passes)


class CompiledKernel:
    def __init__(self):
        self.module, self.function = load("ORIGINAL")
        self.kernel, self._run = PTX, CudaLauncher()

    def __call__(self, passes):
        self._run(1, 1, 1, 0, self.function, (1, 1, 0), passes)


class CUDADispatcher:
    _can_compile, _specialized = True, False

    def __init__(self, function):
        self.py_func, self.overloads, self.specializations = function, {(): "compiled"}, {}

    def _reset_overloads(self):
        self.overloads.clear()


class CUDAGraph:
    def capture_begin(self):
        pass

    def replay(self):
        extension.launch(1)


extension.sim_set_compiler(compile_twin)
_markers.follow(lambda _: None)  # as importing warpclock.triton does
module("cupy._core.raw", RawKernel=RawKernel)
module("cupy.cuda.function", Module=Module)
module("torch.cuda.graphs", CUDAGraph=CUDAGraph)
module("triton.backends.nvidia.driver", CudaLauncher=CudaLauncher)
module("triton.compiler.compiler", CompiledKernel=CompiledKernel)
module("numba.cuda.codegen", CUDACodeLibrary=type("CUDACodeLibrary", (), {"_link_all": None}))
module("numba.cuda.dispatcher", CUDACache=type("CUDACache", (), {"_index_key": None}), CUDADispatcher=CUDADispatcher)
