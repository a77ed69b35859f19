"""Launches a Triton kernel with neighbouring scopes many times, and pauses so that the recorder can read each launch."""
import time

import torch
import triton
import triton.language as tl
import warpclock.triton as wc


@triton.jit
def neighbours(data, steps):
    at = data + tl.program_id(0) * 64 + tl.arange(0, 64)
    for step in range(steps):
        with wc.scope("load", step):
            x = tl.load(at, volatile=True)
        with wc.scope("wait"):
            tl.debug_barrier()
        wc.begin("store")
        tl.store(at, x + 1)
        wc.end("store", step + 100)


counts = torch.zeros(3 * 64, dtype=torch.int32).cuda()
for launch in range(40):
    neighbours[3,](counts, 5, num_warps=2)
    assert counts.tolist() == [5 * (launch + 1)] * len(counts)
    time.sleep(0.05)
