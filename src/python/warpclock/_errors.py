"""The library's failures and warnings, as Python's."""

from __future__ import annotations

import collections
import contextlib
import enum
import inspect
import warnings
from collections.abc import Iterable

WARNINGS_OF_A_CODE = 5


class Status(enum.IntEnum):
    """The failures of <warpclock/status.h>."""

    ARGUMENT = 2
    MEMORY = 3
    IO = 4
    FORMAT = 5
    VERSION = 6
    LIMIT = 7
    NO_GPU = 8
    CUDA = 9
    CAPTURING = 10
    BUSY = 11
    EMPTY = 12
    FAULT = 13


class Error(Exception):
    """A call failed. Its text says why and what to do, and `status` gives the kind."""

    def __init__(self, message: str, status: Status = Status.ARGUMENT) -> None:
        super().__init__(message)
        self.status = status


class RunWarning(UserWarning):
    """Something that a user of the numbers should know. `code` is stable, or "" for a remark on reading a file."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def decoded(text: bytes | None) -> str:
    return (text or b"").decode(errors="backslashreplace")


def encoded(text: str) -> bytes:
    if "\0" in text:
        raise Error(f"{text!r} has a null character")
    return text.encode(errors="surrogateescape")


def warn(found: Iterable[RunWarning]) -> None:
    """Issues them at the line that called the package. A job of many ranks may have thousands alike."""
    level, frame = 1, inspect.currentframe()
    while frame and (frame.f_globals.get("__package__") == __package__ or frame.f_globals is vars(contextlib)):
        level, frame = level + 1, frame.f_back
    counts: collections.Counter[str] = collections.Counter()
    for warning in found:
        counts[warning.code] += 1
        if counts[warning.code] <= WARNINGS_OF_A_CODE:
            warnings.warn(warning, stacklevel=level)
    for code, count in counts.items():
        if count > WARNINGS_OF_A_CODE:
            more = RunWarning(f"{count - WARNINGS_OF_A_CODE} more like these; run.warnings lists them all", code)
            warnings.warn(more, stacklevel=level)
