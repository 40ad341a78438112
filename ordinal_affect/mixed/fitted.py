"""What a fitted model says about any rows: predictions, marginal means and their differences."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ordinal_affect.core.arrays import Floats, Ints
from ordinal_affect.core.columns import column, fold, has_column, is_blank
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.corrections import check_conditions, corrected
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.core.settings import check_choice
from ordinal_affect.mixed.design import Values
from ordinal_affect.mixed.engine.estimates import Estimates
from ordinal_affect.mixed.engine.variances import Variation
from ordinal_affect.mixed.formula import Term, Variable
from ordinal_affect.mixed.links import LINKS
from ordinal_affect.mixed.problem import Structure
from ordinal_affect.mixed.variables import Coding, Factor, positions

_POINTS_ON_A_CURVE = 25


@dataclass(frozen=True)
class Fitted:
    """A structure with its estimates, and one `Variation` for each of its groups."""

    structure: Structure
    estimates: Estimates
    variations: list[Variation]

    @property
    def n_thresholds(self) -> int:
        return len(self.structure.levels) - 1 if self.structure.family == "ordinal" else 0

    def predictor_rows(self, matrix: Floats) -> Floats:
        """Write rows of the design as combinations of the estimates."""
        basis, placement = self.structure.basis, self.estimates.placement
        # The intercept of an ordinal model is 0, since the thresholds stand for it.
        first = min(self.n_thresholds, 1)
        return self.structure.unit * matrix @ basis.transform[:, first:] @ placement[:, first:].T

    def spread_rows(self, matrix: Floats) -> Floats:
        """Write rows of the spread's design as combinations of the estimates."""
        transform = self.structure.spread_transform
        shape = transform.shape[1], len(self.estimates.values)
        return matrix @ transform @ np.eye(*shape, self.n_thresholds)

    def threshold_rows(self) -> Floats:
        """Write the thresholds, for a row of the design that holds only zeros, likewise."""
        origin = self.predictor_rows(np.eye(1, self.structure.design.width))
        return np.eye(self.n_thresholds, len(self.estimates.values)) - origin

    # Predictions for rows of a table

    def predict(self, data: pd.DataFrame) -> pd.DataFrame:
        """Predict each row, with NaN where a predictor is empty."""
        if not isinstance(data, pd.DataFrame):
            raise InputError(f"Expected a table of rows to predict; got {type(data).__name__}.")
        structure, estimates = self.structure, self.estimates
        optional = self._labels_of_the_spread()
        cells = {v: column(data, v.column) for v in structure.codings if v not in optional}
        kept = ~np.any([np.zeros(len(data), dtype=bool), *map(is_blank, cells.values())], axis=0)
        names = structure.scale or ["mean"]
        predicted = np.full((len(data), len(names)), np.nan)
        if n_rows := int(kept.sum()):
            values = {v: structure.codings[v].values(cells[v][kept]) for v in cells}
            values |= {v: _levels((v,), labels, data)[kept] for v, labels in optional.items()}
            matrix = structure.design.matrix(values, n_rows)
            centre, variance = self.predictor_rows(matrix) @ estimates.values, np.zeros(n_rows)
            for group, variation in zip(structure.groups, self.variations, strict=True):
                level, columns = (
                    _levels(group.term, group.labels, data)[kept],
                    group.matrix(values, n_rows),
                )
                centre += (level >= 0) * (columns * variation.modes[level]).sum(axis=1)
                variance += (level < 0) * (columns @ variation.covariance * columns).sum(axis=1)
            centre[~structure.basis.estimable(matrix)] = np.nan
            spread = self.spread_rows(structure.spread.matrix(values, n_rows)) @ estimates.values
            predicted[kept] = (
                centre[:, None]
                if structure.family == "gaussian"
                else self._probabilities(centre, np.sqrt(variance.clip(0)), np.exp(spread))
            )
        if n_unknown := int(np.isnan(predicted).any(axis=1).sum()):
            warn(
                f"There is no prediction for {counted(n_unknown, 'row')}, in which a predictor is "
                "empty or the levels are in a combination that the model could not estimate."
            )
        return pd.DataFrame(predicted, data.index, names)

    def _labels_of_the_spread(self) -> dict[Variable, pd.Index]:
        """Find the groupings that only the spread takes as factors. A new level has the average."""
        structure = self.structure
        designs = [
            structure.design,
            *(each for group in structure.groups for each in group.designs),
        ]
        needed = {variable for design in designs for variable in design.variables}
        grouping = {variable.column for group in structure.groups for variable in group.term}
        return {
            variable: coding.levels
            for variable, coding in structure.codings.items()
            if isinstance(coding, Factor) and variable.column in grouping and variable not in needed
        }

    def _probabilities(self, centre: Floats, unknown: Floats, spread: Floats) -> Floats:
        """Average each level's probability over normal effects of standard deviation `unknown`."""
        structure, link = self.structure, LINKS[self.structure.link]
        centre, spread, is_new = centre[:, None], spread[:, None], unknown > 0
        thresholds = self.estimates.values[: self.n_thresholds]
        bounds = (thresholds - centre if self.n_thresholds else centre) / spread
        below = link.cdf(bounds)
        if is_new.any():
            below[is_new] = link.average_cdf(bounds[is_new], (unknown[:, None] / spread)[is_new])
        below = below if self.n_thresholds else 1 - below
        probabilities = np.zeros((len(centre), len(structure.scale)))
        used = [structure.scale.index(level) for level in structure.levels]
        probabilities[:, used] = np.diff(below, axis=1, prepend=0, append=1)
        return probabilities

    # Marginal means: every other factor is averaged over, and every other number is at its mean

    def coding(self, name: Hashable, setting: str) -> Coding:
        """Find a variable of the fixed effects by its column or its label."""
        codings = [self.structure.codings[each] for each in self.structure.design.variables]
        for spell in (str, fold):
            for coding in sorted(codings, key=lambda each: not isinstance(each, Factor)):
                if spell(name) in (spell(coding.variable.column), spell(coding.variable.label)):
                    return coding
        known = preview([coding.variable.label for coding in codings], 12) or "none"
        raise InputError(
            f"{keyword(setting)} must name a fixed effect of the model ({known}); got "
            f"{preview([name])}.",
            setting=setting,
        )

    def _factor(self, name: Hashable, setting: str) -> Factor:
        if not isinstance(coding := self.coding(name, setting), Factor):
            raise InputError(
                f"{coding.variable.label!r} is a number, and has no levels to compare. Read its "
                f"coefficient, or write factor({coding.variable.column}) in the formula.",
                setting=setting,
            )
        return coding

    def _grid(self, coding: Coding, by: Hashable) -> tuple[pd.DataFrame, Values]:
        """Cross a variable's values, which vary fastest, with the levels of `by`."""
        axes = [coding] if by is None else [self._factor(by, "by"), coding]
        if len({each.variable.column for each in axes}) < len(axes):
            raise InputError(f"{keyword('by')} must name another factor.", setting="by")
        points = [
            each.levels if isinstance(each, Factor) else np.linspace(*each.ends, _POINTS_ON_A_CURVE)
            for each in axes
        ]
        names = [each.variable.column for each in axes]
        grid = pd.MultiIndex.from_product(points, names=names).to_frame(index=False)
        return grid, {
            variable: each.values(grid[variable.column])
            if variable.column in names
            else np.full(len(grid), each.typical)
            for variable, each in self.structure.codings.items()
        }

    def _estimable_rows(self, matrix: Floats) -> Floats:
        estimable = self.structure.basis.estimable(matrix)
        return np.where(estimable[:, None], self.predictor_rows(matrix), np.nan)

    def contrasts(self, name: Hashable, by: Hashable) -> pd.DataFrame:
        """Compare all pairs of a factor's levels, within each level of `by`."""
        factor = self._factor(name, "factor")
        check_conditions(len(factor.levels), repr(factor.variable.label))
        grid, values = self._grid(factor, by)
        starts = np.arange(0, len(grid), len(factor.levels))[:, None]
        first, second = ((starts + at).ravel() for at in np.triu_indices(len(factor.levels), 1))
        matrix = self.structure.design.matrix(values, len(grid))
        rows = self._estimable_rows(matrix[first] - matrix[second])
        table = self.estimates.table(rows, max(int(np.isfinite(rows[:, 0]).sum()), 1))
        raw, levels = table.pop("pvalue"), grid.iloc[:, -1].to_numpy()
        labels: dict[str, Any] = {} if by is None else {"by": grid.iloc[first, 0].to_numpy()}
        labels |= {"first": levels[first], "second": levels[second]}
        return pd.DataFrame(labels | table | {"pvalue_raw": raw, "pvalue": corrected(raw, "holm")})

    def effects(self, name: Hashable, by: Hashable, at_least: Hashable) -> pd.DataFrame:
        """Return the means or probabilities along a variable, with all random effects at 0."""
        structure = self.structure
        grid, values = self._grid(self.coding(name, "predictor"), by)
        rows = self._estimable_rows(structure.design.matrix(values, len(grid)))
        kept = ("estimate", "ci_low", "ci_high")
        if at_least is not None:
            check_choice("at_least", at_least, structure.levels[1:] or [None])
        if structure.family == "gaussian":
            table = self.estimates.table(rows)
            return pd.DataFrame({key: table[key] for key in kept}, _index(grid))
        spread = self.spread_rows(structure.spread.matrix(values, len(grid)))
        sums = np.eye(len(structure.levels))
        if at_least is None:
            grid = grid.loc[grid.index.repeat(len(sums))]
            grid.insert(grid.shape[1], structure.response.column, structure.levels * len(rows))
        else:
            sums = sums[structure.levels.index(at_least) :].sum(axis=0, keepdims=True)
        log_odds, slopes = self._log_odds(rows, spread, sums)
        table = self.estimates.unitless.table(slopes.reshape(-1, rows.shape[1]))
        shift = log_odds.ravel() - table["estimate"]
        return pd.DataFrame({key: special.expit(table[key] + shift) for key in kept}, _index(grid))

    def _log_odds(self, rows: Floats, spread: Floats, sums: Floats) -> tuple[Floats, Floats]:
        """Return the log odds of some sums of levels, and their derivatives by the estimates."""
        link, values = LINKS[self.structure.link], self.estimates.values
        if self.n_thresholds:
            distances = np.eye(self.n_thresholds, len(values)) - rows[:, None]
        else:
            distances = rows[:, None]
        sharpness = np.exp(-spread @ values)[:, None]
        bounds = sharpness * (distances @ values)
        moves = sharpness[..., None] * distances - bounds[..., None] * spread[:, None]
        below, slopes = link.cdf(bounds), link.density(bounds)[..., None] * moves
        # A binomial model's F is the probability of its upper level.
        sums = sums if self.n_thresholds else sums[:, ::-1]
        shares = (np.diff(below, axis=1, prepend=0, append=1) @ sums.T).clip(1e-15, 1 - 1e-15)
        slopes = sums @ np.diff(slopes, axis=1, prepend=0, append=0)
        return special.logit(shares), slopes / (shares * (1 - shares))[..., None]


def _index(grid: pd.DataFrame) -> pd.Index:
    return pd.MultiIndex.from_frame(grid) if grid.shape[1] > 1 else pd.Index(grid.iloc[:, 0])


def _levels(term: Term, known: pd.Index, data: pd.DataFrame) -> Ints:
    """Find each row's level of a grouping; -1 if it is new, or the table lacks the column."""
    if not all(has_column(data, each.column) for each in term):
        return np.full(len(data), -1)
    cells = [column(data, each.column) for each in term]
    if len(cells) == 1:
        return positions(cells[0], known)
    parts = [positions(*pair) for pair in zip(cells, known.levels, strict=True)]
    return pd.MultiIndex.from_arrays(known.codes).get_indexer(pd.MultiIndex.from_arrays(parts))
