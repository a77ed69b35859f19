"""Runs samples/python/torch_profile.py, merges its two files, and checks that each launch lies in its own kernel.

merged_sample.py WARPCLOCK SAMPLE PACKAGE_FOLDER
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

STEPS = 5
WARPS = 2048
SLACK_US = 0.1  # a warp's end and its launch's are placed apart


def main():
    warpclock, sample, package = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TORCH_EXTENSIONS_DIR": folder, "PYTHONPATH": package}
        status = subprocess.run(
            [sys.executable, "-B", sample], cwd=folder, env=environment, check=False
        ).returncode
        if status != 0:
            return status
        export = [warpclock, "export", "warpclock.wclk", "--format", "chrome", "--merge-with", "torch.json"]
        merged = json.loads(subprocess.check_output(export, cwd=folder))["traceEvents"]
        original = json.loads(Path(folder, "torch.json").read_text(encoding="utf-8"))["traceEvents"]

    assert merged[: len(original)] == original, "the original events changed"
    kernels = [event for event in original if event.get("cat") == "kernel" and "square" in event["name"]]
    assert len(kernels) == STEPS, f"the trace has {len(kernels)} calls of square"
    for launch, kernel in enumerate(sorted(kernels, key=lambda event: event["ts"])):
        loads = [e for e in merged[len(original) :] if e["name"] == "load" and e["args"]["launch"] == launch]
        assert len(loads) == WARPS, f"launch {launch} has {len(loads)} spans"
        for load in loads:
            assert (load["pid"], load["args"]["kernel_correlation"]) == (kernel["pid"], kernel["args"]["correlation"])
            assert kernel["ts"] - SLACK_US <= load["ts"] <= kernel["ts"] + kernel["dur"] - load["dur"] + SLACK_US, load
    steps = [event for event in merged[len(original) :] if event["name"] == "step"]
    assert len(steps) == STEPS, f"{len(steps)} host timers are in the trace"
    return 0


if __name__ == "__main__":
    sys.exit(main())
