"""Follows PyTorch's CUDA graphs in a block. One that was captured outside any has kernels without Python's markers."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from . import _markers
from ._block import open_blocks

_captured_in_block: weakref.WeakSet[object] = weakref.WeakSet()


def capture(original: Callable[..., Any], graph: object, *arguments: object, **keywords: object) -> Any:
    _captured_in_block.add(graph)
    return original(graph, *arguments, **keywords)


def replay(original: Callable[..., Any], graph: object) -> Any:
    for block in tuple(open_blocks) if _markers.are_in_use() and graph not in _captured_in_block else ():
        if not block.hooks_launches:  # that one sees all graphs
            block.warn(
                "Any Python markers in a graph that the block replayed",
                "it was captured outside a recording, where they make no code. Capture it inside a block",
            )
    return original(graph)
