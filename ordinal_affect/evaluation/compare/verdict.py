"""What the tests of a comparison allow us to say, in words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordinal_affect.evaluation.compare.contrasts import POWER
from ordinal_affect.evaluation.compare.fitting import BOTH
from ordinal_affect.evaluation.compare.methods import Arm

BETTER, WORSE, NO_EVIDENCE = "better", "worse", "no evidence"
OPENINGS = {
    BETTER: "Ordinal learning is better",
    WORSE: "Ordinal learning is worse",
    NO_EVIDENCE: "No evidence of a difference between ordinal and rating-based learning",
}


@dataclass(frozen=True)
class Verdict:
    """The outcome within one family, and the row of the contrasts that it rests on."""

    outcome: str
    contrast: pd.Series
    text: str


def judge(arms: list[Arm], differences: pd.DataFrame, means: pd.Series, level: float) -> Verdict:
    """Judge each family. The one that holds the most accurate method speaks first.

    A side wins only if one of its methods beats every method of the other side.
    """
    by_accuracy = sorted(arms, key=lambda arm: -means[arm.name])
    families = list(dict.fromkeys(arm.linear for arm in by_accuracy))
    verdicts = []
    for linear in families:
        family = [arm for arm in by_accuracy if arm.linear == linear]
        among = f" among the {'' if linear else 'non'}linear methods" * (len(families) > 1)
        verdicts.append(_judge_family(family, differences, means, level, among))
    return Verdict(verdicts[0].outcome, verdicts[0].contrast, " ".join(v.text for v in verdicts))


def _judge_family(
    family: list[Arm], differences: pd.DataFrame, means: pd.Series, level: float, among: str
) -> Verdict:
    rows = {(row.method, row.baseline): row for _, row in differences.iterrows()}
    signs = {pair: _sign(row, level) for pair, row in rows.items()}
    ordinal, rating = ([a.name for a in family if a.ordinal == side] for side in (True, False))
    winners = [first for first in ordinal if all(signs[first, other] > 0 for other in rating)]
    beaters = [second for second in rating if all(signs[other, second] < 0 for other in ordinal)]
    outcome = BETTER if winners else WORSE if beaters else NO_EVIDENCE
    first, second = (winners or ordinal)[0], (beaters or rating)[0]
    row = rows[first, second]
    text = (
        f"{OPENINGS[outcome]}{among}: {first} orders {means[first]:.1%} of held-out pairs "
        f"correctly and {second} {means[second]:.1%}, a difference of {_points(row, level)}."
    )
    beaten = [other for other in rating if signs[first, other] > 0]
    if outcome == NO_EVIDENCE and beaten:
        level_with = [other for other in rating if other not in beaten]
        text += (
            f" {first} is ahead of {' and '.join(beaten)} but not clearly of "
            f"{' or '.join(level_with)}, so that gain is not shown to come from treating the "
            "labels as ordinal."
        )
    if not np.isnan(row.detectable):
        text += (
            f" The smallest difference that this study could have detected, with {POWER:.0%} "
            f"power, is {100 * row.detectable:.1f} points."
        )
    return Verdict(outcome, row, text)


def read_controls(
    best: str, means: pd.Series, controls: pd.DataFrame, level: float
) -> tuple[list[str], list[str]]:
    """Say how the most accurate method stands to the controls: the cautions, then the rest."""
    rows = {(row.method, row.baseline): row for _, row in controls.iterrows()}
    cautions: list[str] = []
    findings: list[str] = []
    ours = f"{best}, the most accurate method"
    if _sign(row := rows[best, "chance"], level) > 0:
        findings.append(f"Chance is beaten by {ours}, by {_points(row, level)}.")
    else:
        cautions.append(
            f"No method is shown to beat chance: the lead of {best}, the most accurate, is "
            f"{_points(row, level)}."
        )
    if _sign(rows["noise", "chance"], level) > 0:
        cautions.append(
            f"With its features replaced by noise the pipeline still scores {means['noise']:.1%}, "
            "so it learns from something else, such as the order of the rows."
        )
    for control in ("stimulus", "clock"):
        if (best, control) in rows:
            sign = _sign(rows[best, control], level)
            relation = ["does better than", "does not clearly differ from", "does worse than"]
            text = (
                f"The {control} alone {relation[sign + 1]} the features: {means[control]:.1%} "
                f"against {means[best]:.1%} for {ours}."
            )
            rivals = sign < 0 or (sign == 0 and means[control] >= means[best])
            (cautions if rivals else findings).append(text)
    if "stimulus" in means and (best, "stimulus") not in rows:
        findings.append("No held-out stimulus occurs in training, so knowing it cannot help.")
    if (BOTH, "stimulus") in rows:
        sign = _sign(row := rows[BOTH, "stimulus"], level)
        effect = ["lower the accuracy", "are not shown to add anything", "still add to it"]
        findings.append(
            f"Once the stimulus is known, the features {effect[sign + 1]}: {_points(row, level)}."
        )
    if (row := rows.get((best, "chance within a stimulus"))) is not None:
        findings.append(
            f"On pairs within one stimulus, {best} scores {0.5 + row.estimate:.1%}, a lead "
            f"over chance of {_points(row, level)}."
        )
    if "others" in means:
        findings.append(
            f"The mean of the other people orders {means['others']:.1%} of a person's pairs "
            "correctly. This is a reference, not a rival: it uses their labels."
        )
    return cautions, findings


def _sign(row: pd.Series, level: float) -> int:
    return int(np.sign(row.estimate)) if row.pvalue < 1 - level else 0


def _points(row: pd.Series, level: float) -> str:
    bounds = f"{100 * level:g}% CI {100 * row.ci_low:+z.1f} to {100 * row.ci_high:+z.1f}"
    return (
        f"{100 * row.estimate:+z.1f} points ({'no interval' if np.isnan(row.ci_low) else bounds})"
    )
