import json
import os
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ordinal_affect as oa
from ordinal_affect.io import read_pagan
from ordinal_affect.studies import extract_study


def write_e4(folder, **sensors):
    folder.mkdir(parents=True, exist_ok=True)
    for name, values in sensors.items():
        np.savetxt(folder / f"{name}.csv", [1.6e9, 4, *values], fmt="%.4f")


@pytest.fixture
def study(tmp_path):
    """Three people, whose temperature is 100 times their number plus the time."""
    for number in (1, 2, 3):
        write_e4(tmp_path / "raw" / f"0{number}", TEMP=100 * number + np.arange(480) / 4)
    return tmp_path / "raw"


def statuses(study, **settings):
    return extract_study(study, cache=study.parent / "cache", **settings).recordings.status.tolist()


def test_each_person_gets_their_own_windows_in_the_tables_order(study):
    windows = pd.DataFrame({"Subject": [3, 1, 2, 1], "start": [10, 20, 30, 0]}, index=[9, 8, 7, 6])
    windows["end"] = windows.start + 1
    features = extract_study(study, windows=windows).features
    pd.testing.assert_frame_equal(features.iloc[:, :3], windows)
    assert features.temp_mean.tolist() == pytest.approx([310.375, 120.375, 230.375, 100.375])


def test_a_broken_recording_is_named_and_the_others_are_kept(study):
    (study / "02" / "TEMP.csv").write_text("not a recording")
    with pytest.warns(oa.OrdinalAffectWarning, match="02 failed.*TEMP.csv"):
        result = extract_study(study)
    assert result.features.subject.tolist() == ["01", "01", "03", "03"]
    assert result.failed.subject.tolist() == ["02"]
    assert str(study) not in oa.Report("Study").add(result).to_html()


def test_a_rerun_reuses_only_work_whose_input_and_settings_are_the_same(study):
    assert statuses(study) == ["done"] * 3
    again = extract_study(study, cache=study.parent / "cache")
    assert again.recordings.status.tolist() == ["reused"] * 3
    pd.testing.assert_frame_equal(again.features, extract_study(study).features)
    file = study / "02" / "TEMP.csv"
    before = file.stat()
    file.write_text(file.read_text().replace("200.2500", "200.7500"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert statuses(study) == ["reused", "done", "reused"]
    assert statuses(study, statistics=True) == ["done"] * 3
    windows = pd.DataFrame({"subject": [1, 2, 3], "start": 0, "end": 9})
    assert statuses(study, windows=windows) == ["done"] * 3
    assert statuses(study, windows=windows.assign(end=[9, 9, 8])) == ["reused", "reused", "done"]
    for entry in (study.parent / "cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:200])
    assert statuses(study, windows=windows) == ["done"] * 3


def test_events_come_from_a_table_or_from_the_recordings_marks(study):
    for folder in study.iterdir():
        (folder / "tags.csv").write_text("1600000030\n1600000080\n")
    parts = {"before": 10, "during": 4, "after": 10}
    marked = extract_study(study, **parts).features
    listed = extract_study(study, events=pd.DataFrame({"time": [30, 80]}), **parts).features
    pd.testing.assert_frame_equal(marked, listed)
    assert marked.temp_mean_after_minus_before.tolist() == pytest.approx([14] * 6)


def test_sessions_are_told_apart_by_the_manifest(study):
    manifest = pd.DataFrame(
        {"subject": "a", "session": [1, 2], "path": [study / "01", study / "02"]}
    )
    bins = pd.DataFrame({"stimulus": ["x", "y"], "start": 0, "end": 1})
    onsets = pd.DataFrame({"subject": "a", "stimulus": ["x", "y"], "onset": [10, 20]})
    with pytest.raises(oa.InputError, match="'session'"):
        extract_study(manifest, windows=bins, onsets=onsets)
    features = extract_study(manifest, windows=bins, onsets=onsets.assign(session=[2, 1])).features
    assert features.temp_mean.tolist() == pytest.approx([210.375, 120.375])


def test_a_persons_clips_share_one_resting_face(tmp_path):
    for clip, level in {"calm": 1, "happy": 4}.items():
        frames = pd.DataFrame({"timestamp": np.arange(20) / 10, "AU12_r": level})
        frames.to_csv(tmp_path / f"{clip}.csv", index=False)
    paths = sorted(tmp_path.glob("*.csv"))
    manifest = pd.DataFrame({"subject": "a", "stimulus": ["calm", "happy"], "path": paths})
    settings = {"window": 2, "cache": tmp_path / "cache"}
    assert extract_study(manifest, **settings).features.face_au12_mean.tolist() == [0, 3]
    paths[0].write_text(paths[0].read_text().replace(",1\n", ",2\n"))
    assert extract_study(manifest, **settings).features.face_au12_mean.tolist() == [0, 2]


def test_memory_follows_one_recording(tmp_path):
    write_e4(tmp_path, TEMP=np.arange(60_000))
    peaks = []
    for people in (1, 1, 8):
        tracemalloc.start()
        extract_study(dict.fromkeys(range(people), tmp_path), window=1000)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_the_command_writes_reports_and_resumes(cli, study):
    (study / "04.zip").write_bytes(b"PK\x03\x04 cut short")
    run = cli("features", study, "-o", "out.csv", "--window", 40)
    assert run.status == 1
    assert "04.zip" in run.err
    assert oa.read_table("out.csv").temp_mean.tolist()[:2] == [119.875, 159.875]
    (study / "04.zip").unlink()
    run = cli("features", study, "-o", "out.csv", "--window", 40)
    assert run.status == 0 and run.out.endswith("9 rows of features.\nRecordings: 3 reused.\n")
    run = cli("features", study / "01", "--json", "--report", "quality.html")
    assert json.loads(run.out)["features"][1]["temp_mean"] == 189.875
    assert "Signal temp" in (study.parent / "quality.html").read_text()
    assert '"ecg","rmssd","ms"' in cli("features", "--list").out


def test_an_output_among_the_recordings_is_not_read_on_a_rerun(cli, study):
    runs = [cli("features", study, "-o", study / "out.csv", "--signals", "temp") for _ in range(2)]
    assert [run.status for run in runs] == [0, 0]
    assert "3 reused" in runs[1].out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["raw", "-o", "raw/01/TEMP.csv"], "would overwrite"),
        (["raw", "--window", "-1"], "--window: Must be"),
        (["raw", "--signals", "ecg"], "holds 'temp'"),
        (["raw", "--before", "5"], "Give during"),
        (["raw", "--kinds", "ecg"], "Must be pairs"),
        (["absent"], "no file or folder"),
        ([], "Name the recordings"),
    ],
)
def test_a_mistake_is_one_message(cli, study, arguments, message):
    run = cli("features", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_dask_cluster_gives_the_same_table(cli, study):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        run = cli("features", study, "--scheduler", cluster.scheduler_address)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert (len(executed), sum(executed.values())) == (2, 3)
    assert (run.status, run.out) == (0, cli("features", study).out)


def test_from_pagan_and_e4_to_a_model_only_if_the_clocks_are_joined_rightly(tmp_path):
    """Simulated: skin conductance follows the arousal of the film that is showing."""
    rng = np.random.default_rng(0)
    arousal = {film: rng.normal(size=30) for film in ("a", "b")}  # a level per 5 s
    log = ["OriginalName,DatabaseName,Participant,SessionID,Timestamp,VideoTime,Value"]
    for film, levels in arousal.items():
        for rater in range(4):
            values = [0, *(20 * (levels + rng.normal(0, 0.2, 30))).round(), 0]
            times = [0, *range(100, 150_000, 5000), 150_000]
            log += [
                f"{film} - 150.0,{film},r{rater},s{rater},{t},{t},{v:.0f}"
                for t, v in zip(times, values, strict=True)
            ]
    (tmp_path / "pagan.csv").write_text("\n".join(log))
    onsets = []
    for person in range(8):
        skin = np.full(2400, 4.0 + person)
        for slot, film in enumerate(rng.permutation(list(arousal))):
            at = 4 * int(250 * slot + rng.integers(20, 90))
            skin[at : at + 600] += 0.3 * arousal[film].repeat(20)
            onsets.append((f"P{person}", film, at / 4))
        write_e4(tmp_path / "raw" / f"P{person}", EDA=skin + rng.normal(0, 0.01, 2400))
    onsets = pd.DataFrame(onsets, columns=["subject", "stimulus", "onset"])
    agreed = oa.qualitative_agreement(read_pagan(tmp_path / "pagan.csv"), window=5)

    def accuracy(onsets):
        settings = {"windows": agreed.items, "onsets": onsets, "statistics": True}
        features = extract_study(tmp_path / "raw", **settings).features
        X, y = agreed.preferences.align(features, on=["stimulus", "start"], groups="subject")
        assert all(name.startswith(("eda_", "quality_")) for name in X)
        model = make_pipeline(StandardScaler(), oa.RankSVM())
        return cross_val_score(model, X[["eda_tonic", "eda_mean"]], y, cv=oa.SubjectSplit(4)).mean()

    assert accuracy(onsets) > 0.95
    assert accuracy(onsets.assign(onset=onsets.onset.to_numpy()[::-1])) < 0.6
    assert accuracy(onsets.assign(onset=0)) < 0.6


def test_annotation_bins_without_their_onsets_are_refused(study):
    bins = pd.DataFrame({"stimulus": ["a", "a", "b"], "start": [0, 3, 0], "end": [3, 6, 3]})
    with pytest.raises(oa.InputError, match="Place them with onsets"):
        extract_study(study, windows=bins)
    with pytest.raises(oa.InputError, match="Place them with onsets"):
        oa.extract_features(oa.read_e4(study / "01"), windows=bins)


def test_an_onset_may_be_a_date_if_it_has_a_time_zone(study):
    def measured(onset):
        bins = pd.DataFrame({"stimulus": ["a"], "start": 0, "end": 1})
        onsets = pd.DataFrame({"subject": [1], "stimulus": "a", "onset": [onset]})
        return extract_study(study / "01", windows=bins, onsets=onsets).features.temp_mean[0]

    instant = pd.Timestamp(1.6e9 + 20, unit="s", tz="UTC")
    for onset in (instant, "2020-09-13T14:27:00+02:00", pd.Timedelta(20, "s")):
        assert measured(onset) == pytest.approx(120.375)
    with pytest.raises(oa.InputError, match="its zone"):
        measured("2020-09-13 14:27:00")
