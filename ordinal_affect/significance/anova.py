"""Repeated-measures and mixed analysis of variance.

Each within-subject effect is a set of orthonormal contrasts of a subject's cells. Its test is a
regression of those contrasts on the groups, and its sphericity is that of the residuals.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from ordinal_affect.core.arrays import Floats, Ints
from ordinal_affect.core.columns import column, column_names
from ordinal_affect.core.errors import InputError, preview, sentences
from ordinal_affect.core.ranks import ROUNDING
from ordinal_affect.core.reading import recorded
from ordinal_affect.core.roles.labels import Columns, label_column
from ordinal_affect.core.scales import Scale
from ordinal_affect.significance.corrections import check_comparison, pair_differences, pair_table
from ordinal_affect.significance.designs import (
    Blocks,
    check_distinct,
    conditions_of,
    read_blocks,
    refuse_several_groups,
)
from ordinal_affect.significance.results import AnovaTest


@recorded
def rm_anova(
    data: pd.DataFrame,
    *,
    within: Hashable | Sequence[Hashable],
    subject: Columns = "subject",
    between: Hashable | None = None,
    value: Hashable = "value",
    scale: Scale | None = None,
    correction: str = "holm",
    confidence_level: float = 0.95,
) -> AnovaTest:
    """Analyse the variance of measurements repeated within subjects.

    Sums of squares are of type III, as in R's `afex::aov_ez`. Every `pvalue` carries the
    Greenhouse-Geisser correction whatever Mauchly's test says, since that test has little power
    in small studies. The effect size is generalised eta squared. The values must be on an
    interval scale; for ratings under one factor, prefer `friedman`.

    Parameters
    ----------
    data : DataFrame
        One row per subject and cell. A subject who lacks a cell is left out and named.
    within : str or list of str
        The factors that vary within a subject.
    subject, value : str
        The columns.
    between : str, optional
        A factor that divides the subjects into groups, which may differ in size.
    scale : list, optional
        Every level of text ratings, lowest first; they are taken as equally spaced.
    correction : {"holm", "shaffer", "bonferroni", "benjamini-hochberg", "none"}
        Of the paired t-tests that follow a design with one factor.
    confidence_level : float, default=0.95
        Sets which effects a report calls significant.

    Examples
    --------
    >>> data = pd.DataFrame({
    ...     "subject": [1, 1, 1, 2, 2, 2, 3, 3, 3],
    ...     "music": ["calm", "none", "tense"] * 3,
    ...     "value": [62, 66, 75, 70, 71, 80, 58, 65, 69],
    ... })
    >>> result = rm_anova(data, within="music")
    >>> round(result.statistic, 1), round(result.pvalue, 3)
    (30.2, 0.013)
    """
    check_comparison(correction, None, confidence_level)
    if not (factors := column_names(within)):
        raise InputError("within must name at least one column.")
    if between is not None:
        people, arms = label_column(data, subject, "subject"), column(data, between, "between")
        check_distinct([people, arms, *(column(data, name, "within") for name in factors)])
        refuse_several_groups(people, arms)
    blocks = read_blocks(data, subject, factors, value, scale, roles=("subject", "within"))
    values = blocks.values.reshape(len(blocks.values), -1)
    groups, levels = np.zeros(len(values), dtype=np.int64), blocks.levels
    if between is not None:
        groups, labels = _subject_groups(column(data, between), blocks)
        levels = [labels, *levels]

    members = [values[groups == group] for group in range(groups.max() + 1)]
    sizes = np.array([len(rows) for rows in members])
    means = np.array([rows.mean(axis=0) for rows in members])
    residuals = values - means[groups]
    floor = values.size * (ROUNDING * np.abs(values).max()) ** 2
    effects = _effects(blocks.levels, levels[0].name, means, sizes, residuals, floor)

    with np.errstate(divide="ignore", invalid="ignore"):
        squares = np.array([(residuals[groups == each] ** 2).sum(0) for each in range(len(sizes))])
        spreads = np.sqrt(squares / (sizes[:, None] - 1))
    cells = pd.DataFrame(
        {"n": np.repeat(sizes, values.shape[1]), "mean": means.ravel(), "sd": spreads.ravel()},
        index=pd.MultiIndex.from_product(levels) if len(levels) > 1 else levels[0],
    )
    last, undefined = effects.iloc[-1], effects.index[np.isnan(effects["statistic"].to_numpy())]
    return AnovaTest(
        name="Repeated-measures ANOVA" if between is None else "Mixed ANOVA",
        statistic_name="F",
        statistic=float(last["statistic"]),
        df=(float(last["df1"] * last["epsilon"]), float(last["df2"] * last["epsilon"])),
        pvalue=float(last["pvalue"]),
        effect_name="generalised eta squared",
        effect_size=float(last["effect_size"]),
        n=len(values),
        n_dropped=len(blocks.dropped),
        method="type III sums of squares, Greenhouse-Geisser correction",
        confidence_level=confidence_level,
        note=sentences(
            blocks.note,
            f"No residual variance is left for {preview(undefined)}, so F is undefined."
            * bool(len(undefined)),
        ),
        effects=effects,
        cells=cells,
        posthoc=_pairs(values, levels[0], floor, correction)
        if len(levels) == 1
        else pd.DataFrame(),
        posthoc_name="the paired t-test",
        correction=correction,
        dropped=blocks.dropped,
    )


def _subject_groups(between: pd.Series, blocks: Blocks) -> tuple[Ints, pd.Index]:
    """Give the group of each complete subject."""
    codes, labels = conditions_of(between)
    groups = np.zeros(len(blocks.is_complete), dtype=np.int64)
    groups[blocks.block_codes] = codes
    sizes = np.bincount(groups[blocks.is_complete], minlength=len(labels))
    if not sizes.all() or sizes.max() < 2:
        raise InputError(
            f"Column {between.name!r} has too few complete subjects in "
            f"{preview(labels[sizes == sizes.min()])}. Each group needs one, and some group two."
        )
    return groups[blocks.is_complete], labels


def _contrasts(levels: list[pd.Index]) -> Iterator[tuple[list[str], Floats]]:
    """Give the factors and the contrasts of each effect, beginning with the subject's mean."""
    # The first column of each basis is constant, and the others are orthogonal to it.
    bases = [np.linalg.qr(np.ones((len(each), 1)), mode="complete").Q for each in levels]
    for order in range(len(levels) + 1):
        for chosen in combinations(range(len(levels)), order):
            contrasts: Floats = np.ones((1, 1))
            for at, basis in enumerate(bases):
                part = basis[:, 1:] if at in chosen else basis[:, :1]
                contrasts = np.asarray(np.kron(contrasts, part), np.float64)
            yield [str(levels[at].name) for at in chosen], contrasts


def _effects(
    levels: list[pd.Index],
    between: Hashable,
    means: Floats,
    sizes: Ints,
    residuals: Floats,
    floor: float,
) -> pd.DataFrame:
    """Test every effect. A sum of squares under `floor` is only rounding noise."""
    n_groups, df_error = len(sizes), int(sizes.sum()) - len(sizes)
    rows, all_error = {}, float((residuals**2).sum())
    for names, contrasts in _contrasts(levels):
        scores, projected = means @ contrasts, residuals @ contrasts
        error = projected.T @ projected
        tested = []
        if names:
            # Type III: every group weighs the same in the mean, whatever its size.
            tested.append((names, (scores.sum(axis=0) ** 2).sum() / (1 / sizes).sum(), 1))
        if n_groups > 1:
            spread = sizes @ ((scores - sizes @ scores / sizes.sum()) ** 2).sum(axis=1)
            tested.append(([str(between), *names], spread, n_groups - 1))
        for factors, ss, df in tested:
            row = _test(ss * (ss > floor), df, error, df_error, all_error, floor)
            rows[":".join(factors)] = row | _mauchly(error, df_error, len(contrasts), floor)
    return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="effect"))


def _test(
    ss: float, df: int, error: Floats, df_error: int, all_error: float, floor: float
) -> dict[str, float]:
    """Give one row of the table, from the residuals' sums of squares and products."""
    width, ss_error = len(error), float(np.trace(error))
    df1, df2 = df * width, df_error * width
    usable = ss_error if ss_error > floor else math.nan
    ratio = ss / df1 / (usable / df2)
    epsilon = min(1.0, float(((error / usable) ** 2).sum()) ** -1 / width) if usable > 0 else usable
    slack = df_error - width * epsilon
    epsilon_hf = (
        ((df_error + 1) * width * epsilon - 2) / (width * slack) if slack > 1e-9 else math.nan
    )
    epsilon_hf = 1.0 if width == 1 else epsilon_hf

    def pvalue(shrink: float) -> float:
        return float(special.fdtrc(df1 * shrink, df2 * shrink, ratio))

    return {
        "ss": ss,
        "ss_error": ss_error,
        "df1": df1,
        "df2": df2,
        "statistic": ratio,
        "pvalue": pvalue(epsilon),
        "effect_size": ss / (ss + all_error) if ss + all_error > floor else math.nan,
        "partial_eta_squared": ss / (ss + usable),
        "epsilon": epsilon,
        "pvalue_uncorrected": pvalue(1),
        "epsilon_hf": epsilon_hf,
        "pvalue_hf": pvalue(np.minimum(epsilon_hf, 1)),
    }


def _mauchly(error: Floats, df_error: int, n_cells: int, floor: float) -> dict[str, float]:
    """Test sphericity, by Box's expansion to second order."""
    width, w, pvalue = len(error), math.nan, math.nan
    if 1 < width <= df_error and (total := np.trace(error)) > floor:
        log_w = min(float(np.linalg.slogdet(error * width / total).logabsdet), 0.0)
        size = df_error - (2 * width**2 + width + 2) / (6 * width)
        weight = (width + 2) * (width - 1) * (width - 2) / (288 * (size * width) ** 2)
        # R has the number of cells in this small term, where one would expect the width.
        weight *= 2 * width**3 + 6 * width**2 + 3 * n_cells + 2
        df = width * (width + 1) / 2 - 1
        first, second = special.chdtrc([df, df + 4], -size * log_w)
        w, pvalue = math.exp(log_w), min(1.0, first + weight * (second - first))
    return {"mauchly_w": w, "pvalue_mauchly": pvalue}


def _pairs(values: Floats, labels: pd.Index, floor: float, correction: str) -> pd.DataFrame:
    """Run a paired t-test on each pair of levels, which needs no sphericity."""
    n_subjects, by_level = len(values), np.ascontiguousarray(values.T)
    variances = np.concatenate(
        [(by_level[at + 1 :] - level).var(axis=1, ddof=1) for at, level in enumerate(by_level[:-1])]
    )
    differences = pair_differences(by_level.mean(axis=1))
    t = differences / np.sqrt(np.where(variances > floor, variances, np.nan) / n_subjects)
    pvalues = 2 * special.stdtr(n_subjects - 1, -np.abs(t))
    return pair_table(labels, {"difference": differences, "statistic": t}, pvalues, correction)
