"""Prints the hash of what a Numba kernel computes."""
import hashlib
import math

import numpy
from numba import cuda

numpy.row_stack = numpy.vstack  # numba-cuda 0.30 needs it, and NumPy 2.5 has dropped it


@cuda.jit
def neighbours(x, shared):
    shared[cuda.threadIdx.x] = x
    cuda.syncthreads()
    found = shared[(cuda.threadIdx.x + 32) % 128]
    cuda.syncthreads()
    return found


@cuda.jit(cache=True)
def mixes(values, limit):
    shared = cuda.shared.array(128, numpy.float32)
    x = values[cuda.grid(1)]
    step = 1
    while step < limit:  # the loop
        x = math.sqrt(neighbours(x, shared) + x)
        step *= 2  # so that the loop cannot be unrolled
    values[cuda.grid(1)] = x


on_device = cuda.to_device(numpy.arange(256, dtype=numpy.float32))
mixes[2, 128](on_device, 1024)
print(hashlib.sha1(on_device.copy_to_host().tobytes()).hexdigest())
