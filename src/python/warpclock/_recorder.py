"""<warpclock/warpclock.h>, through ctypes."""

from __future__ import annotations

import ctypes
import operator
import os
import threading

from ._errors import Error, Status, decoded, encoded
from ._layout import RECORDER_LIBRARY

HISTOGRAMS_ONLY = 1
HOOKED, TELL_NONE_RAN, DEFERRED = 1 << 48, 1 << 49, 1 << 50  # of src/capture/handle.h
NONE_RAN = 0x10000  # of src/capture/causes.h


class NoneRanError(Error):
    """All that the library knows of an empty run is that no marked kernel ran. It needs the flag TELL_NONE_RAN."""


def _load() -> ctypes.CDLL | None:
    try:
        # An extension may have linked another copy, and that one knows of its kernels.
        return ctypes.CDLL(RECORDER_LIBRARY.name, os.RTLD_GLOBAL | os.RTLD_NOLOAD)
    except OSError:
        return ctypes.CDLL(str(RECORDER_LIBRARY), os.RTLD_GLOBAL) if RECORDER_LIBRARY.exists() else None


# Globally, so that a marked library that is loaded inside a block finds it. This does not start CUDA.
_library = _load()


def _call(name: str, *arguments: object) -> None:
    if not _library:
        raise Error(
            f"this warpclock reads recordings but cannot make them: {RECORDER_LIBRARY} is missing. Install its wheel, "
            "or build it where the CUDA toolkit 12 or later is installed",
            Status.NO_GPU,
        )
    if status := getattr(_library, name)(*arguments):
        _library.wclk_error_message.restype = ctypes.c_char_p
        message = decoded(_library.wclk_error_message())
        raise NoneRanError(message, Status.EMPTY) if status == NONE_RAN else Error(message, Status(status))


def unsigned(name: str, value: int, bits: int) -> int:
    """ctypes would cut off what does not fit."""
    if not 0 <= operator.index(value) < 1 << bits:
        raise Error(f"{name} is {value}, and has to be from 0 to {(1 << bits) - 1}")
    return operator.index(value)


class Options(ctypes.Structure):
    """A wclk_recorder_options."""

    _fields_ = (
        ("size", ctypes.c_size_t),
        ("path", ctypes.c_char_p),
        ("arena_bytes", ctypes.c_uint64),
        ("sample_one_in", ctypes.c_uint32),
        ("warp_mask", ctypes.c_uint32),
        ("flags", ctypes.c_uint64),
    )


class Recorder:
    """Any thread may use it. No call overlaps the close, which frees what they use."""

    def __init__(self) -> None:
        self.handle = ctypes.c_void_p()
        self._lock = threading.RLock()

    @property
    def is_open(self) -> bool:
        return bool(self.handle)

    def open(self, pattern: str, options: Options) -> None:
        options.size, options.path = ctypes.sizeof(options), encoded(pattern)
        _call("wclk_recorder_open", ctypes.byref(self.handle), ctypes.byref(options))

    def file_name(self) -> str:
        """As the library has completed it."""
        assert _library
        _library.wclk_recorder_path.restype = ctypes.c_char_p
        return os.path.basename(os.fsdecode(_library.wclk_recorder_path(self.handle)))

    def call(self, name: str, *arguments: object) -> None:
        with self._lock:
            if not self.is_open:
                raise Error("this run is not being recorded. Call this inside `with warpclock.record() as run:`")
            _call(name, self.handle, *arguments)

    def call_if_open(self, name: str, *arguments: object) -> None:
        with self._lock:
            if self.is_open:
                _call(name, self.handle, *arguments)

    def close(self) -> None:
        with self._lock:
            handle, self.handle = self.handle, ctypes.c_void_p()
            try:
                _call("wclk_recorder_close", handle)
            except Error as error:
                if error.status == Status.CAPTURING:
                    self.handle = handle
                raise
