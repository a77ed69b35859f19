"""Made-up recordings, and the command line to compare with. tests/cli/make_recording.c describes the scripts."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GEMM = ROOT / "samples/gemm.wclk"

# Values, a mixed one, a role, marks, a label, a grid of two dimensions and a timer.
VARIED = """
device 3 6 20 20 0
label fast
kernel 0 0 some_kernel<float>
section 0 10 load
section 1 11 ready
section 2 1 some_kernel<float>
section 1 12 done
grid 2 2 1
launch 0 0 4000 0 2 2
warp 0 0 0 0 producer
spans 0 100 300 7 5 400
spans 0 2100 900 -2 1 0
spans 1 3100 0 -1 1 0
spans 3 3200 0 -1 1 0
spans 2 0 4000 -1 1 0
warp 3 1 1 2
spans 0 100 500 -1 6 600
spans 2 0 8000 -1 1 0
kernel 0 0 (host)
section 5 0 step
track 2 77
times 4 1700000000000000123 2500 3 10000
"""


def make(script, name="in.wclk"):
    subprocess.run([os.environ["MAKE_RECORDING"], name], input=script.encode(), check=True)
    return Path(name)


def steady(rank=-1, cycles=400, launches=3, spans=10, dropped=0, kernel="work"):
    """Launches of two warps, each with that many spans of that length."""
    life = (spans + 1) * (cycles + 100)
    script = f"device {rank} 6 20 20 {dropped}\nkernel 0 0 {kernel}\nsection 0 10 step\nsection 2 1 {kernel}\n"
    for launch in range(launches):
        start = 2 * life * launch
        script += f"launch {launch} {start // 2} {(start + life) // 2} 0 2 2\n"
        for block in 0, 1:
            script += f"warp {block} 0 {block} 0\nspans 0 {start + 50} {cycles} -1 {spans} {cycles + 100}\n"
            script += f"spans 1 {start} {life} -1 1 0\n"
    return script


def cli(*arguments):
    return subprocess.run([os.environ["WARPCLOCK"], *map(str, arguments)], capture_output=True, text=True, check=True)


def cli_json(*arguments):
    return json.loads(cli(*arguments, "--format", "json").stdout)


def assert_is_csv_of(table, *arguments):
    """Column by column and cell by cell."""
    table.validate(full=True)
    names, *lines = csv.reader(io.StringIO(cli(*arguments, "--format", "csv").stdout))
    assert table.column_names == names
    assert len(table) == len(lines) > 0
    for row, line in zip(table.to_pylist(), lines, strict=True):
        for (name, value), text in zip(row.items(), line, strict=True):
            if value is None:
                assert text == "", name
            elif isinstance(value, float):
                assert abs(value - float(text)) <= 1e-9 * abs(value), name
            else:
                assert value == (text if isinstance(value, str) else int(text or 0)), name
                assert text or value is False or value == "", name
