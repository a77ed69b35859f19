#!/usr/bin/env python3
"""Measures `warpclock report`, `merge` and `diff` on synthetic input. Needs no GPU, and 3 GB under TMPDIR."""

import argparse
import os
import pty
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

Arguments = Sequence[str | Path]

WARP_SPANS = 1000
BYTES_A_SPAN = 3
RANKS = 1024
KERNELS = 15_000
BLOCK_WARPS = 8
OPEN_FILES = 64


class Bench:
    def __init__(self, warpclock: str, generator: str, folder: str) -> None:
        self.warpclock, self.generator, self.folder = warpclock, generator, Path(folder)

    def make(
        self,
        kind: str,
        name: str,
        spans: int,
        warp_spans: int = WARP_SPANS,
        sections: int = 3,
        rank: int = 0,
    ) -> tuple[Path, float]:
        """Returns the file and the writer's CPU seconds."""
        path = self.folder / name
        numbers = map(str, (spans // warp_spans, warp_spans, sections, rank))
        return path, float(
            subprocess.check_output([self.generator, kind, path, *numbers]) or 0
        )

    def measure(
        self,
        label: str,
        arguments: Arguments,
        millions: float = 0,
        unit: str = "M spans/s",
    ) -> None:
        """Prints a row. A rate is per CPU second, which a busy machine changes least."""
        began = time.monotonic()
        with subprocess.Popen(
            [self.warpclock, *arguments], stdout=subprocess.DEVNULL
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"{label}: warpclock failed")
        cpu = usage.ru_utime + usage.ru_stime
        rate = f"{millions / cpu:7.0f} {unit}" if millions else ""
        peak = usage.ru_maxrss * 1024 / 1e6
        print(
            f"{label:58}{time.monotonic() - began:8.2f}{cpu:8.2f}{peak:9.0f}{rate}",
            flush=True,
        )

    def progress_updates(self, arguments: Arguments) -> int:
        ours, theirs = pty.openpty()
        subprocess.run(
            [self.warpclock, *arguments],
            stdout=subprocess.DEVNULL,
            stderr=theirs,
            check=True,
        )
        os.write(theirs, b"\n")  # so that there is something to read
        shown = os.read(ours, 1 << 16)
        os.close(ours)
        os.close(theirs)
        return shown.count(b"% of ")

    def self_time_unasked(self) -> None:
        """The largest recordings that get it, with long warps and with the shortest."""
        for spans, warp_spans in ((1_998_000, WARP_SPANS), (1_000_000, 1)):
            path, _ = self.make("spans", "small.wclk", spans, warp_spans)
            self.measure(
                f"{spans:,} spans, {warp_spans:,} a warp: report with self time",
                ["report", path],
            )

    def large(self, spans: int) -> None:
        path, _ = self.make("spans", "large.wclk", spans)
        self.measure(
            f"{spans:,} spans, {path.stat().st_size / 1e6:,.0f} MB: report",
            ["report", path],
        )
        for options in ("--sm 0-131", "--warp 0", "--by sm", "--outliers 10", "--self"):
            self.measure(
                f"  {options}", ["report", path, *options.split()], spans / 1e6
            )
        small = self.folder / "histograms.wclk"
        self.measure(
            "  merge --histograms-only",
            ["merge", path, "--histograms-only", "-o", small],
        )
        print(f"    that file has {small.stat().st_size:,} bytes")
        print(
            f"  --warp 0 on a terminal shows {self.progress_updates(['report', path, '--warp', '0'])} updates"
        )
        path.unlink()

    def binning(self, spans: int) -> None:
        path, seconds = self.make("histograms", "histograms.wclk", spans)
        print(
            f"one thread bins {spans / seconds / 1e6:.0f} M spans/s into a file of {path.stat().st_size:,} bytes"
        )

    def csv(self, rows: int) -> None:
        path, _ = self.make("csv", "spans.csv", rows)
        megabytes = path.stat().st_size / 1e6
        self.measure(
            f"CSV of {rows:,} rows, {megabytes:,.0f} MB: report",
            ["report", path],
            megabytes,
            "MB/s",
        )
        self.measure(
            "  --sm 0-131", ["report", path, "--sm", "0-131"], megabytes, "MB/s"
        )
        path.unlink()

    def ranks(self, sections: int) -> None:
        paths = [
            self.make("spans", f"{n}.wclk", 100_000, sections=sections, rank=n)[0]
            for n in range(RANKS)
        ]
        self.measure(
            f"{RANKS:,} ranks of 100,000 spans in {sections} sections: report",
            ["report", *paths],
        )
        for options in (
            "--by rank",
            "--by rank --format csv",
            "--by rank --format json",
        ):
            self.measure(f"  {options}", ["report", *paths, *options.split()])
        job = self.folder / "job.wclk"
        self.measure(
            "  merge --histograms-only",
            ["merge", *paths, "--histograms-only", "-o", job],
        )
        self.measure(
            f"  --by rank of that file, {job.stat().st_size / 1e6:.1f} MB",
            ["report", job, "--by", "rank"],
        )
        for path in paths:
            path.unlink()

    def kernels(self, launches: int, sections: int = 3) -> None:
        """Each launch is one block, whose warps pass each section four times."""
        paths = [self.folder / "before.wclk", self.folder / "after.wclk"]
        for seed, path in enumerate(paths):
            numbers = map(
                str,
                (
                    KERNELS * launches * BLOCK_WARPS,
                    4 * sections,
                    sections,
                    seed,
                    KERNELS,
                ),
            )
            subprocess.run(
                [self.generator, "spans", path, *numbers],
                stdout=subprocess.DEVNULL,
                check=True,
            )
        self.measure(
            f"{KERNELS:,} kernels of {sections} sections, {launches} launches each: diff",
            ["diff", *paths],
        )
        self.measure("  --format json", ["diff", *paths, "--format", "json"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpclock")
    parser.add_argument("generator", help="bench_report_input")
    parser.add_argument(
        "--spans", type=int, default=10**9, help="in the largest recording"
    )
    given = parser.parse_args()
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES)
    )  # far fewer than there are ranks
    with tempfile.TemporaryDirectory(prefix="warpclock-bench-") as folder:
        needed_bytes = max(given.spans, 2 * 10**8) * BYTES_A_SPAN
        if shutil.disk_usage(folder).free < needed_bytes:
            sys.exit(
                f"{folder} needs {needed_bytes / 1e9:.0f} GB free. Set TMPDIR, or lower --spans."
            )
        bench = Bench(given.warpclock, given.generator, folder)
        print(f"{'synthetic input':58}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
        bench.self_time_unasked()
        for spans in (given.spans // 10, given.spans):
            bench.large(spans)
        bench.csv(10**7)
        bench.ranks(sections=20)
        for launches in (3, 20):
            bench.kernels(launches)
        bench.binning(given.spans // 10)


if __name__ == "__main__":
    main()
