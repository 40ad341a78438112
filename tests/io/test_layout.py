import pytest

from ordinal_affect.core.columns import find_column
from ordinal_affect.core.errors import InputError, OrdinalAffectWarning
from ordinal_affect.io import read_table

pytestmark = pytest.mark.filterwarnings("error")
WIDE = "word,a,b\njoy,1,2\nfear,3,5\ncalm,4,4\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Total,8,11\n",
        "Mean,2.67,3.67\n",
        "Total,,11\n",
        "\nMean,3,4\nSD,1,2\n",
        "\nAsked in May\n",
        "Note: pilot,,\n",
        "Mean,2.67,3.67\nSD,1.53,1.53\n",
    ],
)
def test_totals_and_notes_below_the_table_are_left_out_with_a_warning(saved, footer):
    with pytest.warns(OrdinalAffectWarning, match="below the table"):
        assert read_table(saved(WIDE + footer))["a"].tolist() == [1, 3, 4]


@pytest.mark.parametrize("last", ["anger,,\n", "\nanger,2,2\n"])
def test_a_last_row_of_data_stays(saved, last):
    assert len(read_table(saved(WIDE + last))) == 4


@pytest.mark.parametrize("last", ["mean,1,2\n", "total,5,3\n"])
def test_a_word_that_only_sounds_like_a_summary_stays(saved, last):
    with pytest.warns(OrdinalAffectWarning, match="read as data"):
        assert len(read_table(saved(WIDE + last))) == 4


@pytest.mark.parametrize("end", ["", " \n", '5, "6"\n'])
def test_a_row_of_missing_marks_is_not_an_empty_row(saved, end):
    assert list(read_table(saved("a,b\n1,2.5\nNA,NaN\n,\n\n3,4\n" + end)).index)[:3] == [2, 3, 6]


def test_a_row_of_units_is_left_out_with_a_warning(saved):
    with pytest.warns(OrdinalAffectWarning, match="row 2 .* units"):
        table = read_table(saved("id,time,eda\n,(s),µS\na,1,0.5\n"))
    assert table["time"].to_dict() == {3: 1}


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (",a,b\nx,low,high\ny,mid,low\n", ["column 1", "a", "b"]),
        (",a\nx,low\ny,mid\n", ["column 1", "a"]),
        ("item,,b\nx,note,high\ny,,low\n", ["item", "column 2", "b"]),
        ("item,,b\nx,note,NA\ny,,2\n", ["item", "column 2", "b"]),
        ("item,a,b,c\nx,1,,\ny,,2,\n", ["item", "a", "b", "c"]),
        ("item,a,b\nx,,\ny,,\n", ["item", "a", "b"]),
        ("item,value\n\nx,None\ny,2\nz,3\n", ["item", "value"]),
        ("#,item,value\n1,x,2\n", ["#", "item", "value"]),
        ("1,2,3\n4,4,5\n", ["1", "2", "3"]),
        ("Study:,pilot\n\nitem,1,2\nx,4,5\n", ["item", "1", "2"]),
        ("Exported,today\n\ntime,value\n0,4\n1,5\n", ["time", "value"]),
        ("# pilot, first, second\nitem,value\nx,4\n", ["item", "value"]),
        ("Date,2024-05-01\n\nitem,value\nx,4\n", ["item", "value"]),
        ("# pilot\nword\njoy\nfear\n", ["word"]),
        ("# time,value\n0,1\n1,2\n", ["# time", "value"]),
        ("Pilot\n\nvalue\n1\n2\n", ["value"]),
        ("x_0,X_0\n1,2\n", ["x_0", "X_0"]),
    ],
)
def test_the_header_is_found(saved, content, names):
    assert list(read_table(saved(content))) == names


def test_r_writes_no_name_above_its_row_names(saved):
    table = read_table(saved('"a" "b"\n"1" 4 "x y"\n"2" 5 NA\n', "table.txt"))
    assert table["a"].tolist() == [4, 5] and table["b"].isna().tolist() == [False, True]


def test_a_first_row_of_data_is_not_taken_for_names(saved):
    with pytest.raises(InputError, match="header=False"):
        read_table(saved("3,4,3\n2,2,1\n"))


def test_neither_of_two_columns_answers_to_their_shared_name(saved):
    with pytest.warns(OrdinalAffectWarning, match="several columns named 'value'"):
        table = read_table(saved("item,value,value\na,1,2\n"))
    assert table["value (column 3)"].tolist() == [2]
    with pytest.raises(InputError, match="no column 'value'"):
        find_column(table, "value")


def test_files_joined_in_different_orders_are_refused(saved):
    with pytest.raises(InputError, match=r"Row 5 .* another order"):
        read_table(saved(WIDE + "word,b,a\nrage,1,2\n"))


def test_rankings_that_spell_the_header_are_data(saved):
    assert len(read_table(saved("A,B,C\nA,B,C\nB,A,C\n"))) == 2


def test_a_title_with_a_comma_is_told_from_a_header_of_two_columns(saved):
    with pytest.warns(OrdinalAffectWarning, match="above the table"):
        assert list(read_table(saved("Pilot, wave one\ntime,value\n0,4\n"))) == ["time", "value"]


@pytest.mark.parametrize(
    "content",
    [
        "before,after\nill,late\n1,2\n3,4\n",
        "Clip:,Rating\nc1,late\nc2,3\nc3,4\n",
        "Clip:,Rating\njoy,skipped\nfear,3\ncalm,4\n",
        "item,2024-05-01\n\njoy,late\nfear,3\ncalm,4\n",
        ",ann,bo\njoy,ill,late\nfear,1,2\ncalm,3,4\n",
        "item,value,\njoy,late,why\nfear,3,\ncalm,4,\n",
        "item,\nc1,\nc2,joy\nc3,fear\n",
        "value\n\nskipped\n1\n2\n",
    ],
)
def test_a_first_row_of_words_is_data(saved, content):
    assert len(read_table(saved(content))) == 3


def test_without_a_header_a_first_row_with_gaps_is_data(saved):
    assert len(read_table(saved("1,\n2,3\n4,5\n"), header=False)) == 3


@pytest.mark.parametrize(
    "content",
    [
        "item,value\njoy,1\nfear,2\n\nword,rater,score\ncalm,ann,3\nrage,bo,4\n",
        "item,label\nsun,joy\n\nsea,fear,unsure\nsky,joy,sure\n",
        "item\njoy,3\nfear,4\n",
    ],
)
def test_rows_that_do_not_fit_the_first_header_are_refused(saved, content):
    with pytest.raises(InputError, match=r"Row \d"):
        read_table(saved(content))


@pytest.mark.parametrize("block", ["M,2.67,3.67\nSD,1.53,\n", "Min,1,2\n\nSD,1.53,1.53\n"])
def test_no_part_of_a_block_of_summaries_is_left_out_alone(saved, block):
    with pytest.warns(OrdinalAffectWarning, match="read as data"):
        assert len(read_table(saved(WIDE + block))) == 5


def test_a_total_that_includes_an_item_called_m_is_left_out(saved):
    with pytest.warns(OrdinalAffectWarning, match="below the table"):
        assert len(read_table(saved("sex,n\nF,12\nM,15\nTotal,27\n"))) == 2
