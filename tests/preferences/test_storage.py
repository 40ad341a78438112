import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa
from ordinal_affect.core import archives
from tests.preferences import twins

KEYS = pd.DataFrame({"stimulus": ["None", "007", "=1+1", "é"], "start": [0, 0.1, 1 / 3, 2]})
EXAMPLES = {
    "rule": oa.from_ratings(
        [1, np.nan, 3, 0.1],
        groups=["007"] * 4,
        within=[1, 1, 1, 2],
        margin=0.5,
        time=KEYS.start,
        memory=1,
        items=KEYS,
        stimulus=KEYS.stimulus,
        start=KEYS.start,
        end=KEYS.start + 1,
    ),
    "list": twins.random_list(0),
    "trials": oa.from_pairs(
        list("aabcb"), list("bccaa"), rater=list("xxxyy"), trial=["01", "01", "1", "01", None]
    ),
    "bare": oa.from_ratings([2, 1, 3]),
    "labels": oa.from_pairs(["b", "c"], ["a", "b"]),
    "repeats": twins.random_list(1)[[3, 1, 1, 5, 7, 9]],
    "empty": oa.from_ratings([1, 1]).sample(5),
}


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame())
    assert (first.is_rule, first.aligned) == (second.is_rule, second.aligned)
    assert first.items.names == second.items.names
    for name in ("items", "groups", "stimulus", "start", "end", "ratings"):
        np.testing.assert_array_equal(getattr(first, name, None), getattr(second, name, None))


@pytest.mark.parametrize("name", EXAMPLES)
def test_saving_and_loading_loses_nothing(name, tmp_path):
    EXAMPLES[name].save(tmp_path / "y")
    assert_same(oa.load_preferences(tmp_path / "y"), EXAMPLES[name])


@pytest.mark.parametrize(("name", "version"), [("rule", 1), ("list", 1), ("trials", 2)])
def test_files_of_every_format_version_open_whole(name, version):
    path = Path(__file__).parent / "stored" / f"{name}-version-{version}.prefs"
    stored = oa.load_preferences(path)
    assert_same(stored, EXAMPLES[name])


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "y", "w") as archive:
        stamp = {"format": "ordinal-affect preference", "version": 3}
        archive.writestr("manifest.json", json.dumps(stamp))
    with pytest.raises(oa.InputError, match="version 3.*Upgrade"):
        oa.load_preferences(tmp_path / "y")


def test_a_cut_or_foreign_file_is_one_clear_error(tmp_path):
    EXAMPLES["list"].save(tmp_path / "y")
    for content in (b"", b"winner,loser\na,b\n", (tmp_path / "y").read_bytes()[:-40]):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(oa.InputError, match="not a preference file, or is damaged"):
            oa.load_preferences(tmp_path / "bad")


def test_an_oversized_file_is_refused_before_unpacking(tmp_path, monkeypatch):
    EXAMPLES["list"].save(tmp_path / "y")
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(oa.LimitError, match="unpacks to more"):
        oa.load_preferences(tmp_path / "y")


def test_labels_that_were_kept_are_not_refused_later(tmp_path):
    people, clips = ["S1", "S1", "S01.", "S01."], ["a", "a.wav", "a", "a.wav"]
    with oa.keeping(similar_labels=True):
        y = oa.from_ratings([1, 2, 3, 1], groups=people, stimulus=clips, items=list("wxyz"))
    y.save(tmp_path / "kept.prefs")
    y = oa.load_preferences(tmp_path / "kept.prefs")
    aligned = y.align(pd.DataFrame({"f": range(4)}, index=list("wxyz")))[1]
    for derived in (y[:], y.sample(1), y.with_pairs(y.pairs), y.union(y[:2]), aligned):
        assert (derived.groups.tolist(), derived.stimulus.tolist()) == (people, clips)
    assert len(list(oa.SubjectSplit(2).split(None, y, y.groups))) == 2


def test_a_stored_label_that_is_now_taken_for_a_missing_one_still_loads(tmp_path):
    y = oa.Preferences.from_checked(oa.from_ratings([1, 2]).pairs, groups=["n/a", "n/a"])
    y.save(tmp_path / "old.prefs")
    assert oa.load_preferences(tmp_path / "old.prefs").sample(1).groups.tolist() == ["n/a", "n/a"]


def test_a_union_refuses_one_person_under_two_spellings():
    first = oa.from_ratings([1, 2], groups=["S1"] * 2, items=["a", "b"])
    second = oa.from_ratings([1, 2], groups=["s1"] * 2, items=["c", "d"])
    with pytest.raises(oa.InputError, match="'S1', 's1'"):
        first.union(second)
