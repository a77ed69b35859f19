"""Triton kernels for the rewriter's tests. As a program it compiles them with no GPU:

    triton_kernels.py ARCHITECTURE FOLDER    leaves NAME.ptx and NAME.cubin for each
"""
import pathlib
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def row_sums(x, out, columns):
    row = x + tl.program_id(0) * columns
    total = tl.zeros((512,), tl.float32)
    for start in range(0, columns, 512):  # the loop of row_sums
        total += tl.load(row + start + tl.arange(0, 512))
    scaled = tl.sin(total)  # reads a table in global memory
    result = tl.sum(scaled)  # the reduction
    tl.store(out + tl.program_id(0), result)


@triton.jit
def matmul(a, b, c, size):
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    columns = tl.program_id(1) * 64 + tl.arange(0, 64)
    depth = tl.arange(0, 32)
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, size, 32):  # the loop of matmul
        left = tl.load(a + rows[:, None] * size + (k + depth)[None, :])
        right = tl.load(b + (k + depth)[:, None] * size + columns[None, :])
        total = tl.dot(left, right, total)  # the product
    tl.store(c + rows[:, None] * size + columns[None, :], total.to(tl.float16))


@triton.jit
def tma_matmul(a, b, c, size, SPECIALIZE: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [size, size], [size, 1], [128, 64])
    right = tl.make_tensor_descriptor(b, [size, size], [size, 1], [64, 128])
    out = tl.make_tensor_descriptor(c, [size, size], [size, 1], [128, 128])
    row, column = tl.program_id(0) * 128, tl.program_id(1) * 128
    total = tl.zeros((128, 128), tl.float32)
    for k in tl.range(0, size, 64, warp_specialize=SPECIALIZE):  # the loop of tma_matmul
        total = tl.dot(left.load([row, k]), right.load([k, column]), total)
    out.store([row, column], total.to(tl.float16))


def compile_all(architecture, folder):
    halves = ["*fp16"] * 3 + ["i32"]
    kernels = [(row_sums, ["*fp32", "*fp32", "i32"], {}), (matmul, halves, {})]
    if architecture >= 90:
        kernels.append((tma_matmul, [*halves, "constexpr"], {"SPECIALIZE": architecture == 100}))
    for kernel, types, constants in kernels:
        aligned = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types) if kind != "constexpr"}
        source = triton.compiler.ASTSource(kernel, dict(zip(kernel.arg_names, types)), constants, aligned)
        made = triton.compile(source, GPUTarget("cuda", architecture, 32))
        (folder / f"{kernel.__name__}.ptx").write_text(made.asm["ptx"])
        (folder / f"{kernel.__name__}.cubin").write_bytes(made.asm["cubin"])


if __name__ == "__main__":
    compile_all(int(sys.argv[1]), pathlib.Path(sys.argv[2]))
