"""Simulated noise in, "no signal" out, at about the nominal rates."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ordinal_affect.datasets import simulate_traces
from ordinal_affect.reliability import order_effects, rating_reliability, trace_reliability

RUNS = 100


def assert_rare(events, rate=0.05):
    """Allow what chance exceeds once in 200 times, if the events have this rate."""
    assert np.sum(events) <= stats.binom.ppf(0.995, np.size(events), rate)


def excludes(estimate, value=0):
    assert estimate.ci_low < estimate.ci_high, estimate.name
    return not estimate.ci_low <= value <= estimate.ci_high


def long_noise(rng, levels, n_items=30, n_raters=5, per_item=5):
    raters = rng.random((n_items, n_raters)).argsort(axis=1)[:, :per_item].ravel()
    table = pd.DataFrame({"item": np.repeat(range(n_items), per_item), "rater": raters})
    return table.assign(value=rng.choice(levels, len(table)), trial=rng.permutation(len(table)))


LAYOUTS = {
    "ordinal": lambda rng: (long_noise(rng, [1, 2, 3, 4, 5]), {"order": "trial"}),
    "nominal": lambda rng: (long_noise(rng, ["joy", "fear", "anger"]), {"level": "nominal"}),
    "wide": lambda rng: (rng.uniform(size=(30, 4)), {"raters": "columns"}),
    "counts": lambda rng: (rng.multinomial(6, [0.5, 0.3, 0.15, 0.05], 30), {"raters": "counts"}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_ratings_show_no_agreement(layout):
    rng = np.random.default_rng(0)
    studies = (LAYOUTS[layout](rng) for _ in range(RUNS))
    results = [rating_reliability(data, **settings)["value"] for data, settings in studies]
    assert {each.verdict for each in results} == {"unreliable"}
    # Gwet's coefficients are 0 for noise only if the levels are equally likely.
    for key in results[0].coefficients.keys() - ({"gwet"} if layout == "counts" else set()):
        assert_rare([excludes(each.coefficients[key]) for each in results])
    if layout != "counts":
        assert_rare([each.raters["flag"] != "" for each in results], 0.02)
    if layout == "ordinal":
        assert_rare([each.order.outcome == "significant" for each in results])


def test_two_ratings_of_each_item_show_no_effect_of_order():
    rng = np.random.default_rng(0)
    results = [
        order_effects(long_noise(rng, [1, 2, 3, 4, 5], 100, 12, per_item=2), order="trial")
        for _ in range(2 * RUNS)
    ]
    assert_rare([excludes(each.drift) for each in results])
    assert_rare([excludes(each.carry_over) for each in results])
    assert_rare([each.outcome == "significant" for each in results])


@pytest.mark.parametrize(("n_stimuli", "seconds"), [(1, 120), (6, 45)])
def test_unrelated_smooth_traces_show_no_agreement(n_stimuli, seconds):
    n_raters = 4
    # Each simulated stimulus has a path of its own, and here stands for one rater's trace.
    paths = simulate_traces(RUNS * n_raters * n_stimuli, 2, duration=seconds - 1, rate=1).truth
    cells = pd.MultiIndex.from_product(
        map(range, (n_stimuli, n_raters, seconds)), names=["stimulus", "rater", "time"]
    ).to_frame(index=False)
    results = [
        trace_reliability(cells.assign(value=values), windows=[], lags=[])
        for values in paths["value"].to_numpy().reshape(RUNS, -1)
    ]
    assert {each.outcome for each in results} == {"unreliable"}
    summaries = ["mean", "rise", "fall"] if n_stimuli > 1 else []
    for key in ["values", "normalized", "direction", "signed", *summaries]:
        assert_rare([excludes(getattr(each, key)) for each in results])
    assert_rare([each.raters["flag"] != "" for each in results], 0.02)
