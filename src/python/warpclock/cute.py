"""Markers for CuTe DSL. Outside a recording they make no code."""

from __future__ import annotations

import sys
from typing import Any

import cutlass
from cutlass._mlir.dialects import llvm
from cutlass.cutlass_dsl import CuTeDSL, GenerateLineInfo

from . import _markers
from ._markers.placeholder import Marker, checked_name

__all__ = ["begin", "end", "mark", "role", "scope"]

# Its caches need no care, since their keys are made from the traced IR.
_markers.follow(lambda _: None)


def _here(kind: str, name: str) -> Marker:
    """At the line that called this one's caller."""
    frame = sys._getframe(2)
    return Marker(kind, checked_name(name), frame.f_code.co_filename, frame.f_lineno)


def _emit(marker: Marker, value: Any = None) -> None:
    if value is not None and not isinstance(value, int | cutlass.Integer):
        raise TypeError(f"a marker's value must be one integer, not {value}")
    if not _markers.is_recording():
        return
    operands = [] if value is None else [cutlass.Uint32(value % 2**32 if isinstance(value, int) else value).ir_value()]
    constraints = "r," * len(operands) + "~{memory}"
    llvm.inline_asm(None, operands, marker.ptx("$0" if operands else None), constraints, has_side_effects=True)
    CuTeDSL._get_dsl().compile_options.options[GenerateLineInfo].value = True  # which keeps the PTX in the cubin


def begin(name: str, value: object = None) -> None:
    """Starts a span, which the next `end` of this name ends. A value is an integer, of which 32 bits are kept."""
    _emit(_here("begin", name), value)


def end(name: str, value: object = None) -> None:
    """Ends the span of this name, if one is open. A value replaces that of its `begin`."""
    _emit(_here("end", name), value)


def mark(name: str, value: object = None) -> None:
    """Records an instant."""
    _emit(_here("mark", name), value)


def role(name: str) -> None:
    """Names the role of the warps that come here."""
    _emit(_here("role", name))


class scope:
    """A span around the body of a `with` statement."""

    def __init__(self, name: str, value: object = None) -> None:
        self._marker, self._value = _here("begin", name).as_scope(), value

    def __enter__(self) -> None:
        _emit(self._marker, self._value)

    def __exit__(self, raised: object, *_: object) -> None:
        if raised is None:
            _emit(self._marker.as_end())
