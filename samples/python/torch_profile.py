"""Spans inside a trace of PyTorch's profiler. It needs the Python package.

python3 torch_profile.py
warpclock export warpclock.wclk --format chrome --merge-with torch.json -o both.json
"""

import sys

try:
    import torch
    import warpclock
except ImportError:
    print("This sample needs PyTorch, and warpclock's Python package.")
    sys.exit(77)

import torch_extension

STEPS = 5


def main() -> int:
    status = torch_extension.main()  # builds the operator and warms it up
    if status != 0:
        return status
    values = torch.ones(torch_extension.COUNT, dtype=torch.int64, device="cuda")
    activities = [torch.profiler.ProfilerActivity.CPU, torch.profiler.ProfilerActivity.CUDA]
    with warpclock.record("warpclock.wclk") as run, torch.profiler.profile(activities=activities) as profile:
        for _ in range(STEPS):
            with run.host_timer("step"):
                torch.ops.warpclock_sample.square_(values)
                values.neg_()
        torch.cuda.synchronize()
    profile.export_chrome_trace("torch.json")
    print("Wrote warpclock.wclk and torch.json.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
