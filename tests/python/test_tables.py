"""The tables say what the command line says."""

import concurrent.futures
import gc
import html
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pytest
import warpclock
from inputs import GEMM, VARIED, assert_is_csv_of, cli, cli_json, make, steady

# These tests compare figures. Warnings have their own.
pytestmark = pytest.mark.usefixtures("any_warnings")


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"section": "lo*", "by": ["role", "value"]}, ["--section", "lo*", "--by", "role,value"]),
        ({"sm": range(1, 3), "percentiles": [25, 99.5]}, ["--sm", "1-2", "--percentiles", "25,99.5"]),
        ({"kernel": "fast", "block": [0, 3], "sort": "max"}, ["--kernel", "fast", "--block", "0,3", "--sort", "max"]),
        ({"subtract_overhead": True, "self": True, "role": None}, ["--subtract-overhead", "--self"]),
        ({"between": ("ready", "done"), "across_blocks": False}, ["--between", "ready", "done"]),
    ],
)
def test_sections_are_the_rows_of_report(options, flags):
    assert_is_csv_of(warpclock.load(make(VARIED)).sections(**options), "report", "in.wclk", *flags)


@pytest.mark.parametrize(
    ("filters", "flags"),
    [({}, []), ({"section": "load"}, ["-s", "load"]), ({"role": "prod*", "launch": "0-"}, ["--role", "prod*"])],
)
def test_spans_are_the_rows_of_export(filters, flags):
    assert_is_csv_of(warpclock.load(make(VARIED)).spans(**filters), "export", "in.wclk", *flags)


def test_a_real_recording_has_the_same_spans_outliers_and_schedule():
    run = warpclock.load(GEMM)
    assert_is_csv_of(run.spans(block=5), "export", GEMM, "--block", 5)
    assert_is_csv_of(run.outliers(7), "report", GEMM, "--outliers", 7)
    assert_is_csv_of(run.sched(), "sched", GEMM)
    assert_is_csv_of(run.sched("blocks"), "sched", GEMM, "--table", "blocks")
    assert_is_csv_of(run.sched(per_sm=True), "sched", GEMM, "--per-sm")
    assert_is_csv_of(run.sched(overlap=("load*", "multiply")), "sched", GEMM, "--overlap", "load*", "multiply")


def test_kernels_devices_and_totals_are_those_of_report():
    run, report = warpclock.load(GEMM), cli_json("report", GEMM)
    (kernel,), (device,) = run.kernels().to_pylist(), run.devices().to_pylist()
    assert (kernel["kernel"], kernel["warps"], kernel["sum_ns"]) == ("gemm", 2048, report["kernels"][0]["ns"]["sum"])
    assert (device["name"], device["sm_count"]) == (report["devices"][0]["name"], 132)
    assert (run.totals()["spans"], run.totals()["dropped"]) == (49152, 0)


def test_times_keep_every_digit_and_unknowns_are_null():
    spans = warpclock.load(make(VARIED)).spans()
    assert spans.schema.field("start_ns").type == pa.int64()
    timer = spans.to_pylist()[-1]
    assert (timer["start_ns"], timer["ns"], timer["rank"]) == (1700000000000020123, 2500, 3)
    assert [timer[name] for name in ("cycles", "start", "launch", "sm", "line", "role", "value")] == [None] * 7


def test_a_launch_has_one_row_whether_or_not_it_was_seen_to_end():
    script = "device 2 6 20 20 0\nkernel 0 0 work\nsection 0 1 step\ngrid 4 2 1\n"
    script += "launch 0 100 0 1\nlaunch 1 200 0 1\nlaunch 2 300 0 1\nlaunch 0 100 900 2 0 8\nlaunch 2 300 350 2 0 8\n"
    script += "launch 3 400 1000 0 0 16\nwarp 0 0 0 0\nspans 0 800 10 -1 1 0\n"
    run = warpclock.load(make(script))
    rows = run.launches().sort_by("launch").to_pydict()
    assert (rows["launch"], rows["start_ns"]) == ([0, 1, 2, 3], [100, 200, 300, 400])
    assert (rows["ns"], rows["warps"]) == ([800, None, 50, 600], [8, None, 8, 16])
    assert (rows["kernel"][0], rows["rank"][0], rows["grid_x"][0], rows["grid_y"][0]) == ("work", 2, 4, 2)
    assert run.launches(launch=3)["ns"].to_pylist() == [600]


def test_histograms_are_the_bars_of_the_text_report():
    bars = warpclock.load(GEMM).histograms(section="barrier").to_pylist()
    assert (bars[0]["unit"], bars[0]["low"], bars[0]["high"], bars[0]["count"]) == ("cycles", 86, 101, 121)
    assert (bars[-1]["high"], sum(bar["count"] for bar in bars)) == (1472, 16384)
    bars = warpclock.load(make(VARIED)).histograms(unit="ns").to_pylist()
    assert [(bar["section"], bar["count"]) for bar in bars] == [("step", 3), ("load", 5), ("load", 6), ("load", 1)]
    assert [bar["low"] for bar in bars] == pytest.approx([2500, 150, 250, 450], rel=0.01)


def test_diff_has_the_rows_and_the_gates_of_the_verb():
    before, after = make(steady(), "a.wclk"), make(steady(cycles=500), "b.wclk")
    assert_is_csv_of(warpclock.diff(warpclock.load(before), after), "diff", before, after)
    rows = warpclock.diff(before, after, fail_above="p50=10%").to_pylist()
    (step,) = (row for row in rows if row["section"] == "step" and row["statistic"] == "p50")
    assert (step["before"], step["after"], step["change"], step["gate"]) == (400, 500, 0.25, "failed")


def test_diff_pairs_two_kernels_of_one_run():
    run = warpclock.load(make(steady(kernel="naive"), "a.wclk"), make(steady(cycles=200, kernel="tiled"), "b.wclk"))
    rows = warpclock.diff(run, pair="naive=til*").to_pylist()
    assert {row["change"] for row in rows if row["section"] == "step"} == {-0.5}


def test_a_diff_leaves_each_runs_names_as_they_were():
    first, second = (
        warpclock.load(make(steady(kernel=f"gemm<{size}>").replace("kernel 0", "label fast\nkernel 0"), f"{size}.wclk"))
        for size in (64, 128)
    )
    assert warpclock.diff(first, second)["after_kernel"][0].as_py() == "fast<128>"
    for run in first, second:
        assert run.kernels()["kernel"].to_pylist() == ["fast"]
        assert run.spans()["kernel"][0].as_py() == "fast"


def test_batches_that_are_kept_stay_whole_while_others_are_filled_again():
    script = steady(spans=60000, launches=6) + steady(spans=60000, launches=6, cycles=7, rank=1).replace("work", "b")
    script = script.replace("spans 0 50 7 -1", "spans 2 50 7 9")
    run = warpclock.load(make(script))
    whole = run.spans()
    assert len(whole) == 24 * 60001
    kept, first = [], 0
    for number, batch in enumerate(run.span_batches()):
        assert pa.table(batch).equals(whole.slice(first, len(batch)))
        if number % 3 == 0:
            kept.append((first, batch["cycles"]))
        first += len(batch)
    assert first == len(whole)
    assert len(kept) >= 3
    for first, cycles in kept:
        assert cycles.equals(whole["cycles"].slice(first, len(cycles)).combine_chunks())


def test_many_blocks_give_the_rows_of_export_in_order_on_any_number_of_cores():
    """Each column is constant in some batches and not in others, or from one file to the next."""
    script = steady(spans=70000, launches=1, rank=0).replace("warp 1 0 1 0", "warp 1 0 1 0 consumer")
    paths = make(script, "a.wclk"), make(VARIED, "b.wclk"), make(steady(spans=70000, launches=2), "c.wclk")
    run, cores = warpclock.load(paths), os.sched_getaffinity(0)
    for filters, flags in ({}, []), ({"role": "cons*"}, ["--role", "cons*"]), ({"block": 1}, ["--block", 1]):
        spans = run.spans(**filters)
        spans.validate(full=True)
        plain = pa.schema((field.name, getattr(field.type, "value_type", field.type)) for field in spans.schema)
        exported = pyarrow.csv.read_csv(
            pa.py_buffer(cli("export", *paths, *flags, "--format", "csv").stdout.encode()),
            convert_options=pyarrow.csv.ConvertOptions(column_types=plain),
        )
        exported = exported.set_column(18, "mixed", exported["mixed"].fill_null(False))
        assert spans.cast(plain).drop_columns("role").equals(exported.drop_columns("role"))
        assert spans["role"].cast(pa.string()).fill_null("").equals(exported["role"])
        os.sched_setaffinity(0, {min(cores)})
        try:
            assert run.spans(**filters).equals(spans)
        finally:
            os.sched_setaffinity(0, cores)


def test_a_column_of_one_value_takes_no_memory_in_later_batches():
    spans = warpclock.load(make(steady(spans=1000, launches=1000))).spans(block=1)
    for name in "kernel", "device", "block", "role", "value":
        addresses = [chunk.buffers()[1].address for chunk in spans[name].chunks]
        assert len(set(addresses)) <= 8 < len(addresses), name


def test_more_names_than_16_bits_can_count_stay_apart():
    names = [f"s{number}" for number in range(33000)]
    Path("in.csv").write_text("section,start,cycles\n" + "".join(f"{name},0,10\n" for name in names))
    assert warpclock.load("in.csv").spans()["section"].to_pylist() == names


def test_a_stream_outlives_its_run_and_the_working_folder():
    stream = warpclock.load(make(steady())).span_batches()
    run = warpclock.load("in.wclk")
    gc.collect()
    os.chdir("/")
    assert len(stream.read_all()) == len(run.spans()) == 66


def test_names_stay_text_and_no_dictionary_has_one_twice():
    names = [b"two\nlines", b"=1+1", b"bad\xff", b"bad\\xff", "é".encode()]
    Path("in.csv").write_bytes(b"section,start,cycles\n" + b"".join(b'"%s",0,10\n' % name for name in names))
    run = warpclock.load("in.csv")
    spans = run.spans()
    spans.validate(full=True)
    assert spans["section"].to_pylist() == ["two\nlines", "=1+1", "bad\\xff", "bad\\xff", "é"]
    assert spans["section"].chunk(0).dictionary.to_pylist() == ["two\nlines", "=1+1", "bad\\xff", "é"]
    assert run.sections(section="?")["section"].to_pylist() == ["é"]


def test_a_sum_past_int64_is_a_double():
    Path("in.csv").write_text("section,start,cycles\n" + f"a,0,{2**62}\n" * 4)
    assert warpclock.load("in.csv").sections()["sum_cycles"].to_pylist() == [2.0**64]


def test_threads_may_share_a_run():
    run = warpclock.load(make(VARIED))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        tables = list(pool.map(lambda number: run.sections() if number % 2 else run.spans(), range(40)))
    assert all(table.equals(tables[number % 2]) for number, table in enumerate(tables))


def test_a_notebook_gets_the_html_report_in_a_frame():
    run = warpclock.load(make(VARIED))
    assert run.html(section="load") == cli("report", "in.wclk", "-f", "html", "-s", "load").stdout
    frame = run._repr_html_()
    assert "<script" not in frame
    page = html.unescape(frame.split('srcdoc="')[1].split('"')[0])
    assert page.replace('<base href="about:srcdoc">\n', "") == run.html()


def test_the_headers_are_found_and_importing_needs_no_pyarrow():
    assert (Path(warpclock.include_dir()) / "warpclock/device.cuh").is_file()
    subprocess.run([sys.executable, "-Bc", "import sys, warpclock; sys.exit('pyarrow' in sys.modules)"], check=True)
