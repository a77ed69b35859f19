"""What a marker leaves in the PTX for the rewriter to fill. src/rewrite/placeholders.h has the format."""

from __future__ import annotations

import ast
import functools
import linecache
import os
import re
from typing import NamedTuple

PREFIX = "wclk_placeholder_"
MOST_NAME_BYTES = 127


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a marker's name must be a constant string, not {name}")
    if not 0 < len(name.encode()) <= MOST_NAME_BYTES or "\0" in name:
        raise ValueError(f"a marker's name must take 1 to {MOST_NAME_BYTES} bytes, none of them 0: {name!r}")
    return name


@functools.lru_cache(maxsize=16)
def _with_statements(source: str) -> list[ast.With]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.With)]
    except SyntaxError:
        return []


class Marker(NamedTuple):
    kind: str  # begin, end, mark or role
    name: str
    file: str
    line: int
    last_line: int = 0  # of a scope

    def as_scope(self) -> Marker:
        """With the last line of the `with` statement in whose head it stands, or its own if there is no source."""
        around = (node.end_lineno for node in _with_statements("".join(linecache.getlines(self.file)))
                  if node.lineno <= self.line <= (node.items[-1].context_expr.end_lineno or 0))
        return self._replace(kind="begin", last_line=next(around, None) or self.line)

    def as_end(self) -> Marker:
        return self._replace(kind="end")

    def ptx(self, operand: str | None = None, *, is_displaced: bool = False) -> str:
        head = f"{'!' * is_displaced}{self.kind} {self.line} {self.last_line}\0{self.name}\0"
        register = PREFIX + (head.encode() + os.fsencode(self.file)).hex()
        return f"{{ .reg .b32 {register}; mov.b32 {register}, {operand or register}; }}"


def markers_in(text: str) -> list[Marker]:
    """In their order, in PTX or in any compiler's IR."""
    markers = []
    for digits in re.findall(rf"\.reg \.b32 {PREFIX}(\w+);", text):
        head, name, file = bytes.fromhex(digits).split(b"\0")
        kind, line, last_line = head.decode().split()
        markers.append(Marker(kind, name.decode(), os.fsdecode(file), int(line), int(last_line)))
    return markers
