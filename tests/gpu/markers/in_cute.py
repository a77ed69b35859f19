"""A kernel in CuTe DSL with markers. As a program it runs it, and prints a hash of what it computed."""
import hashlib

import cutlass
import warpclock.cute as wc
from cutlass import cute

BLOCKS, THREADS, STEPS = 3, 64, 5


@cute.jit
def squared(x):
    with wc.scope("helper"):  # the helper's scope
        square = x * x
    return square


@cute.kernel
def every_marker(data: cute.Pointer, steps: cutlass.Int32):
    thread, block = cute.arch.thread_idx()[0], cute.arch.block_idx()[0]
    x, i = cute.make_tensor(data, BLOCKS * THREADS), block * THREADS + thread
    if thread < 32:
        wc.role("first")
    else:
        wc.role("second")
    wc.begin("whole", block)
    for step in range(steps):
        with wc.scope("step", value=step):  # the step
            x[i] = squared(x[i]) + 0.25
            with wc.scope("step"):  # the inner step
                cute.arch.sync_threads()
    wc.mark("done", -1)
    wc.end("whole")


@cute.jit
def launch(data: cute.Pointer, steps: cutlass.Int32):
    every_marker(data, steps).launch(grid=(BLOCKS, 1, 1), block=(THREADS, 1, 1))


def pointer(address):
    return cute.runtime.make_ptr(cutlass.Float32, address, cutlass.AddressSpace.gmem)


def run():
    import torch

    x = torch.linspace(0, 0.5, BLOCKS * THREADS).cuda()
    launch(pointer(x.data_ptr()), cutlass.Int32(STEPS))
    return hashlib.sha256(x.cpu().numpy()).hexdigest()


if __name__ == "__main__":
    print(run())
