"""Where the package keeps its native parts: it is an installed tree, with bin, include and lib."""

from pathlib import Path

PREFIX = Path(__file__).absolute().parent
COMMAND = PREFIX / "bin/warpclock"
ARROW_LIBRARY = PREFIX / "lib/libwarpclock-arrow.so.0"
AGENT_LIBRARY = PREFIX / "lib/warpclock/libwarpclock-agent.so"
RECORDER_LIBRARY = PREFIX / "lib/libwarpclock.so.0"


def include_dir() -> str:
    """The folder that holds <warpclock/device.cuh>, for `nvcc -I`, `load_inline` and CuPy's options."""
    return str(PREFIX / "include")
