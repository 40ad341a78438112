"""A study file, checked from end to end before any slow work."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ordinal_affect.core.columns import column
from ordinal_affect.core.result import Result
from ordinal_affect.preferences.checks import check_has_pairs
from ordinal_affect.studies.conversion import Conversion, convert_table
from ordinal_affect.studies.reliability import analyse_reliability
from ordinal_affect.studies.run.inputs import Inputs, check_columns, open_inputs
from ordinal_affect.studies.run.intervals import Intervals, check_intervals
from ordinal_affect.studies.run.mistakes import Mistakes
from ordinal_affect.studies.run.outputs import Outputs, plan_outputs
from ordinal_affect.studies.run.reading import read_study
from ordinal_affect.studies.run.rules import check_rules
from ordinal_affect.studies.run.schema import CompareKeys, Study


@dataclass
class Plan:
    """A study with the quick work done: its annotations analysed, converted and placed."""

    file: Path
    study: Study
    inputs: Inputs
    outputs: Outputs
    reliability: dict[str, Result] = field(default_factory=dict)
    conversion: Conversion | None = None
    bins: pd.DataFrame | None = None
    intervals: Intervals | None = None


def plan_study(file: Path, output: Path | None) -> Plan:
    """Check all that can be checked without opening a recording, and name every mistake."""
    mistakes = Mistakes(file)
    study = read_study(file, mistakes)
    check_rules(study, mistakes)
    inputs = open_inputs(study, mistakes)
    inputs.files.insert(0, file)
    check_columns(study, inputs, mistakes)
    plan = Plan(file, study, inputs, plan_outputs(study, file, output, inputs.files, mistakes))
    if study.compare is not None and study.compare.methods is not None:
        from ordinal_affect.evaluation.compare.methods import choose_arms

        with mistakes.under("compare.methods"):
            choose_arms(study.compare.methods, n_train=1, raw=False, random_state=0)
    if inputs.annotations is not None and not mistakes.spoil("annotations", "preferences"):
        _prepare_labels(plan, inputs.annotations, mistakes)
    rated = inputs.annotations if study.extracts else inputs.table
    if study.compare and rated is not None and not mistakes.spoil("annotations", "compare"):
        with mistakes.under("compare.target"):
            _check_target(rated, study.compare)
    if study.reliability and not mistakes.spoil("annotations", "reliability"):
        with mistakes.under("reliability"):
            plan.reliability = _reliability(inputs.annotations, study)
    mistakes.raise_any()
    return plan


def _reliability(annotations: pd.DataFrame, study: Study) -> dict[str, Result]:
    assert study.reliability is not None
    settings = study.reliability.given()
    results = analyse_reliability(annotations, **settings)
    if "comparisons" in results and study.random_state:
        # Only now is it known that the table is of the one kind that draws at random.
        return analyse_reliability(annotations, **settings, random_state=study.random_state)
    return results


def _prepare_labels(plan: Plan, annotations: pd.DataFrame, mistakes: Mistakes) -> None:
    study, inputs = plan.study, plan.inputs
    keys = None if inputs.recordings is None else inputs.recordings.drop(columns="path")
    if study.preferences is not None:
        with mistakes.under("preferences"):
            conversion = convert_table(annotations, **study.preferences.given("output"))
            check_has_pairs(conversion.preferences)
            plan.conversion = conversion
        if plan.conversion is not None and keys is not None and inputs.onsets is not None:
            from ordinal_affect.studies.run.bins import place_bins

            with mistakes.under("features.onsets"):
                plan.bins = place_bins(plan.conversion.preferences, inputs.onsets, keys)
    elif keys is not None and study.features is not None:
        sliding = study.features.sliding is not False
        if study.compare is not None or study.reliability is None or not sliding:
            with mistakes.under("annotations.path"):
                plan.intervals = check_intervals(annotations, keys, sliding=sliding)


def _check_target(table: pd.DataFrame, keys: CompareKeys) -> None:
    from ordinal_affect.convert.ratings import from_ratings

    if keys.target is not None:
        ratings = column(table, keys.target)
        check_has_pairs(from_ratings(ratings, scale=keys.scale, margin=keys.margin or 0.0))
