"""Apart from triton_kernels.py, since this import changes how Triton compiles within a block."""

import triton
import triton.language as tl
import warpclock.triton as wc


@triton.jit(do_not_specialize=["passes"])
def repeat(values, passes):
    at = values + tl.program_id(0) * 32 + tl.arange(0, 32)
    for _ in range(passes):
        with wc.scope("pass"):
            tl.atomic_add(at, 1, sem="relaxed")
