"""A file as rows of cells, before anything is known of its header or its types."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import pyarrow as pa

from ordinal_affect.core.arrays import Bools
from ordinal_affect.core.files import FilePath
from ordinal_affect.io.dialect import Dialect

Row = list[str]
HEAD_ROWS = 100


class Columns(NamedTuple):
    """Columns of text or of numbers.

    `mark` is the decimal mark that the numbers were written with. `written` marks rows that are
    not empty, even if all their cells were parsed as missing.
    """

    arrays: list[pa.ChunkedArray]
    mark: str = ""
    written: Bools | None = None


class Grid(ABC):
    """The cells of a text file or of a sheet.

    Attributes
    ----------
    path : path
        For messages.
    head : list of list of str
        The first rows, empty ones too, without spaces around the cells.
    separator : str
        Empty for a sheet.
    """

    path: FilePath
    head: list[Row]
    separator = ""
    dialect = Dialect()

    @abstractmethod
    def columns(
        self, start: int, width: int, decimal: str | None, spill: bool, texts: set[int]
    ) -> Columns:
        """Give every row from position `start` on, as columns.

        With `spill`, the surplus cells of a row that is too long belong to its first cell.
        """
