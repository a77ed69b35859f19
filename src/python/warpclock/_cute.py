"""Finds the functions that CuTe DSL has loaded, for a block."""

from __future__ import annotations

from typing import Any

from ._block import Block

IMAGE_MAGICS = b"\x7fELF", b"\x50\xed\x55\xba"  # of a cubin and of a fatbin


def introduce(block: Block, compiled: Any) -> None:
    """Its image is a constant in the IR of its host code."""
    libraries: list[Any] = getattr(compiled.jit_module, "cuda_library", [])
    if not block.agent or len(libraries) != 1 or not compiled.ir_module:
        return
    values = (op.attributes["value"] for op in compiled.ir_module.body.operations if "value" in op.attributes)
    images = [text for value in values if (text := getattr(value, "value_bytes", b"")).startswith(IMAGE_MAGICS)]
    if len(images) == 1:
        block.agent.add_image(images[0], library=int(libraries[0]))
