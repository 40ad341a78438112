"""A table block as rounded text, for the page, the terminal and LaTeX."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core import formats
from ordinal_affect.core.formats import label_text
from ordinal_affect.reporting.blocks import Table

MAX_COLUMNS = 40
MAX_CELL_LENGTH = 600

_HEADINGS = {"ci_low": "CI low", "ci_high": "CI high", "pvalue": "p"}
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row these two would be read as part of the line break before it.
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        formats.MISSING: "--",
        "\N{INFINITY}": r"$\infty$",
    }
)


@dataclass(frozen=True)
class Grid:
    """The cells of a table. The first `n_labels` columns name the rows."""

    headings: list[str]
    rows: list[tuple[str, ...]]
    numeric: list[bool]
    n_labels: int
    left_out: str


def flatten(frame: pd.DataFrame) -> pd.DataFrame:
    """Move the index into the columns, unless it is unnamed and merely numbers the rows."""
    flat = frame.set_axis(frame.columns.to_flat_index(), axis="columns")
    if frame.index.names == [None] and (frame.index.dtype.kind in "iu" or not len(frame)):
        return flat.reset_index(drop=True)
    names = ["label" if name is None else name for name in frame.index.names]
    # A column that repeats the index adds nothing.
    repeats = [
        name
        for level, name in enumerate(names)
        if name in flat and flat.index.get_level_values(level).equals(pd.Index(flat[name]))
    ]
    return flat.drop(columns=repeats).reset_index(names=names, allow_duplicates=True)


def grid(table: Table, *, whole: bool = False) -> Grid:
    """Round and write the cells that fit on a page, or all of them."""
    flat = flatten(table.frame if whole else table.frame.iloc[: table.max_rows])
    n_labels, n_columns = max(flat.shape[1] - table.frame.shape[1], 0), flat.shape[1]
    flat = flat if whole else flat.iloc[:, :MAX_COLUMNS]
    columns, numeric = [], []
    for position, (name, values) in enumerate(flat.items()):
        is_label = position < n_labels
        write = label_text if is_label else _writer(table, name)
        cells = [formats.MISSING if _is_missing(cell) else write(cell) for cell in values.tolist()]
        columns.append(cells if whole else [_shorten(cell) for cell in cells])
        numeric.append(not is_label and values.infer_objects().dtype.kind in "iuf")
    cuts = [
        f"the first {shown:,} of {total:,} {noun}"
        for shown, total, noun in [
            (len(flat), len(table.frame), "rows"),
            (flat.shape[1], n_columns, "columns"),
        ]
        if shown < total
    ]
    return Grid(
        headings=[table.headings.get(name, _HEADINGS.get(name, label_text(name))) for name in flat],
        rows=list(zip(*columns, strict=True)),
        numeric=numeric,
        n_labels=n_labels,
        left_out=f"Showing {' and '.join(cuts)}." if cuts else "",
    )


def _is_missing(cell: Any) -> bool:
    return pd.isna(cell) is True


def _shorten(text: str) -> str:
    return text if len(text) <= MAX_CELL_LENGTH else f"{text[:MAX_CELL_LENGTH]}..."


def _writer(table: Table, name: Any) -> Callable[[Any], str]:
    chosen = table.formats.get(name)
    if isinstance(chosen, str):
        return lambda cell: format(cell, chosen)
    if chosen is None and formats.holds_pvalues(name):
        return formats.pvalue
    return chosen or _write_cell


def _write_cell(cell: Any) -> str:
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, Integral):
        return f"{int(cell):,}" if abs(int(cell)) > 9999 else str(cell)
    if isinstance(cell, Real):
        return formats.number(float(cell))
    return formats.listing(cell) if isinstance(cell, list) else label_text(cell)


def to_latex(table: Table) -> str:
    r"""Write every row of a table as LaTeX, rounded as on the page. It needs `booktabs`.

    >>> print(to_latex(Table(pd.DataFrame({"a_1": [0.5]}), "50%")))
    \begin{table}
    \centering
    \caption{50\%}
    \begin{tabular}{r}
    \toprule
    a\_1 \\
    \midrule
    0.500 \\
    \bottomrule
    \end{tabular}
    \end{table}
    """
    cells = grid(table, whole=True)
    head, *body = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
        for row in [cells.headings, *cells.rows]
    )
    alignment = "".join("r" if numeric else "l" for numeric in cells.numeric)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{table.caption.translate(_LATEX)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        *[r"\toprule", head, r"\midrule", *body, r"\bottomrule"],
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def to_text(table: Table) -> str:
    """Write a table for the terminal, rounded and cut as on the page.

    >>> print(to_text(Table(pd.DataFrame({"rater": ["a", "bb"], "bias": [0.25, -1]}))))
    rater    bias
    a       0.250
    bb     -1.000
    """
    cells = grid(table)
    rows = [cells.headings, *cells.rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def pad(cell: str, width: int, numeric: bool) -> str:
        spaces = " " * (width - _width(cell))
        return spaces + cell if numeric else cell + spaces

    lines = ["  ".join(map(pad, row, widths, cells.numeric)).rstrip() for row in rows]
    return "\n".join(filter(None, [table.caption, *lines, cells.left_out]))


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
