"""Metrics, feature scores and `compare`, beside scipy and scikit-learn."""

import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import ordinal_affect as oa
from benchmarks.harness import Case
from ordinal_affect import evaluation as ev
from ordinal_affect.datasets import simulate_study
from ordinal_affect.evaluation.compare.methods import PENALTIES


def top_overlap(ratings, scores):
    k = -(-len(scores) // 10)
    return np.mean(ratings[np.argsort(-scores)[:k]] >= np.sort(ratings)[-k])


def lin(a, b):
    return 2 * np.cov(a, b, bias=True)[0, 1] / (a.var() + b.var() + (a.mean() - b.mean()) ** 2)


PEERS = {
    "kendall_tau": ("scipy", lambda a, b: stats.kendalltau(a, b).statistic),
    "spearman": ("scipy", lambda a, b: stats.spearmanr(a, b).statistic),
    "precision_at_k": ("numpy argsort, ties unshared", top_overlap),
    "ndcg": ("scikit-learn", lambda a, b: metrics.ndcg_score([a - a.min()], [b])),
    "concordance_correlation": ("numpy", lin),
    "rmse": ("scikit-learn", metrics.root_mean_squared_error),
    "macro_f1": ("scikit-learn", lambda a, b: metrics.f1_score(a > 0, b > 0, average="macro")),
}


def metric(name, group_size, size):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=size)
    ratings = np.round(2 * (scores + rng.normal(size=size))).clip(-4, 4)
    group_size = group_size or size
    y = oa.from_ratings(ratings, groups=np.arange(size) // group_size)
    peer, function = PEERS[name]
    settings = {"threshold": 0} if name == "macro_f1" else {}
    each = list(zip(ratings.reshape(-1, group_size), scores.reshape(-1, group_size), strict=True))
    return {
        "ours": lambda: getattr(ev, name)(y, scores, **settings),
        f"{peer}, group by group": lambda: np.nanmean([function(a, b) for a, b in each]),
    }


def study(n_subjects, n_features):
    data = simulate_study(n_subjects, 8, 15, n_features, scale=None, signal=0.15).data
    return (
        data,
        data.filter(like="f_").to_numpy(),
        oa.from_ratings(data.rating, groups=data.subject),
    )


def feature_scores(size):
    _, X, y = study(5, size)
    people = [y.group_codes == code for code in range(5)]
    return {
        "ours": lambda: ev.feature_scores(X, y),
        "scipy's kendalltau per feature and person": lambda: [
            np.mean([stats.kendalltau(y.ratings[rows], x[rows]).statistic for rows in people])
            for x in X.T
        ],
    }


def importance(size):
    _, X, y = study(10, size)
    model = make_pipeline(StandardScaler(), oa.RankSVM())

    def by_scikit_learn():
        for train, test in oa.SubjectSplit(5).split(X, y):
            permutation_importance(model.fit(X[train], y[train]), X[test], y[test], random_state=0)

    return {
        "ours": lambda: ev.feature_importance(model, X, y),
        "scikit-learn's permutation_importance per fold": by_scikit_learn,
    }


def nested_with_listed_pairs(X, ratings, people):
    """The default design, less its ordinal regression, controls, curves, metrics and tests."""
    winner, loser = np.nonzero((people[:, None] == people) & (ratings[:, None] > ratings))

    def among(rows):
        inside = np.isin(winner, rows)
        return winner[inside], loser[inside]

    def centred(values, rows):
        return values[rows] - pd.DataFrame(values[rows]).groupby(people[rows]).transform("mean")

    def ranksvm(Z, rows, alpha):
        first, second = among(rows)
        sign = np.resize([1, -1], len(first))
        svm = LinearSVC(C=len(rows) / len(first) / (4 * alpha), dual=False, fit_intercept=False)
        return svm.fit((Z[first] - Z[second]) * sign[:, None], sign)

    methods = [
        ranksvm,
        lambda Z, rows, alpha: Ridge(alpha).fit(Z[rows], ratings[rows]),
        lambda Z, rows, alpha: Ridge(alpha).fit(centred(Z, rows), centred(ratings[:, None], rows)),
        lambda Z, rows, alpha: LogisticRegression(C=4 / alpha).fit(
            Z[rows], ratings[rows] > np.median(ratings[rows])
        ),
    ]

    def accuracies(train, test, choices):
        Z = make_pipeline(SimpleImputer(), StandardScaler()).fit(X[train]).transform(X)
        first, second = among(test)
        scores = (Z @ np.ravel(method(Z, train, alpha).coef_) for method, alpha in choices)
        return [
            pd.Series(s[first] > s[second]).groupby(people[first]).mean().mean() for s in scores
        ]

    found = []
    for train, test in GroupKFold(5).split(X, groups=people):
        alphas = PENALTIES * len(train)
        grid = [(method, alpha) for method in methods for alpha in alphas]
        inner = GroupKFold(3).split(train, groups=people[train])
        means = np.mean(
            [accuracies(train[fit], train[check], grid) for fit, check in inner], axis=0
        )
        best = alphas[means.reshape(len(methods), -1).argmax(axis=1)]
        found.append(accuracies(train, test, zip(methods, best, strict=True)))
    return np.mean(found, axis=0)


def arousal(size):
    """The first `size` people of CASE or, without the shared data, a simulation of its shape."""
    if folder := os.environ.get("ORDINAL_AFFECT_SHARED"):
        data = pd.read_csv(Path(folder) / "data" / "tables" / "case.csv")
        return data[data.subject <= size].rename(columns={"arousal": "rating"})
    return study(size, 13)[0]


def comparison(data):
    def ours():
        with warnings.catch_warnings(action="ignore"):
            return oa.compare(data, target="rating", features="f_*")

    columns = data.filter(like="f_").to_numpy(), data.rating.to_numpy()
    people = pd.factorize(data.subject)[0]
    return {"ours": ours, LISTED: partial(nested_with_listed_pairs, *columns, people)}


def command(size):
    folder = tempfile.TemporaryDirectory()
    data = simulate_study(size).data
    data.to_csv(Path(folder.name) / "study.csv", index=False)
    options = ["study.csv", "--target", "rating", "--features", "f_", "-o", "report.html"]
    program = [sys.executable, "-c", "from ordinal_affect.cli.app import main; main()", "compare"]
    return {
        "ours": lambda: subprocess.run(
            [*program, *options], cwd=folder.name, check=True, capture_output=True
        )
    }


LISTED = "scikit-learn on listed pairs"
CASES = [
    *(
        Case(name, shape, size, partial(metric, name, group_size))
        for name in PEERS
        for shape, size, group_size in [
            ("{size:,} nine-point ratings in groups of 10", 20_000, 10),
            ("{size:,} nine-point ratings in one group", 500_000, None),
        ]
    ),
    Case("feature_scores", "600 items x {size:,} features", 2000, feature_scores),
    Case("feature_importance", "1,200 items x {size:,} features", 100, importance),
    Case(
        "compare",
        "CASE arousal, {size} people x 119 windows x 13 features",
        30,
        lambda size: comparison(arousal(size)),
        {LISTED: 10},
    ),
    Case(
        "compare, wide",
        "20 people x 24 items x {size:,} features",
        300,
        lambda size: comparison(simulate_study(20, 4, 6, size, signal=0.1).data),
    ),
    Case("ordinal-affect compare", "{size} people x 48 items, with a report", 30, command),
]
