"""Triton and Gluon kernels with markers. As a program it runs them, and prints a hash of what they computed."""
import hashlib

import triton
import triton.language as tl
import warpclock.triton as wc
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from warpclock.triton import scope

BLOCKS, STEPS = 3, 5
SIZE, PROGRAMS = tl.constexpr(512), tl.constexpr(4)


@triton.jit
def squared(x):
    with scope("helper"):  # the helper's scope
        square = x * x
    return square


@triton.jit
def every_marker(data, steps):
    x = data + tl.program_id(0) * 64 + tl.arange(0, 64)
    wc.role("first")
    wc.begin("whole", tl.program_id(0))
    for step in range(steps):
        with wc.scope("step", value=step):  # the step
            tl.store(x, squared(tl.load(x)) + 0.25)
            with wc.scope("step"):  # the inner step
                tl.debug_barrier()
    wc.mark("done", -1)
    wc.end("whole")


@gluon.jit
def partition(data, steps, name: gl.constexpr, warps: gl.constexpr):
    wc.role(name)
    x = data + gl.program_id(0) * 32 + gl.arange(0, 32, gl.BlockedLayout([1], [32], [warps], [0]))
    for step in range(steps):
        with wc.scope(name, step):
            gl.store(x, gl.load(x) * 0.5 + 1)


@gluon.jit
def specialized(data, steps):
    gl.warp_specialize([(partition, (data, steps, "default", 4)), (partition, (data + 96, steps, "worker", 1))], [1], [24])


@triton.jit
def tiles(a, b, c, depth, FLATTEN: tl.constexpr, SPECIALIZE: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [SIZE, SIZE], [SIZE, 1], [128, 64])
    right = tl.make_tensor_descriptor(b, [SIZE, SIZE], [SIZE, 1], [128, 64])
    out = tl.make_tensor_descriptor(c, [SIZE, SIZE], [SIZE, 1], [128, 128])
    for tile in tl.range(tl.program_id(0), 16, PROGRAMS, flatten=FLATTEN, warp_specialize=SPECIALIZE):
        wc.begin("tile", tile)  # the tile
        row, column, total = tile // 4 * 128, tile % 4 * 128, tl.zeros((128, 128), tl.float32)
        for k in range(0, depth, 64):
            x, y = left.load([row, k]), right.load([column, k])
            wc.mark("loaded")  # the mark
            with wc.scope("dot"):  # the product
                total = tl.dot(x, y.T, total)
        out.store([row, column], total.to(tl.float16))
        wc.end("tile")


LOOPS = {"pipelined": (False, False), "flattened": (True, False), "shared_out": (False, True)}


def run(has_loops=False):
    import torch

    torch.manual_seed(1)
    x = torch.linspace(0, 0.5, BLOCKS * 64).cuda()
    every_marker[BLOCKS,](x, STEPS, num_warps=2)
    results = [x]
    if has_loops and torch.cuda.get_device_capability()[0] == 9:
        specialized[BLOCKS,](x, STEPS)
        triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
        a, b = torch.randn(2, SIZE.value, SIZE.value).half().cuda()
        for name, switches in LOOPS.items():
            results.append(torch.empty_like(a))
            triton.jit(tiles.fn, repr=lambda _, name=name: name)[PROGRAMS.value,](a, b, results[-1], SIZE.value, *switches)
    return hashlib.sha256(b"".join(result.cpu().numpy().tobytes() for result in results)).hexdigest()


if __name__ == "__main__":
    print(run(has_loops=True))
