"""Every significance case whose values were computed in R."""

import pytest

from ordinal_affect import significance as sig

BLOCKS = ["rounding_times", "garcia_herrera_2008", "likert_ties", "seven_treatments"]
PAIRED = ["sleep", "likert_small", "likert_ties_zeros", "no_ties", "decimal_ties"]
ANOVA_COLUMNS = {
    "F": "statistic",
    "p": "pvalue_uncorrected",
    "ges": "effect_size",
    "eps_gg": "epsilon",
    "p_gg": "pvalue",
    "eps_hf": "epsilon_hf",
    "p_hf": "pvalue_hf",
    "mauchly_W": "mauchly_w",
    "mauchly_p": "pvalue_mauchly",
}


def close(expected, tolerance=1e-9):
    return pytest.approx(expected, rel=tolerance, abs=1e-14)


@pytest.fixture
def case(reference):
    def load(name):
        data, entry = reference(name)
        return data, {key: result["values"] for key, result in entry["results"].items()}

    return load


def by_pair(result, name):
    table = result.posthoc
    return dict(zip(table["first"] + "|" + table["second"], table[name].abs(), strict=True))


@pytest.mark.parametrize("name", PAIRED)
def test_wilcoxon(case, name):
    data, r = case(f"paired_{name}")
    normal, exact = r["wilcoxon_normal"], r["wilcoxon_exact"]
    assert sig.wilcoxon(data.x, data.y).statistic == normal["V"]
    for expected, settings in [
        (exact["p_exact_drop_zeros"], {}),
        (exact["p_exact_pratt"], {"zeros": "pratt"}),
        (exact["p_normal_pratt"], {"zeros": "pratt", "method": "normal", "continuity": False}),
        (normal["p_continuity"], {"method": "normal"}),
        (normal["p_no_continuity"], {"method": "normal", "continuity": False}),
    ]:
        assert sig.wilcoxon(data.x, data.y, **settings).pvalue == close(expected)
        assert sig.wilcoxon(data.x - data.y, **settings).pvalue == close(expected)


@pytest.mark.parametrize("name", ["likert", "no_ties"])
def test_mann_whitney(case, name):
    data, r = case(f"two_groups_{name}")
    x, y = (data.value[data.group == group] for group in "xy")
    normal = r["mann_whitney_normal"]
    assert sig.mann_whitney(x, y).statistic == normal["U"]
    assert sig.mann_whitney(x, y).pvalue == close(r["mann_whitney_exact"]["p"])
    for key, continuity in [("p_continuity", True), ("p_no_continuity", False)]:
        result = sig.mann_whitney(x, y, method="normal", continuity=continuity)
        assert result.pvalue == close(normal[key])


@pytest.mark.parametrize("name", ["approval", "small", "equal_discordant"])
def test_mcnemar(case, name):
    data, r = case(f"mcnemar_{name}")
    r = r["mcnemar"]
    result = sig.mcnemar(data.x, data.y)
    assert result.pvalue == close(r["p_exact"])
    assert result.effect_size == close((r["n_x1_y0"] - r["n_x0_y1"]) / len(data))
    for key, continuity in [("continuity", True), ("no_continuity", False)]:
        result = sig.mcnemar(data.x, data.y, method="normal", continuity=continuity)
        assert (result.statistic, result.pvalue) == close((r[key]["statistic"], r[key]["p"]))


@pytest.mark.parametrize("name", ["10x10fold", "3x5fold"])
def test_corrected_t(reference, name):
    data, entry = reference(f"cv_{name}")
    r = entry["results"]["corrected_t"]["values"]
    sizes = {key: entry[key] for key in ("n_train", "n_test")}
    result = sig.corrected_t_test(data.score_a, data.score_b, **sizes)
    assert (result.statistic, *result.df, result.pvalue) == close((r["t"], r["df"], r["p"]))


@pytest.mark.parametrize("name", ["airquality", "likert"])
def test_kruskal_wallis_and_dunn(case, name):
    data, r = case(f"groups_{name}")
    result, omnibus = sig.kruskal_wallis(data), r["kruskal"]
    assert (result.statistic, *result.df, result.pvalue) == close(tuple(omnibus.values()))
    assert by_pair(result, "statistic") == close(r["dunn"].pop("abs_z"))
    for key, expected in r["dunn"].items():
        correction = {"p": "none", "p_bh": "benjamini-hochberg"}.get(key.lower(), key[2:])
        assert by_pair(sig.kruskal_wallis(data, correction=correction), "pvalue") == close(expected)


@pytest.mark.parametrize("name", BLOCKS)
def test_friedman_and_iman_davenport(case, name):
    data, r = case(f"blocks_{name}")
    result = sig.friedman(data)
    assert result.mean_ranks.to_dict() == close(r["friedman"].pop("mean_ranks"))
    ours = (result.statistic, *result.df, result.pvalue, result.effect_size)
    assert ours == close(tuple(r["friedman"].values()))
    f = result.iman_davenport
    assert (f.statistic, *f.df, f.pvalue) == close(tuple(r["iman_davenport"].values()))
    assert result.critical_difference == close(r["nemenyi"]["critical_difference"], 1e-7)


@pytest.mark.parametrize("name", BLOCKS)
def test_posthoc_tests_after_friedman(case, name):
    data, r = case(f"blocks_{name}")
    r["conover"] |= r["conover_shaffer"]
    for posthoc, key in [("conover", "conover"), ("z", "rank_z")]:
        for correction, values in [("none", "p"), ("holm", "p_holm"), ("shaffer", "p_shaffer")]:
            result = sig.friedman(data, posthoc=posthoc, correction=correction)
            assert by_pair(result, "pvalue") == close(r[key][values])
    assert by_pair(sig.friedman(data), "statistic") == close(r["conover"]["abs_t"])
    nemenyi = sig.friedman(data, posthoc="nemenyi")
    assert by_pair(nemenyi, "statistic") == close(r["nemenyi"]["abs_q"])
    assert by_pair(nemenyi, "pvalue") == pytest.approx(r["nemenyi"]["p"], abs=1e-8)


@pytest.mark.parametrize(
    ("name", "design"),
    [(f"blocks_{name}", {"subject": "block", "within": "treatment"}) for name in BLOCKS]
    + [
        ("rm_two_within", {"within": ["a", "b"]}),
        ("rm_mixed_unbalanced", {"within": "a", "between": "group"}),
    ],
)
def test_anova(case, name, design):
    data, r = case(name)
    result = sig.rm_anova(data, **design)
    assert ("pingouin" in result.method) == ("between" not in design)
    effects = result.effects
    assert list(effects.index) == list(r["rm_anova"])
    for effect, expected in r["rm_anova"].items():
        ours = {key: effects.loc[effect, ANOVA_COLUMNS.get(key, key)] for key in expected}
        assert ours == close(expected)
