import numpy as np
import pandas as pd
import pytest

from ordinal_affect.core.groups import center_within, group_mean, mean_of_others

RNG = np.random.default_rng(0)
GROUPS, PEOPLE, WEIGHTS = RNG.choice([0, 1, 3], 40), RNG.integers(0, 3, 40), RNG.random(40)
VALUES = np.where(RNG.random((40, 2)) < 0.2, np.nan, RNG.normal(size=(40, 2)))


@pytest.mark.parametrize("values", [VALUES, VALUES[:, 0]])
def test_means_skip_missing_values_as_pandas_does(values):
    grouped = pd.DataFrame(values).groupby(GROUPS)
    expected = grouped.mean().reindex(range(5)).to_numpy().squeeze()
    np.testing.assert_allclose(group_mean(GROUPS, values, 5), expected)
    expected = values - grouped.transform("mean").to_numpy().squeeze()
    np.testing.assert_allclose(center_within(values, GROUPS), expected)


def test_a_missing_value_has_no_weight():
    own = GROUPS == 3
    expected = np.ma.average(np.ma.masked_invalid(VALUES[own]), 0, WEIGHTS[own])
    np.testing.assert_allclose(group_mean(GROUPS, VALUES, weights=WEIGHTS)[3], expected)


@pytest.mark.parametrize("people", [None, PEOPLE])
def test_the_mean_of_others_leaves_out_the_row_or_its_person(people):
    own, values = np.arange(40) if people is None else people, VALUES[:, 0]
    expected = [np.nanmean(values[(GROUPS[at] == GROUPS) & (own != own[at])]) for at in range(40)]
    np.testing.assert_allclose(mean_of_others(GROUPS, values, people), expected)
