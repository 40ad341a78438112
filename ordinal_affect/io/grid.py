"""A file as rows of text, before anything is known of its header or its types."""

from abc import ABC, abstractmethod
from collections.abc import Collection

import pyarrow as pa

from ordinal_affect.core.files import FilePath
from ordinal_affect.io.dialect import Dialect

Row = list[str]
# The header is looked for in so many filled rows, and these show what stands below it.
TITLE_ROWS, HEAD_ROWS = 30, 40


class Grid(ABC):
    """The cells of a text file or of a sheet.

    Attributes
    ----------
    head : list of list of str
        The first rows, empty ones too, without spaces around the cells.
    separator : str
        Empty for a sheet.
    prose : collection of int
        The first rows in which a space follows the separator, as it does in a sentence.
    stored : collection of int
        The columns, of those last asked for, that a workbook stores as numbers.
    """

    path: FilePath
    dialect: Dialect
    head: list[Row]
    separator = ""
    prose: Collection[int] = ()
    stored: Collection[int] = ()

    @abstractmethod
    def columns(self, start: int, width: int, wanted: list[int], spill: bool) -> list[pa.Array]:
        """Return the wanted columns of `width`, as text, from the row at position `start` on.

        With `spill`, the surplus cells of a row that is too long belong to its first cell.
        """
