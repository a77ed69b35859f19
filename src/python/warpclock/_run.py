"""A recording's tables."""

from __future__ import annotations

import html
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ._errors import Error, RunWarning, Status, warn
from ._reader import Reader, batches_of

if TYPE_CHECKING:
    import pyarrow as pa
    from matplotlib.axes import Axes
    from typing_extensions import Unpack

    from ._options import DiffOptions, Filters, LaunchFilters, ReportOptions, SchedOptions, SectionFilters

PathLike = str | os.PathLike[str]


def _table_of(stream: pa.RecordBatchReader) -> pa.Table:
    """Batch by batch, so that Ctrl-C can stop it."""
    import pyarrow as pa

    return pa.Table.from_batches(batches_of(stream), stream.schema)


class Run:
    """One or several files, read as one. Keyword arguments are the command line's options, such as `section="load*"`.

    A method issues its warnings as RunWarning, but for those that opening the files has issued.
    """

    def __init__(self) -> None:
        self.paths: tuple[Path, ...] = ()
        self._reader: Reader | None = None
        self._warnings: dict[str, RunWarning] = {}

    @property
    def warnings(self) -> list[RunWarning]:
        """All that the files and the calls so far have given."""
        return list(self._warnings.values())

    def _open(self, paths: Sequence[PathLike]) -> None:
        # Each scan opens the files again, maybe from another folder.
        self.paths = tuple(Path(path).absolute() for path in paths)
        self._reader = Reader([str(path) for path in self.paths])
        self._warn(self._reader.opening_warnings)

    def _opened(self) -> Reader:
        if not self._reader:
            raise Error("this run has no files. warpclock.load gives one that has")
        return self._reader

    def _warn(self, found: Sequence[RunWarning]) -> None:
        self._warnings.update((str(warning), warning) for warning in found)
        warn(found)

    def _warn_of_new(self, found: Iterable[RunWarning]) -> None:
        known = {str(warning) for warning in self._opened().opening_warnings}
        self._warn([warning for warning in found if str(warning) not in known])

    def _stream(self, table: str, options: Mapping[str, object]) -> pa.RecordBatchReader:
        stream, found = self._opened().read(table, options)
        self._warn_of_new(found)
        return stream

    def sections(self, /, **options: Unpack[ReportOptions]) -> pa.Table:
        """The rows of `report`: each timer's and section's statistics, or with `by` each group's."""
        return _table_of(self._stream("sections", options))

    def kernels(self, /, **options: Unpack[ReportOptions]) -> pa.Table:
        """Each kernel's calls, time and resources."""
        return _table_of(self._stream("kernels", options))

    def devices(self) -> pa.Table:
        """Each GPU, in the order in which the column `device` of other tables numbers them."""
        return _table_of(self._stream("devices", {}))

    def totals(self) -> dict[str, Any]:
        """How many spans were kept, dropped and set aside, and the report's other totals."""
        totals: dict[str, Any] = _table_of(self._stream("totals", {})).to_pylist()[0]
        return totals

    def outliers(self, count: int = 10, /, **options: Unpack[ReportOptions]) -> pa.Table:
        """The slowest spans, with who ran them and when."""
        return _table_of(self._stream("outliers", {"outliers": count, **options}))

    def histograms(self, /, **options: Unpack[ReportOptions]) -> pa.Table:
        """The bars of each histogram in `report`. Both `low` and `high` are inside a bar."""
        if options.get("by"):
            raise Error("a histogram is of a whole section, and takes no `by`. Choose a part with a filter, as sm=3")
        return _table_of(self._stream("histograms", options))

    def launches(self, **filters: Unpack[LaunchFilters]) -> pa.Table:
        """Each launch's start, time and shape."""
        return _table_of(self._stream("launches", filters))

    def sched(self, table: str | None = None, **options: Unpack[SchedOptions]) -> pa.Table:
        """One table of `sched`: `launches`, unless it is named or the options imply another."""
        return _table_of(self._stream("sched", {"table": table, **options}))

    def spans(self, **filters: Unpack[Filters]) -> pa.Table:
        """The rows of `export --format csv`. The column `kind` tells spans from lifetimes, marks and timers."""
        return _table_of(self.span_batches(**filters))

    def span_batches(self, **filters: Unpack[Filters]) -> pa.RecordBatchReader:
        """The same as a stream that can be read once, in memory that does not grow."""
        return self._stream("spans", filters)

    def to_parquet(self, folder: PathLike, **filters: Unpack[Filters]) -> list[Path]:
        """Streams the spans to `rank-N.parquet` for each rank, and those with no rank to `spans.parquet`."""
        from ._parquet import write_ranks

        try:
            return write_ranks(self.span_batches(**filters), Path(folder))
        except OSError as error:
            raise Error(f"cannot write Parquet files into the folder {folder}: {error.strerror or error}", Status.IO) from None

    def html(self, /, **options: Unpack[ReportOptions]) -> str:
        """The page of `report --format html`."""
        page, found = self._opened().html(options)
        self._warn_of_new(found)
        return page

    def plot(
        self,
        section: str,
        *,
        unit: Literal["cycles", "ns"] = "cycles",
        ax: Axes | None = None,
        **filters: Unpack[SectionFilters],
    ) -> Axes:
        """Draws the histogram of each section or timer that the glob matches. A timer's is always in ns."""
        from ._plot import draw

        if unit not in ("cycles", "ns"):
            raise Error(f'the unit of a plot is "cycles" or "ns", and not {unit!r}')
        options: dict[str, Any] = {"section": section, "unit": unit, **filters}
        bars = self.histograms(**options)
        rows, _ = self._opened().read("sections", options)  # its warnings are the same
        return draw(bars.to_pylist(), _table_of(rows).to_pylist(), ax)

    def __repr__(self) -> str:
        more = f" and {len(self.paths) - 1} more" if len(self.paths) > 1 else ""
        return f"<warpclock.{type(self).__name__} of {self.paths[0] if self.paths else 'nothing yet'}{more}>"

    def _repr_html_(self) -> str | None:
        """A frame keeps the page's styles and scripts apart from the notebook's. The page shows its own warnings."""
        if not self._reader:
            return None
        # Without the base, a link within the page would load the notebook into the frame.
        page = self._reader.html({})[0].replace("<style>", '<base href="about:srcdoc">\n<style>', 1)
        return (
            '<div><iframe title="warpclock report" sandbox="allow-scripts" '
            f'style="width: 100%; height: 720px; border: 0; resize: vertical" srcdoc="{html.escape(page)}">'
            "</iframe></div>"
        )


def load(*paths: PathLike | Iterable[PathLike]) -> Run:
    """Opens recordings or CSVs of spans as one run. Their spans stay on disk until they are asked for."""
    run = Run()
    groups = ([given] if isinstance(given, str | bytes | os.PathLike) else given for given in paths)
    run._open([os.fsdecode(path) for group in groups for path in group])
    return run


def diff(before: Run | PathLike, after: Run | PathLike | None = None, **options: Unpack[DiffOptions]) -> pa.Table:
    """The rows of `diff`. With `pair="A=B"` one run is enough. A gate that fails has "failed" in the column `gate`."""
    first = before if isinstance(before, Run) else load(before)
    second = first if after is None else after if isinstance(after, Run) else load(after)
    if after is first and not options.get("pair"):
        second = load(first.paths)  # to the library, one reader on both sides asks for a pair
    stream, found = second._opened().diff(first._opened(), options)
    warn(found)
    return _table_of(stream)
