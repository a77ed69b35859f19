"""pallas_kernel.py triton|mosaic: prints the hash of what a Pallas kernel computes, with that backend."""
import hashlib
import sys

import jax
import numpy
from jax.experimental import pallas


def decays(x, limit, out):
    """The row doubles, so that the loop cannot be unrolled."""
    end = limit[0]

    def step(state):
        row, total = state
        return 2 * row, jax.numpy.exp(-total) + x[row]

    out[...] = jax.lax.while_loop(lambda state: state[0] < end, step, (1, x[0]))[1]


shape = jax.ShapeDtypeStruct((128,), numpy.float32)
if sys.argv[1] == "triton":
    from jax.experimental.pallas import triton

    kernel = pallas.pallas_call(decays, shape, name="decays", compiler_params=triton.CompilerParams(num_warps=4))
else:
    from jax.experimental.pallas import mosaic_gpu

    kernel = mosaic_gpu.kernel(decays, out_type=shape)
values = numpy.random.default_rng(1).random((128, 128), numpy.float32)
print(hashlib.sha1(numpy.asarray(jax.jit(kernel)(values, numpy.int32([128]))).tobytes()).hexdigest())
