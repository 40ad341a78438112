import os
import warnings

import pytest

from ordinal_affect.core import progress
from ordinal_affect.core.errors import InputError, OrdinalAffectWarning
from ordinal_affect.core.parallel import run_jobs


def test_jobs_run_in_other_processes_and_their_warnings_come_back():
    def square(number):
        warnings.warn(f"job {number}", OrdinalAffectWarning, stacklevel=1)
        return number**2, os.getpid()

    with pytest.warns(OrdinalAffectWarning) as issued:
        outcomes = dict(run_jobs(square, [3, 4, 5], n_jobs=2))
    assert [outcomes[position][0] for position in range(3)] == [9, 16, 25]
    assert os.getpid() not in {process for _, process in outcomes.values()}
    assert sorted(str(one.message) for one in issued) == ["job 3", "job 4", "job 5"]


def test_outcomes_arrive_before_a_later_job_fails():
    outcomes = run_jobs(lambda number: 1 / number, [2, 0])
    assert next(outcomes) == (0, 0.5)
    with pytest.raises(ZeroDivisionError):
        next(outcomes)


def test_only_a_long_run_shows_progress_and_on_standard_error(capsys, monkeypatch):
    monkeypatch.setattr("rich.console.Console.is_terminal", True)
    monkeypatch.setenv("TERM", "xterm")
    list(run_jobs(abs, [1, 2], description="Folds"))
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    list(run_jobs(abs, [1, 2], description="Folds"))
    out, err = capsys.readouterr()
    assert not out
    assert "Folds" in err
    assert "2/2" in err


@pytest.mark.parametrize("n_jobs", [0, 1.5])
def test_a_senseless_number_of_processes_is_refused(n_jobs):
    with pytest.raises(InputError, match="n_jobs"):
        list(run_jobs(abs, [1], n_jobs=n_jobs))
