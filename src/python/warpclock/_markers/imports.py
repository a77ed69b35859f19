"""Waits for the program to import a module."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Watch:
    """A finder that has the others find the module, and then stands in for its loader."""

    def __init__(self, name: str, then: Callable[[], object]) -> None:
        self._name = name
        self._then = then
        self._is_asking = False
        self._loader: Any = None

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != self._name or self._is_asking:
            return None
        self._is_asking = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_asking = False
        if spec and spec.loader:
            self._loader, spec.loader = spec.loader, self
        return spec or None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("_loader"), name)

    def exec_module(self, module: ModuleType) -> None:
        spec: Any = module.__spec__
        module.__loader__ = spec.loader = self._loader
        self._loader.exec_module(module)
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        self._then()


def when_imported(name: str, then: Callable[[], object]) -> None:
    """Calls `then` before the program gets the module, or now if it has it."""
    if name in sys.modules:
        then()
    else:
        sys.meta_path.insert(0, _Watch(name, then))
