"""Preferences, models and groups meet the right rows. The data are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa
from ordinal_affect import InputError, studies

DATA = oa.datasets.simulate_study(n_subjects=6, n_stimuli=2, n_features=3).data
FIT = {"features": "f_", "output": "m"}
pytestmark = pytest.mark.filterwarnings("ignore::ordinal_affect.core.errors.OrdinalAffectWarning")


@pytest.fixture
def numbered(cli):
    """Preferences that know their items only by row number."""
    DATA.to_csv("rated.csv", index=False)
    return studies.convert_table(
        "rated.csv", "ratings", value="rating", output="y.prefs"
    ).preferences


def test_row_numbers_match_the_table_that_they_came_from(analyse, numbered):
    found = analyse("fit", "rated.csv", preferences="y.prefs", **FIT)
    assert found["preferences"]["n_pairs"] == numbered.n_pairs
    assert "by row number" in found["reading"]["assumed"].values()


def test_row_numbers_match_another_table_only_with_a_warning(analyse, numbered):
    DATA.drop(columns="rating").to_csv("features.csv", index=False)
    found = analyse("fit", "features.csv", preferences="y.prefs", **FIT)
    assert "both files must be in one order" in " ".join(found["notes"])


@pytest.mark.parametrize(
    "table",
    [
        DATA[::-1].drop(columns="rating"),
        DATA.sort_values(["subject", "f_1"]),
        DATA.assign(subject="x" + DATA.subject),
        DATA[:-5],
    ],
    ids=["reversed", "sorted within people", "other people", "shorter"],
)
def test_row_numbers_do_not_match_rows_that_moved(analyse, numbered, table):
    table.to_csv("features.csv", index=False)
    with pytest.raises(InputError, match="row.*Convert the annotations with"):
        analyse("fit", "features.csv", preferences="y.prefs", **FIT)


def test_labels_that_are_numbers_are_not_taken_for_row_numbers(analyse):
    oa.from_pairs([2, 3], [3, 4]).save("y.prefs")
    Path("items.csv").write_text("clip,f_1\n4,1\n3,2\n2,3\n")
    with pytest.raises(InputError, match="No column holds the items' labels"):
        analyse("fit", "items.csv", preferences="y.prefs", **FIT)


def test_labels_meet_across_a_file_extension_only_on_request(analyse):
    oa.from_pairs(["01", "02"], ["02", "03"]).save("y.prefs")
    Path("items.csv").write_text("clip,f_1\n03.wav,1\n02.wav,2\n01.wav,3\n")
    options = FIT | {"preferences": "y.prefs", "on": "clip"}
    with pytest.raises(InputError, match="'03.wav' where the preferences have '03'.*merge"):
        analyse("fit", "items.csv", **options)
    analyse("fit", "items.csv", similar_labels="merge", **options)
    assert oa.load_model("m")[-1].coef_[0] > 0


def test_items_without_a_row_are_refused_with_a_remedy_that_works(analyse):
    oa.from_pairs(list("abc"), list("bcd")).save("y.prefs")
    Path("items.csv").write_text("clip,f_1\na,3\nb,2\nc,1\n")
    options = FIT | {"preferences": "y.prefs", "on": "clip"}
    with pytest.raises(InputError, match="such as 'd'.*unmatched.{1,4}drop"):
        analyse("fit", "items.csv", **options)
    assert analyse("fit", "items.csv", unmatched="drop", **options)["preferences"]["n_pairs"] == 2


def test_each_group_learns_from_its_own_preference_file(cli):
    DATA.to_csv("rated.csv", index=False)
    named = {"value": "rating", "item": ["subject", "time"], "by": "stimulus"}
    made = studies.convert_table("rated.csv", "ratings", output="y.prefs", **named)
    fitted = studies.fit_table("rated.csv", preferences="y.prefs", features="f_", by="stimulus")[1]
    assert [each.preferences.n_pairs for each in fitted.values()] == [
        each.preferences.n_pairs for each in made.values()
    ]


@pytest.fixture
def by_person(cli):
    studies.fit_table(DATA, target="rating", scaling="person", **FIT)
    new = DATA.assign(subject="new " + DATA.subject)
    return new, new.assign(f_1=new.f_1 + 9)


def test_predict_does_not_pool_two_sites_people(cli, by_person):
    north, south = by_person
    pd.concat([north.assign(site="n"), south.assign(site="s")]).to_csv("new.csv", index=False)
    assert "--by site" in cli("predict", "m", "new.csv").err
    scores = studies.score_table("m", "new.csv", by="site").score
    np.testing.assert_allclose(scores[: len(north)], studies.score_table("m", north).score)


def test_predict_on_several_files_warns_of_shared_people_and_names_each_row_s_file(cli, by_person):
    for name, table in zip("ab", by_person, strict=True):
        table.to_csv(f"{name}.csv", index=False)
    with pytest.warns(oa.OrdinalAffectWarning, match="in several files.*by='file'"):
        studies.score_table("m", ["a.csv", "b.csv"], output="scores.csv")
    assert list(pd.read_csv("scores.csv")) == [
        "subject",
        "stimulus",
        "time",
        "rating",
        "file",
        "score",
    ]


RATINGS = oa.datasets.simulate_ratings(12, 4).data[["item", "rater", "value"]]


@pytest.mark.parametrize("name", ["n_votes", "Vote count", "numberOfWins", "n_occurrence"])
def test_a_count_is_recognised_under_a_longer_name(name):
    pairs = pd.DataFrame({"winner": list("ab"), "loser": list("ba"), name: [5, 2]})
    with pytest.raises(InputError, match="how often each row occurred"):
        studies.scale_file(pairs)
    assert studies.scale_file(pairs.rename(columns={name: "trial_number"})).n_observations == 2


@pytest.mark.parametrize(("role", "label"), [("rater", "Average"), ("item", "Mean")])
def test_a_long_table_s_means_are_refused_by_every_analysis(role, label):
    other = "item" if role == "rater" else "rater"
    means = RATINGS.groupby(other, as_index=False).value.mean().assign(**{role: label})
    table = pd.concat([RATINGS, means], ignore_index=True)
    for analysis in (
        studies.analyse_reliability,
        lambda t: studies.convert_table(t, "ratings"),
        lambda t: studies.analyse_significance(t, paired=True, subject="rater", condition="item"),
    ):
        with pytest.raises(InputError, match=label):
            analysis(table)


@pytest.mark.parametrize("name", ["med", "mode"])
def test_a_column_of_medians_or_modes_is_no_rater(name):
    wide = RATINGS.pivot(index="item", columns="rater", values="value")
    wide[name] = wide.median(axis=1) if name == "med" else wide.mode(axis=1)[0]
    with pytest.raises(InputError, match=f"Column '{name}' is the m"):
        oa.icc(wide, raters="columns")


def test_a_column_that_selects_rows_keeps_its_role():
    chosen = RATINGS.rater.unique()[:3].tolist()
    result = studies.analyse_reliability(RATINGS, where={"rater": chosen})["ratings"]
    assert result["value"].n_raters == 3
    assert result.reading.columns["rater"] == result.reading.columns["where"] == ["rater"]


def test_groups_report_the_whole_that_was_read(cli):
    for seed, site in enumerate(["north", "south"]):
        Path(site).mkdir()
        oa.datasets.simulate_ratings(12, 3, random_state=seed).data.to_csv(
            f"{site}/r.csv", index=False
        )
    opening = cli("reliability", "north/r.csv", "south/r.csv", "--by", "file").out.split("\n\n")[0]
    assert "north/r.csv and south/r.csv" in opening and "rater = 'rater'" in opening
    assert "Counts: rows 72." in opening


def test_a_person_named_by_two_columns_is_excluded_by_that_name(cli):
    pd.concat([RATINGS.assign(site="a"), RATINGS.assign(site="b")]).to_csv("r.csv", index=False)
    first = f"a/{RATINGS.rater[0]}"
    run = cli(
        "reliability", "r.csv", "--rater", "site,rater", "--exclude-raters", first, "-o", "r.html"
    )
    assert f"1 rater excluded on request: '{first}'" in run.out
