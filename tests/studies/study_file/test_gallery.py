import shutil
from pathlib import Path

import pytest

from ordinal_affect.studies import run_study

REPORTS = Path(__file__).parents[3] / "reports"
FILES = sorted(REPORTS.glob("*.toml"))
NOTICE = '<p class="notice">These data are simulated.'


@pytest.mark.filterwarnings("ignore::ordinal_affect.core.errors.OrdinalAffectWarning")
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_study_file_of_the_gallery_runs(file, simulated, tmp_path):
    shutil.copytree(simulated, tmp_path / "simulated")
    page = run_study(shutil.copy(file, tmp_path)).files[0]
    assert NOTICE in page.read_text("utf-8")
    committed = REPORTS / page.relative_to(tmp_path)
    assert NOTICE in committed.read_text("utf-8")
    assert committed.stat().st_size < 400_000
