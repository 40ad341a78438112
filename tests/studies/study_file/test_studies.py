"""Each kind of study gives what the same steps give when written out by hand."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa
from ordinal_affect.core.errors import InputError
from ordinal_affect.studies import extract_study, run_study
from ordinal_affect.studies.compare import analysis

pytestmark = pytest.mark.filterwarnings("ignore::ordinal_affect.core.errors.OrdinalAffectWarning")

QUICK = "[compare]\nmethods = ['RankSVM']\ncv = 2\ncurves = false\n"
PHASES = "annotations.path = 'phases.csv'\nfeatures.recordings = 'protocol'\n"
FILMS = (
    "annotations.path = 'pagan.csv'\nfeatures.recordings = 'films'\n"
    "features.onsets = 'onsets.csv'\npreferences.window = 10\n"
)
OWN = FILMS + "preferences.kind = 'traces'\n"
TEMPERATURE = "[compare]\nfeatures = 'temp_mean'\n"


class Reached(Exception):
    pass


@pytest.fixture
def handed(study, monkeypatch):
    """`handed(text)` runs a study up to `compare`, and gives that call's table and keywords."""

    def stop(table, **settings):
        raise Reached(table, settings)

    def run(text):
        monkeypatch.setattr(analysis, "compare", stop)
        with pytest.raises(Reached) as reached:
            run_study(study(text))
        return reached.value.args

    return run


def temperature(path, start, seconds):
    signals = pd.read_csv(path)
    return signals.temp[(signals.time >= start) & (signals.time < start + seconds)].mean()


def test_a_ready_table_is_compared_as_by_the_function(study, folder, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    keys = "target = 'rating'\nfeatures = 'f_*'\nstimulus = 'stimulus'\nmargin = 1"
    run = run_study(study(f"random_state = 4\nannotations.path = 'windows.csv'\n{QUICK}{keys}"))
    expected = oa.compare(
        oa.read_table(folder / "windows.csv"), target="rating", features="f_*", margin=1,
        stimulus="stimulus", methods=["RankSVM"], cv=2, curves=False, random_state=4,
    )  # fmt: skip
    pd.testing.assert_frame_equal(run.comparison.scores, expected.scores)
    pd.testing.assert_frame_equal(run.comparison.controls, expected.controls)
    assert run.files == [folder / "study.html", folder / "study.json"]


def test_ratings_may_be_anonymous_and_read_with_the_reader_s_keys(study, folder):
    ratings = pd.read_csv(folder / "ratings.csv").drop(columns="rater")
    coded = ratings.assign(value=ratings.value.mask(ratings.index % 7 == 0, -99))
    coded.to_csv(folder / "coded.csv", index=False)
    text = "annotations = {path = 'coded.csv', missing = [-99]}\nreliability.rater = false"
    alpha = run_study(study(text)).reliability["ratings"]["value"].coefficients["alpha"]
    expected = oa.krippendorff_alpha(ratings[ratings.index % 7 > 0], rater=None)
    assert alpha.estimate == pytest.approx(expected.estimate)


def test_features_and_ratings_in_two_tables_meet_by_label(handed, folder):
    table = pd.read_csv(folder / "windows.csv")
    table.drop(columns="rating").sample(frac=1, random_state=0).to_csv(
        folder / "x.csv", index=False
    )
    table.iloc[:, :4].to_csv(folder / "y.csv", index=False)
    data, settings = handed(
        "annotations.path = 'y.csv'\nfeatures.path = 'x.csv'\ncompare.features = 'f_'\n"
        "preferences = {kind = 'ratings', value = 'rating', item = ['stimulus', 'time']}"
    )
    found = data.reset_index(drop=True).merge(table, on=["subject", "stimulus", "time"])
    assert len(found) == len(table)
    np.testing.assert_array_equal(settings["preferences"].ratings, found.rating)


def test_windows_and_their_context_run_across_the_labels_boundaries(handed, folder):
    phases = pd.read_csv(folder / "phases.csv").query("phase != 'rest'")
    phases.assign(subject=phases.subject.str.lower())[::-1].to_csv(
        folder / "phases.csv", index=False
    )
    data, settings = handed(f"{PHASES}context.span = 120\n{TEMPERATURE}target = 'stress'")
    assert settings["features"] == ["temp_mean", "temp_mean_context"]
    expected = []
    for subject, own in phases.groupby("subject"):
        path = folder / "protocol" / f"{subject}.csv"
        means = [temperature(path, start, 60) for start in range(0, own.end.max() - 59, 60)]
        for number, mean in enumerate(means):
            for stress in own.stress[
                (own.start <= 60 * number + 30) & (60 * number + 30 < own.end)
            ]:
                expected.append([60 * number, stress, mean, np.mean(means[: number + 1][-3:])])
    np.testing.assert_allclose(data[["start", "stress", *settings["features"]]], expected)


def test_intervals_may_be_in_unix_seconds(handed, folder):
    text = f"{PHASES}{TEMPERATURE}target = 'stress'"
    expected = handed(text)[0]
    for path in (folder / "protocol").iterdir():
        signals = pd.read_csv(path)
        signals.assign(time=signals.time + 1.7e9).to_csv(path, index=False)
    phases = pd.read_csv(folder / "phases.csv")
    phases[["start", "end"]] += 1_700_000_000
    phases.to_csv(folder / "phases.csv", index=False)
    np.testing.assert_array_equal(handed(text)[0].stress, expected.stress)


def test_each_interval_can_be_one_window(handed, folder):
    data, _ = handed(f"{PHASES}features.sliding = false\n{TEMPERATURE}target = 'stress'")
    phases = pd.read_csv(folder / "phases.csv")
    expected = [
        temperature(folder / "protocol" / f"{row.subject}.csv", row.start, row.end - row.start)
        for row in phases.itertuples()
    ]
    np.testing.assert_allclose(data.temp_mean, expected)
    np.testing.assert_array_equal(data.stress, phases.stress)


def test_a_manifest_s_sessions_get_their_own_intervals_and_context(handed, folder):
    who = {"P01": ("a", 1), "P02": ("a", 2), "P03": ("b", 1), "P04": ("b", 2)}
    text = f"context = {{}}\n{TEMPERATURE}target = 'stress'"
    expected = handed(PHASES + text)[0]
    manifest = pd.DataFrame(who.values(), columns=["subject", "session"])
    manifest.assign(path=[f"protocol/{name}.csv" for name in who]).to_csv(
        folder / "m.csv", index=False
    )
    phases = pd.read_csv(folder / "phases.csv")
    phases[["subject", "session"]] = [who[name] for name in phases.subject]
    phases.to_csv(folder / "phases.csv", index=False)
    data = handed(f"annotations.path = 'phases.csv'\nfeatures.manifest = 'm.csv'\n{text}")[0]
    names = ["stress", "temp_mean_context"]
    np.testing.assert_allclose(data[names], expected[names])


def test_each_rater_s_trace_meets_their_own_recording_at_the_onset(handed, folder):
    log, onsets = pd.read_csv(folder / "pagan.csv"), pd.read_csv(folder / "onsets.csv")
    # PAGAN's names for people are its own, and here they sort the other way round.
    alias = dict(zip(sorted(set(onsets.subject)), "dcba", strict=True))
    log.assign(Participant=log.Participant.map(alias)).to_csv(folder / "pagan.csv", index=False)
    onsets.assign(rater=onsets.subject.map(alias)).to_csv(folder / "onsets.csv", index=False)
    data, settings = handed(f"{OWN}preferences.lag = 1\n{TEMPERATURE}")
    bins = oa.trace_windows(oa.io.read_pagan(folder / "pagan.csv"), window=10, lag=1)
    means = bins.set_index(["rater", "stimulus", "start"])["mean"]
    onset = onsets.set_index(["subject", "stimulus"]).onset
    y = settings["preferences"]
    assert len(y) == len(bins)
    for row, group, rating in list(zip(data.itertuples(), y.groups, y.ratings, strict=True))[::7]:
        start = onset[row.subject, row.stimulus] + row.start
        path = folder / "films" / f"{row.subject}.csv"
        assert (group, row.time) == (row.subject, start)
        assert rating == means[alias[row.subject], row.stimulus, row.start]
        assert row.temp_mean == pytest.approx(temperature(path, start, 10))


def test_the_context_of_a_film_s_first_window_reaches_into_the_pause_before_it(handed, folder):
    data, _ = handed(f"{OWN}context.span = 20\n{TEMPERATURE}")
    for subject, own in data.reset_index(drop=True).groupby("subject"):
        first, path = own.time.min(), folder / "films" / f"{subject}.csv"
        for row in own[own.start == 0].itertuples():
            latest = first + (row.time - first) // 10 * 10
            expected = np.mean([temperature(path, latest - back, 10) for back in (0, 10, 20)])
            assert row.temp_mean_context == pytest.approx(expected)


def test_a_consensus_is_repeated_within_each_viewer(handed, folder):
    data, settings = handed(f"{FILMS}preferences.kind = 'agreement'\n{TEMPERATURE}")
    agreed = oa.qualitative_agreement(oa.io.read_pagan(folder / "pagan.csv"), window=10)

    def pairs(y, table):
        listed, keys = (
            y.to_frame().query("~tie"),
            list(zip(table.stimulus, table.start, strict=True)),
        )
        return sorted((keys[a], keys[b]) for a, b in zip(listed.winner, listed.loser, strict=True))

    assert pairs(settings["preferences"], data) == sorted(
        4 * pairs(agreed.preferences, agreed.items)
    )


def test_no_key_label_or_quality_column_becomes_a_feature(handed, folder):
    measured = extract_study(folder / "films" / "r1.csv").features
    expected = [name for name in measured if name.startswith(("eda_", "temp_"))]
    assert handed(f"{OWN}compare = {{}}")[1]["features"] == expected
    assert (
        handed(f"{PHASES}compare = {{target = 'stress', features = '*'}}")[1]["features"]
        == expected
    )


def test_folds_within_a_person_keep_the_context_apart(handed):
    text = f"{PHASES}context = {{span = 60, centered = true}}\n{TEMPERATURE}target = 'stress'\n"
    assert handed(text + "split = 'within-subject'")[1]["cv"].buffer == 120


def test_onsets_on_another_clock_are_refused(study, folder):
    onsets = pd.read_csv(folder / "onsets.csv")
    onsets.assign(onset=1000 * onsets.onset).to_csv(folder / "onsets.csv", index=False)
    with pytest.raises(InputError, match="recording.*clock"):
        run_study(study(OWN + TEMPERATURE))


def test_a_version_1_file_still_runs(study, folder):
    path = shutil.copy(Path(__file__).parent / "stored" / "version-1.toml", folder)
    run = run_study(path)
    bins = oa.trace_windows(oa.io.read_pagan(folder / "pagan.csv"), window=10, lag=1)
    expected = oa.convert.from_windows(bins, margin=1, memory=60)
    assert oa.load_preferences(folder / "out" / "arousal.prefs").n_pairs == expected.n_pairs
    assert run.comparison.settings["n_pairs"] == expected.n_pairs
    assert len(oa.read_table(folder / "out" / "features.csv")) == len(bins)
    assert list((folder / "out" / "tables").glob("*.tex"))
    record = json.loads((folder / "out" / "report.json").read_text("utf-8"))
    assert (record["random_state"], record["settings"]["preferences.memory"]) == (3, 60)


def test_case_s_stimuli_alone_beat_its_physiology(study, shared):
    table = (shared / "data" / "tables" / "case.csv").as_posix()
    keys = "target = 'arousal'\nfeatures = 'f_*'\nstimulus = 'stimulus'\ncurves = false"
    result = run_study(study(f"annotations.path = '{table}'\n[compare]\n{keys}")).comparison
    # The baselines that come with the data, from other tools.
    assert result.controls["stimulus"].mean() == pytest.approx(0.776, abs=0.005)
    assert result.scores["centred regression"].mean() == pytest.approx(0.566, abs=0.005)


def test_labelled_features_can_be_written_without_a_comparison(study, folder):
    run = run_study(study(f"{PHASES}features.sliding = false\nfeatures.output = 'x.csv'"))
    phases = pd.read_csv(folder / "phases.csv")
    written = pd.read_csv(run.files[-1])
    pd.testing.assert_frame_equal(written[phases.columns], phases, check_dtype=False)
