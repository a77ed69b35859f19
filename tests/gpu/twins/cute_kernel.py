"""Prints the hash of what a CuTe DSL kernel computes."""
import hashlib

import cutlass
from cutlass import cute


@cute.kernel
def halves(values: cute.Pointer, count: cutlass.Int32):
    x = cute.make_tensor(values, cute.make_layout(256))
    i = cute.arch.block_idx()[0] * 128 + cute.arch.thread_idx()[0]
    for _ in cutlass.range(count, unroll=1):  # the loop
        x[i] = x[i] * 0.5 + 1.25
        cute.arch.barrier()  # the barrier


@cute.jit
def launch(values: cute.Pointer, count: cutlass.Int32):
    halves(values, count).launch(grid=(2, 1, 1), block=(128, 1, 1))


if __name__ == "__main__":
    import torch

    on_device = torch.arange(256.0).cuda()
    launch(cute.runtime.make_ptr(cutlass.Float32, on_device.data_ptr(), cutlass.AddressSpace.gmem), 10)
    print(hashlib.sha1(on_device.cpu().numpy().tobytes()).hexdigest())
