"""Coverage of the intervals of `bradley_terry` and `plackett_luce`, on simulated studies.

Run `python -m benchmarks.scale_coverage`. The target is each item's score in a study of very many
raters, since raters' own tastes and the conversion to pairs both change the unit of the scores.
"""

import sys
import warnings

import numpy as np
import pandas as pd

import ordinal_affect as oa
from ordinal_affect import convert

N_ITEMS, N_IN_POPULATION = 12, 20_000
SCORES = np.linspace(-1, 1, N_ITEMS)


def shown(rng, felt, n_trials, size, noise):
    """Give each trial's rater, and its items from the most to the least preferred."""
    rater = np.repeat(np.arange(len(felt)), n_trials)
    items = rng.random((len(rater), N_ITEMS)).argsort(axis=1)[:, :size]
    utility = felt[rater[:, None], items] + noise(size=items.shape)
    return rater, np.take_along_axis(items, np.argsort(-utility, axis=1), axis=1)


def pairs(rng, felt):
    rater, items = shown(rng, felt, 60, 2, rng.gumbel)
    return oa.bradley_terry, oa.from_pairs(*items.T, rater=rater)


def rankings(rng, felt):
    rater, items = shown(rng, felt, 8, 6, rng.gumbel)
    ranking, place = np.divmod(np.arange(items.size), items.shape[1])
    columns = {"rater": rater[ranking], "ranking": ranking, "item": items.ravel()}
    return oa.plackett_luce, pd.DataFrame(columns | {"rank": place + 1})


def pairs_from_rankings(rng, felt):
    return oa.bradley_terry, convert.from_rankings(rankings(rng, felt)[1])


def one_anonymous_ranking_each(rng, felt):
    items = shown(rng, felt, 1, N_ITEMS, rng.gumbel)[1]
    return oa.bradley_terry, convert.from_rankings(items.tolist())


def best_worst(rng, felt):
    rater, items = shown(rng, felt, 15, 4, rng.normal)
    y = convert.from_best_worst(pd.DataFrame(items), items[:, 0], items[:, -1], rater=rater)
    return oa.bradley_terry, y


def pairs_from_ratings(rng, felt):
    values = np.round(4 + felt + rng.normal(size=felt.shape)).clip(1, 7)
    rater, item = np.indices(felt.shape).reshape(2, -1)
    return oa.bradley_terry, oa.from_ratings(values.ravel(), groups=rater, items=item)


DESIGNS = pairs, rankings, pairs_from_rankings, one_anonymous_ranking_each, best_worst
DESIGNS += (pairs_from_ratings,)


def study(rng, design, n_raters, taste):
    return design(rng, SCORES + taste * rng.normal(size=(n_raters, N_ITEMS)))


def coverage(rng, design, n_raters, taste, truth, n_runs, errors="robust"):
    """The share of the items' intervals that hold their true scores."""
    hits = []
    for _ in range(n_runs):
        fit, data = study(rng, design, n_raters, taste)
        table = fit(data, errors=errors).to_frame().sort_index()
        hits.append((table.ci_low <= truth) & (truth <= table.ci_high))
    return np.mean(hits)


def main(n_runs=300):
    warnings.simplefilter("ignore", oa.OrdinalAffectWarning)
    rng, rows = np.random.default_rng(0), {}
    for design in DESIGNS:
        for taste in (0, 0.8):
            fit, data = study(rng, design, N_IN_POPULATION, taste)
            truth = fit(data).scores
            row = {n: coverage(rng, design, n, taste, truth, n_runs) for n in (4, 8, 15, 40)}
            if design is not pairs_from_ratings:
                row["model, 15"] = coverage(rng, design, 15, taste, truth, n_runs, "model")
            rows[design.__name__, taste] = row
    print((100 * pd.DataFrame(rows).T).round(1))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
