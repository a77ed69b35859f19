"""One Parquet file a rank."""

import resource
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import warpclock
from inputs import GEMM, VARIED, make, steady


def read(path):
    with pq.ParquetFile(path) as file:
        return file.read()


def plain(table):
    """Tables with different dictionaries are never equal."""
    names = [field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field for field in table.schema]
    return table.cast(pa.schema(names))


def test_a_file_holds_every_cell_of_the_spans():
    run = warpclock.load(make(VARIED))
    assert run.to_parquet("out/spans") == [Path("out/spans/rank-3.parquet")]
    assert read("out/spans/rank-3.parquet").to_pylist() == run.spans().to_pylist()


def test_spans_with_no_rank_have_a_file_too_and_filters_apply():
    (path,) = warpclock.load(GEMM).to_parquet("out", section="barrier", warp=0)
    assert path.name == "spans.parquet"
    assert read(path)["kind"].to_pylist().count("span") == 16384 // 32


def test_a_rank_that_comes_again_still_has_one_file():
    ranks = [1, 0, -1, 1, 0]
    run = warpclock.load(make(steady(rank, 100 + n, spans=12000), f"{n}.wclk") for n, rank in enumerate(ranks))
    paths = run.to_parquet("out")
    assert sorted(Path("out").iterdir()) == sorted(paths)
    assert [path.name for path in paths] == ["spans.parquet", "rank-0.parquet", "rank-1.parquet"]
    spans, rank = plain(run.spans()), pc.field("rank")
    for path, wanted in zip(paths, [rank.is_null(), rank == 0, rank == 1], strict=True):
        assert plain(read(path)).equals(spans.filter(wanted))


def test_ranks_may_outnumber_the_files_that_can_be_open():
    run = warpclock.load(make("".join(steady(rank, 100 + rank, launches=1) for rank in range(100))))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, limits[1]))
    try:
        paths = run.to_parquet("out")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert [read(path)["cycles"][0].as_py() for path in paths] == list(range(100, 200))
