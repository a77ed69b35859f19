"""tail.py WARPCLOCK: compares the recordings that tail.sh made. By design the kernel takes 7 short blocks' time for 4."""

import json
import subprocess
import sys


def diff(after, gate, status):
    """The mean's change for the kernel's time, its tail and its section."""
    command = [
        sys.argv[1],
        "diff",
        "first.wclk",
        after,
        "--fail-above",
        gate,
        "-f",
        "json",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != status:
        sys.exit(
            f"FAIL: {gate} on {after}: expected status {status}, got {done.returncode}\n{done.stderr}"
        )
    result = json.loads(done.stdout)
    rows = result["kernels"] + result["sections"]
    return {
        row["kind"]: change
        for row in rows
        for change in row["changes"]
        if change["statistic"] == "mean"
    }


for gate in ("time=5%", "mean=5%", "p50=5%"):
    diff("again.wclk", gate, 0)
    means = diff("last.wclk", gate, 1)
for kind, mean in means.items():
    print(f"{kind}: {mean['before']:,.0f} to {mean['after']:,.0f}")
time_ns, tail_ns = (
    means[kind]["after"] - means[kind]["before"] for kind in ("time", "tail")
)
if (
    not 0.4 < means["time"]["change"] < 0.9
    or abs(means["span"]["change"]) > 0.03
    or tail_ns < 0.6 * time_ns
):
    sys.exit(
        "FAIL: expected about 75% more time, most of it in the tail, and no change in the section"
    )
