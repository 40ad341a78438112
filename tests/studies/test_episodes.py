"""Episodes through Python, the command and a study file. The data are simulated, but the film's."""

import os
import shutil
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa
from ordinal_affect import InputError, studies

FOLDER = Path(__file__).parents[1] / "cases" / "tables" / "episodes"
TABLE = pd.concat([pd.read_csv(f).assign(rater=f.stem) for f in sorted(FOLDER.glob("*.csv"))])
pytestmark = pytest.mark.filterwarnings("ignore::ordinal_affect.core.errors.OrdinalAffectWarning")


def alphas(found):
    return {row["label"]: row["estimate"] for row in found["labels"]}


def expected(table, seconds, raters="abc"):
    found = {}
    for label, rows in table.groupby("emotion"):
        present = np.zeros((len(raters), seconds))
        for row in rows.itertuples():
            present[raters.index(row.rater), row.start : row.end] = 1
        found[label] = krippendorff.alpha(present, level_of_measurement="nominal")
    return pytest.approx(found)


def as_elan(path, table, tier):
    lines = [
        f"{getattr(row, tier)}\t\t{row.start:.1f}\t{row.end:.1f}\t{row.emotion}\n"
        for row in table.itertuples()
    ]
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(lines), "utf-8")


def test_a_folder_and_a_table_are_analysed_as_episodes(analyse):
    assert alphas(analyse("reliability", FOLDER)) == expected(TABLE, 589)
    TABLE.assign(stimulus="film").to_csv("all.csv", index=False)
    options = {"duration": 600, "exclude_raters": ["b"], "label_separator": " ", "all_seen": True}
    found = analyse("reliability", "all.csv", **options)
    assert alphas(found) == expected(TABLE[TABLE.rater != "b"], 600, "ac")


def test_tiers_can_be_the_raters_and_files_the_stimuli(analyse):
    as_elan("elan/one.txt", TABLE[TABLE.start < 300], "rater")
    late = TABLE[TABLE.start >= 300]
    as_elan("elan/two.txt", late.assign(start=late.start - 300, end=late.end - 300), "rater")
    with pytest.raises(InputError, match="several values of 'tier'"):
        analyse("reliability", "elan")
    assert alphas(analyse("reliability", "elan", rater="tier", duration=300)) == expected(
        TABLE, 600
    )


def test_a_rater_with_nothing_on_the_selected_tier_still_counts(analyse):
    table = TABLE[(TABLE.rater != "b") | (TABLE.emotion != "joy")]
    for rater, rows in table.groupby("rater"):
        as_elan(f"elan/{rater}.txt", rows, "emotion")
    joy = table[table.emotion == "joy"]
    found = analyse("reliability", "elan", where="tier=joy", duration=600)
    assert alphas(found) == expected(joy, 600)
    assert alphas(analyse("reliability", "elan", by="tier", duration=600)["joy"]) == alphas(found)
    found = analyse("reliability", "elan", where="rater!=b", label="tier", duration=600)
    assert alphas(found) == expected(table[table.rater != "b"], 600, "ac")


def test_tiers_are_pooled_and_spellings_merged_on_request(analyse):
    for rater, rows in TABLE.groupby("rater"):
        shouted = rows.assign(emotion=rows.emotion.str.upper()) if rater == "a" else rows
        as_elan(f"elan/{rater}.txt", shouted, "end")
    found = analyse("reliability", "elan", ignore=["tier"], similar_labels="merge")
    assert alphas(found) == expected(TABLE, 589)


def test_each_stimulus_can_have_its_own_duration(cli):
    pd.concat([TABLE.assign(video=1), TABLE.assign(video=2)]).to_csv("all.csv", index=False)
    Path("study.toml").write_text(
        'version = 1\n[annotations]\npath = "all.csv"\n'
        '[reliability]\nstimulus = "video"\nduration = {1 = 600, 2 = 700}\n'
    )
    found = studies.run_study("study.toml").results["reliability"]["episodes"]
    assert found.stimuli.duration.tolist() == [600, 700]
    run = cli("reliability", "all.csv", "--stimulus", "video", "--duration", "1=600,2=700")
    assert "slices 1,300" in " ".join(run.out.split())


def test_a_listed_file_without_rows_is_not_lost_in_silence(analyse):
    Path("d.csv").write_text("start,end,emotion\n")
    files = [*(shutil.copy(file, ".") for file in sorted(FOLDER.glob("*.csv"))), "d.csv"]
    assert alphas(analyse("reliability", files, format="episodes")) == expected(TABLE, 589, "abcd")
    assert alphas(analyse("reliability", files, rater="file")) == expected(TABLE, 589, "abcd")


@pytest.mark.parametrize(
    ("options", "words"),
    [({"window": 2}, "step"), ({"lag": 1}, "cannot apply"), ({"rater": None}, "need their raters")],
)
def test_an_option_of_other_data_is_refused(analyse, options, words):
    with pytest.raises(InputError, match=words):
        analyse("reliability", FOLDER, **options)


def test_episodes_convert_to_preferences(analyse):
    settings = {"target": "fear", "window": 10, "margin": 0.05, "memory": 30}
    found = analyse("convert", FOLDER, kind="episodes", **settings)
    assert found["summary"]["n_pairs"] == oa.from_episodes(TABLE, **settings).n_pairs > 0


@pytest.mark.skipif("ORDINAL_AFFECT_SHARED" not in os.environ, reason="needs the real data")
def test_the_film_s_known_values():
    folder = Path(os.environ["ORDINAL_AFFECT_SHARED"], "data", "forrest")
    found = studies.analyse_reliability(folder)["episodes"].to_frame().estimate
    known = {"FEAR": 0.535316, "HAPPINESS": 0.315746, "SADNESS": 0.505896}
    assert found[list(known)].to_dict() == pytest.approx(known, abs=1e-6)


def test_a_selected_label_keeps_the_duration_of_all(analyse):
    late = TABLE.emotion[TABLE.end == TABLE.end.max()].iloc[0]
    table = TABLE[(TABLE.emotion == late) | (TABLE.end < 400)]
    table.to_csv("all.csv", index=False)
    other = table.emotion[table.emotion != late].iloc[0]
    found = analyse("reliability", "all.csv", where=f"emotion={other}")
    assert alphas(found) == expected(table[table.emotion == other], table.end.max())
    with pytest.raises(InputError, match="cannot be selected by 'start'"):
        analyse("reliability", "all.csv", where="start<150")


def test_the_recordings_of_several_people_are_not_pooled():
    table = pd.concat([TABLE.assign(participant=1), TABLE.assign(participant=2)])
    with pytest.raises(InputError, match="several values of 'participant'"):
        oa.episode_reliability(table)


def test_a_duration_far_beyond_the_episodes_is_questioned():
    assert any("is in seconds" in n for n in oa.episode_reliability(TABLE, duration=6000).notes)


def test_a_log_of_trials_is_not_taken_for_episodes():
    log = pd.DataFrame({"rater": list("aabb"), "stimulus": list("xyxy"), "onset": [0, 9, 9, 0]})
    log = log.assign(duration=5, emotion=["joy", "fear"] * 2)
    with pytest.raises(InputError, match="one row per stimulus"):
        studies.analyse_reliability(log)
    found = studies.analyse_reliability(log, item="stimulus", value="emotion", level="nominal")
    assert found["ratings"]["emotion"].alpha.estimate == 1


@pytest.mark.parametrize("read", [oa.io.read_episodes, oa.io.read_trace_folder])
def test_file_names_that_cross_raters_and_stimuli_need_a_pattern(read, tmp_path):
    text = "start,end,label\n0,1,joy\n" if read is oa.io.read_episodes else "time,value\n0,1\n1,2\n"
    for name in ("ann_a", "ann_b", "bo_a", "bo_b"):
        (tmp_path / f"{name}.csv").write_text(text)
    with pytest.raises(InputError, match="may each hold a rater and a stimulus"):
        read(tmp_path)
    assert set(read(tmp_path, pattern="{rater}_{stimulus}.*").rater) == {"ann", "bo"}
    assert read(tmp_path, pattern="{rater}.*").rater.nunique() == 4
