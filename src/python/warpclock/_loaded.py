"""Which of this process's libraries have markers."""

from __future__ import annotations

import contextlib
import functools
import os
import struct
from pathlib import Path

ELF_64 = b"\x7fELF\x02"
HEADER = struct.Struct("=5s35xQ12xH2x")  # its magic, and the place and number of its sections
SECTION = struct.Struct("=4xI16xQQI20x")  # its type, place, size and link
DYNAMIC_SYMBOLS = 11


def loaded_files() -> frozenset[str]:
    with contextlib.suppress(OSError):
        mappings = (line.split(maxsplit=5) for line in Path("/proc/self/maps").read_bytes().splitlines())
        return frozenset(os.fsdecode(fields[5]) for fields in mappings if len(fields) == 6 and b"x" in fields[1])
    return frozenset()


def _dynamic_names(path: str) -> bytes:
    with contextlib.suppress(OSError, struct.error, IndexError, StopIteration), open(path, "rb") as file:
        magic, start, count = HEADER.unpack(file.read(HEADER.size))
        if magic == ELF_64:
            file.seek(start)
            sections = list(SECTION.iter_unpack(file.read(count * SECTION.size)))
            _, start, size, _ = next(sections[link] for kind, _, _, link in sections if kind == DYNAMIC_SYMBOLS)
            file.seek(start)
            return file.read(size)
    return b""


@functools.cache
def files_with_markers(paths: frozenset[str]) -> tuple[str, ...]:
    """Those that ask for libwarpclock's hook, and do not link it."""
    named = ((path, _dynamic_names(path)) for path in sorted(paths) if path.startswith("/"))
    return tuple(path for path, names in named if b"wclk_unit_loaded\0" in names and b"libwarpclock.so" not in names)
