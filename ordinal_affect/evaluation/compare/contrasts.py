"""Scores by fold and person, and tests of their differences that allow for shared training."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy import special

from ordinal_affect.core.arrays import Floats, Ints
from ordinal_affect.core.groups import group_mean

POWER = 0.8
N_DRAWS = 50_000


@dataclass(frozen=True, eq=False)
class Cells:
    """A row for each person in each test fold where they have pairs.

    Attributes
    ----------
    values : DataFrame
        A column for each method or control.
    fold, person : ndarray of int
    weight : ndarray of float
        The weight of the pairs behind each row.
    """

    values: pd.DataFrame
    fold: Ints
    person: Ints
    weight: Floats

    @cached_property
    def by_person(self) -> pd.DataFrame:
        """Pool each person's folds, in proportion to their pairs."""
        people, codes = np.unique(self.person, return_inverse=True)
        return pd.DataFrame(self._pooled(codes, self.weight), people, self.values.columns)

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        """Average each fold's people."""
        codes = np.unique(self.fold, return_inverse=True)[1]
        return pd.DataFrame(self._pooled(codes, np.ones(len(codes))), columns=self.values.columns)

    def _pooled(self, codes: Ints, weight: Floats) -> Floats:
        return group_mean(codes, self.values.to_numpy(), weights=weight)


@dataclass(frozen=True)
class Tester:
    """Two corrected t-tests of a mean difference, of which the more cautious stands.

    People who are scored by models with overlapping training sets are not independent. Both
    tests multiply the variance by Nadeau and Bengio's `1 / n + n_test / n_train`. One runs
    over people. The other runs over folds, and so sees what the first cannot: the luck of a
    fitted model, or of the stimuli held out, which a fold's people share.

    Attributes
    ----------
    people_in_training : float
    test_to_train : float
        The ratio of a fold's rows.
    people_held_out : bool
        If so, the folds are only bundles of people, and take their degrees of freedom.
    """

    people_in_training: float
    test_to_train: float
    people_held_out: bool
    confidence_level: float

    def table(self, cells: Cells, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
        """Test a family of (method, baseline) contrasts, corrected for their number."""
        methods, baselines = (list(names) for names in zip(*pairs, strict=True))
        by_person, by_fold = (
            (frame[methods].to_numpy() - frame[baselines].to_numpy()).round(12)
            for frame in (cells.by_person, cells.by_fold)
        )
        estimate, n_people = by_person.mean(axis=0), len(by_person)
        family = Family(by_person if n_people > 2 else by_fold)
        fold_df = (n_people if self.people_held_out else len(by_fold)) - 1
        reach, detectable, pvalue = np.full((3, len(pairs)), np.nan)
        for values, overlap, df in (
            (by_person, 1 / self.people_in_training, n_people - 1),
            (by_fold, self.test_to_train, fold_df),
        ):
            if len(values) > 1:
                error = np.sqrt(values.var(axis=0, ddof=1) * (1 / len(values) + overlap))
                error[np.ptp(values, axis=0) == 0] = np.nan
                critical = family.critical(self.confidence_level, df)
                reach = np.fmax(reach, critical * error)
                detectable = np.fmax(detectable, (critical + special.stdtrit(df, POWER)) * error)
                pvalue = np.fmax(pvalue, family.pvalues(np.abs(estimate) / error, df))
        # Where everyone differs by just the same, only the sign test can weigh it.
        by_sign = np.where(estimate == 0, 1.0, min(1.0, len(pairs) * 2.0 ** (1 - n_people)))
        return pd.DataFrame(
            {
                "method": methods,
                "baseline": baselines,
                "estimate": estimate,
                "ci_low": estimate - reach,
                "ci_high": estimate + reach,
                "pvalue": np.where(np.isnan(pvalue), by_sign, pvalue),
                "detectable": detectable,
                "n_ahead": (by_person > 0).sum(axis=0),
                "n_behind": (by_person < 0).sum(axis=0),
            }
        )


class Family:
    """The largest |t| among correlated contrasts, when none has an effect (single-step max-t).

    Bonferroni's correction would charge in full for methods that rank almost alike. The
    distribution is simulated from a fixed seed, and held between no correction and Bonferroni's.
    """

    def __init__(self, differences: Floats) -> None:
        n_rows, self._size = differences.shape
        correlation = np.eye(self._size)
        if n_rows > 2 and (varies := np.ptp(differences, axis=0) > 0).any():
            correlation[np.ix_(varies, varies)] = np.corrcoef(differences[:, varies].T)
        variances, axes = np.linalg.eigh(correlation)
        root = (axes * np.sqrt(variances.clip(0))) @ axes.T
        self._largest = np.abs(root @ _normals(self._size)).max(axis=0)

    def critical(self, confidence_level: float, df: int) -> float:
        """Give the |t| beyond which a contrast is called different."""
        alone, bonferroni = -special.stdtrit(
            df, (1 - confidence_level) / 2 / np.array([1, self._size])
        )
        simulated = np.quantile(self._largest / _spreads(df), confidence_level, method="higher")
        return float(np.clip(simulated, alone, bonferroni))

    def pvalues(self, statistics: Floats, df: int) -> Floats:
        """Give the corrected p-value of each |t|."""
        alone = 2 * special.stdtr(df, -statistics)
        beyond = (self._largest / _spreads(df) >= statistics[:, None]).sum(axis=1)
        # A count of under 20 draws is too rough, so there Bonferroni's bound takes over.
        simulated = np.maximum(beyond, 20) / N_DRAWS
        return np.clip(simulated, alone, alone * self._size)


@lru_cache(8)
def _normals(size: int) -> Floats:
    return np.random.default_rng(0).standard_normal((size, N_DRAWS))


@lru_cache(8)
def _spreads(df: int) -> Floats:
    return np.sqrt(np.random.default_rng(1).chisquare(df, N_DRAWS) / df)
