"""What `record --auto` does to a program's environment and caches. Empty packages stand in for the frameworks."""

import json
import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """Gives the environment after the code, and what was said."""

    def run(code, **environment):
        for package in "torch/_inductor", "triton", "jaxlib":
            (tmp_path / package).mkdir(parents=True, exist_ok=True)
            (tmp_path / package / "__init__.py").touch()
        program = f"import json, os\n{code}\nprint(json.dumps(dict(os.environ)))"
        done = subprocess.run(
            [os.environ["WARPCLOCK"], "record", "--auto", "loops", "--", sys.executable, "-B", "-c", program],
            cwd=tmp_path,
            env={"XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path), "TMPDIR": str(tmp_path), **environment},
            capture_output=True,
            text=True,
            check=True,
        )
        return json.loads(done.stdout), done.stderr

    return run


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_usual_choices_are_brought_over_and_win_and_none_goes_back(run, tmp_path):
    own = tmp_path / "warpclock/auto"
    usual = write(tmp_path / "usual/ab/k.best_config", "usual")
    write(tmp_path / ".triton/cache/K/k.autotune.json", "usual")
    write(own / "triton/K/k.autotune.json", "made on twins")
    os.utime(own / "triton/K/k.autotune.json", (0, 0))
    code = "import torch._inductor, triton\nopen(os.environ['TORCHINDUCTOR_CACHE_DIR'] + '/ab/k.best_config', 'a').write('!')"
    environment, _ = run(code, TORCHINDUCTOR_CACHE_DIR=str(tmp_path / "usual"))
    assert environment["CUDA_CACHE_PATH"] == str(own / "driver")
    assert (own / "triton/K/k.autotune.json").read_text() == "usual"
    assert ((own / "inductor/ab/k.best_config").read_text(), usual.read_text()) == ("usual!", "usual")


def test_a_cache_that_the_program_names_is_read_until_it_is_cleared(run, tmp_path):
    graph = write(tmp_path / "named/fxgraph/ab/key/entry", "graph")
    brought = tmp_path / "warpclock/auto/inductor/fxgraph/ab/key/entry"
    code = "os.environ['TORCHINDUCTOR_CACHE_DIR'] = 'named'\nimport torch._inductor"
    environment, said = run(code)
    assert environment["TORCHINDUCTOR_CACHE_DIR"] == str(tmp_path / "warpclock/auto/inductor")
    assert (brought.read_text(), "named" in said) == ("graph", False)
    graph.unlink()
    run(code)
    assert list(brought.parent.iterdir()) == []


def test_a_cache_that_is_named_too_late_is_told_of(run):
    assert "chosen by timing twins" in run("import torch._inductor\nos.environ['TORCHINDUCTOR_CACHE_DIR'] = 'late'")[1]


def test_autotuners_save_their_choices_nowhere_else(run, tmp_path):
    write(
        tmp_path / "torch/_inductor/runtime/autotune_cache.py",
        "import os\nclass _LocalAutotuneCacheBackend:\n def _put(self, key, data): os.environ[data] = 'saved'",
    )
    write(
        tmp_path / "triton/runtime/cache.py",
        "import os\nclass FileCacheManager:\n def put(self, data, filename): os.environ[data] = 'saved'",
    )
    environment, _ = run("""
from torch._inductor.runtime.autotune_cache import _LocalAutotuneCacheBackend
from triton.runtime.cache import FileCacheManager
for name, folder in ("own", os.environ["TRITON_CACHE_DIR"]), ("usual", "usual"):
    _LocalAutotuneCacheBackend()._put(f"{folder}/k.best_config", f"{name} config")
    manager = FileCacheManager()
    manager.cache_dir = folder
    manager.put(f"{name} choice", "k.autotune.json")
    manager.put(f"{name} code", "k.cubin")""")
    saved = {name for name, value in environment.items() if value == "saved"}
    assert saved == {"own config", "own choice", "own code", "usual code"}


@pytest.mark.parametrize(
    ("version", "before", "after"),
    [
        ("0, 6", "--a=1 --xla_gpu_dump_autotune_results_to='a b'", ["--a=1", "--xla_gpu_generate_line_info=true"]),
        ("0, 4, 30", "--a=1", ["--a=1"]),
        ("0, 6", "flags.txt", ["flags.txt"]),
    ],
)
def test_xla_gets_only_a_flag_that_it_knows(run, tmp_path, version, before, after):
    write(tmp_path / "jaxlib/version.py", f"__version_info__ = {version}")
    assert run("import jaxlib.version", XLA_FLAGS=before)[0]["XLA_FLAGS"].split() == after


def test_a_framework_that_has_changed_does_not_stop_the_program(run, tmp_path):
    write(tmp_path / "jaxlib/version.py", "")
    assert "could not prepare jaxlib.version" in run("import jaxlib.version")[1]
