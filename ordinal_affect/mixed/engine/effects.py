"""Random effects: which rows share them, and how their covariances are written.

A level's effects are `root @ v`, with v standard normal and the root a lower triangle whose signs
are free. A variance of 0 is then an ordinary point. The *loadings* are the matrix that takes all
the v to each row's linear predictor.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ordinal_affect.core.arrays import Bools, Floats, Ints
from ordinal_affect.core.groups import group_sum
from ordinal_affect.mixed.engine.elimination import Pattern

# No root is exactly singular, so that what is divided by it stays defined.
_LEAST_ROOT = 1e-10


@dataclass(frozen=True)
class Grouping:
    """The effects of one factor, such as the raters.

    `columns` (effects x rows) holds ones for an intercept and a predictor for a slope. `free`
    marks the entries of the root that are parameters.
    """

    codes: Ints
    n_levels: int
    columns: Floats
    free: Bools

    @classmethod
    def intercepts(cls, codes: Ints) -> "Grouping":
        """Make the grouping with one intercept for each code."""
        return cls(codes, int(codes.max()) + 1, np.ones((1, len(codes))), np.ones((1, 1), bool))

    @classmethod
    def none(cls, n_rows: int) -> "Grouping":
        """Make a grouping whose variance stays 0, for a model without random effects."""
        return cls(np.zeros(n_rows, np.int64), 1, np.ones((1, n_rows)), np.zeros((1, 1), bool))

    @property
    def size(self) -> int:
        """The number of effects of all levels."""
        return self.width * self.n_levels

    @property
    def width(self) -> int:
        """The number of effects per level."""
        return len(self.columns)

    def totals(self, values: Floats) -> Floats:
        """Sum each column times the values within each level (effects x levels)."""
        return np.array([group_sum(self.codes, values * z, self.n_levels) for z in self.columns])

    def reproduced(self, design: Floats) -> Floats:
        """For each column, count how many of a design's columns its effects could reproduce.

        The design's columns are orthogonal, of mean square 1. One may count in part.
        """
        counts = []
        for column in self.columns:
            totals = np.array([group_sum(self.codes, column * other) for other in design.T])
            counts.append((totals**2 / (group_sum(self.codes, column**2) + 1e-300)).sum())
        return np.array(counts) / len(design)


class Effects:
    """Several groupings. The first is eliminated, so it should be the one with most effects.

    A vector of all effects runs by grouping, then by column, then by level.
    """

    def __init__(self, groupings: list[Grouping]) -> None:
        self.groupings = groupings
        self.spans = _slices([each.size for each in groupings])
        self.column_spans = _slices([each.width for each in groupings])
        self.parameter_spans = _slices([int(each.free.sum()) for each in groupings])
        self.size, self.n_parameters = self.spans[-1].stop, self.parameter_spans[-1].stop
        places = np.array(
            [
                span.start + column * each.n_levels + each.codes
                for each, span in zip(groupings, self.spans, strict=True)
                for column in range(each.width)
            ]
        )
        values = np.concatenate([each.columns for each in groupings])
        starts = np.arange(0, places.size + 1, len(places))
        shape = places.shape[1], self.size
        self.matrix = sparse.csr_array((values.T.ravel(), places.T.ravel(), starts), shape)
        self.transposed = self.matrix.T
        self.pattern = Pattern(places, groupings[0].width, groupings[0].n_levels, self.size)

    def blocks(self, vector: Floats) -> list[Floats]:
        """Split a vector (or matrix) of all effects, with a row per column of each grouping."""
        pairs = zip(self.groupings, self.spans, strict=True)
        return [vector[span].reshape(each.width, -1) for each, span in pairs]

    def roots(self, parameters: Floats) -> list[Floats]:
        """Lay the parameters out as a root for each grouping."""
        roots = []
        for each, span in zip(self.groupings, self.parameter_spans, strict=True):
            root, entries = np.zeros(each.free.shape), parameters[span]
            root[each.free] = np.copysign(np.maximum(np.abs(entries), _LEAST_ROOT), entries)
            roots.append(root)
        return roots

    def packed(self, matrices: list[Floats]) -> Floats:
        """Collect the free entries of one matrix per grouping."""
        pairs = zip(matrices, self.groupings, strict=True)
        return np.concatenate([matrix[each.free] for matrix, each in pairs])


class Loadings:
    """The effects at one value of their parameters."""

    def __init__(self, effects: Effects, parameters: Floats) -> None:
        self.effects, self.roots = effects, effects.roots(parameters)

    @cached_property
    def rows(self) -> Floats:
        """Each row's loadings on the effects that it takes part in (columns x rows)."""
        pairs = zip(self.roots, self.effects.groupings, strict=True)
        return np.concatenate([np.dot(root.T, each.columns) for root, each in pairs])

    def scaled(self, standard: Floats, *, transposed: bool = False) -> Floats:
        """Multiply each level's entries by its root."""
        pairs = zip(self.roots, self.effects.blocks(standard), strict=True)
        parts = [np.dot(root.T if transposed else root, block).ravel() for root, block in pairs]
        return np.concatenate(parts).reshape(standard.shape)

    def to_rows(self, standard: Floats) -> Floats:
        """Multiply by the loadings."""
        return self.effects.matrix @ self.scaled(standard)

    def to_effects(self, values: Floats) -> Floats:
        """Multiply by the transposed loadings."""
        return self.scaled(self.effects.transposed @ values, transposed=True)


def _slices(sizes: list[int]) -> list[slice]:
    stops = np.cumsum(sizes).tolist()
    return [slice(stop - size, stop) for stop, size in zip(stops, sizes, strict=True)]
