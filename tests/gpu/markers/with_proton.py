"""A program of Proton's that knows nothing of warpclock. With an argument, Proton itself profiles it into that file."""
import hashlib
import sys

import triton
import triton.language as tl
import triton.profiler as proton
import triton.profiler.language as pl

BLOCKS, STEPS = 3, 5
pl.enable_semantic("triton")


@triton.jit
def scoped(data, steps):
    x = data + tl.program_id(0) * 64 + tl.arange(0, 64)
    pl.enter_scope("whole")
    for _ in range(steps):
        with pl.scope("step"):  # the step
            tl.store(x, tl.load(x) * 0.5 + 0.25)
    pl.exit_scope("whole")


if __name__ == "__main__":
    import torch

    x = torch.linspace(0, 0.5, BLOCKS * 64).cuda()
    if sys.argv[1:]:
        proton.start(sys.argv[1], backend="instrumentation")
    scoped[BLOCKS,](x, STEPS)
    if sys.argv[1:]:
        proton.finalize()
    print(hashlib.sha256(x.cpu().numpy()).hexdigest())
