"""Scripts for make_snapshots.c. Times are in nanoseconds before the snapshot's instant."""

SNAPSHOT, OPEN, RECENT = 7, 8, 9
NOW = 1_790_000_000_000_000_000  # too large for a double to hold to the nanosecond, as globaltimer is
ALL = 0xFFFFFFFF
LINES = {"main loop": 80, "wait full": 88, "multiply": 91, "barrier": 95}


def command(*fields):
    return "\t".join(str(field).replace("\n", "\r") for field in fields) + "\n"


def device(rank=-1, tick_ns=32):
    return command("device", rank, tick_ns)


def snapshot(cause="timeout", left_out=0, at=NOW):
    return command("batch", "(snapshot)", -1, -1, -1, "") + command("span", SNAPSHOT, cause, 0, at, 0, left_out)


def inside(name, ns, lanes=ALL):
    return command("span", OPEN, name, LINES.get(name, 1), NOW - ns, ns * 1000, lanes)


def ended(name, ago, ns=0, value=-1):
    return command("span", RECENT, name, LINES.get(name, 1), NOW - ago - ns, ns * 1000, value)


def warp(block, index, *spans, alive=ALL, role="", kernel="pipeline"):
    track = command("batch", kernel, block, index, block % 132, role)
    return track + "".join(spans) + inside("(warp lifetime)", 5_000_000_000, alive)


def plain_warp(block, index, *spans):
    """One of a kernel that was built without -DWCLK_FLIGHT."""
    return warp(block, index, *spans, alive=-1)


def crowd(name, times, first_block=100):
    """A warp in `name` for each of the times, eight to a block."""
    return "".join(warp(first_block + n // 8, n % 8, inside(name, ns)) for n, ns in enumerate(times))


def lost_arrival():
    loop = inside("main loop", 4_950_000_000)
    stuck = [
        ended("wait full", 4_900_001_300, 210, 40),
        ended("multiply", 4_900_000_100, 1150),
        inside("wait full", 4_900_000_000),
    ]
    script = device() + snapshot()
    for n in range(1056):
        spans = stuck if n == 17 * 8 + 3 else [inside("barrier", 4_899_990_000 - n)]
        script += warp(n // 8, n % 8, *spans, loop, role="consumer")
    return script
