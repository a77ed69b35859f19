"""Warnings are Python's and errors are exceptions, with the library's messages."""

import pickle
import re
from pathlib import Path

import pytest
import warpclock
from inputs import GEMM, ROOT, cli_json, make, steady
from warpclock import Status


def refusal(call, status=Status.ARGUMENT):
    with pytest.raises(warpclock.Error) as caught:
        call()
    assert caught.value.status == status
    return str(caught.value)


def test_a_recordings_warnings_come_once_at_the_callers_line():
    with pytest.warns(warpclock.RunWarning) as caught:
        run = warpclock.load(make(steady(dropped=5)))
    (warning,) = caught
    assert warning.filename == __file__
    assert [{"code": "dropped", "message": str(warning.message)}] == cli_json("report", "in.wclk")["warnings"]
    assert warning.message.code == "dropped"
    assert run.sections()["run_dropped"].to_pylist() == [5]
    assert run.warnings == [warning.message]


def test_a_calls_own_warnings_come_with_it():
    with pytest.warns(warpclock.RunWarning, match="there is no interval"):
        warpclock.diff(GEMM, GEMM)
    with pytest.warns(warpclock.RunWarning, match="is given more than once") as caught:
        warpclock.load(GEMM, GEMM)
    assert caught[0].message.code == ""


def test_a_run_is_compared_with_itself_as_its_path_is(any_warnings):
    run = warpclock.load(bytes(GEMM))
    assert warpclock.diff(run, run) == warpclock.diff(GEMM, GEMM)


def test_many_warnings_of_one_code_are_summed_up_and_all_kept():
    paths = [make(steady(rank) + "kill 9\n", f"{rank}.wclk") for rank in range(8)]
    with pytest.warns(warpclock.RunWarning) as caught:
        run = warpclock.load(paths)
    assert len(run.warnings) == 8
    assert [str(warning.message) for warning in caught][5:] == ["3 more like these; run.warnings lists them all"]


def test_files_that_cannot_be_read_are_named():
    assert "missing.wclk: No such file" in refusal(lambda: warpclock.load("missing.wclk"), Status.IO)
    Path("empty.wclk").touch()
    assert "empty.wclk" in refusal(lambda: warpclock.load("empty.wclk"), Status.FORMAT)
    assert "no file to read" in refusal(lambda: warpclock.load(Path().glob("*.none")))
    assert "null character" in refusal(lambda: warpclock.load(f"{GEMM}\0.bak"))


@pytest.mark.parametrize(
    ("method", "options", "phrase"),
    [
        ("spans", {"section": "barier"}, "barrier"),
        ("spans", {"sections": "barrier"}, "Did you mean 'section'?"),
        ("spans", {"by": "sm"}, "spans has no option 'by'"),
        ("spans", {"sm": []}, "sm needs a value"),
        ("spans", {"sm": range(0)}, "sm needs a value"),
        ("spans", {"sm": -1}, "sm: '-1' is not a list of numbers"),
        ("launches", {"sm": 0}, "launches has no option 'sm'"),
        ("sections", {"by": "smm"}, "Did you mean sm?"),
        ("sections", {"self": "no"}, "self takes no value"),
        ("sections", {"between": "a"}, "between needs two marks"),
        ("sched", {"overlap": "barrier"}, "overlap needs two sections"),
        ("sched", {"table": "blocks", "overlap": ("a", "b")}, "one table at a time"),
        ("html", {"kernel": "none"}, "none"),
    ],
)
def test_a_wrong_option_is_explained(method, options, phrase):
    assert phrase in refusal(lambda: getattr(warpclock.load(GEMM), method)(**options))


@pytest.mark.parametrize(
    "method", ["spans", "span_batches", "launches", "sections", "kernels", "outliers", "histograms", "sched", "html"]
)
def test_filters_that_leave_nothing_are_refused(method):
    assert "passes all the filters" in refusal(lambda: getattr(warpclock.load(GEMM), method)(launch=99))


def test_filters_that_leave_nothing_make_no_folder_and_no_diff():
    assert "no span passes" in refusal(lambda: warpclock.load(GEMM).to_parquet("out", sm=999))
    assert not Path("out").exists()
    refusal(lambda: warpclock.diff(GEMM, GEMM, launch=99))


def test_a_file_is_no_folder_for_parquet():
    Path("out").write_text("kept")
    assert "into the folder out: File exists" in refusal(lambda: warpclock.load(GEMM).to_parquet("out"), Status.IO)
    assert Path("out").read_text() == "kept"


def test_one_run_is_not_compared_with_itself_by_mistake():
    assert "needs a second run" in refusal(lambda: warpclock.diff(GEMM))


def test_histograms_alone_give_no_spans():
    run = warpclock.load(make("record 0 1\n" + steady()))
    assert run.sections()["count"].to_pylist() == [60]
    assert "histogram" in refusal(run.spans)


def test_a_file_that_was_replaced_is_not_taken_for_the_old_one():
    run = warpclock.load(make(steady()))
    make(steady(cycles=999))
    assert "replaced" in refusal(run.spans, Status.IO)


def test_damage_in_the_middle_of_a_stream_is_an_error():
    data = bytearray(GEMM.read_bytes())
    data[len(data) // 2] ^= 0xFF
    Path("in.wclk").write_bytes(data)
    run = warpclock.load("in.wclk")
    assert "in.wclk: the recording is damaged" in refusal(run.spans, Status.IO)
    refusal(lambda: run.to_parquet("out"), Status.IO)
    assert list(Path("out").iterdir()) == []


def test_a_number_past_int64_is_refused(any_warnings):
    Path("in.csv").write_text(f"section,start,cycles\na,{2**63 + 5},10\n")
    assert str(2**63 + 5) in refusal(warpclock.load("in.csv").spans, Status.IO)


def test_errors_and_warnings_cross_processes():
    error, warning = pickle.loads(pickle.dumps([warpclock.Error("a", Status.IO), warpclock.RunWarning("b", "cut")]))
    assert (str(error), error.status, str(warning), warning.code) == ("a", Status.IO, "b", "cut")


def test_the_statuses_are_the_headers():
    header = (ROOT / "include/warpclock/status.h").read_text()
    assert {status.name: str(status.value) for status in Status} == dict(re.findall(r"WCLK_ERR_(\w+) = (\d+)", header))
