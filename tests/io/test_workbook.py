import datetime

import numpy as np
import pytest
from openpyxl import Workbook

from ordinal_affect.core.errors import InputError, LimitError
from ordinal_affect.io import read_table

pytestmark = pytest.mark.filterwarnings("error")
ROWS = [["item", "value"], ["a", 1], ["b", 2]]


@pytest.fixture
def workbook(tmp_path):
    def save(change=lambda book: None, **sheets):
        book = Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        change(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_cells_keep_their_meaning_and_rows_their_number(workbook):
    day = datetime.date(2024, 1, 5)
    rows = [["Pilot"], [], [None, "id", "level", "score", "typed", "day"]]
    rows += [[None, "001", "None", 1.234, "2", day], [None, 1, "High", "NA", 3, day]]
    table = read_table(workbook(Data=rows))
    assert list(table.index) == [4, 5]
    np.testing.assert_equal(
        table.to_dict("list"),
        {
            "id": ["001", "1"],
            "level": ["None", "High"],
            "score": [1.234, np.nan],
            "typed": [2, 3],
            "day": ["2024-01-05"] * 2,
        },
    )


def test_of_several_tables_one_must_be_chosen(workbook):
    path = workbook(First=ROWS, Second=ROWS[:2])
    with pytest.raises(InputError, match="'First', 'Second'"):
        read_table(path)
    assert len(read_table(path, sheet="second")) == len(read_table(path, sheet=1)) == 1
    with pytest.raises(InputError, match="no sheet 'Third'"):
        read_table(path, sheet="Third")


def test_notes_and_empty_or_hidden_sheets_need_no_choice(workbook):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    path = workbook(hide, Notes=[["Read me"], ["A pilot"]], Data=ROWS, Old=ROWS[:2], Empty=[])
    assert len(read_table(path)) == 2


def test_a_merged_label_stands_for_each_of_its_rows(workbook):
    path = workbook(lambda book: book["Data"].merge_cells("A2:A3"), Data=ROWS)
    assert read_table(path)["item"].tolist() == ["a", "a"]


def test_one_far_cell_is_refused_before_the_sheet_is_built(workbook):
    with pytest.raises(LimitError, match="1,000,000 rows and 16,000 columns"):
        read_table(workbook(lambda book: book["Data"].cell(1_000_000, 16_000, 1), Data=ROWS))


def test_a_broken_workbook_is_refused(saved):
    with pytest.raises(InputError, match="damaged"):
        read_table(saved(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "old.xls"))


def test_stored_numbers_are_neither_labels_nor_grouped_digits(workbook):
    rows = [["id", "code", "score"], [1.5, "1.10", 1.234], [None, "2", "0,5"]]
    table = read_table(workbook(Data=rows), labels=["id", "code"], decimal=",")
    np.testing.assert_equal(
        table.to_dict("list"), {"id": [1.5, np.nan], "code": ["1.10", "2"], "score": [1.234, 0.5]}
    )
