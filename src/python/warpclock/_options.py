"""Keyword arguments, which are the command line's long options. The library checks them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypedDict

from ._errors import encoded

Names = str | Iterable[str] | None
Numbers = int | str | Iterable[int] | None


class LaunchFilters(TypedDict, total=False):
    kernel: Names
    launch: Numbers


class SectionFilters(LaunchFilters, total=False):
    role: Names
    sm: Numbers
    block: Numbers
    warp: Numbers


class Filters(SectionFilters, total=False):
    section: Names


class ReportOptions(Filters, total=False):
    by: Names
    within: str | None
    between: tuple[str, str] | None
    across_blocks: bool
    outliers: int | None
    self: bool
    subtract_overhead: bool
    sort: str | None
    unit: str | None
    percentiles: Iterable[float] | None


class SchedOptions(Filters, total=False):
    per_sm: bool
    barrier: Names
    overlap: tuple[str, str] | None


class DiffOptions(Filters, total=False):
    pair: Names
    fail_above: Names


def _values(name: str, value: object) -> list[str]:
    if isinstance(value, range) and value.step == 1 and value:
        return [f"{value[0]}-{value[-1]}"]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [str(value)]
    values = [str(item) for item in value]
    # An empty list must not pass for a filter that was never given.
    return [",".join(values)] if name == "percentiles" or not values else values


def spelled(options: Mapping[str, object]) -> list[bytes]:
    """As <warpclock/arrow.h> takes them."""
    words: list[str] = []
    for keyword, value in options.items():
        name = keyword.replace("_", "-")
        if value is True:
            words.append(name)
        elif value is not None and value is not False:
            words += (f"{name}={text}" for text in _values(name, value))
    return [encoded(word) for word in words]
