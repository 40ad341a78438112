"""Numbers such as -99, which survey and statistics programs write for a missing answer."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.columns import column, fold
from ordinal_affect.core.errors import InputError, counted, preview

_CODES = [-9, *(sign * code for sign in (1, -1) for code in (77, 88, 97, 98, 99, 998, 999, 9999))]
_REMOTE = 8  # how many times further from zero than any real value on its side a code lies
_ENOUGH = 8  # other values, without which nothing can be said to be remote


def missing_codes(values: np.ndarray) -> list[int]:
    """Find the customary codes among values that come nowhere near them.

    >>> missing_codes(np.array([1, 2, 3, 4, 5, 4, 3, 2, -99, 99]))
    [-99, 99]
    >>> missing_codes(np.array([10, 20, 30, 40, 50, 40, 30, 20, 99]))
    []
    """
    if values.size <= _ENOUGH:
        return []
    ends = (np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None))
    if not any(float(end) in _CODES for end in ends):
        return []
    coded = np.isin(values, _CODES)
    rest = values[~coded & ~np.isnan(values)]
    if len(rest) < _ENOUGH:
        return []
    low, high = _REMOTE * min(float(rest.min()), 0), _REMOTE * max(float(rest.max()), 0)
    return [int(code) for code in np.unique(values[coded]) if not low <= code <= high]


def refuse_missing_codes(values: np.ndarray, holder: str) -> None:
    """Refuse such codes, which would pass for extreme answers. `holder` opens the message."""
    if codes := missing_codes(values):
        raise InputError(
            f"{holder} holds {preview(codes)}, far from every other value, as is usual for a "
            f"missing answer. If so, declare it (missing={codes} in read_table, or "
            f"--missing={','.join(map(str, codes))}). If not, list every level as the scale."
        )


def without_missing(table: Any, names: Sequence[Hashable], missing: list[Any]) -> tuple[Any, str]:
    """Empty the cells of some columns that hold a mark of a missing answer, and count them."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("missing applies to a table. In an array, mark missing ratings as NaN.")
    marks, table, count = set(map(spelling, missing)), table.copy(), 0
    for name in names:
        cells = column(table, name)
        marked = cells.isin([cell for cell in cells.dropna().unique() if spelling(cell) in marks])
        table[name] = cells.mask(marked)
        count += int(marked.sum())
    remark = f"{counted(count, 'cell')} marked {preview(missing)} read as empty."
    return table, remark if count else ""


def spelling(label: Hashable) -> str:
    """Make 7, 7.0 and "7" one label, and "Ann " and "ann" another."""
    return fold(int(label) if isinstance(label, float) and label.is_integer() else label)
