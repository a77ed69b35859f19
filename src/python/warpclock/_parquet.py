"""Streams spans into one Parquet file a rank."""

from __future__ import annotations

import itertools
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ._reader import batches_of

# A writer holds a row group, and some kilobytes for each that it has written.
GROUP_ROWS = 1 << 18
RISING_COLUMNS = ("start", "start_ns")


def _split_by_rank(batch: pa.RecordBatch) -> Iterator[tuple[int | None, pa.RecordBatch]]:
    ranks = batch["rank"].unique()
    if len(ranks) == 1:
        yield ranks[0].as_py(), batch
        return
    batch, first = batch.sort_by("rank"), 0
    for group in batch["rank"].value_counts().to_pylist():
        yield group["values"], batch.slice(first, group["counts"])
        first += group["counts"]


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    held, rows = [], 0
    for batch in batches:
        held.append(batch)
        rows += len(batch)
        if rows >= GROUP_ROWS:
            yield pa.Table.from_batches(held)
            held, rows = [], 0
    if held:
        yield pa.Table.from_batches(held)


def _write(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    """With indices of 32 bits, which hold the names of a whole job, and are what an older pyarrow reads back."""
    names = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema(field.with_type(names) if pa.types.is_dictionary(field.type) else field for field in schema)
    with pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        use_dictionary=[name for name in schema.names if name not in RISING_COLUMNS],
        column_encoding=dict.fromkeys(RISING_COLUMNS, "DELTA_BINARY_PACKED"),
    ) as writer:
        for group in _row_groups(batches):
            writer.write_table(group.cast(schema))


def _read(parts: Iterable[Path]) -> Iterator[pa.RecordBatch]:
    for part in parts:
        with pq.ParquetFile(part) as file:
            for group in range(file.num_row_groups):
                yield from file.read_row_group(group).to_batches()


def _write_parts(spans: pa.RecordBatchReader, scratch: Path) -> dict[int | None, list[Path]]:
    """One file is open at a time, however many ranks there are. A rank that comes again gets another part."""
    parts: dict[int | None, list[Path]] = {}
    pieces = itertools.chain.from_iterable(map(_split_by_rank, batches_of(spans)))
    for number, (rank, run) in enumerate(itertools.groupby(pieces, key=lambda piece: piece[0])):
        part = scratch / f"{number}.part"
        _write(part, spans.schema, (batch for _, batch in run))
        parts.setdefault(rank, []).append(part)
    return parts


def write_ranks(spans: pa.RecordBatchReader, folder: Path) -> list[Path]:
    """Files get their names only once all are whole, so ranks may share a folder, and a failure leaves it as it was."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".warpclock-", dir=folder) as scratch:
        parts = _write_parts(spans, Path(scratch))
        for of_rank in parts.values():
            if len(of_rank) > 1:
                joined = of_rank[0].with_suffix(".joined")
                _write(joined, spans.schema, _read(of_rank))
                joined.replace(of_rank[0])
        return [
            parts[rank][0].replace(folder / ("spans.parquet" if rank is None else f"rank-{rank}.parquet"))
            for rank in sorted(parts, key=lambda rank: -1 if rank is None else rank)
        ]
