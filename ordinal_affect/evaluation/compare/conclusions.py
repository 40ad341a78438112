"""From scored folds to a `Comparison`: which contrasts are tested, and in which families."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.evaluation.compare.contrasts import Tester
from ordinal_affect.evaluation.compare.fitting import BOTH
from ordinal_affect.evaluation.compare.result import Comparison
from ordinal_affect.evaluation.compare.scoring import TRIVIAL, Scoring
from ordinal_affect.evaluation.compare.verdict import judge, read_controls
from ordinal_affect.evaluation.splitters.folds import Fold
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.preferences.items import pair_weights
from ordinal_affect.significance.friedman import friedman


def conclude(
    scoring: Scoring, folds: list[Fold], audit: list[str], settings: dict[str, Any]
) -> Comparison:
    """Test the contrasts, and gather everything that a report shows."""
    y, arms, names = scoring.plan.design.y, scoring.plan.arms, scoring.names
    level = settings["confidence_level"]
    tester = _tester(y, folds, settings["people_held_out"], level)
    contrasts = [
        (first.name, second.name)
        for first, second in product(arms, arms)
        if first.ordinal and not second.ordinal and first.linear == second.linear
    ]
    differences = tester.table(scoring.accuracy, contrasts)
    control_differences = _against_controls(scoring, tester)

    by_person = scoring.accuracy.by_person
    labels = pd.Series(y.groups, y.group_codes).groupby(level=0).first()
    by_person = by_person.set_axis(pd.Index(labels[by_person.index], name="subject"))
    means = by_person.mean()
    verdict = judge(arms, differences, means, level)
    cautions, findings = read_controls(means[names].idxmax(), means, control_differences, level)
    raised = {str(message) for outcome in scoring.outcomes for message in outcome["warnings"]}
    cautions += [f"While fitting: {message}" for message in sorted(raised)]
    metrics = scoring.metrics(settings["k"])
    ranking = None
    if len(names) > 2 and len(by_person) > 1:
        ranking = friedman(
            by_person[names], treatments="columns", posthoc="nemenyi", better="higher"
        )
    curves = settings["curves"]
    return Comparison(
        warnings=audit + cautions,
        audit=audit,
        cautions=cautions,
        verdict=verdict.text,
        _outcome=verdict.outcome,
        method=verdict.contrast["method"],
        baseline=verdict.contrast["baseline"],
        detectable=verdict.contrast["detectable"],
        findings=findings,
        scores=by_person[names],
        controls=by_person.drop(columns=names),
        differences=differences,
        control_differences=control_differences,
        metrics=metrics,
        gains=_gains(metrics),
        methods=_methods(scoring),
        ranking=ranking,
        by_margin=scoring.by_margin() if curves else pd.DataFrame(),
        by_pairs=scoring.by_pairs(settings["n_training_pairs"]),
        weights=scoring.weights(),
        predictions=scoring.predictions(),
        settings=settings,
    )


def _tester(y: Preferences, folds: list[Fold], people_held_out: bool, level: float) -> Tester:
    people, has_pairs = y.group_codes, pair_weights(y) > 0
    n_people = [has_pairs[np.unique(people[train])].sum() for train, _ in folds]
    n_train, n_test = np.sum([(len(train), len(test)) for train, test in folds], axis=0)
    return Tester(float(np.mean(n_people)), n_test / n_train, people_held_out, level)


def _against_controls(scoring: Scoring, tester: Tester) -> pd.DataFrame:
    """Each control is a question of its own, corrected for the choice among the methods."""
    cells, names = scoring.accuracy, scoring.names
    rivals = ["chance", *["stimulus"] * scoring.plan.stimuli_recur]
    rivals += ["clock"] * ("clock" in cells.values)
    single = [("noise", "chance"), *([(BOTH, "stimulus")] * (BOTH in cells.values))]
    tables = [tester.table(cells, [(name, rival) for name in names]) for rival in rivals]
    tables += [tester.table(cells, [pair]) for pair in single]
    if within := scoring.within_stimuli():
        table = tester.table(within, [(name, "chance") for name in names])
        tables.append(table.assign(baseline="chance within a stimulus"))
    return pd.concat(tables, ignore_index=True)


def _gains(metrics: pd.DataFrame) -> pd.DataFrame:
    # A constant has no correlation; what any uninformed ranking expects is 0.
    gains = metrics.drop(TRIVIAL) - metrics.loc[TRIVIAL].fillna(0)
    return gains.assign(rmse=-gains["rmse"]) if "rmse" in gains else gains


def _methods(scoring: Scoring) -> pd.DataFrame:
    chosen = np.transpose([outcome["chosen"] for outcome in scoring.outcomes])
    rows = [
        {
            "method": arm.name,
            "ordinal": arm.ordinal,
            "linear": arm.linear,
            "n_candidates": arm.budget,
            "chosen": [arm.candidates[choice] for choice in choices],
        }
        for arm, choices in zip(scoring.plan.arms, chosen, strict=True)
    ]
    return pd.DataFrame(rows).set_index("method")
