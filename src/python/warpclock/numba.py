"""Markers for numba-cuda. Outside a recording they make no code, and as plain Python they do nothing."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from numba import cuda

__all__ = ["begin", "end", "mark", "role", "scope"]


def begin(name: str, value: int | None = None) -> None:
    """Starts a span, which the next `end` of this name ends. A value is an integer, of which 32 bits are kept."""


def end(name: str, value: int | None = None) -> None:
    """Ends the span of this name, if one is open. A value replaces that of its `begin`."""


def mark(name: str, value: int | None = None) -> None:
    """Records an instant."""


def role(name: str) -> None:
    """Names the role of the warps that come here."""


def scope(name: str, value: int | None = None) -> contextlib.AbstractContextManager[None]:
    """A span around the body of a `with` statement."""
    return contextlib.nullcontext()


if not cuda.config.ENABLE_CUDASIM:
    from ._markers import numba_backend, numba_frontend

    _kinds: dict[Callable[..., object], str] = {marker: marker.__name__ for marker in (begin, end, mark, role, scope)}
    numba_frontend.install(_kinds)
    numba_backend.install(_kinds)
