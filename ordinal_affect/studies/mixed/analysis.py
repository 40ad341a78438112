"""From a table and a formula to a mixed model."""

from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd

from ordinal_affect.core.columns import fold
from ordinal_affect.core.result import Result
from ordinal_affect.mixed.analysis import mixed_model
from ordinal_affect.mixed.formula import parse_formula
from ordinal_affect.studies.analysis import Analysis, takes
from ordinal_affect.studies.mixed.options import MixedOptions


@takes(MixedOptions)
def analyse_mixed(data: Any, formula: str, **options: Any) -> Any:
    """Run `mixed_model` on files or tables, on a selection of their rows, or for each group.

    Parameters
    ----------
    data : path, DataFrame, or a list of those
    formula : str
    **options
        Those of `ordinal-affect mixed`.

    Returns
    -------
    MixedModel
        With `by`, `Results` with one for each group.

    Examples
    --------
    >>> from ordinal_affect.datasets import simulate_ratings
    >>> data = simulate_ratings(20, 6).data
    >>> analyse_mixed(data, "value ~ (1 | item) + (1 | rater)", where="trial>2").n_levels
    {'item': 20, 'rater': 6}
    """
    return Mixed(MixedOptions.checked(options | {"formula": formula})).run(data)[0]


class Mixed(Analysis[MixedOptions]):
    """`mixed_model`, with the labels of its groupings kept as typed."""

    def title(self, name: str) -> str:
        return f"A mixed model of {name}"

    def is_label(self) -> Callable[[Hashable], bool]:
        groups = {each.column for each in parse_formula(self.options.formula, fold).groups}
        return lambda name: fold(name) in groups

    def analyse(self, table: pd.DataFrame, options: MixedOptions) -> Result:
        return mixed_model(table, **options.given("formula family link scale spread"))
