"""The ranks and objects files of the Preference Learning Toolbox."""

import re
from collections.abc import Hashable
from typing import Unpack

import numpy as np
import pandas as pd

from ordinal_affect.core.columns import fold
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.roles.labels import label_codes
from ordinal_affect.io.annotations.opening import Source, open_grid, require_rows
from ordinal_affect.io.annotations.tidy import described, naming
from ordinal_affect.io.cells import is_number
from ordinal_affect.io.dialect import Dialect, Settings
from ordinal_affect.io.grid import Grid, Row
from ordinal_affect.io.layout import first_row
from ordinal_affect.io.tables import Body

_WINNER = re.compile(r"prefer+ed|winner|better|chosen")
_LOSER = re.compile(r"(non|not|un|less)[-_ ]?prefer+ed|other|loser|worse|rejected")


def read_plt(
    path: Source, *, header: bool | None = None, **settings: Unpack[Settings]
) -> pd.DataFrame:
    """Read a ranks file of the Preference Learning Toolbox: ``[id,] preferred, other``.

    Parameters
    ----------
    path : str or path
    header : bool, optional
        Whether the first row names the columns. Needed only if the file leaves that open.
    **settings
        `sheet`, `separator`, `decimal`, `encoding` and `missing`, as in `read_table`.

    Returns
    -------
    DataFrame
        `winner` and `loser`, as `from_pairs` takes them. The index is the row in the file.

    See Also
    --------
    read_plt_objects : The features of the objects that were ranked.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "ranks.csv"
    >>> _ = path.write_text("0,5,2\\n1,2,9\\n")
    >>> read_plt(path)
       winner  loser
    1       5      2
    2       2      9
    """
    grid = open_grid(path, Dialect(**settings))
    table = _read(grid, header, ranks=True)
    pairs = table[_pair_columns(table, grid)].set_axis(["winner", "loser"], axis=1)
    with naming(grid.path):
        for name in pairs:
            label_codes(pairs[name])
    if pairs["winner"].dtype != pairs["loser"].dtype:
        pairs = pairs.astype(str)
    return described(pairs, "plt", "pairs")


def read_plt_objects(
    path: Source,
    *,
    header: bool | None = None,
    ids: bool | None = None,
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """Read an objects file of the Preference Learning Toolbox: ``[id,] features``.

    Parameters
    ----------
    path : str or path
    header : bool, optional
        Whether the first row names the columns. By default it does if it holds no number.
    ids : bool, optional
        Whether the first column identifies the objects. If not, they are numbered from 0.
        Needed only if that column holds distinct whole numbers that could also be a feature.
    **settings
        `sheet`, `separator`, `decimal`, `encoding` and `missing`, as in `read_table`.

    Returns
    -------
    DataFrame
        The features, indexed by `item`.
    """
    grid = open_grid(path, Dialect(**settings))
    table = _read(grid, header, ranks=False)
    first = table.iloc[:, 0]
    if ids is None:
        ids = fold(first.name) in ("id", "column 1") or first.dtype.kind not in "iufb"
        if not ids and first.dtype.kind == "i" and first.is_unique:
            ids = first.iloc[0] in (0, 1) and bool((np.diff(first) == 1).all())
            if not ids:
                raise InputError(
                    f"The first column of '{grid.path}' ({preview(first, limit=3)}) could hold "
                    "identifiers or a feature. Say which, with ids=True or ids=False."
                )
    if not ids:
        return table.set_axis(pd.RangeIndex(len(table), name="item"))
    with naming(grid.path):
        label_codes(first)
    if not first.is_unique:
        raise InputError(
            f"'{grid.path}' lists {preview(first[first.duplicated()].unique())} more than once. "
            "Keep one row per object."
        )
    return table.iloc[:, 1:].set_axis(pd.Index(first, name="item"))


def _pair_columns(table: pd.DataFrame, grid: Grid) -> list[Hashable]:
    """Go by the names if they say which object was preferred, and else by position."""
    losers = [name for name in table if _LOSER.search(fold(name))]
    winners = [name for name in table if _WINNER.search(fold(name)) and name not in losers]
    if len(winners) == len(losers) == 1:
        return winners + losers
    first = table.iloc[:, 0]
    numbered = first.is_unique and (first.dtype.kind == "i" or first.name != 0)
    if table.shape[1] != 2 and not (table.shape[1] == 3 and numbered):
        raise InputError(
            f"'{grid.path}' must hold the preferred object and the other, with at most a column "
            f"of distinct row numbers before them; its first row is {preview(table.iloc[0])}. "
            "Name the two columns 'preferred' and 'other', or remove the rest."
        )
    return list(table.columns[-2:])


def _read(grid: Grid, header: bool | None, *, ranks: bool) -> pd.DataFrame:
    top = first_row(grid.head, header=header is not False)
    if header is None:
        header = _has_header(grid, top, ranks)
    return require_rows(
        Body.at(grid, top, header=header).to_frame(labels=lambda name: ranks), grid.path
    )


def _has_header(grid: Grid, top: int, ranks: bool) -> bool:
    row: Row = grid.head[top]
    cells = [cell for cell in row if cell]
    indented = all(other[:1] == [""] for other in grid.head[top + 1 : top + 2])
    if fold(row[0]) == "id" or (row[0] == "" and not indented):
        return True
    if any(map(is_number, cells)):
        return False
    below = [cell for other in grid.head[top + 1 :] for cell in other if cell]
    if not ranks or all(map(is_number, below)):
        return True
    if any(_WINNER.search(fold(cell)) or _LOSER.search(fold(cell)) for cell in cells[-2:]):
        return not set(cells) & set(below)
    everything = Body(grid, top + 1, None).to_frame(labels=lambda name: True)
    if everything.isin(cells).any(axis=None):
        return False
    raise InputError(
        f"The first row of '{grid.path}' ({preview(cells)}) could be a header or a pair. Begin the "
        "file with the row 'preferred,other', or read it with header=True or header=False."
    )
