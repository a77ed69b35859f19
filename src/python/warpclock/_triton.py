"""Finds Triton's kernels for a block. Where CUPTI is not held, it also has those with markers swapped."""

from __future__ import annotations

import contextlib
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from . import _markers
from ._block import Block, open_blocks
from ._markers.inductor import imports_of_markers
from ._markers.instances import instances_of
from ._markers.placeholder import PREFIX

WARP_THREADS = 32


class Launched(NamedTuple):
    marked_image: bytes | None = None
    unmarked_name: str | None = None  # of a kernel whose source has markers, and whose code has none


_launched: weakref.WeakKeyDictionary[Any, Launched | None] = weakref.WeakKeyDictionary()  # by launcher


def introduce(block: Block, kernel: Any) -> None:
    if block.agent and getattr(kernel, "module", None):
        block.agent.add_image(kernel.kernel, module=kernel.module)


def introduce_static(block: Block, result: Any) -> None:
    """Inductor loads most of its kernels by itself, and keeps their images only in Triton's cache."""
    inductor, kernel = sys.modules[type(result).__module__], result.kernel
    if block.agent and kernel.function:
        cache = inductor.triton_cache_dir(result.compile_meta.get("device") or 0)
        with contextlib.suppress(OSError):  # if it is launched, the agent says that it found no PTX
            image = Path(cache, inductor.triton_hash_to_path_key(kernel.hash), f"{kernel.name}.cubin").read_bytes()
            block.agent.add_image(image, function=kernel.function)


def _describe(kernel: Any) -> Launched:
    if PREFIX.encode() in kernel.kernel:
        return Launched(marked_image=kernel.kernel)
    with contextlib.suppress(AttributeError):  # one that came from IR or from a worker of Inductor's has no function
        if not kernel.metadata.instrumentation_mode and imports_of_markers(kernel.src.fn):
            return Launched(unmarked_name=kernel.name)
    return Launched()


def _find(launcher: object) -> Launched | None:
    """A launcher does not know its kernel. One that was just compiled is found by the quicker search."""
    for even_frozen in False, True:
        if launcher in _launched:
            break
        for kernel in instances_of([sys.modules["triton.compiler.compiler"].CompiledKernel], even_frozen=even_frozen):
            if type(getattr(kernel, "_run", None)) is type(launcher) and kernel._run not in _launched:
                _launched[kernel._run] = _describe(kernel)
    return _launched.setdefault(launcher, None)


def _image_to_swap(block: Block, launcher: object) -> bytes | None:
    launched = _find(launcher)
    if launched and launched.unmarked_name:
        cause = "the block launched what had been compiled outside a recording, where they make no code. Compile it inside"
        block.warn(f"The markers in {launched.unmarked_name}", cause)
    if block.hooks_launches:
        return None
    if not launched:
        block.warn("Any markers in some of Triton's kernels", "the program has kept their launchers, but not the kernels")
    return launched.marked_image if launched else None


def _stand_in(block: Block, launcher: object, stream: int, function: int, metadata: tuple[int, ...]) -> int:
    image = _image_to_swap(block, launcher)
    if not image or not (agent := block.agent_for("Markers in Triton")):
        return function
    if function not in block.known:
        block.known[function] = launcher
        agent.add_image(image, function=function)
    warps, _, shared_bytes = metadata[:3]
    return agent.stand_in(function, stream, warps * WARP_THREADS, shared_bytes)


def launch(original: Callable[..., Any], launcher: object, *arguments: Any) -> Any:
    x, y, z, stream, function, metadata, *rest = arguments
    for block in tuple(open_blocks) if _markers.are_in_use() else ():
        function = _stand_in(block, launcher, stream, function, metadata)
    return original(launcher, x, y, z, stream, function, metadata, *rest)
