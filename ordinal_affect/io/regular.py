"""The fast parse, by Arrow, of text in which each line is one whole row."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ordinal_affect.core.arrays import Bools
from ordinal_affect.io.cells import EITHER_MARK, MISSING_NUMBERS, OUTLINE, is_number
from ordinal_affect.io.grid import Columns, Row

_BLOCK = 1 << 17


def parse_regular(
    text: memoryview,
    sample: list[Row],
    width: int,
    separator: str,
    decimal: str | None,
    bare_na: bool,
    texts: set[int],
) -> Columns | None:
    """Parse the rows of data, or give None if a row is ragged.

    Arrow makes numbers of the columns where that is known to change no identifier and to take
    no side on 1,234. The others stay text, for slower and more careful reading.
    """
    cells = list(zip(*(row for row in sample if len(row) == width), strict=True))
    mark = decimal or _shown_mark(cells, separator)
    padded, tenths = _survey(np.frombuffer(text, np.uint8), separator)
    plain = re.compile(rf"-?\d+(\{mark or '.'}\d+)?([eE][-+]?\d+)?")
    direct = {
        position
        for position, column in enumerate(cells if mark and mark != separator else [])
        if position not in texts
        and (filled := [cell for cell in column if cell and cell not in MISSING_NUMBERS])
        and all(map(plain.fullmatch, filled))
        and not (padded and not any(mark in cell for cell in filled))
        and not (tenths and all(map(OUTLINE.fullmatch, filled)))
    }
    names = list(map(str, range(width)))
    while True:
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(pa.py_buffer(text)),
                arrow_csv.ReadOptions(
                    column_names=names,
                    block_size=max(1 << 19, min(width << 11, 1 << 26)),
                    use_threads=len(text) > 1 << 22 and pa.cpu_count() > 1,
                ),
                arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    column_types={n: pa.string() for at, n in enumerate(names) if at not in direct},
                    check_utf8=False,
                    null_values=["", "NA"] if bare_na else ["", *MISSING_NUMBERS],
                    true_values=[],
                    false_values=[],
                    decimal_point=mark or ".",
                    strings_can_be_null=bare_na,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = table.columns
        rounded = {at for at in direct if _may_be_rounded(columns[at], cells[at])}
        if not rounded:
            gaps = all(columns[at].null_count for at in direct) and (direct or bare_na)
            return Columns(columns, mark or ".", _written_lines(text, separator) if gaps else None)
        direct -= rounded


def count_lines(text: memoryview) -> int:
    """Count lines several times faster than `bytes.count` does."""
    content = np.frombuffer(text, np.uint8)
    blocks = (content[start : start + _BLOCK] for start in range(0, len(content), _BLOCK))
    unfinished = len(content) > 0 and text[-1] != 10
    return sum(int(np.count_nonzero(block == 10)) for block in blocks) + unfinished


def _written_lines(text: memoryview, separator: str) -> Bools | None:
    """Tell a row of NAs from an empty one, since Arrow makes nulls of both."""
    content = np.frombuffer(text, np.uint8)
    starts = np.append(0, np.flatnonzero(content[:-1] == 10) + 1)
    written = (content >= ord(".")) & (content < 127) & (content != ord(separator))
    return np.logical_or.reduceat(written, starts) if len(content) else None


def _shown_mark(columns: list[tuple[str, ...]], separator: str) -> str | None:
    """Give the decimal mark that the first rows leave no doubt about."""
    joined = "".join(map("".join, columns))
    if "," not in joined and separator != ";":
        return "."
    marked = {cell for column in columns for cell in column if "," in cell or "." in cell}
    numbers = list(filter(is_number, marked))
    marks = {mark for cell in numbers for mark in ".," if mark in cell}
    if "," not in marks and separator != ";":
        return "."
    certain = not all(re.match(EITHER_MARK, cell) for cell in numbers)
    return marks.pop() if certain and len(marks) == 1 else None


def _survey(text: np.ndarray, separator: str) -> tuple[bool, bool]:
    """Look for a cell that begins like 007 or ends like 1.10."""
    edges = b"\n" + text[:4].tobytes(), text[-4:].tobytes() + b"\n"
    padded, tenths = bool(re.match(rb"\n0\w", edges[0])), bool(re.search(rb"\.\d0\n", edges[1]))
    for start in range(0, len(text), _BLOCK):
        block = text[start : start + _BLOCK + 3]
        zero, edge = block == ord("0"), (block <= ord('"')) | (block == ord(separator))
        padded = padded or bool(
            (edge[:-2] & zero[1:-1] & (block[2:] >= ord("0")) & ~edge[2:]).any()
        )
        tenths = tenths or bool(((block[:-3] == ord(".")) & zero[2:-1] & edge[3:]).any())
    return padded, tenths


def _may_be_rounded(column: pa.ChunkedArray, sample: tuple[str, ...]) -> bool:
    """Floats hold integers exactly only up to 2**53, and integers with gaps become floats."""
    if pa.types.is_string(column.type) or (column.type == pa.int64() and not column.null_count):
        return False
    if any("." in cell or "," in cell for cell in sample):
        return False
    return (pc.max(pc.abs(column)).as_py() or 0) >= 2**53
