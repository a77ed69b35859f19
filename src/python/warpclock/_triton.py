"""Finds Triton's kernels for a block. Where CUPTI is not held, it also has those with markers swapped."""

from __future__ import annotations

import contextlib
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _markers
from ._block import Block, open_blocks
from ._markers.instances import instances_of
from ._markers.placeholder import PREFIX

WARP_THREADS = 32
NOT_FOUND = b""

_marked_images: weakref.WeakKeyDictionary[Any, bytes | None] = weakref.WeakKeyDictionary()  # by launcher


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


def _marked_image(block: Block, launcher: object) -> bytes | None:
    """A launcher does not know its kernel. One that was just compiled is found by the quicker search."""
    for even_frozen in False, True:
        if launcher in _marked_images:
            break
        for kernel in instances_of([sys.modules["triton.compiler.compiler"].CompiledKernel], even_frozen=even_frozen):
            if type(getattr(kernel, "_run", None)) is type(launcher) and kernel._run not in _marked_images:
                _marked_images[kernel._run] = kernel.kernel if PREFIX.encode() in kernel.kernel else None
    if _marked_images.setdefault(launcher, NOT_FOUND) == NOT_FOUND:
        block.warn("Any markers in some of Triton's kernels", "the program has kept their launchers, but not the kernels")
    return _marked_images[launcher]


def _stand_in(block: Block, launcher: object, stream: int, function: int, metadata: tuple[int, ...]) -> int:
    image = None if block.agent and block.agent.hooks_launches else _marked_image(block, launcher)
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
