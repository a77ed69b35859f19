"""Keeps a recording's kernels apart in Numba's caches, and their PTX in their cubins."""

from __future__ import annotations

import contextlib
import functools
import inspect
import weakref
from collections.abc import Collection, Iterator
from typing import Any

from numba.cuda.codegen import CUDACodeLibrary
from numba.cuda.dispatcher import CUDACache, CUDADispatcher

from . import follow, is_recording
from .instances import instances_of

_dispatchers: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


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


def _compile_anew(dispatcher: Any) -> None:
    """One that was given its signatures would not compile them again by itself."""
    compiled, is_specialized = dict(dispatcher.overloads), dispatcher._specialized
    dispatcher._reset_overloads()
    dispatcher.specializations.clear()
    if dispatcher._can_compile:
        return
    dispatcher._can_compile, dispatcher._specialized = True, False
    try:
        for arguments, old in compiled.items():
            if dispatcher.targetoptions.get("device"):
                dispatcher.compile_device(arguments, old.signature.return_type)
            else:
                dispatcher.compile(arguments)
    finally:
        dispatcher._can_compile, dispatcher._specialized = False, is_specialized


def _renew(dispatcher: Any, markers: Collection[object], is_marked: dict[int, bool]) -> bool:
    """If it has markers, or a function that it calls does. Those come first."""
    if id(dispatcher) not in is_marked:
        is_marked[id(dispatcher)] = False
        for value in _mentioned(dispatcher.py_func):
            calls_marked = type(value) is CUDADispatcher and _renew(value, markers, is_marked)
            is_marked[id(dispatcher)] |= calls_marked or any(value is marker for marker in markers)
        if is_marked[id(dispatcher)]:
            _compile_anew(dispatcher)
    return is_marked[id(dispatcher)]


def _renew_all(markers: Collection[object]) -> None:
    is_marked: dict[int, bool] = {}
    for dispatcher in [each for each in tuple(_dispatchers.values()) if getattr(each, "overloads", None)]:
        _renew(dispatcher, markers, is_marked)


def install(markers: Collection[object]) -> None:
    plain_key, plain_link, plain_init = CUDACache._index_key, CUDACodeLibrary._link_all, CUDADispatcher.__init__

    @functools.wraps(plain_init)
    def init(dispatcher: object, *arguments: object, **named: object) -> None:
        plain_init(dispatcher, *arguments, **named)
        _dispatchers[id(dispatcher)] = dispatcher

    def index_key(cache: object, *arguments: object) -> Any:
        return plain_key(cache, *arguments) + ("warpclock",) * is_recording()

    def link_all(library: object, linker: Any, *arguments: object, **named: object) -> Any:
        linker.lineinfo |= is_recording()
        return plain_link(library, linker, *arguments, **named)

    CUDACache._index_key, CUDACodeLibrary._link_all, CUDADispatcher.__init__ = index_key, link_all, init
    _dispatchers.update((id(each), each) for each in instances_of([CUDADispatcher]))
    follow(lambda _: _renew_all(markers))
