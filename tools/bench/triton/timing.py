"""timing.py FOLDER, under `warpclock record`: times each kernel in each variant, and leaves times.json and the cubins."""

from __future__ import annotations

import functools
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kernels
import torch
import triton
import triton.profiler as proton
import triton.profiler.language as pl
from triton.runtime._allocation import set_profile_allocator

VARIANTS = ("plain", "lifetime", "scopes", "proton")
WARMING_ROUNDS = 3
ROUNDS = 15
LEADING_LAUNCHES = 6
TIMED_LAUNCHES = 4
PAUSE_S = 0.01


def compiled(source: Any, variant: str, arguments: tuple[object, ...], folder: Path) -> Any:
    """Proton's session is needed only to compile. At a launch it would add a copy and a wait, which are not timed here."""
    name = f"{source.__name__}_{variant}"
    if variant == "proton":
        proton.start(str(folder / name), backend="instrumentation")
    kernel = triton.jit(source, repr=lambda _: name).warmup(
        *arguments, variant, grid=(1,), num_warps=kernels.WARPS, num_stages=3
    )
    if variant == "proton":
        proton.finalize()
    (folder / f"{name}.cubin").write_bytes(kernel.asm["cubin"])
    return kernel


def microseconds(launch: Callable[[], object], plain: Callable[[], object]) -> float:
    """The pause lets the drain finish. The launches that follow it steady the clock, and let the host get ahead."""
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    time.sleep(PAUSE_S)
    for _ in range(LEADING_LAUNCHES):
        plain()
    launch()
    start.record()
    for _ in range(TIMED_LAUNCHES):
        launch()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) * 1000 / TIMED_LAUNCHES


def main() -> None:
    folder = Path(sys.argv[1])
    pl.enable_semantic("triton")
    size = kernels.SIZE.value
    a, b, out = (torch.randn(size, size, dtype=torch.float16, device="cuda") for _ in range(3))
    scratch = torch.empty(1 << 28, dtype=torch.uint8, device="cuda")
    launches = {}
    for source, (blocks, _) in kernels.LAUNCHES.items():
        for variant in VARIANTS:
            kernel = compiled(source, variant, (a, b, out, size), folder)
            launches[kernel.name] = functools.partial(kernel[blocks, 1, 1], a, b, out, size, None)
        launches[f"{source.__name__}_again"] = launches[f"{source.__name__}_plain"]
    triton.set_allocator(lambda *_: scratch[: 1 << 20])
    set_profile_allocator(lambda *_: scratch[1 << 20 :])
    rounds = [
        {name: microseconds(launch, launches[f"{name.rpartition('_')[0]}_plain"]) for name, launch in launches.items()}
        for _ in range(WARMING_ROUNDS + ROUNDS)
    ]
    medians = {name: statistics.median(times[name] for times in rounds[WARMING_ROUNDS:]) for name in launches}
    (folder / "times.json").write_text(json.dumps(medians))


if __name__ == "__main__":
    main()
