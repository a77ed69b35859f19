"""What the markers of all languages share. It imports no compiler, and nothing else of warpclock's."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator

from .imports import when_imported

PROTON = "triton.profiler.language"
# The two are equal in the unmarked run of `record --baseline`.
IS_UNDER_COMMAND = os.environ.get("WARPCLOCK_PARTS") not in (None, os.environ.get("WARPCLOCK_BASELINE"))

_followers: list[Callable[[bool], None]] = []
_is_recording = False
_awaits_proton = False
_thread = threading.local()


def is_recording() -> bool:
    """Whether markers that are compiled now leave placeholders."""
    return _is_recording and not getattr(_thread, "is_muted", False)


@contextlib.contextmanager
def muted() -> Iterator[None]:
    """On this thread, it is as if there were no recording."""
    earlier, _thread.is_muted = getattr(_thread, "is_muted", False), True
    try:
        yield
    finally:
        _thread.is_muted = earlier


def are_in_use() -> bool:
    return bool(_followers) or PROTON in sys.modules


def follow(follower: Callable[[bool], None]) -> None:
    """Has it called whenever a recording begins or ends, and at once within one."""
    _followers.append(follower)
    if _is_recording:
        follower(True)


def _take_protons_scopes() -> None:
    try:
        importlib.import_module(".proton", __name__)
    except Exception as error:  # noqa: BLE001 - the program did not ask for this, and has to run with any Triton
        warnings.warn(f"warpclock cannot record Proton's scopes with this Triton: {error!r}", stacklevel=1)


def set_recording(is_on: bool) -> None:
    global _is_recording, _awaits_proton
    if is_on == _is_recording:
        return
    _is_recording = is_on
    for follower in _followers:
        follower(is_on)
    if not _awaits_proton:
        _awaits_proton = True
        when_imported(PROTON, _take_protons_scopes)


set_recording(IS_UNDER_COMMAND)
