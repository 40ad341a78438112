import csv
import gc

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from ordinal_affect.core.errors import InputError
from ordinal_affect.io import read_table, write_table
from ordinal_affect.io.writing import SUFFIXES

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=quoted"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_reads_back_the_same(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "=name": FORMULAS,
            "id": ["001", "1", "2", "3", "4"],
            "level": ["None", 'a "b", c', "Zoë\nx", None, "a;b\tc"],
            "score": [0.1 + 0.2, -1.234, np.nan, 1e-300, np.inf],
            "count": [2**62 + 1, -1, 0, 1, 2],
            "tie": [True, False, True, True, False],
        }
    )
    write_table(frame, tmp_path / f"out{suffix}")
    back = read_table(tmp_path / f"out{suffix}").reset_index(drop=True)
    pd.testing.assert_frame_equal(back, frame, check_exact=True)


def test_no_text_cell_begins_like_a_formula(tmp_path):
    texts = [*FORMULAS, "\t=1", "\r=1", " =1"]
    frame = pd.DataFrame({"=a": texts, "b": pd.Categorical(texts), "c": [1, *texts[1:]]})
    write_table(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert not [c for row in csv.reader(file) for c in row if c.lstrip()[0] in "=+-@"]
    write_table(frame, tmp_path / "out.xlsx")
    assert {c.data_type for row in load_workbook(tmp_path / "out.xlsx").active for c in row} == {
        "s"
    }


def test_an_index_is_written_only_if_it_means_something(tmp_path):
    for index, names in [
        ([7, 9], ["a"]),
        (pd.Index([7, 9], name="item"), ["item", "a"]),
        (["x", "y"], ["index", "a"]),
    ]:
        write_table(pd.DataFrame({"a": [1, 2]}, index), tmp_path / "out.csv")
        assert list(read_table(tmp_path / "out.csv")) == names


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_cells_of_any_type_are_written(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2024-01-05", None]),
            "lag": pd.to_timedelta([1, 2], "s"),
            "bin": pd.cut([1, 2], 2),
            "pair": [("a", 1), ("b", 2)],
            "nothing": [None, None],
            "count": pd.array([1, None], "Int64"),
        }
    )
    write_table(frame, tmp_path / f"out{suffix}")
    back = read_table(tmp_path / f"out{suffix}")
    assert back.isna().to_numpy().tolist() == frame.isna().to_numpy().tolist()
    assert back["lag"].iloc[0] == str(frame["lag"][0]) and back["bin"].iloc[0] == str(
        frame["bin"][0]
    )


def test_an_unknown_suffix_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="must end in"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "out.html")
    assert not list(tmp_path.iterdir())


def test_a_polars_table_is_written(tmp_path):
    polars = pytest.importorskip("polars")
    write_table(polars.DataFrame({"item": ["1.10", "=a"], "score": [1, 2]}), tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv")["item"].tolist() == ["1.10", "=a"]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("rows", [1, 5000])
def test_a_workbook_that_cannot_be_written_leaves_one_error_and_no_file(tmp_path, rows):
    resource = pytest.importorskip("resource")
    frame, limits = pd.DataFrame({"a": range(rows)}), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(OSError, match="could not be written"):
            write_table(frame, tmp_path / "out.xlsx")
        gc.collect()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
