import shutil
from pathlib import Path

import pytest

from ordinal_affect.reporting import Report
from reports import render


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    render.simulate(folder, n_people=4)
    return folder


@pytest.fixture
def folder(simulated, tmp_path):
    """A scratch folder that holds the gallery's simulated inputs, for four people."""
    return Path(shutil.copytree(simulated, tmp_path, dirs_exist_ok=True))


@pytest.fixture
def study(folder, monkeypatch):
    """`study(text)` writes a study file. Drawing is slow, so its report is only the JSON twin."""
    monkeypatch.setattr(Report, "to_html", Report.to_json)

    def write(text):
        (folder / "study.toml").write_text(f"version = 1\n{text}", encoding="utf-8")
        return folder / "study.toml"

    return write
