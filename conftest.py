"""Fixtures and settings for the tests and the doctests."""

import os
from dataclasses import dataclass
from pathlib import Path

# Test processes run side by side, so each keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")

import json

import pandas as pd
import pytest
from hypothesis import settings

from ordinal_affect.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and R's values. A test that needs it is skipped without it."""
    folder = os.environ.get("ORDINAL_AFFECT_SHARED")
    if not folder:
        pytest.skip("ORDINAL_AFFECT_SHARED is not set")
    return Path(folder).resolve()


@pytest.fixture
def reference(request):
    """`reference(name)` gives a case's table and its entry among R's values.

    Cases whose data come from an R package are not ours to distribute, and need `shared`.
    """

    def load(name):
        folder = Path(__file__).parent / "tests" / "reference"
        if not (folder / f"{name}.csv").exists():
            folder = request.getfixturevalue("shared") / "reference"
        cases = json.loads((folder / "expected.json").read_text())["cases"]
        return pd.read_csv(folder / f"{name}.csv"), cases[name]

    return load


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """`cli("reliability", path, ...)` runs the program in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code or 0, *capsys.readouterr())

    return run
