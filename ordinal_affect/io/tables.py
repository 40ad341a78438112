"""The one way a table comes in from a file."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from ordinal_affect.core.archives import check_unpacked
from ordinal_affect.core.errors import InputError
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.settings import check_choice
from ordinal_affect.io.cells import tidy_column, without
from ordinal_affect.io.delimited import Delimited
from ordinal_affect.io.dialect import Dialect, Labels, label_test
from ordinal_affect.io.grid import Grid, Row
from ordinal_affect.io.inference import typed_columns
from ordinal_affect.io.layout import column_names, data_rows, first_row, units_rows
from ordinal_affect.io.sources import (
    DAMAGED,
    ZIP,
    check_shape,
    damaged,
    read_bytes,
    to_utf8,
)

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1\x15"


def read_table(
    path: FilePath,
    *,
    sheet: str | int | None = None,
    header: bool = True,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Sequence[str | float] = (),
    labels: Labels = (),
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet file, compressed or not, as people save them.

    The content decides the format, not the name. Titles above the header, empty rows, repeated
    headers and totals below the table are left out. A column becomes numbers only if all its
    cells are numbers or marks of a missing one (such as R's NA), and if no identifier changes
    by it: a level spelled None stays text, and so does "001".

    Parameters
    ----------
    path : str or path
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0. Needed if several hold tables.
    header : bool, default=True
        Whether a row names the columns. If not, they are numbered from 0.
    separator : str, optional
        Found from the first rows if not given.
    decimal : {".", ","}, optional
        Needed only where the file leaves open whether 1,234 is a thousand or about one.
    encoding : str, optional
        Needed for text that is not Unicode or Windows-1252.
    missing : list, optional
        Further cells that mean "missing" outside the labels, such as ``[-99, "skipped"]``.
    labels : list of str, or function, optional
        The columns that name people or items, or a function that tells them by their name.
        They stay as typed, and become integers only if those print the same. Letter case is
        ignored, and so is a name that the table lacks.

    Returns
    -------
    DataFrame
        Its index is the row as a spreadsheet shows it: the first row of the file is 1, and
        the header and empty rows count. Messages about a row quote this number.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "ratings.csv"
    >>> _ = path.write_text("Pilot\\n\\nid;fear;score\\n007;None;1,5\\n7;High;NA\\n")
    >>> read_table(path)
        id  fear  score
    4  007  None    1.5
    5    7  High    NaN
    """
    check_choice("header", header, (True, False))
    dialect = Dialect(sheet, separator, decimal, encoding, missing)
    source = open_table(read_bytes(path), path, dialect, header=header)
    return as_table(source, dialect, header=header, labels=labels)


def open_table(
    data: bytes, path: FilePath, dialect: Dialect, *, header: bool = True
) -> Grid | pd.DataFrame:
    """Open a file's unpacked bytes as a grid of cells or, if Parquet, as the table they are."""
    if data.startswith((ZIP, _OLD_EXCEL)):
        from ordinal_affect.io.workbook import Sheet

        grid: Grid = Sheet(data, path, dialect.sheet)
    elif dialect.sheet is not None:
        raise InputError(
            f"'{path}' is not a workbook, so it has no sheet {dialect.sheet!r}.", setting="sheet"
        )
    elif data.startswith(_PARQUET):
        return _read_parquet(data, path)
    else:
        grid = Delimited(
            to_utf8(data, path, dialect.encoding), path, dialect.separator, header=header
        )
    if not any(map(any, grid.head)):
        raise InputError(f"'{path}' is empty, or begins with 100 empty rows. Export it again.")
    grid.dialect = dialect
    return grid


def as_table(
    source: Grid | pd.DataFrame,
    dialect: Dialect,
    *,
    header: bool = True,
    labels: Labels | None = (),
) -> pd.DataFrame:
    """Find the table in what `open_table` gave."""
    if isinstance(source, Grid):
        source = Body.at(source, first_row(source.head, header=header), header=header).to_frame(
            labels=labels
        )
    return without_marks(source, dialect, labels)


def without_marks(table: pd.DataFrame, dialect: Dialect, labels: Labels | None) -> pd.DataFrame:
    """Empty the cells that the user calls missing, except in columns of labels."""
    if dialect.marks:
        marks, is_label = [*dialect.codes, *map(str, dialect.marks)], label_test(labels)
        for name in table:
            if not is_label(name) and table[name].dtype != bool:
                table[name] = table[name].mask(table[name].isin(marks))
    table.attrs["missing"] = dialect.marks
    return table


@dataclass(frozen=True)
class Body:
    """The rows of a grid from position `start` on, under the names in `header` if there is one.

    The columns at the positions in `hidden` are dropped before a message could quote them.
    """

    grid: Grid
    start: int
    header: Row | None
    hidden: frozenset[int] = frozenset()

    @classmethod
    def at(cls, grid: Grid, top: int, *, header: bool = True) -> "Body":
        """Give the table that begins at position `top`, with its header or its first row."""
        if not header:
            return cls(grid, top, None)
        return cls(grid, top + 1 + units_rows(grid.head, top, grid.path), grid.head[top])

    def to_frame(
        self, decimal: str | None = None, labels: Labels | None = (), spill: bool = False
    ) -> pd.DataFrame:
        """Keep the rows and columns that hold data, and give each column its type."""
        grid, header = self.grid, self.header
        width = len(header) if header else max(map(len, grid.head[self.start :]))
        decimal, is_label = grid.dialect.decimal or decimal, label_test(labels)
        every = [name or f"column {at}" for at, name in enumerate(header, 1)] if header else None
        texts = {at for at in range(width) if is_label(every[at] if every else at)}
        parsed = grid.columns(self.start, width, decimal, spill, texts)
        columns = [
            tidy_column(column.combine_chunks()) if pa.types.is_string(column.type) else column
            for column in parsed.arrays
        ]
        used = [
            position
            for position, column in enumerate(columns)
            if column.null_count < len(column) or (header and header[position])
            if position not in self.hidden
        ]
        names: Sequence[Hashable] = range(len(used))
        if header:
            every_name = column_names(header[: used[-1] + 1], grid.path)
            names, header = [every_name[at] for at in used], [header[at] for at in used]
        columns = [columns[position] for position in used]
        if not columns:
            raise InputError(f"'{grid.path}' has no rows of data. Export it again.")
        keep = data_rows(columns, parsed.written, header or [], self.start, grid.path)
        index = pd.RangeIndex(self.start + 1, self.start + 1 + len(keep))
        if not keep.all():
            columns, index = [column.filter(pa.array(keep)) for column in columns], index[keep]
        if marks := grid.dialect.words:
            columns = [
                without(c, marks) if pa.types.is_string(c.type) and at not in texts else c
                for at, c in zip(used, columns, strict=True)
            ]
        kept = {name for at, name in zip(used, names, strict=True) if at in texts}
        typed = typed_columns(
            dict(zip(names, columns, strict=True)), grid, parsed.mark, decimal, kept
        )
        table = pa.table(list(typed.values()), names=list(map(str, typed)))
        frame = table.to_pandas(use_threads=False)
        frame.index, frame.columns = index, pd.Index(list(typed))
        return frame


def _read_parquet(data: bytes, path: FilePath) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns, path)
        groups = map(about.row_group, range(about.num_row_groups))
        check_unpacked(sum(group.total_byte_size for group in groups), len(data), path)
        frame = file.read().to_pandas()
        frame = frame.reset_index(
            drop=frame.index.names == [None] and frame.index.dtype.kind == "i"
        )
    except InputError:
        raise
    except (*DAMAGED, pa.ArrowException, KeyError, TypeError) as error:
        raise damaged(path, error) from error
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
