"""The cells of one sheet of an Excel workbook."""

import datetime
import re
import zipfile
from io import BytesIO
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ordinal_affect.core.archives import check_unpacked_size
from ordinal_affect.core.columns import fold
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.files import FilePath
from ordinal_affect.io.cells import tidy
from ordinal_affect.io.grid import HEAD_ROWS, Columns, Grid
from ordinal_affect.io.sources import DAMAGED, ZIP, check_shape, damaged

MAX_SHEET_CELLS = 50_000_000


class Sheet(Grid):
    """The sheet that was asked for, or else the only visible one that holds a table."""

    def __init__(self, data: bytes, path: FilePath, sheet: str | int | None) -> None:
        self.path = path
        try:
            if data.startswith(ZIP):
                _check_extent(data, path)
            book = CalamineWorkbook.from_filelike(BytesIO(data))
            chosen = _choose_sheet(book, sheet, path)
            self.rows = chosen.to_python(skip_empty_area=False)
            merged = chosen.merged_cell_ranges or []
        except InputError:
            raise
        except BaseException as error:
            # A panic in calamine's Rust code is not an Exception, and its class has no module.
            if isinstance(error, (CalamineError, *DAMAGED)) or "Panic" in type(error).__name__:
                raise damaged(path, error) from error
            raise
        self.head = [tidy([_as_text(cell) for cell in row]) for row in self.rows[:HEAD_ROWS]]
        self.merged: list[tuple[tuple[int, int], tuple[int, int]]] = merged

    def columns(
        self, start: int, width: int, decimal: str | None, spill: bool, texts: set[int]
    ) -> Columns:
        # A label merged down several rows stands for each of them.
        for (top, left), (bottom, _) in self.merged:
            if top >= start and left < width:
                for row in self.rows[top + 1 : bottom + 1]:
                    row[left] = self.rows[top][left]
        columns = list(zip(*self.rows[start:], strict=True)) or [()] * width
        return Columns([pa.chunked_array([_as_array(cells)]) for cells in columns])


def _as_array(cells: tuple[Any, ...]) -> pa.Array:
    kinds = set(map(type, cells))
    if kinds <= {float, str} and all(type(cell) is float or not cell for cell in cells):
        floats = [None if cell == "" else cell for cell in cells]
        if any(cell and not cell.is_integer() for cell in floats):
            return pa.array(floats, pa.float64())
    return pa.array(cells if kinds == {str} else list(map(_as_text, cells)), pa.string())


def _as_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63:
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)


def _check_extent(data: bytes, path: FilePath) -> None:
    """Calamine allocates the whole rectangle, so one far cell could ask for gigabytes."""
    archive = zipfile.ZipFile(BytesIO(data))
    check_unpacked_size(archive, path)
    for name in archive.namelist():
        if "sheets/" in name and name.endswith(".xml"):
            rows, letters = 0, {b"Z"}
            with archive.open(name) as stream:
                while piece := stream.read(1 << 24):
                    rows = max([rows, *map(int, re.findall(rb'row r="(\d{1,10})"', piece))])
                    letters.update(re.findall(rb'c r="([A-Z]{2,7})', piece))
            last = max(letters, key=lambda column: (len(column), column))
            columns = sum((letter - 64) * 26**power for power, letter in enumerate(last[::-1]))
            check_shape(rows, columns, path, MAX_SHEET_CELLS)


def _choose_sheet(book: CalamineWorkbook, sheet: str | int | None, path: FilePath) -> Any:
    names = book.sheet_names
    if sheet is not None:
        found = [name for name in names if fold(name) == fold(sheet)]
        if isinstance(sheet, int):
            found = names[sheet : sheet + 1]
        if not found:
            raise InputError(
                f"'{path}' has no sheet {sheet!r}. Name one of {preview(names, limit=20)}."
            )
        return book.get_sheet_by_name(found[0], load_merged_cells=True)
    sheets = [
        book.get_sheet_by_name(entry.name, load_merged_cells=True)
        for entry in book.sheets_metadata
        if entry.visible == SheetVisibleEnum.Visible and entry.typ == SheetTypeEnum.WorkSheet
    ]
    filled = [each for each in sheets if each.height]
    tables = [each for each in filled if each.height > 1 and each.width > 1] or filled
    if not tables:
        raise InputError(f"'{path}' is empty. Export it again.")
    if len(tables) > 1:
        raise InputError(
            f"'{path}' has tables on several sheets: {preview([s.name for s in tables], limit=20)}"
            f". Choose one, as in sheet={tables[0].name!r} (on the command line, --sheet)."
        )
    return tables[0]
