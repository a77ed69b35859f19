"""A Triton kernel with markers inside torch.compile. As a program it prints a hash of what that computed."""
import hashlib

import torch
from in_triton import BLOCKS, STEPS, every_marker


@torch.compile(fullgraph=True)
def model(x):
    y = x * 0.5
    every_marker[BLOCKS,](y, STEPS, num_warps=2)
    return y


def run():
    torch.compiler.reset()
    return hashlib.sha256(model(torch.linspace(0, 1, BLOCKS * 64).cuda()).cpu().numpy()).hexdigest()


if __name__ == "__main__":
    print(run())
