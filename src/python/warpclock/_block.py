"""A `with` block while it is recorded: its recorder, and the agent where markers have to be added."""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Sequence

from . import _agent, _markers
from ._agent import Agent
from ._errors import Error, RunWarning, Status
from ._recorder import DEFERRED, HOOKED, TELL_NONE_RAN, NoneRanError, Options, Recorder

# Their launches can be reached only through CUPTI.
HOOKED_LANGUAGES = "warpclock.numba", "warpclock.cute"
CUPTI_ADVICE = (
    "Once PyTorch's profiler has run, it may keep it until the process ends. Timers, and markers in C++, CuPy "
    "and Triton, are recorded without `auto` and `lines`"
)
MARKING_ADVICE = (
    'warpclock.record(auto="loops") adds markers to kernels that have none. Or mark a kernel yourself: with '
    "warpclock.triton, warpclock.numba or warpclock.cute, or in CUDA C++ with WCLK_KERNEL(); at its top"
)
LAUNCH_ADVICE = "Launch a kernel inside it, on the GPU that was current at its start, and check that the launch succeeds"

# Those that frameworks have to tell of their kernels. Under `warpclock record` there are none.
open_blocks: list[Block] = []


class Block:
    def __init__(self, auto: str | None, lines: Sequence[str]) -> None:
        self.recorder = Recorder()
        self.agent: Agent | None = None
        self.warnings: dict[str, RunWarning] = {}
        self.known: dict[int, object] = {}  # by handle: what was looked at, kept so that it stays loaded
        self._auto = auto
        self._lines = lines
        self._has_asked = False
        self._lock = threading.Lock()

    @property
    def hooks_launches(self) -> bool:
        return self.agent is not None and self.agent.hooks_launches

    def warn(self, kernels: str, cause: Exception | str) -> None:
        text = f"{kernels} were not recorded: {cause}."
        self.warnings[text] = RunWarning(text, "not_attached")

    def _take_cupti(self) -> Agent | None:
        if self._auto is not None or self._lines:
            try:
                return Agent(self._auto, self._lines, hooks_launches=True)
            except Error as error:
                if error.status != Status.BUSY or "CUPTI" not in str(error):
                    raise
                message = f"`auto` and `lines` need CUPTI, and another profiler holds it. {CUPTI_ADVICE}"
                raise Error(message, error.status) from None
        try:
            return Agent(hooks_launches=True) if any(name in sys.modules for name in HOOKED_LANGUAGES) else None
        except Error as error:
            self.warn("Markers in Numba and CuTe DSL", error)
            return None

    def open(self, pattern: str, options: Options) -> None:
        """Call `start` next, and `close` whatever this raises."""
        if _agent.is_under_command():
            self.recorder.open(pattern, options)
            return
        self.agent = self._take_cupti()
        options.flags = options.flags | HOOKED if self.agent else options.flags & ~HOOKED
        options.flags |= TELL_NONE_RAN | DEFERRED
        self.recorder.open(pattern, options)
        open_blocks.append(self)
        if self.agent:
            self.agent.serve(self.recorder.handle)
        elif _agent.has_kept_twins():
            self.agent_for("Kernels that a graph captured in an earlier block")
        _markers.set_recording(True)

    def start(self) -> None:
        """Turns markers on. Until then a module may be attached while another thread runs its kernels."""
        self.recorder.call("wclk_recorder_start")

    def agent_for(self, kernels: str) -> Agent | None:
        """Starts one that does without CUPTI, if there is none."""
        with self._lock:
            if not self.agent and not self._has_asked and self in open_blocks:
                self._has_asked = True
                try:
                    self.agent = Agent()
                    self.agent.serve(self.recorder.handle)
                except Error as error:
                    self.warn(kernels, error)
            return self.agent

    def attach(self, module: int) -> None:
        """A module with no markers, or of another GPU, is passed over."""
        try:
            self.recorder.call_if_open("wclk_recorder_attach_module", ctypes.c_void_p(module))
        except Error as error:
            if error.status != Status.ARGUMENT:
                self.warn("Some kernels", error)

    def close(self) -> None:
        with self._lock:
            causes = self.agent.stop() if self.agent else []
            self.agent = None
            if self in open_blocks:
                open_blocks.remove(self)
        try:
            self.recorder.close()
        except Error as error:
            if error.status == Status.EMPTY and causes:
                raise Error(f"nothing was recorded: {'; '.join(causes)}", error.status) from None
            if isinstance(error, NoneRanError):
                advice = LAUNCH_ADVICE if self._auto is not None or self._lines else MARKING_ADVICE
                raise Error(f"no instrumented kernel ran in the block. {advice}", error.status) from None
            raise
        finally:
            self.known.clear()
            if not _agent.is_under_command():
                _markers.set_recording(bool(open_blocks))
