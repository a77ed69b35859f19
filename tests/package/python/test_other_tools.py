"""pandas, Polars, DuckDB and matplotlib take what the package gives."""

import duckdb
import matplotlib
import numpy
import pandas
import polars
import pytest
import warpclock
from inputs import GEMM, VARIED, make, steady

matplotlib.use("agg")


def sums_of(run):
    return {row["section"]: row["sum_cycles"] for row in run.sections().to_pylist()}


def test_pandas_and_polars_share_the_tables_memory():
    run = warpclock.load(GEMM)
    spans = run.spans()
    memory = spans["cycles"].chunk(0).to_numpy()
    frame = spans.to_pandas(types_mapper=pandas.ArrowDtype)
    assert numpy.shares_memory(frame.cycles.array.__arrow_array__().chunk(0).to_numpy(), memory)
    assert frame[frame.kind == "span"].groupby("section").cycles.sum().to_dict().items() >= sums_of(run).items()
    frame = polars.from_arrow(spans)
    assert numpy.shares_memory(frame["cycles"].to_numpy(), memory)
    assert dict(frame.filter(kind="span").group_by("section").agg(polars.sum("cycles")).rows()) == sums_of(run)


def test_duckdb_reads_a_stream():
    run = warpclock.load(GEMM)
    query = "select section, sum(cycles) from spans where kind = 'span' group by all"
    assert dict(duckdb.from_arrow(run.span_batches()).query("spans", query).fetchall()) == sums_of(run)


def test_each_reads_the_columns_that_batches_share(any_warnings):
    run = warpclock.load(make(steady(5, spans=1000, launches=400), "a.wclk"), make(VARIED, "b.wclk"))
    spans = run.spans()
    query = "select count(*), count(value), count(role), sum(rank), count(distinct kernel) from spans"
    wanted = 800 * 1001 + 19, 5, 9, 5 * 800 * 1001 + 3 * 19, 3
    assert duckdb.from_arrow(spans).query("spans", query).fetchall() == [wanted]
    assert polars.SQLContext(spans=polars.from_arrow(spans)).execute(query).collect().rows() == [wanted]
    frame = spans.to_pandas()
    assert (len(frame), frame.value.count(), frame.role.count(), frame["rank"].sum(), frame.kernel.nunique()) == wanted


def test_numbers_from_numpy_are_filters():
    assert set(warpclock.load(GEMM).spans(warp=numpy.array([1, 4]))["warp"].to_pylist()) == {1, 4}


def test_a_plot_has_the_reports_bars_and_percentiles():
    run = warpclock.load(GEMM)
    ax = run.plot("barrier")
    bars = run.histograms(section="barrier").to_pylist()
    assert [(bar.get_x(), bar.get_height()) for bar in ax.patches] == [(bar["low"], bar["count"]) for bar in bars]
    assert [line.get_xdata()[0] for line in ax.lines] == [342, 617, 897]
    assert (ax.get_xlabel(), ax.get_title()) == ("cycles", "barrier · gemm · gemm.cu:41")
    assert run.plot("*", unit="ns", ax=ax.figure.add_subplot()).get_xlabel() == "ns"


def test_a_narrow_bar_is_wider_than_a_line_and_ticks_are_whole():
    ax = warpclock.load(GEMM).plot("barrier", block=0, warp=0)
    assert min(bar.get_linewidth() for bar in ax.patches) > 2 * max(line.get_linewidth() for line in ax.lines)
    assert all(tick % 1 == 0 for tick in (*ax.get_xticks(), *ax.get_yticks()))


def test_a_plot_shows_names_as_text_and_refuses_what_it_cannot_draw(any_warnings):
    run = warpclock.load(make(VARIED.replace("load", r"_$\frac$")))
    ax = run.plot("*", unit="ns")
    ax.figure.savefig("plot.png")
    assert len(ax.get_legend().get_texts()) == 2
    with pytest.raises(warpclock.Error, match='unit="ns"'):
        run.plot("*")
    with pytest.raises(warpclock.Error, match="only marks"):
        run.plot("ready")
    with pytest.raises(warpclock.Error, match="not 'us'"):
        run.plot("*", unit="us")
    with pytest.raises(warpclock.Error, match="takes no `by`"):
        run.plot("*", unit="ns", by="sm")


def test_long_names_stay_inside_the_figure_and_off_the_bars(any_warnings):
    ax = warpclock.load(make(VARIED.replace("load", "a_long_name_" * 20))).plot("*", unit="ns")
    ax.figure.draw_without_rendering()
    legend = ax.get_legend().get_window_extent()
    assert all(ax.figure.bbox.contains(*corner) for corner in legend.corners())
    assert not legend.overlaps(ax.bbox)
