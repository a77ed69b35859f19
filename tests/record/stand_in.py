"""stand_in.py STEP...: does in the folder of parts what a process with the agent in it would, with no CUDA.

part=FILE   holds the folder, and copies FILE as its part
count=N     says that the part should hold N launches
catch       makes the file `looked` at each SIGUSR1
touch=FILE  makes that file
await=FILE  waits until that file is there
kill        dies by SIGKILL
"""

import fcntl
import os
import signal
import struct
import sys
import time
from pathlib import Path

FOLDER = os.environ["WARPCLOCK_PARTS"]
STEM = f"{FOLDER}/{time.monotonic_ns():020}-{os.getpid()}"

for step in sys.argv[1:]:
    verb, _, operand = step.partition("=")
    if verb == "part":
        fcntl.flock(os.open(FOLDER, os.O_RDONLY), fcntl.LOCK_SH)
        Path(f"{STEM}.wclk").write_bytes(Path(operand).read_bytes())
    elif verb == "count":
        Path(f"{STEM}.count").write_bytes(struct.pack("=Q", int(operand)))
    elif verb == "catch":
        signal.signal(signal.SIGUSR1, lambda *_: Path("looked").touch())
    elif verb == "touch":
        Path(operand).touch()
    elif verb == "await":
        deadline = time.monotonic() + 60
        while not Path(operand).exists() and time.monotonic() < deadline:
            time.sleep(0.01)
    else:
        os.kill(os.getpid(), signal.SIGKILL)
