"""overhead.py BUILD_FOLDER: measures what markers add to three Triton kernels, beside Proton, and prints a Markdown table."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import kernels

ROWS = {
    "again": "plain against itself",
    "lifetime": "`--auto lifetime`",
    "scopes": "three scopes, warpclock",
    "proton": "three scopes, Proton's default",
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def record(warpclock: Path, folder: Path) -> Any:
    """--launches has every launch recorded, where the original would otherwise run now and then."""
    recording, program = folder / "run.wclk", Path(__file__).with_name("timing.py")
    options = "--auto", "lifetime", "--kernel", "*_lifetime", "--kernel", "*_scopes", "--launches", "1000000"
    output_of(warpclock, "record", "-o", recording, *options, "--", sys.executable, "-B", program, folder)
    return json.loads(output_of(warpclock, "report", recording, "--format", "json"))


def spans_kept(report: Any, name: str, blocks: int, spans_a_warp: int) -> str:
    ((calls, is_lean),) = ((kernel["calls"], kernel["is_lean"]) for kernel in report["kernels"] if kernel["kernel"] == name)
    kept = sum(row["count"] for row in report["sections"] if (row["kernel"], row["kind"]) == (name, "span"))
    return f"{kept / (calls * blocks * kernels.WARPS):g} of {spans_a_warp}{', lean' * is_lean}"


def column(build: Path, folder: Path, report: Any, name: str, blocks: int, spans_a_warp: int) -> list[str]:
    times_us = json.loads((folder / "times.json").read_text())
    plain_us, marked = times_us[f"{name}_plain"], f"{name}_scopes"
    rewriting_ms = output_of(build / "tools/bench/host/bench_rewrite", folder / f"{marked}.cubin", marked)
    added = [f"{times_us[f'{name}_{variant}'] / plain_us - 1:.1%}" for variant in ROWS]
    kept = spans_kept(report, marked, blocks, spans_a_warp)
    return [name, "---", f"{plain_us:.0f} µs", *added, kept, f"{float(rewriting_ms):.1f} ms"]


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    columns = [["", "---", "plain", *ROWS.values(), "a warp's spans that warpclock keeps", "rewriting"]]
    with tempfile.TemporaryDirectory() as name:
        report = record(build / "bin/warpclock", Path(name))
        for source, launch in kernels.LAUNCHES.items():
            columns.append(column(build, Path(name), report, source.__name__, *launch))
    for cells in zip(*columns, strict=True):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
