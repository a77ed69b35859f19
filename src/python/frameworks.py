"""What `record --auto` asks of each framework that no environment variable can, done as the program imports it.

`record` has named caches under WARPCLOCK_CACHES, so that what an autotuner chooses by timing twins stays out of the usual
ones. What those have chosen is brought over, so that the kernels recorded are the ones that the program usually runs.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import getpass
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from _warpclock_markers.imports import when_imported

_CACHES = Path(os.path.abspath(os.environ["WARPCLOCK_CACHES"]))


def _warn(message: str) -> None:
    print(f"warpclock: warning: {message}.", file=sys.stderr)


def _is_own(path: str) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(_CACHES)


def _take_over(variable: str, name: str) -> str | None:
    """Gives the usual cache, if one was named. The program may have named it since it started."""
    named = os.environ.get(variable)
    os.environ[variable] = str(_CACHES / name)
    return os.environ.get(f"WARPCLOCK_USUAL_{variable}") if named is None or _is_own(named) else named


def _bring_over(usual: Path, own: Path, patterns: Iterable[str], bring: Callable[[Path, Path], object]) -> None:
    """Other processes may be doing the same, and reading the files."""
    for pattern in patterns:
        for target in own.glob(pattern):
            if not target.exists():  # a link into a cache that has been cleared
                with contextlib.suppress(OSError):
                    target.unlink()
        for source in usual.glob(pattern):
            target = own / source.relative_to(usual)
            with contextlib.suppress(OSError):
                if not target.exists() or target.stat().st_mtime_ns != source.stat().st_mtime_ns:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    staged = own / f"staged.{os.getpid()}"
                    bring(source.absolute(), staged)
                    staged.replace(target)


def _default_inductor_cache() -> str:
    return os.path.join(tempfile.gettempdir(), "torchinductor_" + re.sub(r'[\\/:*?"<>|]', "_", getpass.getuser()))


def _check_inductor_cache() -> None:
    named = os.environ.get("TORCHINDUCTOR_CACHE_DIR")
    if named and not _is_own(named):
        _warn(f"the program moved Inductor's cache to {named!r}, whose graphs may hold what was chosen by timing twins")


def _prepare_inductor() -> None:
    """Compiled graphs are large, and never written again, so a link will do."""
    usual = Path(_take_over("TORCHINDUCTOR_CACHE_DIR", "inductor") or _default_inductor_cache())
    _bring_over(usual, _CACHES / "inductor", ["*/*.best_config", "cache/*"], shutil.copy2)
    _bring_over(usual, _CACHES / "inductor", ["fxgraph/*/*/*", "aotautograd/*/*"], os.symlink)
    atexit.register(_check_inductor_cache)


def _guard_inductor() -> None:
    """A graph that was brought over still saves its autotuners' choices where it came from."""
    backend = sys.modules["torch._inductor.runtime.autotune_cache"]._LocalAutotuneCacheBackend
    put = backend._put
    backend._put = lambda self, key, data: put(self, key, data) if _is_own(key) else None


def _prepare_triton() -> None:
    home = Path(os.environ.get("TRITON_HOME") or Path.home())
    usual = Path(_take_over("TRITON_CACHE_DIR", "triton") or home / ".triton/cache")
    _bring_over(usual, _CACHES / "triton", ["*/*.autotune.json"], shutil.copy2)


def _guard_triton() -> None:
    """The program may name another cache at any time."""
    manager = sys.modules["triton.runtime.cache"].FileCacheManager
    put = manager.put

    def put_unless_choice(self: Any, data: object, filename: str, *more: object, **options: object) -> Any:
        is_stray = filename.endswith(".autotune.json") and not _is_own(self.cache_dir)
        return None if is_stray else put(self, data, filename, *more, **options)

    manager.put = put_unless_choice


def _prepare_xla() -> None:
    """XLA ends the program at a flag that it does not know. A value that is no flag is the name of a file of them."""
    flags = os.environ.get("XLA_FLAGS", "").strip()
    if flags[:1] not in ("", "-") or sys.modules["jaxlib.version"].__version_info__ < (0, 5):
        return
    writes_choices = r"--xla_gpu_(dump_autotune_results_to|per_fusion_autotune_cache_dir)=(\"[^\"]*\"|'[^']*'|\S*)"
    os.environ["XLA_FLAGS"] = re.sub(writes_choices, "", flags) + " --xla_gpu_generate_line_info=true"


def _with_lines(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        return function(*arguments, **{**options, "lineinfo": options.get("lineinfo") or not options.get("debug")})

    return call


def _prepare_numba() -> None:
    """Its linker drops the PTX even of a kernel that has line information."""
    linker = sys.modules["numba.cuda.cudadrv.driver"]._Linker
    dispatcher: Any = sys.modules["numba.cuda.dispatcher"]
    linker.__init__ = _with_lines(linker.__init__)
    dispatcher.compile_cuda = _with_lines(dispatcher.compile_cuda)


def _try(module: str, prepare: Callable[[], None]) -> None:
    try:
        prepare()
    except Exception as error:  # noqa: BLE001 - the program has to run, with any version of the framework
        _warn(f"could not prepare {module} for --auto: {error!r}")


for _module, _prepare in {
    "torch._inductor": _prepare_inductor,
    "torch._inductor.runtime.autotune_cache": _guard_inductor,
    "triton": _prepare_triton,
    "triton.runtime.cache": _guard_triton,
    "jaxlib.version": _prepare_xla,
    "numba.cuda.dispatcher": _prepare_numba,
}.items():
    when_imported(_module, functools.partial(_try, _module, _prepare))
