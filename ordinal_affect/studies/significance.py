"""From a table and a declared design to the test that suits them."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect import significance
from ordinal_affect.core.columns import column_names, find_column, fold
from ordinal_affect.core.errors import InputError, sentences
from ordinal_affect.core.roles.values import without_missing
from ordinal_affect.core.scales import Scale
from ordinal_affect.core.settings import check_choice
from ordinal_affect.significance.corrections import check_comparison
from ordinal_affect.significance.designs import Blocks, read_blocks
from ordinal_affect.significance.friedman import POSTHOC_NAMES
from ordinal_affect.significance.observations import Observations, read_observations
from ordinal_affect.significance.results import HypothesisTest, SignificanceAnalysis

Choice = tuple[HypothesisTest, str]


def analyse_significance(
    data: pd.DataFrame,
    *,
    paired: bool,
    value: Hashable = "value",
    condition: Hashable | Sequence[Hashable] = "condition",
    subject: Hashable | Sequence[Hashable] | None = None,
    between: Hashable | None = None,
    columns: Sequence[Hashable] | None = None,
    conditions: Sequence[Any] | None = None,
    scale: Scale | None = None,
    missing: Sequence[Hashable] = (),
    level: str = "ordinal",
    aggregate: str | None = None,
    n_train: float | None = None,
    n_test: float | None = None,
    better: str | None = None,
    posthoc: str = "conover",
    correction: str = "holm",
    confidence_level: float = 0.95,
) -> SignificanceAnalysis:
    """Run the test that a design calls for, and say why it was chosen.

    The choice follows from what is declared, never from a test of normality or from which
    p-value is smaller. Unpaired data get `mann_whitney` or `kruskal_wallis`. Paired data get
    `wilcoxon` (`mcnemar` if binary) or `friedman`; at the interval level, `paired_t_test` or
    `rm_anova`; and folds of a cross-validation get `corrected_t_test`.

    Parameters
    ----------
    data : DataFrame
        One row per measurement, or with `columns` one row per subject.
    paired : bool
        Whether each subject was measured in every condition.
    value : str
        The column of measurements.
    condition : str or list of str
        The column of conditions, or several for a factorial design within subjects.
    subject : str or list of str, optional
        Who or what was measured; by default the column "subject", if there is one.
    between : str, optional
        A column that divides the subjects of a paired design into groups.
    columns : list of str, optional
        Declares a wide table, in which each of these columns is a condition.
    conditions : list, optional
        Compare only these, in this order.
    scale : list, optional
        Every level of text ratings, lowest first.
    missing : list, optional
        Cells that mean "no value", such as ``[-99, "Don't know"]``.
    level : {"ordinal", "interval"}
        "interval" declares that equal steps mean the same, so that means can be tested.
    aggregate : {"mean", "median"}, optional
        How to reduce a subject's several values in one condition. Without it they are an error.
    n_train, n_test : float, optional
        Declare that the subjects are folds of a cross-validation, with sets of these sizes.
    better : {"higher", "lower"}, optional
        Which values are good, so that the report can name a winner.
    posthoc, correction, confidence_level
        As in `friedman`.

    Examples
    --------
    >>> errors = pd.DataFrame({"old": [9, 8, 7, 9, 6, 8], "new": [5, 7, 5, 4, 3, 2]})
    >>> result = analyse_significance(errors, paired=True, columns=["old", "new"], better="lower")
    >>> result.test.name, result.test.pvalue
    ('Wilcoxon signed-rank test', 0.03125)
    """
    check_choice("paired", paired, [True, False])
    check_choice("level", level, ["ordinal", "interval"])
    check_choice("posthoc", posthoc, POSTHOC_NAMES)
    check_comparison(correction, better, confidence_level)
    is_factorial = between is not None or len(column_names(condition)) > 1
    is_resampled = n_train is not None or n_test is not None
    _check_design(paired, level, is_factorial, is_resampled)
    marked = ""
    if marks := column_names(missing):
        measured = [find_column(data, name) for name in column_names(columns or value)]
        data, marked = without_missing(data, measured, marks)
    seen = read_observations(
        data,
        paired=paired,
        value=value,
        condition=condition,
        subject=subject,
        between=between,
        columns=columns,
        conditions=conditions,
        scale=scale,
        aggregate=aggregate,
    )
    shared: dict[str, Any] = {"correction": correction, "confidence_level": confidence_level}
    used = seen.table
    if not paired:
        test, reason = _test_groups(seen, better, shared)
    else:
        blocks = read_blocks(used, seen.subject, seen.factors, seen.value, roles=("subject", ""))
        used = used[blocks.is_complete[blocks.block_codes]]
        if is_resampled or (blocks.values[0].size == 2 and not is_factorial):
            folds = {"n_train": n_train, "n_test": n_test} if is_resampled else {}
            test, reason = _test_pairs(blocks, seen.is_binary, level, folds, confidence_level)
        elif level == "interval":
            test, reason = _test_means(seen, shared)
        else:
            test, reason = _test_ranks(seen, posthoc, {"better": better} | shared)
    looks_resampled = any(fold(name) in ("fold", "split") for name in column_names(subject))
    caution = (
        "If these are folds of a cross-validation, they share training rows and this test "
        "rejects too often: give n_train and n_test."
    )
    return SignificanceAnalysis(
        test=test,
        reason=reason,
        conditions=_describe(used, seen),
        value=str(seen.value),
        better=better,
        note=sentences(marked, seen.note, caution if looks_resampled and not is_resampled else ""),
    )


def _check_design(paired: bool, level: str, is_factorial: bool, is_resampled: bool) -> None:
    if is_resampled and (is_factorial or not paired):
        raise InputError("n_train and n_test declare paired folds, with one column of conditions.")
    if is_factorial and not paired:
        raise InputError(
            "An unpaired design takes one column of conditions. Combine the factors into one."
        )
    if is_factorial and level != "interval":
        raise InputError(
            "Several factors need an analysis of variance, which takes equal steps to mean the "
            'same. If they do, give level="interval" (--level interval); if not, test one factor.'
        )


def _test_groups(seen: Observations, better: str | None, shared: dict[str, Any]) -> Choice:
    table, (factor,) = seen.table, seen.factors
    if (n_groups := len(table[factor].cat.categories)) > 2:
        return (
            significance.kruskal_wallis(
                table, group=factor, value=seen.value, better=better, **shared
            ),
            f"There are {n_groups} conditions with different subjects in each, so all values are "
            "ranked together (Kruskal-Wallis), which needs only their order.",
        )
    x, y = (table[seen.value][table[factor].cat.codes == code] for code in (0, 1))
    return (
        significance.mann_whitney(x, y, confidence_level=shared["confidence_level"]),
        "There are two conditions with different subjects in each, so all values are ranked "
        "together (Mann-Whitney), which needs only their order.",
    )


def _test_pairs(
    blocks: Blocks, is_binary: bool, level: str, folds: dict[str, Any], confidence_level: float
) -> Choice:
    if blocks.values.shape[1] != 2:
        raise InputError(
            f"The corrected t-test compares two conditions; got {blocks.values.shape[1]}. "
            "Name two of them as the conditions (--conditions a,b)."
        )
    x, y = blocks.values.T
    opening = "Each subject was measured in both of two conditions"
    if folds:
        test = significance.corrected_t_test(x, y, **folds, confidence_level=confidence_level)
        reason = (
            "Two conditions were scored on the same folds of a cross-validation. Folds share "
            "training rows, so the t-test's variance is corrected for that."
        )
    elif is_binary:
        test = significance.mcnemar(x, y, confidence_level=confidence_level)
        reason = f"{opening} and the outcome is binary, so those who changed are counted (McNemar)."
    elif level == "interval":
        test = significance.paired_t_test(x, y, confidence_level=confidence_level)
        reason = f"{opening} on an interval scale, so the mean difference is tested (paired t)."
    else:
        test = significance.wilcoxon(x, y, confidence_level=confidence_level)
        reason = f"{opening}, so the differences are ranked (Wilcoxon), which assumes no normality."
    dropped = len(blocks.dropped)
    return replace(test, n_dropped=dropped, note=sentences(blocks.note, test.note)), reason


def _test_means(seen: Observations, shared: dict[str, Any]) -> Choice:
    test = significance.rm_anova(
        seen.table,
        subject=seen.subject,
        within=seen.factors,
        between=seen.between,
        value=seen.value,
        **shared,
    )
    groups = "" if seen.between is None else f", and the subjects form groups by {seen.between}"
    return test, (
        f"Each subject was measured in every condition on an interval scale{groups}, so the means "
        "are compared by an analysis of variance, corrected for unequal variances of differences."
    )


def _test_ranks(seen: Observations, posthoc: str, settings: dict[str, Any]) -> Choice:
    settings |= {"block": seen.subject, "treatment": seen.factors[0], "value": seen.value}
    test = significance.friedman(seen.table, posthoc=posthoc, **settings)
    reason = (
        f"Each subject was measured in all {len(test.mean_ranks)} conditions, so values are ranked "
        "within each subject (Friedman), which needs only their order."
    )
    if test.posthoc["pvalue"].isna().all() and not np.isnan(test.pvalue):
        test = significance.friedman(seen.table, posthoc="nemenyi", **settings)
        reason += " Conover's test is undefined here, so pairs are compared by Nemenyi's."
    return test, reason


def _describe(used: pd.DataFrame, seen: Observations) -> pd.DataFrame:
    by_cell = used.groupby([*column_names(seen.between), *seen.factors], observed=True)[seen.value]
    names = {0: "minimum", 0.25: "q1", 0.5: "median", 0.75: "q3", 1: "maximum"}
    quantiles = by_cell.quantile(list(names)).unstack().rename(columns=names)
    return pd.concat([by_cell.agg(n="count", mean="mean", sd="std"), quantiles], axis="columns")
