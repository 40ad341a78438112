import numpy as np
import pytest

from ordinal_affect.core.errors import InputError, OrdinalAffectWarning
from ordinal_affect.io import read_table

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read_column(saved):
    """Read cells as a column, beside another."""

    def read(cells, separator="\t", other="x", **options):
        rows = [f"other{separator}cells", *(other + separator + cell for cell in cells)]
        return read_table(saved("\n".join(rows) + "\n"), **options)["cells"]

    return read


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "A little", "null"],
        ["None", "1", "2"],
        ["001", "1", "01"],
        ["-12", "1", "001"],
        ["1"] * 200 + ["01"],
        ["1"] * 200 + ["0x1"],
        ["1.1", "1.2", "1.10"],
        ["12345678901234567890", "12345678901234567891"],
        ["1"] * 200 + ["12345678901234567890", "12345678901234567891"],
        ["2024-01-05", "2024-01-06"],
        ["1.5", "2,5"],
        ["1", "#DIV/0!"],
        ["1e3", "2e5", "10e2", "a7"],
        ["T", "F"],
        ["1e5", "1.5", "10e4"],
        ["1e5", "100000"],
        ["12", "+491701234"],
        ["1.5", "+491701235"],
        ["1", "+49 170 123 456"],
    ],
    ids=lambda cells: cells[-1],
)
def test_cells_that_numbers_would_change_stay_text(read_column, cells):
    assert read_column(cells).tolist() == cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "NA", "", "n/a", "#N/A", "NaN", "."], [1] + [np.nan] * 6),
        (["NA", "NA"], [np.nan] * 2),
        (["+2", "-1", "0"], [2, -1, 0]),
        (["1"] * 200 + ["0.5"], [1] * 200 + [0.5]),
        (["0.5", "0.50", "1e-05", "1e+05", "1e3"], [0.5, 0.5, 1e-5, 1e5, 1e3]),
        (["+2", "2", "\u22122"], [2, 2, -2]),
        (["1e-3", ".5", "2."], [0.001, 0.5, 2]),
        (["1.10", "1.20", "2.50"], [1.1, 1.2, 2.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234,5", "7"], [1234.5, 7]),
        (["1\u00a0234,5", "7"], [1234.5, 7]),
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["9007199254740993", "9007199254740992"], [2**53 + 1, 2**53]),
        (["TRUE", "FALSE"], [True, False]),
    ],
)
def test_numbers_are_read_as_written(read_column, cells, expected):
    np.testing.assert_equal(read_column(cells).tolist(), expected)


def test_a_missing_mark_does_not_make_numbers_of_padded_identifiers(read_column):
    assert read_column(["001", ".", "NA", "1"]).dropna().tolist() == ["001", "1"]


def test_long_integers_are_not_rounded_by_a_gap(read_column):
    cells = ["9007199254740993", "", "9007199254740992"]
    assert read_column(cells).dropna().tolist() == cells[::2]


def test_a_point_that_may_group_thousands_is_refused(read_column):
    for options in ({"separator": ";"}, {"other": "0,5"}):
        with pytest.raises(InputError, match=r"'1\.234'.* decimal"):
            read_column(["1.234", "850"], **options)
    assert read_column(["1.234", "850"], ";", decimal=",").tolist() == [1234, 850]
    assert read_column(["1.234", "850"], ";", decimal=".").tolist() == [1.234, 850]
    assert read_column(["1.234", "850"], ";", other="0.5").tolist() == [1.234, 850]


def test_a_comma_that_may_group_thousands_stays_text(read_column):
    with pytest.warns(OrdinalAffectWarning, match="left as text"):
        assert read_column(["1,234", "850"]).tolist() == ["1,234", "850"]
    assert read_column(["1,234", "850"], decimal=".").tolist() == [1234, 850]
    assert read_column(["1,234", "850"], other="0,5").tolist() == [1.234, 850]


def test_choices_listed_with_commas_are_not_decimals(read_column):
    with pytest.warns(OrdinalAffectWarning, match="left as text"):
        assert read_column(['"1,3"', "2"], ",", other="0.5").tolist() == ["1,3", "2"]


def test_na_among_words_is_a_label_unless_declared_missing(read_column):
    with pytest.warns(OrdinalAffectWarning, match="kept as a label"):
        assert read_column(["PA", "NA"]).tolist() == ["PA", "NA"]
    assert read_column(["PA", "NA"], missing=["NA"]).isna().tolist() == [False, True]


def test_na_that_r_left_unquoted_among_quoted_words_is_missing(saved):
    table = read_table(saved('"id","level"\n1,"None"\n2,NA\n'))
    assert table["level"].isna().tolist() == [False, True]


def test_a_declared_number_is_missing_however_it_is_written(read_column):
    np.testing.assert_equal(
        read_column(["1.5", "-99.0", "-99"], missing=[-99]).tolist(), [1.5, np.nan, np.nan]
    )


@pytest.mark.parametrize(
    "cells",
    [["1e5", "2e4"], ["1.10", "2.5"], ["+491701234", "3"], ["TRUE", "FALSE"], ["NA", "1"], ["-0"]],
)
@pytest.mark.parametrize("labels", [["CELLS", "absent"], lambda name: name == "cells"])
def test_labels_stay_as_typed(read_column, cells, labels):
    assert read_column(cells, labels=labels, missing=["NA", 3]).tolist() == cells


def test_labels_are_integers_only_if_they_print_the_same(read_column):
    assert read_column(["-99", "0", "7"], labels=["cells"], missing=[-99]).tolist() == [-99, 0, 7]
    assert read_column(["1", "", "7"], labels=["cells"]).dropna().tolist() == ["1", "7"]


def test_a_point_that_marks_a_missing_number_is_no_decimal_mark(read_column):
    np.testing.assert_equal(read_column(["0,5", ".", "2"], ";").tolist(), [0.5, np.nan, 2])
    np.testing.assert_equal(read_column(["5", ".", "2"], ";").tolist(), [5, np.nan, 2])
