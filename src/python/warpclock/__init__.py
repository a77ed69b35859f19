"""Times marked sections inside CUDA kernels, and reads the results as Arrow tables."""

from typing import TYPE_CHECKING

from ._errors import Error, RunWarning, Status
from ._layout import include_dir
from ._record import Recording, record
from ._run import Run, diff, load

__all__ = ["Error", "Recording", "Run", "RunWarning", "Status", "diff", "include_dir", "load", "record"]

__version__: str


def _attribute(name: str) -> str:
    """The version is read only if it is asked for, since that takes longer than this import."""
    if name == "__version__":
        from importlib import metadata

        return next((found.version for found in metadata.distributions(name=__name__)), "unknown")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if not TYPE_CHECKING:  # which would take any name for valid
    __getattr__ = _attribute
