"""Every test runs in a fresh folder, and a warning that it does not expect fails it."""

import warnings

import pytest
import warpclock


@pytest.fixture(autouse=True)
def fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error", warpclock.RunWarning)
        yield


@pytest.fixture
def any_warnings(fresh_folder):
    warnings.simplefilter("ignore", warpclock.RunWarning)
