"""What with_triton.py launches. Each pass of a loop adds 1."""

import triton
import triton.language as tl


@triton.jit(do_not_specialize=["passes"])
def repeat(values, passes):
    at = values + tl.program_id(0) * 32 + tl.arange(0, 32)
    for _ in range(passes):
        tl.atomic_add(at, 1, sem="relaxed")


@triton.autotune([triton.Config({"STEP": 1}, num_warps=1, num_stages=n) for n in (1, 2)], [], restore_value=["values"])
@triton.jit
def tuned(values, STEP: tl.constexpr):
    tl.atomic_add(values + tl.program_id(0) * 32 + tl.arange(0, 32), STEP, sem="relaxed")
