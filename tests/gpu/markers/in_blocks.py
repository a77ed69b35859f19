"""in_blocks.py MODULE: runs its kernels before, in, between and in another `with warpclock.record()`, and prints each hash."""
import importlib
import sys

import warpclock

run = importlib.import_module(sys.argv[1]).run
for path, auto in ("first.wclk", None), ("second.wclk", "waits"):
    print(run())
    with warpclock.record(path, auto=auto, arena_bytes=128 << 20):
        print(run())
