"""Markers for Triton and Gluon. Outside a recording they make no code."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TypeVar

from ._markers.triton_frontend import emit, scoped

__all__ = ["begin", "end", "mark", "role", "scope"]

_T = TypeVar("_T")


def _builtin(marker: _T) -> _T:
    """Triton then calls it as it compiles, and gives it `_semantic`."""
    setattr(marker, "__triton_builtin__", True)  # noqa: B010
    return marker


@_builtin
def begin(name: str, value: object = None, _semantic: object = None) -> None:
    """Starts a span, which the next `end` of this name ends. A value is an integer, of which 32 bits are kept."""
    emit("begin", name, value, _semantic)


@_builtin
def end(name: str, value: object = None, _semantic: object = None) -> None:
    """Ends the span of this name, if one is open. A value replaces that of its `begin`."""
    emit("end", name, value, _semantic)


@_builtin
def mark(name: str, value: object = None, _semantic: object = None) -> None:
    """Records an instant."""
    emit("mark", name, value, _semantic)


@_builtin
def role(name: str, _semantic: object = None) -> None:
    """Names the role of the warps that come here."""
    emit("role", name, None, _semantic)


@_builtin
def scope(name: str, value: object = None, _semantic: object = None) -> AbstractContextManager[None]:
    """A span around the body of a `with` statement."""
    return scoped(name, value, _semantic)
