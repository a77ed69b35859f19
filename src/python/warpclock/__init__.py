"""Times marked sections inside CUDA kernels, and reads the results as Arrow tables."""

from ._errors import Error, RunWarning, Status
from ._layout import include_dir
from ._record import Recording, record
from ._run import Run, diff, load

__all__ = ["Error", "Recording", "Run", "RunWarning", "Status", "diff", "include_dir", "load", "record"]
