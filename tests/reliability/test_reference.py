"""Every reliability case computed in R."""

import pytest

from ordinal_affect import reliability

NUMERIC = [
    "shrout_fleiss", "krippendorff_4x12", "anxiety", "likert_complete", "likert_missing",
    "sparse_unbalanced", "two_raters_unused_points", "continuous_complete", "continuous_missing",
    "bipolar_missing", "negative_agreement",
]  # fmt: skip
CASES = [*NUMERIC, "fleiss_diagnoses", "nominal_missing"]
CONTINUOUS = ["continuous_complete", "continuous_missing"]
SPARSE = ["sparse_unbalanced"]


def cases(names, but=()):
    return pytest.mark.parametrize("case", [n for n in names if n not in but], indirect=True)


@pytest.fixture
def case(request, reference):
    table, entry = reference(f"rel_{request.param}")
    values = {name: result["values"] for name, result in entry["results"].items()}
    return table, entry.get("scale"), values


def assert_fields(result, expected, tolerance=1e-9, /, **names):
    for ours, theirs in names.items():
        if expected[theirs] is not None:
            assert getattr(result, ours) == pytest.approx(expected[theirs], abs=tolerance), ours


def complete_items(table):
    return table[table.groupby("item").rater.transform("size") == table.rater.nunique()]


@cases(CASES)
def test_alpha(case):
    table, scale, values = case
    for level, expected in values["krippendorff_alpha"].items():
        result = reliability.krippendorff_alpha(table, level=level, scale=scale)
        assert result.estimate == pytest.approx(expected, abs=1e-9)


@cases(NUMERIC, but=SPARSE)
def test_icc_of_a_complete_table(case):
    table, _, values = case
    for form, expected in (values.get("icc") or values["icc_listwise"]).items():
        assert_fields(
            reliability.icc(complete_items(table), form=form, interval="f"), expected,
            estimate="icc", statistic="F",
            df1="df1", df2="df2", pvalue="p", ci_low="ci_low", ci_high="ci_high",
        )  # fmt: skip


@cases(["krippendorff_4x12", "likert_missing", "continuous_missing", "bipolar_missing", *SPARSE])
def test_icc_with_missing_cells(case):
    table, _, values = case
    expected = values["icc_reml"]
    for form in ("ICC1", "ICC2", "ICC3"):
        assert_fields(reliability.icc(table, form=form), expected, 1e-5, estimate=form)
        mean = reliability.icc(table, form=f"{form}k")
        assert_fields(mean, expected, 1e-5, estimate=f"{form}k_harmonic", n_averaged="k_harmonic")
        everyone = reliability.icc(table, form=f"{form}k", n_averaged=expected["k"])
        assert_fields(everyone, expected, 1e-5, estimate=f"{form}k")
    for part in ("var_item", "var_rater", "var_residual"):
        assert getattr(mean, part) == pytest.approx(expected[part], rel=1e-4, abs=1e-6)


@cases(NUMERIC, but=SPARSE)
def test_cronbach(case):
    table, _, values = case
    expected = values.get("cronbach_alpha") or values["cronbach_alpha_listwise"]
    result = reliability.cronbach_alpha(table, interval="f")
    assert_fields(
        result, expected, estimate="alpha", ci_low="ci_low", ci_high="ci_high", n_items="n"
    )
    pairwise = reliability.cronbach_alpha(table, deletion="pairwise")
    assert_fields(pairwise, values.get("cronbach_alpha_pairwise", expected), estimate="alpha")


def first_two(table):
    return tuple(sorted(table.rater.unique())[:2])


@cases(NUMERIC, but=SPARSE)
def test_kendall_w(case):
    table, _, values = case
    assert_fields(
        reliability.kendall_w(table), values.get("kendall_w") or values["kendall_w_listwise"],
        estimate="W", statistic="chi2", df="df", pvalue="p", uncorrected="W_uncorrected",
    )  # fmt: skip


@cases(NUMERIC)
def test_mean_spearman(case):
    table, _, values = case
    result = reliability.mean_spearman(table)
    assert_fields(result, values["mean_spearman"], estimate="mean")
    assert f"over {values['mean_spearman']['n_pairs']} pair" in result.method


@cases(NUMERIC, but=SPARSE)
def test_concordance(case):
    table, _, values = case
    assert_fields(
        reliability.concordance(table, pair=first_two(table), interval="wald"), values["lin_ccc"],
        estimate="ccc",
        ci_low="ci_low", ci_high="ci_high", bias_correction="bias_correction", n_items="n",
    )  # fmt: skip


@cases(CASES, but=SPARSE + CONTINUOUS)
def test_cohen_kappa(case):
    table, scale, values = case
    for name, expected in values["cohen_kappa"].items():
        weights = None if name == "unweighted" else name
        result = reliability.cohen_kappa(
            table, weights=weights, scale=scale, pair=first_two(table), interval="wald"
        )
        assert_fields(result, expected, estimate="kappa", ci_low="ci_low", ci_high="ci_high")


@cases(CASES, but=CONTINUOUS)
def test_gwet_and_fleiss(case):
    table, scale, values = case
    fields = {"estimate": "coef", "standard_error": "se", "observed": "pa", "expected": "pe"}
    for name, expected in values["gwet"].items():
        weights = name.partition("_")[2] or None
        assert_fields(reliability.gwet_ac(table, weights=weights, scale=scale), expected, **fields)
    fleiss = reliability.fleiss_kappa(table, scale=scale)
    assert_fields(fleiss, values["fleiss_kappa_generalized"], **fields)
    if "fleiss_kappa" in values:
        assert_fields(fleiss, values["fleiss_kappa"], estimate="kappa", statistic="z", pvalue="p")
