"""<warpclock/arrow.h>, through ctypes."""

from __future__ import annotations

import ctypes
import functools
import itertools
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ._errors import Error, RunWarning, Status, decoded, encoded
from ._layout import ARROW_LIBRARY
from ._options import spelled

if TYPE_CHECKING:
    import pyarrow as pa

DONE = 1
STREAM_CAPSULE = b"arrow_array_stream"

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(ARROW_LIBRARY))
    library.wclk_arrow_error_message.restype = ctypes.c_char_p
    return library


def _check(status: int) -> None:
    if status != 0:
        raise Error(decoded(_library().wclk_arrow_error_message()), Status(status))


def _strings(texts: Sequence[bytes]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * (len(texts) + 1))(*texts, None)


class _Stream(ctypes.Structure):
    """A struct ArrowArrayStream, which pyarrow moves out."""

    _fields_ = tuple((name, ctypes.c_void_p) for name in ("schema", "next", "error", "release", "private"))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _new_capsule(ctypes.addressof(self), STREAM_CAPSULE, None)


def _import_stream(fill: Callable[[object], int]) -> pa.RecordBatchReader:
    import pyarrow as pa  # only now: it is slow to import, and the command and a recorder do without

    stream = _Stream()
    _check(fill(ctypes.byref(stream)))
    return pa.RecordBatchReader.from_stream(stream)


def batches_of(stream: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """Arrow carries only a failure's message, and pyarrow makes an OSError of it."""
    try:
        yield from stream
    except OSError as error:
        raise Error(str(error), Status.IO) from None


class Reader:
    """Any thread may use it. Each call gives its result and its warnings."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._handle = ctypes.c_void_p()
        self._lock = threading.RLock()
        names = _strings([encoded(path) for path in paths])
        _check(_library().wclk_arrow_open(ctypes.byref(self._handle), names, ctypes.c_size_t(len(paths))))
        # Not at the exit, when another thread may still be inside a call.
        weakref.finalize(self, _library().wclk_arrow_close, self._handle).atexit = False
        self.opening_warnings = self._warnings()

    def _warnings(self) -> list[RunWarning]:
        found, code, message = [], ctypes.c_char_p(), ctypes.c_char_p()
        for index in itertools.count():
            if _library().wclk_arrow_warning(self._handle, index, ctypes.byref(code), ctypes.byref(message)) == DONE:
                break
            found.append(RunWarning(decoded(message.value), decoded(code.value)))
        return found

    def read(self, table: str, options: Mapping[str, object]) -> tuple[pa.RecordBatchReader, list[RunWarning]]:
        call = functools.partial(_library().wclk_arrow_read, self._handle, encoded(table), _strings(spelled(options)))
        with self._lock:
            return _import_stream(call), self._warnings()

    def diff(self, before: Reader, options: Mapping[str, object]) -> tuple[pa.RecordBatchReader, list[RunWarning]]:
        call = functools.partial(_library().wclk_arrow_diff, before._handle, self._handle, _strings(spelled(options)))
        first, second = sorted((before, self), key=id)
        with first._lock, second._lock:
            return _import_stream(call), self._warnings()

    def html(self, options: Mapping[str, object]) -> tuple[str, list[RunWarning]]:
        page = ctypes.c_char_p()
        with self._lock:
            _check(_library().wclk_arrow_html(self._handle, _strings(spelled(options)), ctypes.byref(page)))
            try:
                return decoded(page.value), self._warnings()
            finally:
                ctypes.CDLL(None).free(page)
