import hashlib
import json

import pandas as pd
import pytest

from ordinal_affect.evaluation.compare import analysis as comparison
from ordinal_affect.studies import run_study
from ordinal_affect.studies.features import study as features

pytestmark = pytest.mark.filterwarnings("ignore::ordinal_affect.core.errors.OrdinalAffectWarning")

STUDY = """
annotations.path = 'phases.csv'
features = {recordings = 'protocol', signals = 'temp'}
[compare]
target = 'stress'
methods = 'RankSVM'
curves = false
cv = 2
"""


class Watch:
    """Counts the calls of a module's function, and can press Ctrl-C at one of them."""

    def __init__(self, monkeypatch, module, name):
        self.function, self.calls, self.interrupt_at = getattr(module, name), 0, None
        monkeypatch.setattr(module, name, self)

    def __call__(self, *arguments):
        if self.calls == self.interrupt_at:
            self.interrupt_at = None
            raise KeyboardInterrupt
        self.calls += 1
        return self.function(*arguments)


@pytest.fixture
def work(monkeypatch):
    return Watch(monkeypatch, features, "run"), Watch(monkeypatch, comparison, "run_fold")


def test_an_interrupted_run_resumes_and_gives_the_same_report(study, folder, work):
    recordings, folds = work
    recordings.interrupt_at, folds.interrupt_at = 3, 1
    path = study(STUDY)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            run_study(path)
        assert not list(folder.glob("*.html"))
    resumed = run_study(path)
    assert (recordings.calls, folds.calls) == (4, 2)
    unbroken = run_study(path, output=folder / "again.html")
    assert (recordings.calls, folds.calls) == (8, 4)
    assert resumed.files[1].read_bytes() == unbroken.files[1].read_bytes()


def test_only_work_that_is_still_valid_is_reused(study, folder, work):
    def redone(text=STUDY):
        before = [watch.calls for watch in work]
        run_study(study(text))
        return [watch.calls - calls for watch, calls in zip(work, before, strict=True)]

    def edit(name, change):
        change(pd.read_csv(folder / name)).to_csv(folder / name, index=False)

    assert redone() == [4, 2]
    assert redone("title = 'Another'" + STUDY) == [0, 0]
    assert redone(STUDY + "scaling = 'person'") == [0, 2]
    edit("phases.csv", lambda table: table.assign(stress=1 - table.stress))
    assert redone() == [0, 2]
    edit("protocol/P02.csv", lambda table: table.assign(temp=table.temp + 1))
    assert redone() == [1, 2]
    assert redone(STUDY.replace("signals", "window = 30, signals")) == [4, 2]


def test_the_report_holds_hashes_settings_and_what_failed_but_no_folder(study, folder, cli):
    (folder / "protocol" / "P04.csv").write_text("not a recording")
    path = study(STUDY)
    inputs = [path, folder / "phases.csv", *sorted((folder / "protocol").iterdir())]
    hashes = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in inputs}
    run = cli("run", path)
    assert run.status == 1
    assert "Recordings: 3 done, 1 failed." in run.out
    text = (folder / "study.json").read_text("utf-8")
    record = json.loads(text)
    assert {each["name"]: each["sha256"] for each in record["inputs"]} == hashes
    assert record["settings"]["features.signals"] == "temp"
    assert record["results"][-1]["result"]["recordings"][-1]["status"] == "failed"
    assert "failed and has no rows" in text
    assert folder.name not in text


def test_recordings_and_folds_run_on_a_cluster(study, folder, cli):
    distributed = pytest.importorskip("distributed")
    path = study(STUDY)
    here = cli("run", path, "--json")
    settings = {
        "n_workers": 1,
        "protocol": "tcp://",
        "processes": False,
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(host="127.0.0.1", threads_per_worker=1, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        there = cli("run", path, "--json", "-o", "b.html", "--scheduler", cluster.scheduler_address)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) == 4 + 2
    assert json.loads(there.out)["comparison"] == json.loads(here.out)["comparison"]
