"""Alpha against the krippendorff package, and its shortcuts against recomputation."""

from dataclasses import asdict

import krippendorff
import numpy as np
import pandas as pd
import pytest

from ordinal_affect import InputError
from ordinal_affect.core.ratings import check_ratings
from ordinal_affect.reliability import krippendorff_alpha, rater_diagnostics
from ordinal_affect.reliability.alpha import influence
from ordinal_affect.reliability.alpha.disagreement import Disagreement
from ordinal_affect.reliability.alpha.tally import tallied_alpha

LEVELS = ["nominal", "ordinal", "interval", "ratio"]


def table(n_items=40, n_raters=5, missing=0.3, digits=0, seed=0):
    rng = np.random.default_rng(seed)
    grid = 3 + rng.standard_normal((n_items, 1)) + rng.standard_normal((n_items, n_raters))
    return np.where(rng.random(grid.shape) < missing, np.nan, grid.clip(0).round(digits))


def alpha(grid, **settings):
    return krippendorff_alpha(grid, raters="columns", **settings)


@pytest.mark.parametrize("digits", [0, 1])
@pytest.mark.parametrize("level", LEVELS)
def test_alpha_matches_the_library(level, digits):
    grid = table(digits=digits)
    expected = krippendorff.alpha(grid.T, level_of_measurement=level)
    assert alpha(grid, level=level).estimate == pytest.approx(expected, abs=1e-12)


def test_ratio_alpha_of_many_values_matches_its_definition():
    grid = np.exp(3 * table(300, 3, missing=0, digits=9))
    grid[:2] = 0

    def distances(values):
        a, b = values[..., None], values[..., None, :]
        return (((a - b) / np.where(a + b > 0, a + b, 1)) ** 2).sum()

    expected = 1 - (grid.size - 1) * distances(grid) / 2 / distances(grid.ravel())
    assert alpha(grid, level="ratio").estimate == pytest.approx(expected, abs=1e-11)


def test_an_own_distance_may_be_a_function_a_table_or_an_array():
    grid, levels = table(), np.arange(9)
    square = np.abs(levels[:, None] - levels)
    expected = krippendorff.alpha(grid.T, level_of_measurement=lambda a, b, **_: np.abs(a - b))
    labelled = pd.DataFrame(square).iloc[::-1]
    for given in (
        {"distance": lambda a, b: abs(a - b)},
        {"distance": labelled},
        {"distance": square, "scale": levels},
    ):
        assert alpha(grid, **given).estimate == pytest.approx(expected, abs=1e-12)


def test_an_own_distance_sees_the_categories_as_written():
    words = [["joy", "joy"], ["fear", "anger"], ["joy", "fear"], ["anger", "anger"]]
    merged = [[word == "joy" for word in row] for row in words]
    result = alpha(words, distance=lambda a, b: (a == "joy") != (b == "joy"))
    assert result.estimate == pytest.approx(alpha(merged, level="nominal").estimate)


def test_a_similarity_is_refused_as_a_distance():
    with pytest.raises(InputError, match="0 between equal levels"):
        alpha(table(), distance=lambda a, b: a == b)


def test_a_large_offset_costs_no_precision():
    grid = table()
    moved = alpha(grid + 1e9, level="interval")
    assert moved.estimate == pytest.approx(alpha(grid, level="interval").estimate, abs=1e-12)


def test_rounding_noise_does_not_break_a_tie():
    assert alpha([[0.1 + 0.2, 0.3], [0.5, 0.5], [0.7, 0.7]], level="nominal").estimate == 1


@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize("level", LEVELS)
def test_leave_one_out_values_match_recomputation(level, size):
    grid = table(80, missing=0.1)
    cluster = np.arange(len(grid)) // size
    ratings = check_ratings(grid, raters="columns", cluster=cluster if size > 1 else None)
    expected = [alpha(grid[cluster != at], level=level).estimate for at in np.unique(cluster)]
    # Midranks are corrected to first order only.
    tolerance = 0.1 * np.std(expected) if level == "ordinal" else 1e-12
    found = Disagreement(ratings, level).without_each_unit()
    assert found == pytest.approx(expected, abs=tolerance)


def test_copies_within_a_cluster_do_not_narrow_the_interval():
    grid = table(missing=0)
    copies = np.repeat(grid, 10, axis=0)
    plain, naive = alpha(grid), alpha(copies)
    clustered = alpha(copies, cluster=np.arange(len(copies)) // 10)
    assert clustered.ci_high - clustered.ci_low == pytest.approx(plain.ci_high - plain.ci_low, 0.02)
    assert naive.ci_high - naive.ci_low < 0.4 * (plain.ci_high - plain.ci_low)


def test_the_interval_covers_the_truth_about_as_often_as_it_says():
    results = [alpha(table(30, 6, 0.2, 9, seed), level="interval") for seed in range(400)]
    assert 0.92 < np.mean([each.ci_low < 0.5 < each.ci_high for each in results]) < 0.98


def test_what_is_left_out_is_counted():
    result = alpha([[1, 2], [3, 3], [5, 4], [1, None]])
    assert result.n_items == 3
    assert result.note == "1 empty cell skipped. 1 item with a single rating left out."


@pytest.mark.parametrize(("level", "few"), [*((level, 300) for level in LEVELS), ("ordinal", 0)])
def test_alpha_without_each_rater_matches_recomputation(level, few, monkeypatch):
    monkeypatch.setattr(influence, "_FEW_LEVELS", few)
    grid = table(missing=0.45)
    expected = [alpha(np.delete(grid, at, axis=1), level=level).estimate for at in range(5)]
    found = rater_diagnostics(grid, raters="columns", level=level).alpha_without
    assert found.tolist() == pytest.approx(expected, abs=1e-12)


@pytest.fixture
def large():
    return table(10_000, 10, missing=0.1).clip(1, 5)


@pytest.mark.parametrize("distance", [None, lambda a, b: abs(a - b)])
@pytest.mark.parametrize("level", LEVELS)
def test_a_large_array_gives_what_its_table_does(large, level, distance):
    assert tallied_alpha(large, "columns", level, distance)
    settings = {"level": level, "distance": distance, "confidence_level": None}
    short, long = (asdict(alpha(cells, **settings)) for cells in (large, pd.DataFrame(large)))
    assert short == pytest.approx(long, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("row", [0, 7777])
@pytest.mark.parametrize("stray", [-99, 7, 2.5, np.inf])
def test_any_irregular_cell_sends_a_large_array_through_the_checks(large, row, stray):
    large[row, 0] = stray
    assert tallied_alpha(large, "columns", "ordinal", None) is None


def test_a_missing_code_in_a_large_array_is_refused(large):
    large[7777, 0] = -99
    with pytest.raises(InputError, match="-99"):
        alpha(large, confidence_level=None)


@pytest.mark.parametrize("empty", [np.s_[5], np.s_[5, 1:], np.s_[:, 5]])
def test_a_large_array_says_what_is_left_out(large, empty):
    large[empty] = np.nan
    short, long = (alpha(cells, confidence_level=None) for cells in (large, pd.DataFrame(large)))
    assert (short.n_items, short.n_raters, short.notes) == (long.n_items, long.n_raters, long.notes)
