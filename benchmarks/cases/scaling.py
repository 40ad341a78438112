"""Scales from comparisons beside evalica and choix, and the reliability of comparisons."""

import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import ordinal_affect as oa
from benchmarks.harness import Case
from ordinal_affect.reliability.pairs.agreement import pair_agreement
from ordinal_affect.reliability.pairs.analysis import preference_reliability
from ordinal_affect.reliability.pairs.triads import intransitive_triads

warnings.simplefilter("ignore", oa.OrdinalAffectWarning)


def simulate(n_items, n_pairs, n_raters=10, **settings):
    return oa.datasets.simulate_pairs(n_items, n_pairs, n_raters, **settings).data


def evalica_scores(data):
    import evalica

    outcomes = [evalica.Winner.Draw if tie else evalica.Winner.X for tie in data.tie]
    return lambda: evalica.bradley_terry(data.winner, data.loser, outcomes)


def from_labels(data, **settings):
    return lambda: oa.bradley_terry(
        oa.from_pairs(data.winner, data.loser, tie=data.tie), **settings
    )


def many_items(size):
    import choix

    data = simulate(size // 100, size)
    listed = oa.from_pairs(data.winner, data.loser).to_frame()[["winner", "loser"]].values.tolist()
    return {
        "ours": from_labels(data),
        "evalica": evalica_scores(data),
        "choix": lambda: choix.ilsr_pairwise(size // 100, listed, alpha=1e-4),
    }


def few_items(size):
    data = simulate(20, size, margin=1.0)
    return {"ours": from_labels(data), "evalica": evalica_scores(data)}


def huge(size):
    return {"ours": from_labels(simulate(size, 20 * size))}


def tiny_sets(size):
    data = simulate(5, 50 * size)
    prefix = pd.Series(np.arange(len(data)) % size).astype(str)
    data = data.assign(winner=prefix + data.winner, loser=prefix + data.loser)
    return {"ours": from_labels(data), "evalica": evalica_scores(data)}


def with_errors(size):
    from statsmodels.api import GLM, families

    y = oa.from_pairs(**simulate(size // 100, size))
    pairs, identity = y.to_frame(), np.eye(size // 100)[:, 1:]
    design = (identity[pairs.winner] - identity[pairs.loser]) * pairs.side.to_numpy()[:, None]
    design, family = (
        np.column_stack([design, np.ones(size)]),
        families.Binomial(families.links.Probit()),
    )
    return {
        "ours": lambda: oa.bradley_terry(y, link="probit", order_effect=True).to_frame(),
        "statsmodels": lambda: GLM(pairs.side > 0, design, family).fit().bse,
    }


def rankings(size):
    import choix

    rng, n_items = np.random.default_rng(0), max(size // 20, 10)
    shown = np.array([rng.choice(n_items, 6, replace=False) for _ in range(size)])
    felt = rng.normal(size=n_items)[shown] + rng.gumbel(size=shown.shape)
    orders = np.take_along_axis(shown, np.argsort(-felt), axis=1)
    ranking, rank = np.indices(orders.shape).reshape(2, -1)
    data = pd.DataFrame({"ranking": ranking, "item": orders.ravel(), "rank": rank + 1})
    listed = orders.tolist()
    return {
        "ours": lambda: oa.plackett_luce(data),
        "choix": lambda: choix.ilsr_rankings(n_items, listed, alpha=1e-4),
    }


def choosing(method):
    def prepare(size):
        y = oa.from_pairs(**simulate(size, 10 * size))
        return {"ours": lambda: oa.next_pairs(y, method=method)}

    return prepare


def agreement(size):
    import krippendorff

    data = simulate(100, size, 200)
    y = oa.from_pairs(**data)

    def theirs():
        pair = np.minimum(data.winner + data.loser, data.loser + data.winner)
        counts = pd.crosstab(pair, data.winner < data.loser)
        return krippendorff.alpha(value_counts=counts.to_numpy(), level_of_measurement="nominal")

    return {"ours": lambda: pair_agreement(y), "krippendorff, no interval": theirs}


def triads(size):
    data = simulate(60, size, max(size // 2_000, 1))
    y = oa.from_pairs(**data)

    def loops():
        counts = Counter()
        for _, own in data.groupby("rater"):
            beaten = defaultdict(set)
            for winner, loser in zip(own.winner, own.loser, strict=True):
                beaten[winner].add(loser)
            for a, b, c in combinations(sorted(beaten), 3):
                counts[b in beaten[a], c in beaten[b], a in beaten[c]] += 1
        return counts

    return {"ours": lambda: intransitive_triads(y), "a Python loop over triads": loops}


def whole_analysis(size):
    data = simulate(200, size, size // 100)
    y, rng = oa.from_pairs(**data), np.random.default_rng(0)
    halves = [evalica_scores(data[rng.random(size) < 0.5]) for _ in range(40)]
    return {
        "ours": lambda: preference_reliability(y),
        "evalica, the 40 half scales alone": lambda: [fit() for fit in halves],
    }


_EVALICA_SCRIPT = """
import sys, evalica, pandas
data = pandas.read_csv(sys.argv[1])
print(evalica.bradley_terry(data.winner, data.loser, [evalica.Winner.X] * len(data)).scores)
"""


def command(size):
    folder = tempfile.TemporaryDirectory()
    simulate(max(size // 1_000, 10), size).to_csv(Path(folder.name) / "pairs.csv", index=False)

    def run(*arguments):
        subprocess.run([*arguments, "pairs.csv"], cwd=folder.name, check=True, capture_output=True)

    return {
        "ours": lambda: run(Path(sys.executable).with_name("ordinal-affect"), "scale", "--json"),
        "a script of pandas and evalica, no errors": lambda: run(
            sys.executable, "-c", _EVALICA_SCRIPT
        ),
    }


CASES = [
    Case(
        "bradley_terry",
        "{size:,} comparisons, 100 per item, from text labels",
        200_000,
        many_items,
        {"evalica": 3, "choix": 30},
    ),
    Case(
        "bradley_terry, few items",
        "{size:,} comparisons of 20 items, many ties",
        500_000,
        few_items,
    ),
    Case("bradley_terry, huge", "{size:,} items, 20 comparisons per item", 100_000, huge),
    Case("bradley_terry, tiny sets", "{size:,} separate sets of 5 items", 400, tiny_sets),
    Case(
        "bradley_terry, probit", "{size:,} comparisons, order effect, errors", 10_000, with_errors
    ),
    Case("plackett_luce", "{size:,} rankings of 6, 120 per item", 10_000, rankings),
    *(
        Case(f"next_pairs, {method}", "{size:,} items", 5_000, choosing(method))
        for method in ("information", "square", "random")
    ),
    Case("pair_agreement", "{size:,} comparisons, 200 raters", 200_000, agreement),
    Case("intransitive_triads", "{size:,} comparisons of 60 items", 100_000, triads),
    Case("preference_reliability", "{size:,} comparisons, 100 per rater", 200_000, whole_analysis),
    Case("ordinal-affect scale", "{size:,} comparisons", 1_000_000, command),
]
