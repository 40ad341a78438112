"""Ordinary files and slips that once gave a confident wrong number. All data are simulated."""

from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa
from ordinal_affect import InputError, studies

CASES = Path(__file__).parents[1] / "cases" / "tables"
LEARN = {"target": "rating", "features": "f_"}
COMPARE = LEARN | {"curves": False}
NOMINAL = {"level": "nominal"}
WIDE = {"raters": "columns", "item": "item"}
pytestmark = pytest.mark.filterwarnings("ignore::ordinal_affect.core.errors.OrdinalAffectWarning")


def alpha(found):
    if found["type"] == "TraceReliability":
        return found["values"]["estimate"]
    return next(iter(found["dimensions"].values()))["alpha"]["estimate"]


def accuracy(found):
    return np.mean([row["RankSVM"] for row in found["scores"]])


@pytest.mark.parametrize(
    ("file", "name", "options", "words"),
    [
        ("episodes", "reliability", {"kind": "traces"}, "episodes"),
        ("ragged_after_blank.csv", "reliability", {}, "[Rr]ow 4"),
        ("subject_period.csv", "compare", COMPARE, "'S0', 'S0.'.*merge.*keep"),
        ("subject_period.csv", "fit", LEARN | {"output": "m"}, "'S0', 'S0.'.*merge.*keep"),
        ("twice_period.csv", "reliability", {}, "'Ben', 'Ben.'.*merge.*keep"),
        ("nominal_period.csv", "reliability", NOMINAL, "'Agree', 'Agree.'.*merge"),
        ("sites.csv", "compare", COMPARE | {"stimulus": "stimulus"}, "subject.*site.{1,4}subject"),
        ("sites.csv", "fit", LEARN | {"output": "m"}, "subject.*site.{1,4}subject"),
        ("sites.csv", "convert", {"kind": "ratings", "value": "rating"}, "groups.*site"),
        ("nominal_na.csv", "reliability", NOMINAL, "missing.{1,5}n/a"),
        ("slider_minus99.csv", "reliability", {}, "missing.{1,4}-99"),
        ("trace_minus99.csv", "reliability", {}, "missing.{1,4}-99"),
        ("trace_minus99.csv", "convert", {"kind": "traces"}, "missing.{1,4}-99"),
        ("feature_minus999.csv", "compare", COMPARE, "'f_a'.*missing.{1,4}-999"),
        ("feature_minus999.csv", "fit", LEARN | {"output": "m"}, "'f_a'.*missing.{1,4}-999"),
        ("rating_minus99.csv", "compare", COMPARE, "missing.{1,4}-99"),
        ("rating_minus99.csv", "convert", {"kind": "ratings", "value": "rating"}, "-99"),
        ("typed44.csv", "reliability", {}, "44 in 1 cell.*'clip a'.*'Ben'"),
        ("wide_sd.csv", "reliability", WIDE, "Column 'SD' is the standard deviation"),
        ("row_sd.csv", "reliability", WIDE, "Row 'M' is the mean"),
        ("pairs_count.csv", "scale", {}, "'count'.*weight"),
        ("pairs_count.csv", "reliability", {}, "'count'.*weight"),
        ("pairs_count.csv", "convert", {"kind": "pairs"}, "'count'.*weight"),
        ("multilabel.csv", "reliability", NOMINAL, "sets of labels"),
    ],
)
def test_a_slip_is_refused_with_its_remedy(analyse, file, name, options, words):
    with pytest.raises(InputError, match=words):
        analyse(name, CASES / file, **options)
    assert not Path("m").exists()


@pytest.mark.parametrize(
    ("file", "options", "expected"),
    [
        ("nominal_period.csv", NOMINAL | {"similar_labels": "merge"}, 0.416),
        ("nominal_period.csv", NOMINAL | {"similar_labels": "keep"}, 0.109),
        ("twice_period.csv", {"similar_labels": "keep"}, 0.852),
        ("twice_period.csv", {"similar_labels": "keep", "where": "rater!=Ben."}, 0.818),
        ("nominal_na.csv", NOMINAL | {"missing": "n/a"}, 0.438),
        ("nominal_na.csv", NOMINAL | {"stray_values": "keep"}, 0.357),
        ("slider_minus99.csv", {"missing": -99}, 0.829),
        ("slider_minus99.csv", {"stray_values": "keep"}, 0.319),
        ("wide_sd.csv", WIDE | {"ignore": "SD"}, 0.818),
        ("row_sd.csv", WIDE | {"where": "item!=M,SD"}, 0.818),
        ("cp1250.csv", {"encoding": "cp1250"}, 0.818),
    ],
)
def test_the_remedy_gives_the_right_alpha(analyse, file, options, expected):
    assert alpha(analyse("reliability", CASES / file, **options)) == pytest.approx(
        expected, abs=6e-4
    )


def test_the_clean_table_s_alpha_is_the_krippendorff_package_s():
    grid = pd.read_csv(CASES / "clean_long.csv").pivot(index="rater", columns="item")
    assert krippendorff.alpha(grid, level_of_measurement="ordinal") == pytest.approx(
        0.818, abs=6e-4
    )


def test_a_merged_rater_who_then_rates_twice_is_refused(analyse):
    with pytest.raises(InputError, match="'Ben' rated item 'clip a' more than once"):
        analyse("reliability", CASES / "twice_period.csv", similar_labels="merge")


def test_a_code_in_traces_becomes_a_gap(analyse):
    found = analyse("reliability", CASES / "trace_minus99.csv", missing=-99)
    assert alpha(found) == pytest.approx(0.99, abs=0.006)
    assert "5 cells marked -99 read as empty." in found["notes"]


def test_identifiers_that_look_like_numbers_stay_apart(analyse):
    typed = pd.read_csv(CASES / "ids_1e5.csv", dtype=str)
    assert set(analyse("scale", CASES / "ids_1e5.csv")["scores"]) == {*typed.winner, *typed.loser}


def test_two_sites_people_are_told_apart_by_two_columns(analyse):
    options = COMPARE | {"stimulus": "stimulus"}
    found = analyse("compare", CASES / "sites.csv", subject=["site", "subject"], **options)
    assert accuracy(found) == pytest.approx(0.617, abs=0.005)
    assert found["reading"]["columns"]["subject"] == ["site", "subject"]


def test_a_declared_code_in_a_feature_is_missing(analyse):
    found = analyse("compare", CASES / "feature_minus999.csv", missing=-999, **COMPARE)
    assert accuracy(found) == pytest.approx(0.82, abs=0.01)


def test_counts_weigh_their_rows(analyse):
    assert analyse("scale", CASES / "pairs_count.csv", weight="count")["n_observations"] == 60
    assert analyse("scale", CASES / "pairs_count.csv", ignore="count")["n_observations"] == 24


def test_an_item_without_votes_and_a_tied_top_answer_are_said(analyse):
    options = NOMINAL | {"raters": "counts", "item": "item", "value": ["joy", "fear"]}
    found = analyse("reliability", CASES / "counts_empty_row.csv", **options)
    assert "Left out 1 item without a vote: 'b'." in found["notes"]
    tied = next(row for row in found["dimensions"]["votes"]["disputed"] if row["item"] == "d")
    assert tied["modal"] is None and "fear" in str(tied["tied"]) and "joy" in str(tied["tied"])


def test_a_guessed_code_page_is_named(analyse):
    found = analyse("reliability", CASES / "cp1250.csv")
    assert "1252" in found["reading"]["assumed"]["encoding"]
    named = analyse("reliability", CASES / "cp1250.csv", encoding="cp1250")
    assert "Łucja" in [row["rater"] for row in named["dimensions"]["value"]["raters"]]


@pytest.mark.parametrize(
    ("file", "item"), [("header_with_colons.csv", "Clip:"), ("header_with_date.csv", "item")]
)
def test_the_first_row_of_data_is_not_taken_for_the_header(analyse, file, item):
    value = pd.read_csv(CASES / file).columns[1]
    options = {"item": item, "value": value, "missing": ["skipped", "absent"], "groups": None}
    assert analyse("convert", CASES / file, kind="ratings", **options)["summary"]["n_items"] == 3


@pytest.fixture(params=["python", "command", "study file"])
def predict(request, cli):
    """`predict(file, **options)` fits a model with those options, and gives the scored text."""

    def run(file, training="clean_windows.csv", **options):
        studies.fit_table(CASES / training, output="m", **LEARN, **options)
        if request.param == "python":
            studies.score_table("m", CASES / file, output="scores.csv")
        elif request.param == "command":
            if (done := cli("predict", "m", CASES / file, "-o", "scores.csv")).status:
                raise InputError(done.err)
        else:
            keys = f"model = 'm'\npath = '{CASES / file}'\noutput = 'scores.csv'"
            Path("study.toml").write_text(f"version = 1\n[predict]\n{keys}")
            studies.run_study("study.toml")
        return pd.read_csv("scores.csv", dtype=str, keep_default_na=False)

    return run


def test_labels_come_out_of_predict_as_they_were_typed(predict):
    typed = pd.read_csv(CASES / "predict_ids.csv", dtype=str, keep_default_na=False)
    scored = predict("predict_ids.csv")
    pd.testing.assert_frame_equal(
        scored.drop(columns="score"), typed.drop(columns=["f_a", "f_b", "f_c"])
    )


def test_a_model_remembers_its_codes(predict):
    scores = predict("predict_minus999.csv", "feature_minus999.csv", missing=-999).score
    X = pd.read_csv(CASES / "predict_minus999.csv").filter(like="f_")
    model = oa.load_model("m")
    np.testing.assert_allclose(scores.astype(float), model.predict(X.replace(-999, np.nan)))
    np.testing.assert_allclose(scores.astype(float), model.predict(X))


def test_a_code_that_the_model_never_met_is_refused(predict):
    with pytest.raises(InputError, match="'f_a' holds -999"):
        predict("predict_minus999.csv")


@pytest.mark.parametrize(
    ("file", "call"),
    [
        ("rating_minus99.csv", lambda t: oa.from_ratings(t.rating, groups=t.subject)),
        ("rating_minus99.csv", lambda t: oa.RankSVM().fit(t.filter(like="f_"), t.rating)),
        ("feature_minus999.csv", lambda t: oa.RankSVM().fit(t.filter(like="f_"), t.rating)),
        ("feature_minus999.csv", lambda t: oa.compare(t, **COMPARE)),
        ("feature_minus999.csv", lambda t: oa.SubjectScaler().fit(t.iloc[:, :4])),
        ("subject_period.csv", lambda t: oa.from_ratings(t.rating, groups=t.subject)),
        ("sites.csv", lambda t: oa.compare(t, **COMPARE)),
        ("typed44.csv", oa.icc),
        ("typed44.csv", oa.krippendorff_alpha),
        ("typed44.csv", lambda t: oa.friedman(t, block="item", treatment="rater")),
        ("trace_minus99.csv", oa.trace_reliability),
        ("trace_minus99.csv", oa.qualitative_agreement),
        ("wide_sd.csv", lambda t: oa.cronbach_alpha(t, **WIDE)),
        ("row_sd.csv", lambda t: oa.icc(t, **WIDE)),
        ("row_sd.csv", lambda t: oa.icc(t.melt("item", var_name="rater"))),
        ("nominal_na.csv", lambda t: oa.from_classes(t.value, target="Agree")),
    ],
)
def test_the_single_functions_refuse_the_same(file, call):
    with pytest.raises(InputError, match="far from|differ only|more than one|is the|marks a"):
        call(oa.read_table(CASES / file))


def test_a_rank_of_zero_is_refused_by_both_users_of_rankings():
    rows = [(1, "a", 1), (1, "b", 2), (1, "c", 0), (2, "a", 1), (2, "b", 2), (2, "c", 3)]
    for function in (oa.from_rankings, oa.plackett_luce):
        with pytest.raises(InputError, match="If that means not ranked"):
            function(pd.DataFrame(rows, columns=["ranking", "item", "rank"]))


def test_groups_that_each_number_their_people_from_one_are_told_to_name_both_columns(analyse):
    rows = [(s, arm, phase) for arm in "ab" for s in range(1, 9) for phase in ("pre", "post")]
    table = pd.DataFrame(rows, columns=["subject", "arm", "phase"])
    table["value"] = np.random.default_rng(0).normal(size=len(table))
    table.to_csv("arms.csv", index=False)
    design = {"paired": True, "condition": "phase", "between": "arm", "level": "interval"}
    with pytest.raises(InputError, match="more than one group of 'arm'"):
        analyse("significance", "arms.csv", **design)
    with pytest.raises(InputError, match="more than one group of 'arm'"):
        oa.significance.rm_anova(table, within="phase", between="arm")
    found = analyse("significance", "arms.csv", subject=["arm", "subject"], **design)
    assert found["test"]["effects"][0]["df2"] == 14


def test_one_item_has_no_reliability(analyse, tmp_path):
    path = tmp_path / "one.csv"
    pd.DataFrame({"item": "a", "rater": list("xyz"), "value": [3, 3, 4]}).to_csv(path, index=False)
    assert analyse("reliability", path)["answer"] == "Agreement is undefined for these ratings."
    assert np.isnan(oa.fleiss_kappa(pd.read_csv(path)).estimate)


def test_a_preference_file_s_spellings_are_merged_on_request(analyse, tmp_path):
    with oa.keeping(similar_labels=True):
        oa.from_pairs(["a", "A", "a", "b"], ["b", "b", "b", "a"]).save(tmp_path / "y.prefs")
    assert analyse("scale", tmp_path / "y.prefs")["reading"]["counts"]["items"] == 3
    merged = analyse("scale", tmp_path / "y.prefs", similar_labels="merge")
    assert merged["reading"]["counts"]["items"] == 2


def test_codes_for_traces_that_are_already_checked_are_refused():
    table = pd.DataFrame({"stimulus": "a", "rater": "x", "time": [0, 1, 2], "value": [3, 0, 4]})
    with pytest.raises(oa.InputError, match="already checked"):
        oa.convert.check_traces(oa.convert.check_traces(table), missing=[0])


def test_labels_that_were_kept_apart_stay_apart_in_a_model():
    rng = np.random.default_rng(0)
    with oa.keeping(similar_labels=True):
        y = oa.from_ratings(rng.integers(5, size=60), groups=["1", "01", "2"] * 20)
    model = oa.OrdinalRegression(random_intercept=True).fit(rng.normal(size=(60, 2)), y)
    assert len(model.raters_) == 3


@pytest.mark.filterwarnings("ignore::ordinal_affect.core.errors.OrdinalAffectWarning")
def test_a_mixed_model_s_columns_are_checked_by_their_roles():
    rng = np.random.default_rng(0)
    site, rater, song = np.indices((2, 6, 8)).reshape(3, -1)
    data = pd.DataFrame({"site": site, "rater": rater, "song": song, "y": rng.normal(size=96)})
    with pytest.raises(oa.InputError, match=r"\(1 \| site:rater\)"):
        oa.mixed_model(data, "y ~ 1 + (1 | rater) + (1 | song)", family="gaussian")
    model = oa.mixed_model(data, "y ~ 1 + (1 | site:rater) + (1 | song)", family="gaussian")
    assert model.n_levels == {"site:rater": 12, "song": 8}
    data["mode"] = np.array(["major", "minor", "n/a", "minor"])[song % 4]
    with pytest.raises(oa.InputError, match="'n/a', which usually marks a missing"):
        oa.mixed_model(data, "y ~ mode + (1 | song)", family="gaussian")
