"""Ordinary files that were once read wrongly, and what a reader records of any file."""

import csv
import json
from pathlib import Path

import pytest

from ordinal_affect.core.conduct import conducted
from ordinal_affect.core.errors import InputError, OrdinalAffectWarning
from ordinal_affect.core.reading import recording
from ordinal_affect.io import read_annotations, read_signals, read_table, write_table

pytestmark = pytest.mark.filterwarnings("error")
CASES = Path(__file__).parents[1] / "cases" / "tables"


def as_typed(path):
    names, *rows = csv.reader(path.read_text().splitlines())
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize("name", ["header_with_colons", "header_with_date", "ids_1e5"])
def test_every_row_and_identifier_is_read_as_typed(name):
    path = CASES / f"{name}.csv"
    assert read_table(path).to_dict("list") == as_typed(path)


def test_a_ragged_row_after_an_empty_one_does_not_become_the_header():
    with pytest.raises(InputError, match="Row 4 .* has 3 cells"):
        read_table(CASES / "ragged_after_blank.csv")


def test_labels_go_in_and_out_as_typed(tmp_path):
    labels = ["subject", "stimulus", "note"]
    write_table(read_table(CASES / "predict_ids.csv", labels=labels), tmp_path / "out.csv")
    written, typed = as_typed(tmp_path / "out.csv"), as_typed(CASES / "predict_ids.csv")
    assert [written[name] for name in labels] == [typed[name] for name in labels]


def test_a_code_page_is_named_as_a_guess():
    with pytest.warns(OrdinalAffectWarning, match="^'cp1250.csv' .* guessed .* encoding="):
        guessed = read_table(CASES / "cp1250.csv")
    assert "1252" in guessed.attrs["reading"]["assumed"]["encoding"]
    stated = read_table(CASES / "cp1250.csv", encoding="cp1250")
    assert stated["rater"].iloc[0] == "Łucja" and not stated.attrs["reading"]["assumed"]


def test_both_summary_rows_stay_for_the_analysis_to_refuse():
    with pytest.warns(OrdinalAffectWarning, match="'SD'"):
        assert read_table(CASES / "row_sd.csv")["item"].tolist()[-2:] == ["M", "SD"]


def test_episodes_are_never_traces():
    assert read_annotations(CASES / "episodes").attrs["kind"] == "episodes"
    with pytest.raises(InputError, match="'episodes', which has no use for time"):
        read_annotations(CASES / "episodes", time="start", value="end")
    with pytest.raises(InputError, match="holds episodes"):
        read_annotations(CASES / "episodes", "folder", time="start", value="end")


def test_all_that_is_left_out_is_recorded_without_the_folder(saved, tmp_path):
    rows = ["Pilot", "", "item,time", ",(s)", "a,1", "b,2", "item,time", "c,-99", "Note: May,"]
    with pytest.warns(OrdinalAffectWarning):
        table = read_table(saved("\n".join(rows)), missing=[-99])
    reading = table.attrs["reading"]
    assert list(table.index) == [5, 6, 8] and reading["files"] == ["table.csv"]
    for text, told in zip(reading["notes"], ["'Pilot'", "row 4", "row 9", "row 7"], strict=True):
        assert told in text
    assert table.attrs["missing"] == [-99] and tmp_path.name not in json.dumps(table.attrs)


def test_a_reader_of_signals_records_its_clock(saved):
    with recording() as reading:
        read_signals(saved("timestamp,pupil\n0,3\n1,4\n"))
    assert reading.assumed == {"time": "column 'timestamp'", "time unit": "s"}


def test_a_setting_is_named_as_the_caller_spells_it(saved):
    spelled = conducted(spell=lambda name, value: f"<{name}>")
    with spelled, pytest.raises(InputError, match="<decimal>") as refusal:
        read_table(path := saved("a;b\nx;1.234\n"))
    assert (refusal.value.column, refusal.value.path) == ("b", path)
