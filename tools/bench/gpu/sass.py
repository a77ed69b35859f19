"""Reads the machine code of bench_overhead, and counts what a span adds to a kernel's loop."""

from __future__ import annotations

import re
import subprocess
from collections import deque
from dataclasses import dataclass

# The stores that each variant's loop passes. bench_overhead links them in this order, which CMakeLists.txt sets.
VARIANTS = {
    "plain": [],
    "clock reads alone": [],
    "by hand": ["STG", "STG"],
    "warpclock default": ["STG"],
    "warpclock histogram": ["RED.*MAX"],
    "warpclock lean": ["STG"],
}


@dataclass(frozen=True)
class Instruction:
    address: int
    text: str
    stall_cycles: int


def functions(binary: str, name: str) -> list[list[Instruction]]:
    """Every function whose symbol holds `name`, in the order of linking."""
    listing = subprocess.run(["cuobjdump", "-sass", binary], check=True, capture_output=True, text=True).stdout
    line = r"/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;\s+/\* 0x\w+ \*/\s+/\* 0x(\w+) \*/"
    return [
        [Instruction(int(at, 16), text, int(high, 16) >> 41 & 15) for at, text, high in re.findall(line, body)]
        for body in listing.split("Function : ")[1:]
        if name in body.split("\n", 1)[0]
    ]


def successors(code: list[Instruction], index: int) -> list[int]:
    text = code[index].text
    branch = re.search(r"\bBRA\b.* 0x([0-9a-f]+)", text)
    goes_on = text.startswith("@") or not (branch or text == "EXIT")
    size = code[1].address - code[0].address
    return [index + 1] * goes_on + ([int(branch[1], 16) // size] if branch else [])


def first_fma(code: list[Instruction]) -> int:
    return next(index for index, instruction in enumerate(code) if "FFMA" in instruction.text)


def usual_path(code: list[Instruction], stores: list[str]) -> list[Instruction]:
    """The shortest way from the first FMA round to itself that passes `stores` in order."""
    start = first_fma(code)
    queue: deque[tuple[int, int, list[Instruction]]] = deque([(start, 0, [])])
    seen = set()
    while queue:
        index, passed, path = queue.popleft()
        if index == start and path and passed == len(stores):
            return path
        if (index, passed) not in seen:
            seen.add((index, passed))
            passed += passed < len(stores) and bool(re.search(stores[passed], code[index].text))
            queue.extend((following, passed, [*path, code[index]]) for following in successors(code, index))
    raise ValueError("the loop was not found")


def reachable(code: list[Instruction], start: int) -> set[int]:
    found, waiting = set(), [start]
    while waiting:
        index = waiting.pop()
        if index not in found:
            found.add(index)
            waiting += successors(code, index)
    return found


def every_path(code: list[Instruction]) -> list[Instruction]:
    """What lies on any way from the first FMA round to itself."""
    start = first_fma(code)
    return [code[index] for index in sorted(reachable(code, start)) if start in reachable(code, index)]


@dataclass(frozen=True)
class Span:
    usual_path: list[Instruction]  # of the whole loop
    usual_instructions: int  # more than the plain loop has
    all_instructions: int  # likewise, with the rare paths


def spans(binary: str) -> dict[str, Span]:
    """The span of the FMA loop in each variant."""
    loops = dict(zip(VARIANTS, functions(binary, "fma_loop")))
    plain = len(every_path(loops["plain"]))
    paths = {name: usual_path(code, VARIANTS[name]) for name, code in loops.items()}
    return {name: Span(path, len(path) - plain, len(every_path(loops[name])) - plain) for name, path in paths.items()}
