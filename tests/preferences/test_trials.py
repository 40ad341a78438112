import pandas as pd
import pytest

import ordinal_affect as oa
from ordinal_affect import convert

pytestmark = pytest.mark.filterwarnings("error")
RANKINGS = convert.from_rankings([list("abc"), list("cbd"), list("da")])


def sizes(y):
    """The number of pairs in each trial."""
    trials = y.to_frame().dropna(subset="trial").groupby(["rater", "trial"], dropna=False)
    return sorted(trials.size())


def test_each_converter_marks_what_came_from_one_answer_or_person():
    assert sizes(RANKINGS) == [1, 3, 3]
    assert sizes(convert.from_best_worst([list("abcd"), list("abc")], ["a", "b"], ["b", "c"])) == [
        3,
        5,
    ]
    assert sizes(oa.from_ratings([1, 2, 3, 1, 2], groups=list("xxxyy"))) == [1, 3]
    events = pd.DataFrame({"rater": list("xxy"), "time": [4, 7, 4], "value": 1})
    assert sizes(convert.from_changes(events, stimulus=None)) == [1, 2]
    ratings = pd.DataFrame({"item": list("aabbcc"), "value": [1, 1, 2, 2, 3, 3]})
    assert sizes(convert.rating_consensus(ratings, rater=None).preferences) == [3]
    assert sizes(convert.from_choices(["a"] * 2, ["b"] * 2, [2, 1], scale=range(-2, 3))) == [1, 1]
    assert sizes(convert.from_win_matrix([[0, 3], [1, 0]])) == []


def test_a_trial_is_identified_within_its_rater():
    y = convert.from_choices(list("aaa"), list("bcb"), [1, 2, 1], rater=list("xxy"), trial=[1] * 3)
    assert y.to_frame().trial.tolist() == [1, 1, 1]
    assert y.pairs.trial_codes().tolist() == [0, 0, 1]


def test_trials_that_seem_to_be_several_peoples_are_pointed_out():
    with pytest.warns(oa.OrdinalAffectWarning, match="one pair twice"):
        oa.from_pairs(list("ab"), list("ba"), trial=[1, 1])


def test_trials_survive_selection_sampling_and_alignment():
    assert sizes(RANKINGS[[2, 1, 0]]) == [1, 3]
    assert sizes(RANKINGS.sample(7)) == [1, 3, 3]
    assert sizes(oa.from_ratings([1, 2, 3, 4]).sample(4)) == [4]
    features = pd.DataFrame({"item": list("dcba") * 2, "who": list("xxxxyyyy"), "f": 1})
    assert sizes(RANKINGS.align(features[:4], on="item")[1]) == [1, 3, 3]
    assert sizes(RANKINGS.align(features, on="item", groups="who")[1]) == [2, 6, 6]


def test_a_union_keeps_trials_apart(tmp_path):
    rule = oa.from_ratings([1, 2, 3], items=list("abc"))
    y = RANKINGS.union(oa.from_pairs(list("ab"), list("bc")), RANKINGS, rule)
    y.save(tmp_path / "y")
    assert sizes(y) == sizes(oa.load_preferences(tmp_path / "y")) == [1, 1, 3, 3, 3, 3, 3]
    assert y.n_pairs == 19
