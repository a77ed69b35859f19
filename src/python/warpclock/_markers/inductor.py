"""Lets a Triton kernel keep its markers inside torch.compile, which copies its source into a module of Inductor's."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import IS_UNDER_COMMAND, PROTON, is_recording, muted
from .imports import when_imported

Call = Callable[..., Any]
OURS = "warpclock.triton"


def _globals_of(kernel: Any, seen: set[int]) -> Iterator[tuple[str, object]]:
    """With those of the kernels that it calls."""
    seen.add(id(kernel))
    for name in kernel.fn.__code__.co_names:
        value = kernel.fn.__globals__.get(name)
        yield name, value
        if isinstance(value, sys.modules["triton"].JITFunction) and id(value) not in seen:
            yield from _globals_of(value, seen)


def _import_of(name: str, value: Any) -> str | None:
    if inspect.ismodule(value) and value.__name__ in (OURS, PROTON):
        return f"import {value.__name__} as {name}"
    if inspect.ismodule(value) and value.__name__ == "warpclock":
        return f"import {OURS}, warpclock as {name}"
    if (inspect.isfunction(value) or inspect.isclass(value)) and value.__module__ in (OURS, PROTON):
        return f"from {value.__module__} import {value.__name__} as {name}"
    return None


def imports_of_markers(kernel: Any) -> list[str]:
    return [line for name, value in dict(_globals_of(kernel, set())).items() if (line := _import_of(name, value))]


def _source_with_imports(plain: Call, kernel: Any, *rest: object) -> str:
    """This text is in the key of each of Inductor's caches, so the comment keeps a recording's apart."""
    imports = imports_of_markers(kernel)
    if imports and is_recording():
        imports.append("# in a recording of warpclock's")
    return str(plain(kernel, *rest)) + "".join(f"\n{line}\n" for line in imports)


def _without_placeholders(plain: Call, *arguments: object, **named: object) -> Any:
    """Dynamo reads the IR to learn what a kernel writes, and at any assembly it takes that to be everything."""
    with muted():
        return plain(*arguments, **named)


def _in_this_process(plain: Call) -> bool:
    """Workers do not know of a `with` block. Nor do they take Proton's scopes, as Inductor replaces their PYTHONPATH."""
    return (not is_recording() or (IS_UNDER_COMMAND and PROTON not in sys.modules)) and bool(plain())


def _wrap(module: str, path: str, wrapper: Call) -> None:
    """A version of PyTorch that lacks it is left as it is."""
    *kind, name = path.split(".")
    owner = getattr(sys.modules[module], kind[0], None) if kind else sys.modules[module]
    if hasattr(owner, name):
        wrapped = functools.partial(wrapper, getattr(owner, name))
        setattr(owner, name, staticmethod(wrapped) if kind else wrapped)


def install() -> None:
    wrappers: tuple[tuple[str, str, Call], ...] = (
        ("torch._inductor.codegen.wrapper", "user_defined_triton_kernel_transitive_closure_source_code", _source_with_imports),
        ("torch._higher_order_ops.triton_kernel_wrap", "generate_ttir", _without_placeholders),
        ("torch._inductor.async_compile", "AsyncCompile.use_process_pool", _in_this_process),
    )
    for module, path, wrapper in wrappers:
        when_imported(module, functools.partial(_wrap, module, path, wrapper))
