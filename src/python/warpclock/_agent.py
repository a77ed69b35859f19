"""src/agent/in_process.h, through ctypes: what adds markers to kernels while a block is recorded."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
from collections.abc import Iterator, Sequence

from ._errors import Error, Status, decoded, encoded
from ._layout import AGENT_LIBRARY


@functools.cache
def _library() -> ctypes.CDLL:
    if not AGENT_LIBRARY.exists():
        raise Error(f"markers cannot be added without {AGENT_LIBRARY}, which is built where CUPTI is", Status.NO_GPU)
    library = ctypes.CDLL(str(AGENT_LIBRARY))
    pointer, number = ctypes.c_void_p, ctypes.c_uint32
    library.wclk_agent_message.restype = library.wclk_agent_causes.restype = ctypes.c_char_p
    library.wclk_agent_spare_thread.restype = library.wclk_agent_has_kept_twins.restype = ctypes.c_bool
    library.wclk_agent_add_image.argtypes = pointer, pointer, pointer, ctypes.c_char_p
    library.wclk_agent_stand_in.argtypes = pointer, pointer, number, number
    library.wclk_agent_stand_in.restype = pointer
    return library


def _call(name: str, *arguments: object) -> None:
    if status := getattr(_library(), name)(*arguments):
        raise Error(decoded(_library().wclk_agent_message()), Status(status))


def is_under_command() -> bool:
    """Whether `warpclock record` started this process, and so its own agent sees every launch."""
    injected = os.environ.get("CUDA_INJECTION64_PATH", "")
    return injected.endswith(AGENT_LIBRARY.name) and "WARPCLOCK_PARTS" in os.environ


def has_kept_twins() -> bool:
    return _library.cache_info().currsize > 0 and bool(_library().wclk_agent_has_kept_twins())


@contextlib.contextmanager
def originals() -> Iterator[None]:
    """This thread's kernels run as they were compiled."""
    was_spared = _library().wclk_agent_spare_thread(True)
    try:
        yield
    finally:
        _library().wclk_agent_spare_thread(was_spared)


class Agent:
    """With `hooks_launches` it holds CUPTI until it is stopped. Without, it knows only what `stand_in` is asked."""

    def __init__(self, auto: str | None = None, lines: Sequence[str] = (), hooks_launches: bool = False) -> None:
        ranges = (ctypes.c_char_p * (len(lines) + 1))(*map(encoded, lines))
        _call("wclk_agent_prepare", None if auto is None else encoded(auto), ranges, hooks_launches)
        self.hooks_launches = hooks_launches
        self.rewrites_all = auto is not None or bool(lines)

    def serve(self, recorder: ctypes.c_void_p) -> None:
        _call("wclk_agent_serve", recorder)

    def add_image(self, image: bytes, *, library: int = 0, module: int = 0, function: int = 0) -> None:
        _library().wclk_agent_add_image(library, module, function, image)

    def stand_in(self, function: int, stream: int | None, threads: int, shared_bytes: int) -> int:
        return int(_library().wclk_agent_stand_in(function, stream, threads, shared_bytes))

    def stop(self) -> list[str]:
        """Gives the reasons for which it may have recorded nothing."""
        _call("wclk_agent_stop")
        return decoded(_library().wclk_agent_causes()).splitlines()
