"""`warpclock.record` beside numba-cuda. See cases.py."""

import gc

from cases import WARPS, expect, run_case


def markers_record_in_each_block():
    import numpy

    numpy.row_stack = numpy.vstack  # numba-cuda 0.30 needs it, and NumPy 2.5 has dropped it
    import warpclock
    import warpclock.numba as wc
    from numba import cuda

    @cuda.jit
    def repeat(values, passes):
        for _ in range(passes):
            with wc.scope("pass"):
                values[cuda.grid(1)] += 1

    values = cuda.to_device(numpy.zeros(WARPS * 32, dtype=numpy.int32))
    for passes in 2, 3:
        repeat[WARPS, 32](values, 1)
        with warpclock.record() as run:
            repeat[WARPS, 32](values, passes)
        expect(run, {"pass": passes * WARPS})
        gc.freeze()  # the second block has to find it all the same
    assert set(values.copy_to_host()) == {7}


run_case(globals(), "numba_cuda")
