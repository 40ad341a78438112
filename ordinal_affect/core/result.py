"""What every result object can do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from ordinal_affect.core.reading import Reading

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
    """Base of the frozen results: each has a main table, which a notebook shows."""

    reading: Reading | None = None

    @property
    def counts(self) -> dict[str, int]:
        """What the result rests on, such as its raters and items."""
        return {}

    @abstractmethod
    def to_frame(self) -> "pd.DataFrame":
        """Give the main numbers as a table, unrounded."""

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(max_rows=60, escape=True)
        # Notebooks would otherwise typeset a label such as $x_1$ as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}</div>'
