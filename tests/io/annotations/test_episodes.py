"""Files of episodes. ELAN's rows are written here in the layouts that its exporter has."""

from itertools import combinations

import pytest

from ordinal_affect import InputError
from ordinal_affect.io import read_annotations, read_episodes

ROWS = [("face", 0, 1500, "joy"), ("face", 62500, 64000, "3"), ("voice", 3000, 4000, "fear")]
EXPECTED = [[tier, start / 1000, end / 1000, label] for tier, start, end, label in ROWS]
FORMS = {
    "hh:mm:ss.ms": lambda ms: f"00:{ms // 60000:02}:{ms % 60000 / 1000:06.3f}",
    "ss.msec": lambda ms: str(ms / 1000),
    "msec": str,
    "PAL": lambda ms: f"00:{ms // 60000:02}:{ms // 1000 % 60:02}:{ms % 1000 // 40:02}",
}
CHOSEN = [forms for n in (1, 2, 3, 4) for forms in combinations(FORMS, n) if forms != ("PAL",)]


def times(start, end, forms, duration):
    return [FORMS[form](ms) for ms in (start, end, end - start)[: 2 + duration] for form in forms]


def saved(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return path


def content(table):
    return table[["tier", "start", "end", "label"]].to_numpy().tolist()


@pytest.mark.parametrize("participant", [[], [""], ["Kim"], ["7"]])
@pytest.mark.parametrize("duration", [False, True])
@pytest.mark.parametrize("forms", CHOSEN)
def test_a_row_per_annotation(tmp_path, forms, duration, participant):
    rows = [[t, *participant, *times(a, b, forms, duration), label] for t, a, b, label in ROWS]
    saved(tmp_path / "ann.txt", rows)
    assert content(read_annotations(tmp_path)) == EXPECTED


@pytest.mark.parametrize(
    "words", [("Begin Time", "End Time", "Duration"), ("Début", "Fin", "Durée")]
)
@pytest.mark.parametrize("forms", CHOSEN)
def test_a_column_per_tier(tmp_path, forms, words):
    rows = [[f"{word} - {form}" for word in words for form in forms] + ["face", "voice"]]
    for tier, start, end, label in ROWS:
        rows.append([*times(start, end, forms, True), *[label, ""][:: 1 if tier == "face" else -1]])
    assert content(read_annotations(saved(tmp_path / "ann.txt", rows))) == EXPECTED


def test_an_empty_tier_is_a_rater_unless_elan_added_it(tmp_path):
    header = ["Begin Time - msec", "End Time - msec", "default", "ann", "bo"]
    path = saved(tmp_path / "clip.txt", [header, ["0", "900", "", "joy", ""]])
    table = read_episodes(path, rater="tier")
    assert table[["stimulus", "rater"]].to_numpy().tolist() == [["clip", "ann"], ["clip", "bo"]]


def test_media_lines_and_the_names_of_several_files(tmp_path):
    rows = [[t, "", *times(a, b, ["ss.msec"], True), c, f"{t}.eaf"] for t, a, b, c in ROWS]
    path = saved(tmp_path / "ann.txt", [['"#file:///clip.mp4 -- offset: 0"'], *rows])
    table = read_annotations(path)
    assert content(table) == EXPECTED and table.recording.iloc[-1] == "voice.eaf"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([["a", "", "00:00:01:05", "00:00:02:00", "joy"]], "count frames"),
        ([["a", "", "1.5", "2.5", "joy"], ['"#b.eaf"'], ["a", "", "1.0", "3.0", "joy"]], "no time"),
        ([["Begin Time - msec", "Duration - msec", "a"], ["1", "5", "joy"]], "end time is absent"),
        ([["a", "", "1.0", end, "1.0", "joy"] for end in ("2.0", "2.0", "2.5")], "row 3 contra"),
        ([["start", "end", "emotion"], ["5", "2", "joy"]], "ann.txt.*ends before"),
    ],
)
def test_an_export_that_cannot_be_read_is_refused(tmp_path, rows, words):
    with pytest.raises(InputError, match=words):
        read_episodes(saved(tmp_path / "ann.txt", rows))


def test_a_single_file_in_milliseconds_is_known_by_its_durations(tmp_path):
    rows = [[t, "Kim", *times(a, b, ["msec"], True), label] for t, a, b, label in ROWS]
    assert content(read_annotations(saved(tmp_path / "ann.txt", rows))) == EXPECTED


def test_a_plain_table_is_not_taken_for_elan(tmp_path):
    path = saved(tmp_path / "t.txt", [["item", "1", "2", "3"], ["x", "3", "4", "1"]])
    assert read_annotations(path).attrs["format"] == "table"


def test_each_file_has_its_own_unit_and_an_empty_one_keeps_its_rater(tmp_path):
    saved(tmp_path / "a.txt", [])
    saved(tmp_path / "b.txt", [["start", "end", "label"]])
    saved(tmp_path / "c.txt", [["Start (ms)", "End (ms)", "Label"], ["500", "1500", "01"]])
    saved(tmp_path / "d.txt", [["0.5", "1.5", "joy"]])
    table = read_annotations(tmp_path)
    assert table.rater.tolist() == list("abcd") and table.start.isna().sum() == 2
    assert table.dropna().iloc[:, 2:].to_numpy().tolist() == [[0.5, 1.5, "01"], [0.5, 1.5, "joy"]]


def test_files_with_other_columns_are_refused(tmp_path):
    for name in ("label", "emotion"):
        saved(tmp_path / f"{name}.txt", [["start", "end", name], ["1", "2", "joy"]])
    with pytest.raises(InputError, match="in only one of"):
        read_episodes(tmp_path)
