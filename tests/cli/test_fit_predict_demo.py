import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ordinal_affect as oa

DATA = oa.datasets.simulate_study(4, 2, 5, 3).data
FEATURES = ["f_1", "f_2", "f_3"]
FIT = ("fit", "table.csv", "--features", "f_*", "-o", "model")


@pytest.fixture(autouse=True)
def table(cli):
    DATA.to_csv("table.csv", index=False)


@pytest.mark.parametrize("scaling", ["global", "person"])
def test_fit_and_predict_equal_the_same_pipeline_in_python(cli, scaling):
    options = ("--target", "rating", "--within", "stimulus", "--margin", 1, "--set", "C=0.1")
    assert cli(*FIT, *options, "--scaling", scaling).status == 0
    shuffled = DATA.sample(frac=1, axis=1, random_state=0).rename(columns=str.upper)
    shuffled.to_csv("new.csv", sep=";", index=False)
    printed = pd.read_csv(io.StringIO(cli("predict", "model", "new.csv").out))

    y = oa.from_ratings(DATA.rating, groups=DATA.subject, within=DATA.stimulus, margin=1)
    X = DATA[FEATURES + ["subject"] * (scaling == "person")]
    scaler = oa.SubjectScaler() if scaling == "person" else StandardScaler()
    expected = make_pipeline(scaler, oa.RankSVM(C=0.1)).fit(X, y).predict(X)
    assert set(printed) == {"SUBJECT", "STIMULUS", "TIME", "RATING", "score"}
    np.testing.assert_allclose(printed.score, expected, atol=1e-9)


@pytest.mark.parametrize("learner", ["ordinalregression", "GPRanker", "Ridge", "RankNet"])
def test_other_learners_are_saved_and_score_their_training_pairs_above_chance(cli, learner):
    assert cli(*FIT, "--target", "rating", "--learner", learner).status == 0
    assert cli("predict", "model", "table.csv", "-o", "scores.xlsx").status == 0
    scored = oa.read_table("scores.xlsx")
    y = oa.from_ratings(scored.rating, groups=scored.subject)
    assert oa.pairwise_accuracy(y, scored.score) > 0.55


def test_a_wildcard_takes_no_key_clock_or_quality_column(cli):
    DATA.assign(quality_eda_snr=1, quality_of_sleep=2, empty=np.nan).to_csv("wide.csv", index=False)
    run = cli("fit", "wide.csv", "--features", "*", "--target", "rating", "-o", "model", "--json")
    assert json.loads(run.out)["features"] == [*FEATURES, "quality_of_sleep", "empty"]
    assert run.err.count("Warning") == 1


def numbers(run):
    return {
        k: v for k, v in json.loads(run.out).items() if k not in ("reading", "notes", "ranking")
    }


@pytest.mark.parametrize(
    "command",
    [
        (*FIT, "--target", "rating"),
        ("compare", "table.csv", "--features", "f_", "--target", "rating", "--cv", 2, "--json"),
        ("convert", "ratings", "table.csv", "--value", "rating"),
    ],
    ids=lambda command: command[0],
)
def test_a_code_for_a_missing_rating_is_refused_until_it_is_declared(cli, command):
    DATA.assign(rating=DATA.rating.mask(DATA.index == 3)).to_csv("table.csv", index=False)
    expected = numbers(cli(*command, "--json"))
    DATA.assign(rating=DATA.rating.mask(DATA.index == 3, -99)).to_csv("table.csv", index=False)
    assert "--missing=-99" in cli(*command).err
    assert numbers(cli(*command, "--json", "--missing=-99")) == expected


def test_a_table_without_rows_is_refused(cli):
    DATA[:0].to_csv("table.csv", index=False)
    assert "a header but no rows" in cli(*FIT, "--target", "rating").err


def test_fit_matches_a_preference_file_to_rows_by_label(cli):
    oa.from_pairs(["b", "c"], ["a", "b"]).save("pairs")
    Path("table.csv").write_text("name,f_1\nc,1\na,3\nb,2\n")
    run = cli(*FIT, "--preferences", "pairs", "--on", "name", "--json")
    assert json.loads(run.out)["preferences"]["n_pairs"] == 2
    assert oa.load_model("model")[-1].coef_[0] < 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (FIT, "either --target"),
        ((*FIT, "--target", "ratng"), "Did you mean 'rating'"),
        ((*FIT, "--target", "rating", "--subject", "who"), "--subject: There is no column 'who'"),
        ((*FIT, "--target", "rating", "--features", "rating"), "among the features"),
        ((*FIT, "--target", "rating", "--set", "c=1"), "no setting 'c'"),
        ((*FIT, "--target", "rating", "--margin", 99), "nothing to compare"),
        ((*FIT, "--target", "rating", "-o", "table.csv"), "would overwrite the input"),
        (("predict", "table.csv", "table.csv"), "not a model file"),
    ],
)
def test_a_mistake_is_one_message_and_writes_nothing(cli, arguments, message):
    run = cli(*arguments)
    assert (run.status, run.err.count("\n"), run.out) == (2, 1, "")
    assert message in run.err
    assert [path.name for path in Path().iterdir()] == ["table.csv"]


def test_the_demo_says_that_it_is_simulated_and_where_its_reports_are(cli):
    run = cli("demo")
    assert "simulated" in run.out
    for page in (Path("demo", "reliability.html"), Path("demo", "comparison.html")):
        assert str(page) in run.out
        assert "These data are simulated" in page.read_text()


def test_the_demo_leaves_a_user_s_own_report_alone(cli):
    Path("reliability.html").write_text("mine")
    assert cli("demo", "-o", ".").status == 2
    assert Path("reliability.html").read_text() == "mine"
