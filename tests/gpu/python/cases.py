"""What the files of cases share. `FILE CASE EXTENSION` runs one, since each depends on what its process did before."""

import collections
import contextlib
import ctypes
import fcntl
import importlib.util
import os
import sys

WARPS = 64


def load_extension():
    extension = ctypes.CDLL(sys.argv[2])
    extension.launch_increment.argtypes = ctypes.c_void_p, ctypes.c_uint, ctypes.c_void_p
    extension.launch_repeat.argtypes = ctypes.c_void_p, ctypes.c_uint, ctypes.c_int
    return extension


@contextlib.contextmanager
def gpu_lock():
    """Long kernels would pre-empt those of other tests, which take turns by this file."""
    with open(os.environ["GPU_LOCK"], "ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def profiler():
    import torch

    return torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA])


def launches_in(profile, name):
    return sum(name in event.name for event in profile.events())


def expect(run, wanted):
    """Counts by the first word of each section's name. A kernel that `auto` leaves alone has none."""
    counts = collections.Counter()
    for row in run.sections().to_pylist():
        counts[row["section"].split()[0]] += row["count"]
    print(dict(counts), [str(warning) for warning in run.warnings], flush=True)
    assert counts == wanted, wanted


def run_case(cases, *needed):
    missing = [name for name in ("pyarrow", *needed) if not importlib.util.find_spec(name)]
    if missing:
        print(f"SKIP: {sys.executable} lacks {' and '.join(missing)}")
        sys.exit(77)
    cases[sys.argv[1]]()
