"""Puts placeholders into the IR of Triton and Gluon."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

import triton.language as tl

from . import inductor, is_recording, triton_backend
from .placeholder import Marker, checked_name

triton_backend.install()
inductor.install()


def _unwrapped(argument: Any) -> Any:
    return argument.value if isinstance(argument, tl.constexpr) else argument


def _place(builder: Any) -> tuple[str, int]:
    """MLIR writes a byte that is not plain ASCII as a backslash and two hexadecimal digits."""
    found = re.search(rb'"([^"]*)":(\d+)', str(builder.get_loc()).encode())
    if not found:
        return "", 0
    file = re.sub(rb"\\(\\|\w\w)", lambda m: m[1] if m[1] == b"\\" else bytes.fromhex(m[1].decode()), found[1])
    return os.fsdecode(file), int(found[2])


def _here(kind: str, name: object, semantic: Any) -> Marker:
    return Marker(kind, checked_name(_unwrapped(name)), *_place(semantic.builder))


def _checked_value(argument: object) -> Any:
    value = _unwrapped(argument)
    is_scalar = isinstance(value, tl.tensor) and not value.type.is_block() and value.dtype.is_int()
    if not (value is None or is_scalar or isinstance(value, int)):
        raise TypeError(f"a marker's value must be one integer, not {value}")
    return value


def _put(marker: Marker, value: Any, semantic: Any) -> None:
    builder = semantic.builder
    if not is_recording() or builder.options.backend_name != "cuda":
        return
    operands = [] if value is None else [semantic.cast(semantic.to_tensor(value), tl.int32).handle]
    assembly, constraints = marker.ptx("$1" if operands else None), "=r" + ",r" * len(operands)
    # Triton's assembly must have a result, here unused. The False says that it has effects, and has to stay.
    builder.create_inline_asm(assembly, constraints, operands, [tl.int32.to_ir(builder)], False, 1)


def emit(kind: str, name: object, value: object, semantic: Any) -> None:
    """Triton's interpreter, which runs a kernel as plain Python, gives no `semantic`."""
    if semantic is not None:
        _put(_here(kind, name, semantic), _checked_value(value), semantic)


@contextlib.contextmanager
def scoped(name: object, value: object, semantic: Any) -> Iterator[None]:
    marker = None if semantic is None else _here("begin", name, semantic).as_scope()
    if marker:
        _put(marker, _checked_value(value), semantic)
    yield
    if marker:
        _put(marker.as_end(), None, semantic)
