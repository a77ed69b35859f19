"""Numba kernels with markers. As a program it runs them, and prints a hash of what they computed."""
import hashlib

import numpy

numpy.row_stack = numpy.vstack  # numba-cuda 0.30 needs it, and NumPy 2.5 has dropped it

import warpclock.numba as wc
from numba import cuda
from warpclock.numba import scope

BLOCKS, THREADS, STEPS = 3, 64, 5


@cuda.jit("float32(float32)", device=True)
def squared(x):
    with scope("helper"):  # the helper's scope
        return x * x


@cuda.jit(cache=True)
def every_marker(x, steps):
    i = cuda.grid(1)
    if cuda.threadIdx.x < 32:
        wc.role("first")
    else:
        wc.role("second")
    wc.begin("whole", cuda.blockIdx.x)
    for step in range(steps):
        with wc.scope("step", value=step):  # the step
            x[i] = squared(x[i]) + numpy.float32(0.25)
            with wc.scope("step"):  # the inner step
                cuda.syncthreads()
    wc.mark("done", -1)
    wc.end("whole")


@cuda.jit("void(float32[::1], int64)", lto=False)
def leaves_early(x, steps):
    i = cuda.grid(1)
    for step in range(steps):
        with wc.scope("pass"):
            if step == 1:
                continue
            if step == 3:
                break
            x[i] += step
    if cuda.blockIdx.x == 0:
        wc.begin("first block")
    x[i] *= 3
    wc.end("first block", 7)
    with wc.scope("last"):
        if cuda.blockIdx.x == 1:
            return
        x[i] += 1
    wc.begin("never ended")


def run():
    x = cuda.to_device(numpy.linspace(0, 0.5, BLOCKS * THREADS, dtype=numpy.float32))
    every_marker[BLOCKS, THREADS](x, STEPS)
    leaves_early[BLOCKS, THREADS](x, STEPS)
    return hashlib.sha256(x.copy_to_host()).hexdigest()


if __name__ == "__main__":
    print(run())
