"""Spreadsheets as people really have them: each gives the clean answer, or names its slip."""

import json
import shlex
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa

NAMES = ["Anna", "Ben", "Chloe", "David"]
WORDS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
_random = np.random.default_rng(1)
GRID = np.clip(np.round(3 + _random.normal(size=(30, 1)) + _random.normal(0, 0.6, (30, 4))), 1, 5)
WIDE = pd.DataFrame(GRID.astype(int), columns=NAMES)
WIDE.insert(0, "Clip", [f"clip{at}" for at in range(30)])
LONG = WIDE.melt("Clip", var_name="Annotator", value_name="Valence")
AS_WIDE = ["--raters", "columns", "--item", "Clip"]
AS_LONG = ["--item", "Clip", "--rater", "Annotator", "--value", "Valence"]


def expected(grid=GRID):
    return pytest.approx(krippendorff.alpha(grid.T, level_of_measurement="ordinal"))


def alphas(cli, *options):
    run = cli("reliability", "in.csv", "--json", *options)
    assert run.status == 0, run.err
    found = json.loads(run.out)
    dimensions = found.get("result", found)["dimensions"]
    return {name: each["alpha"]["estimate"] for name, each in dimensions.items()}


def survey():
    names = ["ResponseId", "RecordedDate", "DistributionChannel", "age"]
    answers = pd.DataFrame(GRID.T).add_prefix("Q1_")
    return pd.DataFrame(
        [[f"R_{at}", "2024-01-01", "web", at + 2] for at in range(4)], columns=names
    ).join(answers)


@pytest.mark.parametrize(
    "table",
    [
        WIDE,
        WIDE.assign(Comments=["noisy", None] * 15),
        WIDE.rename(columns={name: f"rater{at}" for at, name in enumerate(NAMES)}),
        WIDE.set_index("Clip").T.rename_axis("Participant").reset_index(),
        LONG.assign(Notes=None),
        LONG.assign(Annotator=pd.factorize(LONG["Annotator"])[0]),
        LONG.rename(columns={"Annotator": "Who"}),
        LONG.drop(columns="Annotator"),
        survey(),
    ],
)
def test_the_options_offered_for_an_undeclared_table_give_the_right_alpha(cli, table):
    table.to_csv("in.csv", index=False)
    run = cli("reliability", "in.csv")
    assert run.status == 2
    offered = shlex.split(run.err.splitlines()[-1].split(": ")[-1])
    assert list(alphas(cli, *offered).values()) == [expected()]


def test_among_many_columns_only_one_named_for_people_is_offered_as_the_rater(cli, shared):
    run = cli("reliability", shared / "data" / "earkick" / "assessment.csv")
    assert run.err.endswith("--rater annotator --value COLUMN\n")


@pytest.mark.parametrize("words", [WORDS, [f"{at + 1} - {word}" for at, word in enumerate(WORDS)]])
def test_the_order_offered_for_words_is_the_right_one(cli, words):
    WIDE.replace(dict(enumerate(words, start=1))).to_csv("in.csv", index=False)
    assert cli("reliability", "in.csv").err.endswith(" ".join(AS_WIDE) + "\n")
    assert f'--scale "{",".join(words)}"' in cli("reliability", "in.csv", *AS_WIDE).err


@pytest.mark.parametrize("mark", [-99, 999, 9, 44, "Don't know"])
def test_a_mark_of_no_answer_is_refused_until_it_is_declared(cli, mark):
    table, grid = WIDE.astype(object), GRID.copy()
    table.loc[[2, 9], "Ben"], grid[[2, 9], 1] = mark, np.nan
    table.to_csv("in.csv", index=False)
    run = cli("reliability", "in.csv", *AS_WIDE)
    assert run.status == 2
    assert str(mark) in run.err
    assert "--missing" in run.err
    assert alphas(cli, *AS_WIDE, "--missing", mark) == {"value": expected(grid)}


@pytest.mark.parametrize("measure", [oa.krippendorff_alpha, oa.icc, oa.cronbach_alpha])
def test_no_coefficient_takes_a_missing_code_for_a_rating(measure):
    grid = GRID.copy()
    grid[0, 0] = -99
    with pytest.raises(oa.InputError, match="holds -99"):
        measure(grid, raters="columns")
    slider = np.where(grid > 0, (grid - 3) * 40, grid)
    assert np.isfinite(measure(slider, raters="columns").estimate)


def test_ordinal_regression_takes_no_missing_code_for_the_lowest_level():
    y = np.append(GRID[1:, 0], -99)
    with pytest.raises(oa.InputError, match="holds -99"):
        oa.OrdinalRegression().fit(GRID[:, 1:2], y)


@pytest.mark.parametrize("unit", [1e100, 1e-100])
def test_units_that_would_overflow_are_refused(unit):
    with pytest.raises(oa.LimitError, match="change the unit"):
        oa.icc(np.where(np.eye(30, 4), np.nan, GRID) * unit, raters="columns")


def test_no_test_takes_a_missing_code_for_a_value(cli):
    WIDE.replace({"Ben": {5: -99}}).to_csv("in.csv", index=False)
    options = ["significance", "in.csv", "--paired", "--columns", "Anna,Ben", "--json"]
    assert "holds -99" in cli(*options).err
    declared = json.loads(cli(*options, "--missing", -99).out)
    kept = WIDE[WIDE["Ben"] != 5]
    assert declared.get("result", declared)["test"]["pvalue"] == pytest.approx(
        oa.wilcoxon(kept["Anna"], kept["Ben"]).pvalue
    )


def test_a_far_value_on_a_declared_scale_is_a_rating(cli):
    WIDE.replace({"Ben": {5: 20}}).to_csv("in.csv", index=False)
    grid = np.where((GRID == 5) & (np.arange(4) == 1), 20, GRID)
    assert alphas(cli, *AS_WIDE, "--scale", "1..20") == {"value": expected(grid)}


@pytest.mark.parametrize(
    "extra",
    [
        {"Mean": GRID.mean(axis=1).round(1)},
        {"Total": GRID.sum(axis=1), "SD": GRID.std(axis=1)},
        {"Duration": np.arange(30) % 13 * 2 + 3},
        {"Comments": ["noisy", None] * 15},
    ],
)
def test_a_column_of_other_things_is_never_a_rater(cli, extra):
    WIDE.assign(**extra).to_csv("in.csv", index=False)
    run = cli("reliability", "in.csv", *AS_WIDE)
    assert run.status == 2
    assert repr(next(iter(extra))) in run.err
    assert alphas(cli, *AS_WIDE, "--columns", ",".join(NAMES)) == {"value": expected()}


def test_row_numbers_beside_one_rater_are_not_a_second_rater():
    with pytest.raises(oa.InputError, match="'ID' looks like labels"):
        oa.icc(pd.DataFrame({"ID": range(1, 31), "Anna": GRID[:, 0]}), raters="columns")


def test_dimensions_stacked_in_one_column_are_told_apart(cli):
    other = LONG.assign(Valence=GRID[::-1].T.ravel().clip(2, 4), Aspect="b")
    pd.concat([LONG.assign(Aspect="a"), other]).to_csv("in.csv", index=False)
    assert "differ in column 'Aspect'" in cli("reliability", "in.csv", *AS_LONG).err
    found = alphas(cli, *AS_LONG, "--dimension", "aspect")
    assert found == {"a": expected(), "b": expected(GRID.clip(2, 4))}


def test_the_answer_says_what_was_read(cli):
    WIDE.to_csv("in.csv", index=False)
    said = " ".join(cli("reliability", "in.csv", *AS_WIDE, "--scale", "1-9").out.split())
    assert "ratings 120, items 30, raters 4" in said
    assert "The raters are Anna, Ben, Chloe and David" in said
    assert "the 9 levels 1 to 9" in said


def test_a_misspelt_rater_is_named():
    table = LONG.set_axis(["item", "rater", "value"], axis="columns")
    assert not oa.reliability.rating_reliability(table)["value"].note
    table.loc[[3, 7], "rater"] = "Ana"
    assert "'Ana' and 'Anna'" in oa.reliability.rating_reliability(table)["value"].note


@pytest.mark.parametrize(
    ("command", "table", "options"),
    [
        (
            "reliability",
            WIDE[:8],
            ["--raters", "columns", "--item", "Clip", "--columns", "Anna,Ben"],
        ),
        ("significance", WIDE, ["--paired", "--columns", "Anna,Ben"]),
        ("scale", pd.DataFrame({"winner": [*"abca"], "loser": [*"bcac"]}), []),
    ],
)
def test_a_report_is_written_unless_json_alone_is_asked_for(cli, command, table, options):
    table.to_csv("in.v2.csv.gz", index=False)
    assert cli(command, "in.v2.csv.gz", *options, "--json").status == 0
    assert not list(Path().glob("*.html"))
    assert cli(command, "in.v2.csv.gz", *options, "--json", "--tables", "tables").status == 0
    assert Path(f"in.v2-{command}.html").exists()
    assert list(Path("tables").glob("*.tex"))
