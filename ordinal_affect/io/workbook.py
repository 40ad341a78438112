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
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import preview
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.reading import assume
from ordinal_affect.io.cells import tidy
from ordinal_affect.io.dialect import Dialect
from ordinal_affect.io.grid import HEAD_ROWS, Grid
from ordinal_affect.io.sources import ZIP, check_shape, intact, refusal

MAX_SHEET_CELLS = 50_000_000


class Sheet(Grid):
    """The sheet that was asked for, or else the only visible one that holds a table."""

    def __init__(self, data: bytes, path: FilePath, dialect: Dialect) -> None:
        self.path, self.dialect = path, dialect
        with intact(path, CalamineError):
            if data.startswith(ZIP):
                _check_extent(data, path)
            book = CalamineWorkbook.from_filelike(BytesIO(data))
            chosen = _choose_sheet(book, dialect.sheet, path)
            self.rows = chosen.to_python(skip_empty_area=False)
            self.merged = chosen.merged_cell_ranges or []
        if dialect.sheet is None and len(book.sheet_names) > 1:
            assume("sheet", repr(chosen.name))
        self.head = [tidy(list(map(self._as_text, row))) for row in self.rows[: 60 + HEAD_ROWS]]

    def columns(self, start: int, width: int, wanted: list[int], spill: bool) -> list[pa.Array]:
        # A label merged down several rows stands for each of them.
        for (top, left), (bottom, _) in self.merged:
            if top >= start and left < width:
                for row in self.rows[top + 1 : bottom + 1]:
                    row[left] = self.rows[top][left]
        cells = list(zip(*self.rows[start:], strict=True)) or [()] * width
        self.stored = {at for at in wanted if all(c == "" or type(c) is float for c in cells[at])}
        return [pa.array(list(map(self._as_text, cells[at])), pa.string()) for at in wanted]

    def _as_text(self, cell: Any) -> str:
        if not isinstance(cell, float):
            return (
                cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)
            )
        if cell.is_integer() and abs(cell) <= 2**53:
            return str(int(cell))
        return str(cell).replace(".", self.dialect.decimal or ".")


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
            raise refusal(path, f"has no sheet {sheet!r}. Name one of {preview(names, limit=20)}.")
        return book.get_sheet_by_name(found[0], load_merged_cells=True)
    sheets = [
        book.get_sheet_by_name(entry.name, load_merged_cells=True)
        for entry in book.sheets_metadata
        if entry.visible == SheetVisibleEnum.Visible and entry.typ == SheetTypeEnum.WorkSheet
    ]
    filled = [each for each in sheets if each.height]
    tables = [each for each in filled if each.height > 1 and each.width > 1] or filled
    if not tables:
        raise refusal(path, "is empty. Export it again.")
    if len(tables) > 1:
        raise refusal(
            path,
            f"has tables on several sheets: {preview([s.name for s in tables], limit=20)}"
            f". Choose one, as in {keyword('sheet', tables[0].name)}.",
        )
    return tables[0]
