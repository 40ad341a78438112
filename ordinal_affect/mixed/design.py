"""From terms to columns of numbers, coded and named as R does it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ordinal_affect.core.arrays import Bools, Floats
from ordinal_affect.mixed.formula import Term, Terms, Variable
from ordinal_affect.mixed.variables import Coding, Factor

INTERCEPT = "(Intercept)"
# The share of a column's length below which it counts as a sum of the earlier ones.
_ALIASED = 1e-9

Values = Mapping[Variable, Any]


class Design:
    """The columns of a sum of terms. The intercept is the empty term.

    A factor leaves out its reference level when the rest of its term is in the model already.
    """

    def __init__(self, terms: Terms, codings: Mapping[Variable, Coding]) -> None:
        self.variables = terms.variables
        self.parts: dict[Term, list[tuple[Coding, bool]]] = {(): []} if terms.intercept else {}
        has_constant = terms.intercept
        for term in terms.terms:
            parts = []
            for variable in term:
                rest = set(term) - {variable}
                full = bool(rest) and not any(rest <= set(earlier) for earlier in self.parts)
                if isinstance(codings[variable], Factor) and not has_constant:
                    full = has_constant = True
                parts.append((codings[variable], full))
            self.parts[term] = parts
        self.widths = [
            math.prod(len(coding.names(full=full)) for coding, full in parts)
            for parts in self.parts.values()
        ]
        self.width = sum(self.widths)

    @property
    def names(self) -> list[str]:
        """The columns' names. Within a term, the first factor varies fastest."""
        return [
            ":".join(reversed(names)) or INTERCEPT
            for parts in self.parts.values()
            for names in product(*(coding.names(full=full) for coding, full in reversed(parts)))
        ]

    def matrix(self, values: Values, n_rows: int, centred: Any = ()) -> Floats:
        """Return the columns (rows x columns), with the codings of type `centred` around 0."""
        blocks = [np.empty((0, n_rows))]
        for parts in self.parts.values():
            block = np.ones((1, n_rows))
            for coding, full in parts:
                columns = coding.columns(
                    values[coding.variable], full=full, centred=isinstance(coding, centred)
                )
                block = (columns[:, None] * block).reshape(-1, n_rows)
            blocks.append(block)
        return np.concatenate(blocks).T


@dataclass(frozen=True)
class Basis:
    """Orthogonal columns of mean square 1 that span a design, in the order of its columns.

    They are `design @ transform`, and `transform` takes their coefficients to the design's. A
    column that is a sum of earlier ones is not `kept`, and `aliases` holds those sums.
    """

    kept: Bools
    transform: Floats
    aliases: Floats

    @classmethod
    def of(cls, design: Floats) -> "Basis":
        """Orthogonalise the columns one after another."""
        triangle = np.linalg.qr(design, mode="r") / np.sqrt(len(design))
        lengths = np.linalg.norm(triangle, axis=0)
        kept, axes = np.zeros(design.shape[1], dtype=bool), np.empty((len(triangle), 0))
        for index, column in enumerate(triangle.T):
            left = column - axes @ (column @ axes)
            left -= axes @ (left @ axes)
            if (length := np.sqrt(left @ left)) > _ALIASED * lengths[index]:
                kept[index], axes = True, np.column_stack([axes, left / length])
        transform = np.zeros((len(kept), kept.sum()))
        transform[kept] = np.linalg.inv(np.triu(axes.T @ triangle[:, kept]))
        aliases = np.eye(len(kept))[:, ~kept] - transform @ axes.T @ triangle[:, ~kept]
        aliases[np.abs(aliases) * lengths[:, None] < 1e-7 * lengths[~kept]] = 0
        return cls(kept, transform, aliases)

    def estimable(self, rows: Floats) -> Bools:
        """Mark the rows of the design whose value does not depend on which columns were kept."""
        size = np.abs(rows) @ np.abs(self.aliases)
        return (np.abs(rows @ self.aliases) <= 1e-6 * size).all(axis=1)
