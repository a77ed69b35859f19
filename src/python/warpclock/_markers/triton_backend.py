"""Keeps a recording's kernels apart in Triton's caches, and finds the markers that its passes cannot keep in place."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import triton
from triton._C.libtriton import ir
from triton.backends.nvidia.compiler import CUDABackend

from . import follow, is_recording
from .placeholder import PREFIX, Marker, markers_in

Stage = Callable[[Any, dict[str, Any]], Any]


def _loops(lines: list[str]) -> Iterator[range]:
    """Each with the line that closes it, which has its attributes."""
    for first, line in enumerate(lines):
        if re.search(r"\bscf\.for\b", line):
            closing = line[: len(line) - len(line.lstrip())] + "}"
            yield range(first, next(i for i in range(first, len(lines)) if lines[i].startswith(closing)) + 1)


def _without_misfits(text: str, architecture: int) -> str:
    """A loop that is shared out among warps has no one place for a marker. From sm_100 on, the pipeliner aborts at one."""
    unfit = r"\btt\.warp_specialize\b" + (r"|\btt\.(dot|dot_scaled|num_stages)\b" if architecture >= 100 else "")
    lines = text.splitlines()
    taken = {i for loop in _loops(lines) if any(re.search(unfit, lines[i]) for i in loop) for i in loop}
    return "\n".join(line for i, line in enumerate(lines) if i not in taken or PREFIX not in line)


def _parsed(text: str, context: Any) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".ttir") as file:
        file.write(text)
        file.flush()
        module = ir.parse_mlir_module(file.name, context)
    module.context = context
    return module


def _alternate(markers: list[Marker]) -> bool:
    return [marker.kind for marker in markers] == ["begin", "end"] * (len(markers) // 2)


def _displaced(before: list[Marker], after: list[Marker]) -> list[Marker]:
    """Those that are gone, or no longer take turns: in a flattened loop a pass begins before the last has ended."""

    def fellows(marker: Marker, markers: list[Marker]) -> list[Marker]:
        return [other for other in markers if other.name == marker.name and other.kind in ("begin", "end")]

    return [marker for marker in dict.fromkeys(before) if marker not in after
            or (_alternate(fellows(marker, before)) and not _alternate(fellows(marker, after)))]


def _watch_stages(stages: dict[str, Stage], architecture: int) -> None:
    make_ttgir, make_ptx = stages["ttgir"], stages["ptx"]
    displaced: list[Marker] = []

    def ttgir(module: Any, metadata: dict[str, Any]) -> Any:
        text = str(module)
        before = markers_in(text)
        if not before:
            return make_ttgir(module, metadata)
        fitting = _without_misfits(text, architecture)
        made = make_ttgir(module if markers_in(fitting) == before else _parsed(fitting, module.context), metadata)
        displaced.extend(_displaced(before, markers_in(str(made))))
        return made

    def ptx(module: Any, metadata: dict[str, Any]) -> Any:
        listed = "".join(marker.ptx(is_displaced=True) + "\n" for marker in displaced)
        return re.sub(r"\.entry [^{]*\{\n", lambda head: head[0] + listed, make_ptx(module, metadata), count=1)

    stages.update(ttgir=ttgir, ptx=ptx)


def _follow_with_knobs() -> None:
    """The mode is in the key of the kernels in memory. Line information brings the PTX into a cubin."""
    compilation = triton.knobs.compilation
    earlier: dict[str, object] = {}

    def switch(is_on: bool) -> None:
        while earlier:
            setattr(compilation, *earlier.popitem())
        for name, unfit, value in ("instrumentation_mode", "", "warpclock"), ("disable_line_info", True, False):
            if is_on and getattr(compilation, name) == unfit:
                earlier[name] = unfit
                setattr(compilation, name, value)

    follow(switch)


def install() -> None:
    """Once in a process, which under `record` may have two copies of this package."""
    if [int(number) for number in triton.__version__.split(".")[:2]] < [3, 6]:
        raise ImportError(f"warpclock's markers need Triton 3.6 or later, and this is {triton.__version__}")
    if hasattr(CUDABackend, "warpclock"):
        return
    plain_hash, plain_add_stages = CUDABackend.hash, CUDABackend.add_stages

    # This is in every key on disk: of compiled kernels, and of the autotuner's choices.
    def backend_hash(backend: Any) -> str:
        return str(plain_hash(backend)) + "-warpclock" * is_recording()

    def add_stages(backend: Any, stages: dict[str, Stage], options: Any, *rest: Any) -> None:
        plain_add_stages(backend, stages, options, *rest)
        if is_recording() and "ttir" in stages:  # Gluon has no such stage, and no passes that move code
            _watch_stages(stages, int(re.sub(r"\D", "", options.arch)))

    CUDABackend.warpclock, CUDABackend.hash, CUDABackend.add_stages = True, backend_hash, add_stages
    _follow_with_knobs()
