"""Finds CuPy's RawKernels for a block: those that are loaded, and those that come."""

from __future__ import annotations

import contextlib
import gc
import inspect
import sys
import threading
from collections.abc import Callable, Mapping
from typing import Any

from ._block import Block, open_blocks

# As RawKernel.__getstate__ names the arguments of _get_raw_module.
BUILD = "code", "file_path", "options", "backend", "translate_cucomplex", "enable_cooperative_groups", "jitify"
LINE_OPTIONS = {"-lineinfo", "--generate-line-info"}

_compiling = threading.Lock()


def _image_of(build: Mapping[str, Any]) -> bytes:
    """CuPy keeps no image, and only one with lines holds its PTX. So this compiles that one, and loads nothing."""
    if build["file_path"]:
        with open(build["file_path"], "rb") as file:
            return file.read()
    images, thread = [], threading.get_ident()
    lines = () if LINE_OPTIONS & set(build["options"]) else ("-lineinfo",)
    arguments = [build[name] + lines if name == "options" else build[name] for name in BUILD]
    with _compiling:
        loader: Any = sys.modules["cupy.cuda.function"]
        original = loader.Module

        def load(self: object, image: bytes) -> None:
            if threading.get_ident() == thread:
                images.append(image)
            else:
                original.load(self, image)

        loader.Module = type("Module", (original,), {"load": load})
        try:
            inspect.unwrap(sys.modules["cupy._core.raw"]._get_raw_module)(*arguments, build["name_expressions"], None)
        finally:
            loader.Module = original
    return images[-1]


def introduce_module(block: Block, module: Any, build: Mapping[str, Any] | None = None) -> None:
    """CuPy's own cache holds every module, so one is found with no `build` even if its kernel is not."""
    if not module.ptr or module.ptr in block.known:
        return
    block.known[module.ptr] = module
    block.attach(module.ptr)
    if build is not None and block.agent and block.agent.rewrites_all:
        with contextlib.suppress(Exception):  # if such a kernel is launched, the agent says that it found no PTX
            block.agent.add_image(_image_of(build), module=module.ptr)


def get_raw_module(original: Callable[..., Any], *arguments: object) -> object:
    module = original(*arguments)
    for block in tuple(open_blocks):
        introduce_module(block, module, dict(zip((*BUILD, "name_expressions"), arguments, strict=False)))
    return module


def introduce(block: Block, kernel: Any) -> None:
    """Its `kernel` would compile one that has never run, so this looks into its list of loaded functions."""
    for held in gc.get_referents(kernel):
        for function in filter(None, held) if type(held) is list else ():
            introduce_module(block, function.module, kernel.__getstate__())
