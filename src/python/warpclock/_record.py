"""Recording in this process."""

from __future__ import annotations

import contextlib
import ctypes
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

from . import _frameworks
from ._block import Block
from ._errors import Error, RunWarning, Status, encoded
from ._reader import Reader
from ._recorder import HISTOGRAMS_ONLY, Options, unsigned
from ._run import PathLike, Run

if TYPE_CHECKING:
    from typing_extensions import Self


def _pointer(what: str, address: object, given: object) -> ctypes.c_void_p:
    if not isinstance(address, int) or isinstance(address, bool):
        raise Error(f"{given!r} is not {what}")
    return ctypes.c_void_p(unsigned("a handle", address, 64))


def _stream_handle(stream: Any) -> ctypes.c_void_p:
    if hasattr(stream, "__cuda_stream__"):
        address = stream.__cuda_stream__()[1]
    else:
        address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    return _pointer("a stream of PyTorch or CuPy, or a cudaStream_t as an int", address, stream)


def _as_warning(failure: Error | RunWarning) -> RunWarning:
    if isinstance(failure, RunWarning):
        return failure
    return RunWarning(str(failure), "fault" if failure.status == Status.FAULT else "")


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # not at the exit of a forked child
        shutil.rmtree(folder, ignore_errors=True)


def _move_older(path: Path) -> None:
    """As `warpclock record` does, so that no ending leaves a stale recording. An empty file is not worth a FILE.old."""
    try:
        if path.is_file() and path.stat().st_size > 0:
            path.replace(f"{path}.old")
    except OSError as error:
        raise Error(f"cannot move the older {path} to {path}.old: {error.strerror}", Status.IO) from None


class Recording(Run):
    """What `record` gives. It records inside its `with` block, and is a Run after it."""

    def __init__(self, path: PathLike | None, options: Options, block: Block) -> None:
        super().__init__()
        self._path = None if path is None else Path(path).resolve()
        self._options = options
        self._block = block
        self._recorder = block.recorder
        self._folder: Path | None = None

    def __enter__(self) -> Self:
        if self._folder:
            raise Error("a run is recorded once. Call warpclock.record() again")
        folder = self._make_folder()
        name = self._path.name if self._path else "run.wclk"
        try:
            self._block.open(f"{str(folder).replace('%', '%%')}/{name}", self._options)
            _frameworks.introduce(self._block)
            self._block.start()
            if self._path:
                _move_older(self._path.with_name(self._recorder.file_name()))
        except BaseException:
            with contextlib.suppress(Error):
                self._block.close()  # Ctrl-C comes once the call has returned
            _frameworks.update()
            _remove(folder, os.getpid())
            raise
        self._folder = folder
        return self

    def __exit__(self, kind: object, raised: BaseException | None, traceback: TracebackType | None) -> None:
        with self._yielding_to(raised):
            self.close()

    def _make_folder(self) -> Path:
        """One of its own shows whether the library has written a file."""
        if self._path and self._path.exists() and not self._path.is_file():
            raise Error(f"{self._path} is a folder or a device. Name a file for the recording", Status.IO)
        try:
            return Path(tempfile.mkdtemp(prefix="warpclock-", dir=self._path.parent if self._path else None))
        except OSError as error:
            where = self._path or "a temporary file"
            raise Error(f"{where}: cannot write the recording: {error.strerror}", Status.IO) from None

    @contextlib.contextmanager
    def _yielding_to(self, raised: BaseException | None) -> Iterator[None]:
        """The block's own exception goes on. What fails or is warned of after it is only listed."""
        try:
            yield
        except (Error, RunWarning) as failure:
            if raised is None:
                raise
            self._warnings.setdefault(str(failure), _as_warning(failure))

    def close(self) -> None:
        """Waits for the GPU and completes the file. Needed only where the block has ended inside a graph's capture."""
        if not self._folder or not self._recorder.is_open:
            return
        try:
            self._block.close()
        finally:
            if not self._recorder.is_open:
                _frameworks.update()
                self._keep(self._folder)
                self._warn(list(self._block.warnings.values()))

    def _keep(self, folder: Path) -> None:
        files = list(folder.iterdir())
        if self._path:
            try:
                files = [file.replace(self._path.parent / file.name) for file in files]
            except OSError as error:
                raise Error(f"the recording stays in {folder}: {error}", Status.IO) from None
        if self._path or not files:
            folder.rmdir()
        else:
            weakref.finalize(self, _remove, folder, os.getpid())
        if files:
            self._open(files)

    def _opened(self) -> Reader:
        if not self._reader:
            raise Error("this run can be read after its `with` block, if that recorded something", Status.EMPTY)
        return self._reader

    def attach(self, module: int) -> None:
        """Records a marked CUmodule too, such as one of cuda-python's. Call it in each block, before the launches."""
        self._recorder.call("wclk_recorder_attach_module", _pointer("a CUmodule as an int", module, module))

    @contextlib.contextmanager
    def _timer(self, kind: str, *arguments: object) -> Iterator[None]:
        self._recorder.call(f"wclk_{kind}_begin", *arguments)
        raised = None
        try:
            yield
        except BaseException as error:
            raised = error
            raise
        finally:
            with self._yielding_to(raised):
                self._recorder.call_if_open(f"wclk_{kind}_end", *arguments)

    def host_timer(self, name: str) -> contextlib.AbstractContextManager[None]:
        """Times a block on this thread. It does not wait for the GPU."""
        return self._timer("host", encoded(name))

    def stream_timer(self, name: str, stream: object) -> contextlib.AbstractContextManager[None]:
        """Times the work that a block puts on a stream of PyTorch or CuPy, or on a cudaStream_t. It does not wait."""
        return self._timer("stream", _stream_handle(stream), encoded(name))


def record(
    path: PathLike | None = None,
    *,
    auto: str | Iterable[str] | None = None,
    lines: str | Iterable[str] = (),
    arena_bytes: int = 0,
    sample_one_in: int = 0,
    warp_mask: int = 0,
    histograms_only: bool = False,
) -> Recording:
    """Records the current GPU inside a `with` block. With no path, the file lasts as long as the run.

    `auto` and `lines` add markers to kernels that have none, as `warpclock record --auto` and `--lines` do. The
    other options are those of <warpclock/warpclock.h>, and 0 is each one's default.
    """
    options = Options(
        arena_bytes=unsigned("arena_bytes", arena_bytes, 64),
        sample_one_in=unsigned("sample_one_in", sample_one_in, 32),
        warp_mask=unsigned("warp_mask", warp_mask, 32),
        flags=HISTOGRAMS_ONLY if histograms_only else 0,
    )
    added = auto if auto is None or isinstance(auto, str) else ",".join(auto)
    return Recording(path, options, Block(added, [lines] if isinstance(lines, str) else list(lines)))
