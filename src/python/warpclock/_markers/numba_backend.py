"""Keeps a recording's kernels apart in Numba's caches, and their PTX in their cubins."""

from __future__ import annotations

import contextlib
import gc
import inspect
from collections.abc import Collection, Iterator
from typing import Any

from numba.cuda.codegen import CUDACodeLibrary
from numba.cuda.dispatcher import CUDACache, CUDADispatcher

from . import follow, is_recording


def _mentioned(function: Any) -> Iterator[object]:
    """Its globals and its closure's values, and what it may take from the modules among them."""
    names = function.__code__.co_names
    waiting = [function.__globals__.get(name) for name in names]
    with contextlib.suppress(ValueError):  # a cell that is still empty
        waiting += [cell.cell_contents for cell in function.__closure__ or ()]
    modules = set()
    for value in waiting:
        if inspect.ismodule(value) and value not in modules:
            modules.add(value)
            waiting += [vars(value).get(name) for name in names]
        yield value


def _has_markers(dispatcher: Any, markers: Collection[object], seen: set[int]) -> bool:
    seen.add(id(dispatcher))
    return any(
        any(value is marker for marker in markers)
        or (type(value) is CUDADispatcher and id(value) not in seen and _has_markers(value, markers, seen))
        for value in _mentioned(dispatcher.py_func)
    )


def _compile_anew(markers: Collection[object]) -> None:
    """A dispatcher that was given its signatures compiles no others, and so none by itself."""
    compiled = [(each, list(each.overloads)) for each in gc.get_objects() if type(each) is CUDADispatcher]
    stale = [(each, signatures) for each, signatures in compiled if signatures and _has_markers(each, markers, set())]
    for dispatcher, _ in stale:
        dispatcher._reset_overloads()
        dispatcher.specializations.clear()
    for dispatcher, signatures in stale:
        if not dispatcher._can_compile:
            dispatcher.disable_compile(False)
            for signature in signatures:
                (dispatcher.compile_device if dispatcher.targetoptions.get("device") else dispatcher.compile)(signature)
            dispatcher.disable_compile()


def install(markers: Collection[object]) -> None:
    plain_key, plain_link = CUDACache._index_key, CUDACodeLibrary._link_all

    def index_key(cache: object, *arguments: object) -> Any:
        return plain_key(cache, *arguments) + ("warpclock",) * is_recording()

    def link_all(library: object, linker: Any, *arguments: object, **named: object) -> Any:
        linker.lineinfo |= is_recording()
        return plain_link(library, linker, *arguments, **named)

    CUDACache._index_key, CUDACodeLibrary._link_all = index_key, link_all
    follow(lambda _: _compile_anew(markers))
