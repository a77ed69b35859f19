"""Finds the functions that CuTe DSL has loaded, for a block."""

from __future__ import annotations

import sys
from typing import Any

from ._block import Block


def introduce(block: Block, compiled: Any) -> None:
    """Its image stays in its IR."""
    libraries = getattr(compiled.jit_module, "cuda_library", ())
    if not block.agent or len(libraries) != 1 or not compiled.ir_module or not compiled.kernel_info:
        return
    images: list[bytes] = []
    walk = sys.modules["cutlass.base_dsl.jit_executor"].walk_module_and_get_cubin_data
    walk(compiled.ir_module, next(iter(compiled.kernel_info)), lambda _symbol, _name, image: images.append(image))
    if len(images) == 1:
        block.agent.add_image(images[0], library=int(libraries[0]))
