"""Makes Proton's scopes warpclock's, in a recording during which Proton itself is off."""

from __future__ import annotations

import sys
from typing import Any

from . import PROTON, is_recording
from .triton_frontend import emit, scoped

_language: Any = sys.modules[PROTON]
_scope = _language.scope
_protons_record, _protons_enter, _protons_exit = _language.record, _scope.__enter__, _scope.__exit__


def _is_ours() -> bool:
    return is_recording() and not _language.flags.instrumentation_on


def _record(is_start: bool, scope_name: object, semantic: object) -> object:
    if not _is_ours():
        return _protons_record(is_start, scope_name, semantic)
    emit("begin" if is_start else "end", scope_name, None, semantic)
    return None


def _enter(scope: Any) -> object:
    scope.ours = scoped(scope.name, None, scope.semantic) if _is_ours() else None
    return scope.ours.__enter__() if scope.ours else _protons_enter(scope)


def _exit(scope: Any, *raised: object) -> object:
    return scope.ours.__exit__(*raised) if scope.ours else _protons_exit(scope, *raised)


# The program may hold the class and enter_scope already, so they are changed from within.
_language.record, _scope.__enter__, _scope.__exit__ = _record, _enter, _exit
