"""Tells a block of the kernels that frameworks have loaded, and wraps a few of their calls while any block is open."""

from __future__ import annotations

import functools
import itertools
import sys
import threading
from collections.abc import Callable
from typing import Any

from . import _agent, _cupy, _cute, _graphs, _triton
from ._block import Block, open_blocks
from ._layout import AGENT_LIBRARY
from ._markers.imports import when_imported
from ._markers.instances import instances_of

Call = Callable[..., Any]


def _tune(original: Call, /, *arguments: object, **keywords: object) -> Any:
    """An autotuner keeps what it chooses, so it has to time the kernels that will run after the block."""
    if not AGENT_LIBRARY.exists():
        return original(*arguments, **keywords)
    with _agent.originals():
        return original(*arguments, **keywords)


# A module, a class in it or "", the call, and what gets that call and its arguments.
WRAPPERS: tuple[tuple[str, str, str, Call], ...] = (
    ("cupy._core.raw", "", "_get_raw_module", _cupy.get_raw_module),
    ("triton.backends.nvidia.driver", "CudaLauncher", "__call__", _triton.launch),
    ("triton.runtime.autotuner", "Autotuner", "_bench", _tune),
    ("torch._inductor.runtime.triton_heuristics", "CachingAutotuner", "bench", _tune),
    ("torch.cuda.graphs", "CUDAGraph", "capture_begin", _graphs.capture),
    ("torch.cuda.graphs", "CUDAGraph", "replay", _graphs.replay),
)
# A module, a class in it, what looks at each of its objects, and whether only an agent that holds CUPTI needs that.
FINDERS: tuple[tuple[str, str, Callable[[Block, Any], None], bool], ...] = (
    ("cupy._core.raw", "RawKernel", _cupy.introduce, False),
    ("cupy.cuda.function", "Module", _cupy.introduce_module, False),
    ("triton.compiler.compiler", "CompiledKernel", _triton.introduce, True),
    ("torch._inductor.runtime.triton_heuristics", "StaticTritonCompileResult", _triton.introduce_static, True),
    ("cutlass.cutlass_dsl.cuda_jit_executor", "CudaDialectJitCompiledFunction", _cute.introduce, True),
)

_lock = threading.RLock()
_originals: dict[tuple[Any, str], Call] = {}


def _wrapped(original: Call, wrapper: Call) -> Call:
    @functools.wraps(original)
    def call(*arguments: object, **keywords: object) -> Any:
        return wrapper(original, *arguments, **keywords)

    return call


def update() -> None:
    """After a block has opened or closed."""
    with _lock:
        while _originals and not open_blocks:
            (owner, name), original = _originals.popitem()
            setattr(owner, name, original)
        for module, kind, name, wrapper in WRAPPERS if open_blocks else ():
            owner = getattr(sys.modules.get(module), kind, None) if kind else sys.modules.get(module)
            if owner and name in vars(owner) and (owner, name) not in _originals:
                _originals[owner, name] = vars(owner)[name]
                setattr(owner, name, _wrapped(vars(owner)[name], wrapper))


@functools.cache
def _await_imports() -> None:
    for module, *_ in WRAPPERS:
        when_imported(module, update)


def introduce(block: Block) -> None:
    """No call of CUDA's lists the modules that are loaded, so this looks for the objects that hold them."""
    if block not in open_blocks:
        return
    _await_imports()
    update()
    finders = {
        getattr(sys.modules[module], kind): finder
        for module, kind, finder, needs_hooks in FINDERS
        if hasattr(sys.modules.get(module), kind) and (block.hooks_launches or not needs_hooks)
    }
    for (kind, finder), found in itertools.product(finders.items(), instances_of(finders)):
        try:
            if isinstance(found, kind):
                finder(block, found)
        except (AttributeError, KeyError, TypeError) as error:
            name = f"{kind.__module__}.{kind.__name__}"
            block.warn(f"Kernels that were loaded as {name}", f"this version is unlike those known ({error!r})")
