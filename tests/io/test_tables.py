import numpy as np
import pandas as pd
import pytest

from ordinal_affect.core.errors import InputError, OrdinalAffectWarning
from ordinal_affect.io import read_table

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "item,rater,value\nclip 1,Zoë,1.5\nclip 2,Zoë,-2.25\nclip 1,ann,3.0\n"
TABLE = {
    "item": ["clip 1", "clip 2", "clip 1"],
    "rater": ["Zoë", "Zoë", "ann"],
    "value": [1.5, -2.25, 3],
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
AS_SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas under a title with commas": "Pilot, 2024\n" + EUROPEAN,
    "declared separator": "sep=;\r\n" + EUROPEAN,
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces before quotes": CLEAN.replace(",Zoë", ', "Zoë"'),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "windows": CLEAN.replace("\n", "\r\n"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "separate accent": CLEAN.replace("ë", "e\u0308", 1),
    "no-break space": CLEAN.replace("clip 1", "clip\u00a01", 1),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "title": "Pilot ratings\n\n" + CLEAN,
    "padded title": "Pilot ratings,,\n,,\n" + CLEAN,
    "export details": "Exported:,2024-01-05\nBy:,lab\n\n" + CLEAN,
    "comments": "# pilot, first wave\n" + CLEAN,
    "code fence": "```csv\n" + CLEAN + "```\n",
    "empty rows": CLEAN.replace("1.5\n", "1.5\n\n,,\n   \n") + "\n,,\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "trailing separators in the data only": CLEAN.replace("5\n", "5,\n"),
    "repeated header": CLEAN.replace("1.5\n", "1.5\nitem,rater,value\n"),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_table_reads_the_same_however_it_was_saved(saved, way):
    assert read_table(saved(AS_SAVED[way])).to_dict("list") == TABLE


@pytest.mark.parametrize("way", ["title", "empty rows", "repeated header", "declared separator"])
def test_the_index_is_the_row_in_the_file(saved, way):
    rows = [n for n, line in enumerate(AS_SAVED[way].splitlines(), 1) if line.startswith("clip")]
    assert list(read_table(saved(AS_SAVED[way])).index) == rows


def test_a_cell_of_several_lines_is_one_row(saved):
    table = read_table(saved('id,note\n1,"a, b\nc"\n2,d\n'))
    assert table["note"].to_dict() == {2: "a, b\nc", 3: "d"}


def test_semicolons_inside_cells_do_not_become_the_separator(saved):
    assert list(read_table(saved("id,felt\n1,joy;fear\n2,joy;calm\n"))) == ["id", "felt"]


def test_text_aligned_by_spaces_is_split_unless_it_is_called_csv(saved):
    assert read_table(saved("t   v\n0.5  2 \n10   3\n", "a.txt"))["v"].tolist() == [2, 3]
    assert list(read_table(saved("my level\nA little\nA lot\n"))) == ["my level"]


@pytest.mark.parametrize("title", ["", "Pilot\n\n"])
def test_one_column_may_have_decimal_commas(saved, title):
    assert read_table(saved(title + "value\n1,5\n2,25\n"))["value"].tolist() == [1.5, 2.25]


def test_without_a_header_columns_are_numbered(saved):
    table = read_table(saved("a,b\nb,c\n"), header=False)
    assert table.to_dict() == {0: {1: "a", 2: "b"}, 1: {1: "b", 2: "c"}}


def test_short_rows_are_filled_and_named(saved):
    with pytest.warns(OrdinalAffectWarning, match=r"1 row with fewer than 3 cells \(3\)"):
        table = read_table(saved("item,a,b\nx,1,2\ny,3\nz,4,5\n"))
    np.testing.assert_array_equal(table["b"], [2, np.nan, 5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,value\na,1\nb,2,5\nc,3\n", "Row 3 .* has 3 cells"),
        ("item,value\na,1,5\nb,2,5\n", "Row 2 .* has 3 cells"),
        ('item,note\na,"good\nb,bad\nc,fine\n', "Row 2 .* quote mark"),
        ('item,note\na,"\nb,"\nc,fine\n', "Row 2 .* quote mark"),
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\n1,2\n".encode("utf-16-le"), "not a table in text"),
        (b"\x89PNG\r\n\x1a\n\x81\x8d", "not text"),
    ],
)
def test_a_file_that_cannot_be_read_surely_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content))


def test_another_encoding_can_be_named(saved):
    path = saved("\n".join(["цифры", "жизнь"]).encode("cp1251"))
    assert read_table(path, encoding="cp1251").to_dict("list") == {"цифры": ["жизнь"]}


def test_parquet_keeps_types_and_a_named_index(tmp_path):
    levels = pd.Categorical(["None", "High"], ["None", "High"], ordered=True)
    pd.DataFrame({"value": levels}, pd.Index(["a", "b"], name="item")).to_parquet(tmp_path / "t")
    table = read_table(tmp_path / "t")
    assert table["item"].to_dict() == {1: "a", 2: "b"}
    assert table["value"].dtype == levels.dtype


@pytest.mark.parametrize(
    "name",
    ["tables/ravdess.csv", "ceap/traces.csv.gz", "crema_d/processedResults/tabulatedVotes.csv"],
)
def test_clean_real_files_match_pandas(shared, name):
    expected = pd.read_csv(shared / "data" / name)
    table = read_table(shared / "data" / name).reset_index(drop=True)
    pd.testing.assert_frame_equal(
        table.set_axis(expected.columns, axis=1), expected, rtol=1e-14, atol=0
    )


def test_real_files_keep_none_and_padded_ids_and_lose_na(shared):
    assert read_table(shared / "data/earkick/assessment.csv")["happy"].notna().all()
    music = read_table(shared / "data/music/data/psychopy_long.csv")
    assert music["participant"].iloc[0] == "001"
    assert music["liking"].dtype == float and music["liking"].isna().any()


@pytest.mark.parametrize(
    "content", [CLEAN.encode("cp1252"), "Design,,Answer\n" + CLEAN, "Study,pilot\n\n" + CLEAN]
)
def test_a_guess_at_the_code_page_or_the_header_comes_with_a_warning(saved, content):
    with pytest.warns(OrdinalAffectWarning, match="guessed|above the table"):
        assert read_table(saved(content)).to_dict("list") == TABLE


def test_rows_keep_their_order_and_number_among_ragged_ones_and_cells_of_several_lines(saved):
    with pytest.warns(OrdinalAffectWarning, match=r"2 rows .* \(3, 6\)"):
        table = read_table(saved('a,b,c\n1,"x\ny",1\n2,x\n3,x,3,,\n\n4,"x\ny"\n5,x,5\n'))
    assert table["a"].to_dict() == {2: 1, 3: 2, 4: 3, 6: 4, 7: 5}


def test_spaces_and_quotes_inside_a_quoted_cell_stay(saved):
    assert read_table(saved('a, "b"\n1, "x, ""y"""\n'))["b"].tolist() == ['x, "y"']
