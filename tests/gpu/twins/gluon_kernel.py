"""Prints the hash of what a Gluon kernel computes."""
import hashlib

import torch
from triton.experimental import gluon
from triton.experimental.gluon import language as gl


@gluon.jit
def decays(x, out, rows):
    columns = gl.arange(0, 128, layout=gl.BlockedLayout([1], [32], [4], [0]))
    total = gl.load(x + columns)
    for row in range(1, rows):  # the loop
        total = gl.exp(-total) + gl.load(x + row * 128 + columns)
        gl.thread_barrier()
    gl.store(out + gl.program_id(0) * 128 + columns, total)


torch.manual_seed(1)
result = torch.empty(2, 128, device="cuda")
decays[(2,)](torch.rand(11, 128).cuda(), result, 11)
print(hashlib.sha1(result.cpu().numpy().tobytes()).hexdigest())
