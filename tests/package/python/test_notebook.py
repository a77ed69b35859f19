"""Runs the code of docs/python.md as a real notebook, and opens the result in a browser."""

import base64
import os
import time
from pathlib import Path

import nbformat
import pytest
from browser import CHROMIUM, Browser
from inputs import ROOT, make, steady
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from pages import blocks

RANKS = 16

# What the page's block that records leaves to its reader, on the simulated GPU.
GIVEN = """
import ctypes, os, warpclock
model, batches, stream = ctypes.CDLL(os.environ["EXTENSION"]).launch, [10, 20], 0
"""
HAS_GPU = "EXTENSION" in os.environ

# The query of the page, against the command line.
CHECK = f"""
import json, os, subprocess
command = [os.environ["WARPCLOCK"], "report", *glob.glob("job-*.wclk"), "--by", "rank", "--format", "json"]
(section,) = json.loads(subprocess.check_output(command))["sections"]
wanted = [(g["rank"], "step", g["count"], g["cycles"]["mean"], g["cycles"]["max"]) for g in section["groups"]]
assert len(wanted) == {RANKS}
assert [(*row[:3], float(f"{{row[3]:.15g}}"), row[4]) for row in by_rank.fetchall()] == wanted
"""


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    (folder / "samples").symlink_to(ROOT / "samples")
    for name in "before", "after":
        make(steady(), folder / f"{name}.wclk")
    for rank in range(RANKS):
        make(steady(rank, 100 + rank, spans=rank + 1) + steady(rank, 200, spans=3), folder / f"job-{rank}.wclk")
    sources = [block.text for block in blocks("python") if block.page == "docs/python.md"]
    sources = [GIVEN, *sources] if HAS_GPU else [text for text in sources if "warpclock.record(" not in text]
    made = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text) for text in [*sources, CHECK]])
    manager = AsyncKernelManager(transport="ipc", ip=str(folder / "kernel"))
    client = NotebookClient(made, km=manager, timeout=200, resources={"metadata": {"path": str(folder)}})
    return client.execute(cleanup_kc=True, env=os.environ | {"IPYTHONDIR": str(folder)})


def outputs_of(notebook, start):
    (cell,) = (cell for cell in notebook.cells if cell.source.startswith(start))
    return cell.outputs


def test_cells_show_a_table_a_picture_and_a_message(notebook):
    assert "load tile" in outputs_of(notebook, "import warpclock\n\nrun =")[0].data["text/html"]
    assert base64.b64decode(outputs_of(notebook, "run.plot")[-1].data["image/png"]).startswith(b"\x89PNG")
    assert "'barrier'" in outputs_of(notebook, "import warnings")[0].text
    reading = [cell for cell in notebook.cells if "warpclock.record(" not in cell.source]  # a simulator draws warnings
    assert [output for cell in reading for output in cell.outputs if output.get("name") == "stderr"] == []


@pytest.mark.skipif(not HAS_GPU, reason="this build has no simulated GPU")
def test_a_cell_records(notebook):
    table = outputs_of(notebook, "import warpclock\n\nwith")[-1].data["text/plain"]
    rows = [line.split()[1:3] for line in table.splitlines()[1:]]
    assert sorted(rows) == [["batch", "2"], ["forward", "2"], ["step", "120"]]


def wait_for(answer):
    deadline = time.monotonic() + 60
    while not (found := answer()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_report_is_drawn_in_its_frame_and_its_links_stay_there(notebook):
    page = Path("notebook.html")
    page.write_text(HTMLExporter(template_name="basic").from_notebook_node(notebook)[0], encoding="utf-8")
    browser = Browser()
    try:
        browser.open(page)
        assert browser.js("document.querySelector('nav')") is None
        (frame,) = wait_for(lambda: browser.call("Target.getTargets", filter=[{"type": "iframe"}])["targetInfos"])
        browser.session = browser.call("Target.attachToTarget", flatten=True, targetId=frame["targetId"])
        text = wait_for(lambda: browser.js("document.querySelector('main')?.innerText"))
        assert "load tile" in text
        assert "could not be drawn" not in text
        browser.js("document.querySelector('nav a[href=\"#timeline\"]').click()")
        wait_for(lambda: browser.js("location.href") == "about:srcdoc#timeline")
        assert browser.js("document.querySelectorAll('#timeline canvas').length") > 0
    finally:
        browser.close()
