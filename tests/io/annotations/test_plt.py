import pytest

from ordinal_affect.core.errors import InputError
from ordinal_affect.io import read_annotations, read_plt, read_plt_objects

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "content",
    [
        "5,2\n2,9\n",
        "0,5,2\n1,2,9\n",
        "\ufeff,pref,non_pref\n0,5,2\n1,2,9\n",
        "versus,winner\n2,5\n9,2\n",
        "non-preferred,preferred,judge\n2,5,x\n9,2,x\n",
    ],
)
def test_ids_and_headers_are_optional(saved, content):
    assert read_plt(saved(content)).to_dict("list") == {"winner": [5, 2], "loser": [2, 9]}


def test_a_first_pair_of_words_is_not_lost_as_a_header(saved):
    assert len(read_plt(saved("mother,war\nmother,sea\n"))) == 2
    assert len(read_plt(saved("preferred,other\njoy,war\n"))) == 1
    with pytest.raises(InputError, match="header or a pair"):
        read_plt(saved("joy,war\nsun,sea\n"))
    assert len(read_plt(saved("joy,war\nsun,sea\n"), header=False)) == 2


def test_a_label_is_the_same_in_both_columns(saved):
    assert read_plt(saved("1,2\n2,x\n")).to_numpy().tolist() == [["1", "2"], ["2", "x"]]


def test_a_third_column_must_number_the_rows(saved):
    with pytest.raises(InputError, match="distinct row numbers"):
        read_plt(saved("1,2,10\n1,3,12\n"))


@pytest.mark.parametrize(
    ("content", "items"),
    [
        ("\ufeff,f\n4,0.5\n9,1.5\n", [4, 9]),
        ("a,0.5\nb,1.5\n", ["a", "b"]),
        ("1,0.5\n2,1.5\n", [1, 2]),
        ("0.5\n1.5\n", [0, 1]),
    ],
)
def test_objects_are_indexed_by_their_ids(saved, content, items):
    table = read_plt_objects(saved(content))
    assert list(table.index) == items and table.to_numpy().tolist() == [[0.5], [1.5]]


def test_a_column_that_may_be_ids_or_a_feature_is_asked_about(saved):
    path = saved("12,0.5\n40,1.5\n")
    with pytest.raises(InputError, match="ids=True"):
        read_plt_objects(path)
    assert read_plt_objects(path, ids=False).shape == (2, 2)


def test_every_sonancia_pair_is_read(shared):
    for path in (shared / "data/sonancia/Pairwise Preferences").iterdir():
        pairs = [line.split(",") for line in path.read_text().split()]
        assert read_annotations(path, "plt").to_numpy().tolist() == pairs


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("left,right\n5,2\n2,9\n", "which object was preferred"),
        ("a,b,winner\n5,2,2\n2,9,2\n", "which object was preferred"),
        ("n_occurrence,Preferred,Non-Preferred\n311,5,2\n", "counts its pairs"),
    ],
)
def test_a_header_is_not_overruled_by_position(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_plt(saved(content))


def test_the_ids_of_objects_are_found_by_name_and_kept_as_typed(saved):
    table = read_plt_objects(saved("level,item_ID\n1,1.10\n2,2.5\n"))
    assert table["level"].to_dict() == {"1.10": 1, "2.5": 2}
    with pytest.raises(InputError, match="ids=True"):
        read_plt_objects(saved("level,f\n1,0.5\n2,1.5\n"))
