"""Turns the markers in Numba's IR into placeholders, before it refuses their `with` statements."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any

from llvmlite import ir as llvm
from numba.cuda import types
from numba.cuda.core import ir, ir_utils, postproc
from numba.cuda.core.untyped_passes import WithLifting
from numba.cuda.extending import intrinsic

from . import is_recording
from .placeholder import Marker, checked_name


@functools.cache
def _intrinsic(marker: Marker) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = signature.args[0]
        operands = [] if kind == types.none else [context.cast(builder, values[0], kind, types.int32)]
        if is_recording():
            builder.asm(llvm.FunctionType(llvm.VoidType(), [operand.type for operand in operands]),
                        marker.ptx("$0" if operands else None), "r," * len(operands) + "~{memory}", operands, True)
        return context.get_dummy_value()

    def placeholder(_: object, value: Any) -> Any:
        if value != types.none and not isinstance(value, types.Integer | types.Boolean):
            raise TypeError(f"a marker's value must be one integer, not {value}")
        return types.none(value), lower

    return intrinsic(placeholder)


class _Function:
    def __init__(self, function: Any, kinds: Mapping[Callable[..., object], str]) -> None:
        self._function = function
        self._kinds = kinds
        self._scopes: dict[int, tuple[Marker, Any]] = {}  # with their values, by the id of their call
        self._dropped: set[str] = set()
        self._nones = 0  # in a row

    def _constant(self, variable: Any) -> Any:
        found = ir_utils.guard(ir_utils.find_outer_value, self._function, variable)
        return ir_utils.guard(ir_utils.find_const, self._function, variable) if found is None else found

    def _read_call(self, statement: Any) -> tuple[Marker, Any] | None:
        call = getattr(statement, "value", None)
        called = self._constant(call.func) if getattr(call, "op", None) == "call" and call else None
        if not inspect.isfunction(called) or called not in self._kinds or not call:
            return None
        given = inspect.signature(called).bind(*call.args, **dict(call.kws)).arguments
        name, file, line = self._constant(given["name"]), statement.loc.filename, statement.loc.line
        if name is None:
            raise TypeError(f"{file}:{line}: a marker's name must be a constant string")
        self._dropped.add(call.func.name)
        return Marker(self._kinds[called], checked_name(name), file, line), given.get("value")

    @staticmethod
    def _call(block: Any, marker: Marker, value: Any, place: Any) -> list[Any]:
        called, none, result = (block.scope.redefine("$marker", place) for _ in range(3))
        return [ir.Assign(ir.Global("marker", _intrinsic(marker), place), called, place),
                ir.Assign(ir.Const(None, place), none, place),
                ir.Assign(ir.Expr.call(called, [none if value is None else value], (), place), result, place)]

    def _leaves_with(self, statement: Any, open_withs: list[Marker | None]) -> bool:
        """From Python 3.11 on, only the way out at the body's end has a PopBlock. All have __exit__'s three Nones."""
        if sys.version_info < (3, 11):
            return bool(open_withs) and type(statement).__name__ == "PopBlock"
        value, marker = getattr(statement, "value", None), open_withs[-1] if open_withs else None
        is_none = type(value).__name__ == "Const" and getattr(value, "value", 0) is None
        self._nones = self._nones % 3 + 1 if is_none and marker and statement.loc.line <= marker.line else 0
        return self._nones == 3

    def _replaced(self, block: Any, statement: Any, open_withs: list[Marker | None]) -> list[Any]:
        place, kind = statement.loc, type(statement).__name__
        if kind == "EnterWith":
            manager = ir_utils.guard(ir_utils.get_definition, self._function, statement.contextmanager)
            marker, value = self._scopes.get(id(manager), (None, None))
            open_withs.append(marker)
            return self._call(block, marker, value, place) if marker else [statement]
        kept = [] if kind == "PopBlock" and self._scopes else [statement]
        if self._leaves_with(statement, open_withs):
            marker = open_withs.pop()
            return [*kept, *self._call(block, marker.as_end(), None, place)] if marker else kept
        call = self._read_call(statement) if kind == "Assign" else None
        if not call:
            return kept
        marker, value = call
        result = ir.Assign(ir.Const(None, place), statement.target, place)
        if marker.kind != "scope":
            return [*self._call(block, marker, value, place), result]
        self._scopes[id(statement.value)] = marker.as_scope(), value
        return [result]

    def replace_markers(self) -> bool:
        """Returns whether there were any. It follows control, since a `break` leaves a `with` by a way of its own."""
        blocks = self._function.blocks
        waiting: list[tuple[int, list[Marker | None]]] = [(min(blocks), [])]
        seen = {min(blocks)}
        while waiting:
            label, open_withs = waiting.pop()
            block = blocks[label]
            block.body = [new for old in block.body for new in self._replaced(block, old, open_withs)]
            waiting += [(to, open_withs.copy()) for to in set(block.terminator.get_targets()) - seen]
            seen.update(block.terminator.get_targets())
        if not self._dropped:
            return False
        for statement in (statement for block in blocks.values() for statement in block.body):
            if type(statement).__name__ == "Assign" and statement.target.name in self._dropped:
                statement.value = ir.Const(None, statement.loc)  # a marker itself has no type in Numba
        self._function._definitions = ir_utils.build_definitions(blocks)
        postproc.PostProcessor(self._function).run()
        return True


def install(kinds: Mapping[Callable[..., object], str]) -> None:
    """`kinds` gives that of each function: a Marker's, or "scope"."""
    lift_withs = WithLifting.run_pass

    def run_pass(self: object, state: Any) -> Any:
        if _Function(state.func_ir, kinds).replace_markers():
            state.typingctx.refresh()  # to learn of the new intrinsics
        return lift_withs(self, state)

    WithLifting.run_pass = run_pass
