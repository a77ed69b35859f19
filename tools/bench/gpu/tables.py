"""tables.py BUILD_FOLDER: measures what warpclock costs on this machine's GPU, and prints Markdown tables."""

from __future__ import annotations

import importlib.util
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import sass

KERNELS = ["lone warp", "full chip", "saxpy", "sgemm", "Hopper GEMM", "reverse", "diffuse", "RMS norm"]
# Each row's variant and recorder, as bench_overhead names them.
ROWS = {
    "plain against itself": ("plain", "none"),
    "clock reads alone": ("clock reads alone", "none"),
    "by hand": ("by hand", "none"),
    "warpclock": ("warpclock default", "all"),
    "warpclock, 1 block in 16": ("warpclock default", "sampled"),
    "warpclock, no recorder": ("warpclock default", "none"),
    "`WCLK_LEAN`": ("warpclock lean", "all"),
    "`WCLK_LEAN`, no recorder": ("warpclock lean", "none"),
    "`WCLK_HISTOGRAM`": ("warpclock histogram", "all"),
    "`WCLK_FLIGHT`": ("warpclock flight", "all"),
}
RECORD_BYTES = 16
LAUNCH_PROCESSES = 3  # with `record`, and as many without


def lines_of(*command: str | Path) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed with status {done.returncode}:\n{done.stderr}")
    return [line.split("\t") for line in done.stdout.splitlines()]


def figures_of(*command: str | Path) -> dict[str, str]:
    return {name: value for name, value in lines_of(*command)}


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    print()
    for cells in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(cells + [""] * (len(heading) - len(cells))) + " |")


def duration(ms: float) -> str:
    return f"{ms:.3f} ms" if ms >= 0.1 else f"{1000 * ms:.2f} µs"


def cost(kernel: int, marked: float, plain: float) -> str:
    if kernel == 0:
        return f"{marked - plain:.0f} cycles"
    return f"{marked / plain:.2f}" if kernel == 1 else f"{100 * (marked / plain - 1):.1f}%"


def has_triton() -> bool:
    return bool(importlib.util.find_spec("triton") and importlib.util.find_spec("torch"))


def proton_rows() -> list[list[str]]:
    if not has_triton():
        print("Proton is left out: Triton or PyTorch is not installed.", file=sys.stderr)
        return []
    lines = lines_of(sys.executable, Path(__file__).resolve().with_name("proton_loop.py"))
    return [[name, f"{float(cycles):.0f} cycles"] for name, cycles in lines]


def print_overhead(program: Path) -> None:
    figures: dict[tuple[str, str], dict[int, list[float]]] = {}
    for variant, recorder, kernel, *numbers in lines_of(program):
        figures.setdefault((variant, recorder), {})[int(kernel)] = [float(number) for number in numbers]
    plain = figures["plain", "none"]
    rows = [["plain", f"{plain[0][1]:.0f} cycles", *(duration(plain[k][1]) for k in sorted(plain)[1:])]]
    for name, key in ROWS.items():
        sampled_away = {0} if key[1] == "sampled" else set()  # a lone warp is either recorded or not
        measured = set(figures[key]) - sampled_away
        rows.append([name, *(cost(k, *figures[key][k][:2]) if k in measured else "" for k in sorted(plain))])
    print_table(["", *KERNELS], rows + proton_rows())
    full_chip = [kernels[1][1] for kernels in figures.values() if 1 in kernels]
    if (spread := max(full_chip) / min(full_chip)) > 1.1:
        print(f"\nThe GPU's clock moved: the plain full chip's time varied {spread:.1f} times, so that table is void.")

    spans = sass.spans(str(program)) if shutil.which("cuobjdump") else {}
    rows = []
    for variant in sass.VARIANTS:
        sizes = figures[variant, "none"]
        span = spans.get(variant)
        added = [str(span.usual_instructions), str(span.all_instructions)] if span else ["needs cuobjdump"] * 2
        local_bytes = max(numbers[3] for numbers in sizes.values())
        registers = [f"{sizes[k][2]:.0f} ({sizes[k][2] - plain[k][2]:+.0f})" for k in sorted(plain)[1:]]
        rows.append([variant, *added, f"{local_bytes:.0f}", *registers])
    print_table(["", "instructions a span", "with its rare path", "local bytes", "registers: loop", *KERNELS[2:]], rows)


def launch_rows(build: Path, program: Path) -> list[list[str]]:
    """A launch's time on the host differs from one process to the next, so several take turns."""
    alone: list[list[str]] = []
    recorded: list[list[str]] = []
    for _ in range(LAUNCH_PROCESSES):
        alone += lines_of(program, "launches")
        recorded += lines_of(build / "bin/warpclock", "record", "--", program, "launches")
    keys = {
        f"{name} launch, on the {side}": f"{kind}_launch_{side}_s"
        for name, kind in [("an instrumented", "marked"), ("another", "unmarked")]
        for side in ("host", "device")
    }
    keys["a launch between two events, after a wait"] = "idle_launch_s"
    rows = []
    for what, key in keys.items():
        before, after = (statistics.median(1e6 * float(s) for name, s in run if name == key) for run in (alone, recorded))
        rows.append([f"`record` adds to {what}", f"{after - before:.2f} µs, to {before:.2f}"])
    return rows


def print_host(build: Path, program: Path) -> None:
    drains = figures_of(program, "drains")
    copy_rate = float(drains["copy_bytes_per_s"])
    rows = [
        ["copy from the GPU to pinned memory", f"{copy_rate / 1e9:.1f} GB/s"],
        ["one small launch and its drain", f"{float(drains['small_drain_s']) * 1e6:.0f} µs"],
    ]
    for name, key in [("a file", "file_spans_per_s"), ("histograms alone", "histograms_spans_per_s")]:
        rate = float(drains[key])
        share = rate * RECORD_BYTES / copy_rate
        rows.append([f"sgemm's spans into {name}", f"{rate / 1e6:.0f} million/s, {share:.0%} of the copy rate"])
    rows.append(["sgemm's recording", f"{float(drains['bytes_per_span']):.2f} bytes a span"])
    rows += launch_rows(build, program)
    rows += lines_of(program.with_name("bench_live"))
    print_table(["host", ""], rows)


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    programs = build / "tools/bench/gpu"
    print(lines_of(programs / "bench_host")[0][1])
    print_overhead(programs / "bench_overhead")
    print_host(build, programs / "bench_host")
    if has_triton():
        script = Path(__file__).resolve().parents[1] / "triton/overhead.py"
        print("", *(line for (line,) in lines_of(sys.executable, "-B", script, build)), sep="\n")


if __name__ == "__main__":
    main()
