"""Finds the objects of a class. No framework lists its kernels, but Python's collector does."""

from __future__ import annotations

import gc
import inspect
import sys
from collections.abc import Collection, Iterator
from types import FrameType
from typing import Any

SNAPSHOT_REFERENCES = 3  # its frame's, a variable's and getrefcount's own


def _variables_of(frame: FrameType) -> list[object]:
    """Before Python 3.13 a function's frame keeps the copy that `f_locals` makes, and a `del` would free nothing."""
    code, snapshot = frame.f_code, frame.f_locals
    if not code.co_flags & inspect.CO_OPTIMIZED:
        return [snapshot]
    values = list(snapshot.values())
    if type(snapshot) is dict and not frame.f_trace and sys.getrefcount(snapshot) == SNAPSHOT_REFERENCES:
        for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
            snapshot.pop(name, None)
    return values


def _roots() -> list[object]:
    """The collector does not show what a running function holds."""
    roots: list[object] = [sys.modules]
    frames: list[Any] = list(sys._current_frames().values())
    while frames:
        frame = frames.pop()
        if frame.f_globals is not globals():
            roots += [frame.f_globals, *_variables_of(frame)]
        frames += filter(None, [frame.f_back])
    return roots


def _reached(held: list[object], seen: set[int]) -> Iterator[object]:
    while held:
        fresh = []
        for each in filter(gc.is_tracked, held):
            if id(each) not in seen:
                seen.add(id(each))
                fresh.append(each)
        yield from fresh
        held = gc.get_referents(*fresh)


def instances_of(kinds: Collection[type], *, even_frozen: bool = True) -> list[Any]:
    """Those of the classes and of their direct subclasses.

    The collector does not list what `gc.freeze()` has set aside, and thawing cannot be undone for those objects alone.
    So they are reached by following references, which takes some ten times as long.
    """
    wanted = {id(kind) for base in kinds for kind in (base, *base.__subclasses__())}
    listed = gc.get_objects() if wanted else []
    found = [each for each in listed if id(type(each)) in wanted]
    # A freeze takes all that there is, so also this oldest of objects. Python 3.12 counts some as frozen without one.
    if wanted and even_frozen and gc.get_freeze_count() and id(sys.modules) not in map(id, listed):
        frozen = _reached(gc.get_referents(*listed) + _roots(), set(map(id, listed)))
        del listed  # another thread cannot finish a tuple while this refers to it
        found += (each for each in frozen if id(type(each)) in wanted)
    return found
