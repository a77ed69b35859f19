"""Measures how fast the Python package reads spans, and the memory that it takes. The input is synthetic.

python3 spans.py BENCH_REPORT_INPUT [--spans N] [--runs N]

Each run is a fresh process, so that its peak is its own. The file is in the page cache.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import warpclock


def stream(run: warpclock.Run) -> int:
    return sum(len(batch) for batch in run.span_batches())


def parquet(run: warpclock.Run) -> int:
    import pyarrow.parquet as pq

    return sum(pq.read_metadata(path).num_rows for path in run.to_parquet(run.paths[0].parent / "parquet"))


WORK: dict[str, Callable[[warpclock.Run], int]] = {
    "span_batches": stream,
    "spans": lambda run: len(run.spans()),
    "to_parquet": parquet,
}

# The call, the spans of each warp, and the share of --spans.
CASES = [
    ("span_batches", 100, 0.1),
    ("span_batches", 100, 1.0),
    ("span_batches", 1, 0.1),
    ("spans", 100, 0.2),
    ("spans", 1, 0.1),
    ("to_parquet", 100, 0.02),
    ("to_parquet", 100, 0.2),
]


def measure(call: str, recording: str) -> None:
    import pyarrow.parquet  # noqa: F401 (before the clocks start)

    wall, cpu = time.perf_counter(), time.process_time()
    rows = WORK[call](warpclock.load(recording))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(json.dumps([rows, rows / wall, rows / cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maker", help="the program bench_report_input")
    parser.add_argument("--spans", type=float, default=1e8, help="of the largest input")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print("| call | rows | spans a warp | million rows a second | in the slowest run | a CPU second | peak memory |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for call, spans_a_warp, share in CASES:
            warps = int(options.spans * share) // (spans_a_warp + 1)
            recording = Path(folder) / f"{warps}-{spans_a_warp}.wclk"
            if not recording.exists():
                shape = map(str, (warps, spans_a_warp, min(4, spans_a_warp), 0))
                subprocess.run([options.maker, "spans", recording, *shape], check=True, stdout=subprocess.DEVNULL)
            command = [sys.executable, __file__, "--measure", call, str(recording)]
            runs = [json.loads(subprocess.check_output(command)) for _ in range(options.runs)]
            rows, by_wall, by_cpu, peak = map(statistics.median, zip(*runs, strict=True))
            slowest = min(run[1] for run in runs)
            figures = f"{by_wall / 1e6:.1f} | {slowest / 1e6:.1f} | {by_cpu / 1e6:.1f} | {peak / 1e6:,.0f} MB"
            print(f"| `{call}` | {rows:,.0f} | {spans_a_warp} | {figures} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    else:
        main()
