"""Text with separators: which one it uses, and its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import dropwhile, groupby, islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.io.cells import tidy
from ordinal_affect.io.dialect import Dialect
from ordinal_affect.io.grid import HEAD_ROWS, Grid, Row
from ordinal_affect.io.sources import check_shape, quoted_name, refusal, to_utf8

SEPARATORS = "\t;,|"  # of two that fit equally well, the earlier is less likely to be content
_DECLARED = re.compile(rb'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_LONE_NUMBER = re.compile(r"\s*(-?\d+(,\d+)?)?\s*")


class Delimited(Grid):
    """A CSV or TSV file, or text aligned by spaces."""

    def __init__(self, data: bytes, path: FilePath, dialect: Dialect, *, header: bool) -> None:
        self.path, self.dialect, separator = path, dialect, dialect.separator
        text = to_utf8(data, path, dialect.encoding)
        if b"\r" in text:  # Python's csv writes \r\r\n on Windows if its file is opened carelessly
            text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if declared := _DECLARED.match(text):
            separator, text = separator or declared[1].decode(), text[declared.end() - 1 :]
        if 4 * text.count(b"\0", 0, 1000) > min(len(text), 1000):
            raise refusal(path, 'is not a table in text. Save it as "CSV UTF-8" or xlsx.')
        self.lines = _first_lines(text)
        self.separator = separator = separator or _find_separator(self.lines, header, path)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(
                f"{keyword('separator')} must be one plain character; got {separator!r}.",
                setting="separator",
            )
        self.text = _unpadded(text, separator)
        self.lines = self.lines if self.text is text else _first_lines(self.text)
        check_shape(1, max((line.count(separator) for line in self.lines), default=0), path)
        rows = _split(self.lines, separator)
        self.prose = {at for at, row in enumerate(rows) if row[1:] and row[1].startswith(" ")}
        self.head = list(map(tidy, rows))
        # R's write.table puts no name above its row numbers.
        numbered = len(rows) > 1 and self.lines[1].startswith('"1"') and text.startswith(b'"')
        if numbered and len(rows[1]) == len(rows[0]) + 1:
            self.head[0].insert(0, "")

    def columns(self, start: int, width: int, wanted: list[int], spill: bool) -> list[pa.Array]:
        reader = csv.reader(self.lines, delimiter=self.separator)
        above = self.lines[: max((reader.line_num for _ in islice(reader, start)), default=0)]
        text = self.text[len("".join(above).encode()) :]
        if not text:
            return [pa.array([], pa.string()) for _ in wanted]
        n_lines = text.count(b"\n") + (not text.endswith(b"\n"))
        check_shape(n_lines, width, self.path)
        ragged: dict[int, str] = {}

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            ragged[start + row.number] = row.text
            return "skip"

        names = list(map(str, range(width)))
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(text),
                arrow_csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=min(len(text) + 1, 1 << 27)
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=b'"' in text,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                arrow_csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=[names[at] for at in wanted],
                    # R quotes all text, its header too, and leaves the NA of a missing cell bare.
                    null_values=["NA"],
                    strings_can_be_null=bool(above and re.fullmatch(r'".*"\s*', above[-1])),
                    quoted_strings_can_be_null=False,
                ),
            )
            if len(table) + len(ragged) != n_lines:
                self._check_quotes(text, start)
            if ragged:
                cells = list(zip(*self._evened(ragged, width, spill), strict=True))
                mended = pa.table([cells[at] for at in wanted], schema=table.schema)
                aside = np.array(list(ragged)) - start - 1
                places = aside - np.arange(len(aside))
                order = np.insert(np.arange(len(table)), places, len(table) + np.arange(len(aside)))
                table = pa.concat_tables([table, mended]).take(order)
        except (pa.ArrowInvalid, csv.Error) as error:
            self._check_quotes(text, start)
            raise refusal(self.path, "has a row of over 100 MB. Shorten it.") from error
        return [column.chunk(0) for column in table.combine_chunks().columns]

    def _evened(self, ragged: dict[int, str], width: int, spill: bool) -> Iterator[Row]:
        """Bring to `width` cells the rows that have another number."""
        short = []
        for number, text in ragged.items():
            row = next(csv.reader([text], delimiter=self.separator))
            while len(row) > width and not row[-1].strip():
                row.pop()
            if len(row) < width and "".join(row[1:]).strip():
                short.append(number)
            elif len(row) > width and spill:
                # A spreadsheet that saved the file since has split the cell with its own separator.
                row = [",".join(row[: 1 - width]), *row[1 - width :]]
            elif len(row) > width:
                raise refusal(
                    self.path,
                    f"has {len(row)} cells where the table has {counted(width, 'column')}. Put "
                    f"quotes around a cell that holds {self.separator!r}, give every column a "
                    "name, or remove what stands above the header.",
                    row=number,
                )
            yield row + [""] * (width - len(row))
        if short:
            warn(
                f"{quoted_name(self.path)} has {counted(len(short), 'row')} with fewer than "
                f"{width} cells ({preview(short)}). The absent cells were taken to be the last "
                "ones, and empty."
            )

    def _check_quotes(self, text: bytes, start: int) -> None:
        """Refuse a quote mark left open, which Arrow takes for a cell of several lines."""
        rows = csv.reader(map(bytes.decode, BytesIO(text)), delimiter=self.separator, strict=True)
        number, edges = start + 1, ("\n", self.separator)
        with suppress(csv.Error):
            for row in rows:
                # Two ditto marks read as one cell, with the rows between them inside it.
                spanning = (cell for cell in row if "\n" in cell and self.separator in cell)
                if any(cell.startswith(edges) and cell.endswith(edges) for cell in spanning):
                    break
                number += 1
            else:
                return
        raise refusal(
            self.path,
            'has a quote mark (") that is not closed at the end of its cell, or a cell of over '
            "131,072 characters. Remove the mark, or write it twice inside a quoted cell.",
            row=number,
        )


def _unpadded(text: bytes, separator: str) -> bytes:
    """Remove spaces that align columns or precede a quoted cell, which Arrow takes for content."""
    quoted = rb'(?m)(?<![^\n%b]) *+("(?:[^"]++|"")*+")' % re.escape(separator).encode()
    if separator == " ":
        return re.sub(quoted + rb"|^ +| +$| (?= )", rb"\1", text)
    return re.sub(quoted, rb"\1", text) if b'"' in text and b' "' in text else text


def _first_lines(text: bytes) -> list[str]:
    """Return enough lines to see the layout: the titles and some rows, or fewer if very long."""
    lines, quotes, rows, wide = list[str](), 0, 0, 0
    for line in islice(BytesIO(text), 2000):
        lines.append(line.decode())
        quotes += line.count(b'"')
        if quotes % 2 == 0 and line.strip(b",;\t\n "):  # a row may span lines inside quotes
            rows, wide = rows + 1, wide + (len(line) > 4000)
            if rows == HEAD_ROWS or wide == 6:
                break
    return lines


def _split(lines: list[str], separator: str, *, padded: bool = False) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):  # a cell without end, which the full parse reports with its row
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=padded))
    return rows


def _find_separator(lines: list[str], header: bool, path: FilePath) -> str:
    """Choose the mark that splits the longest stretch of lines, and most evenly."""
    lines = [text for line in lines if (text := line.strip(" \n")) and text[:3] != "```"]
    below = list(dropwhile(lambda line: not any(mark in line for mark in SEPARATORS), lines))
    if header and 0 < len(below) < len(lines) and all(map(_LONE_NUMBER.fullmatch, below)):
        return "\t"  # one column, whose commas are decimal
    sample = "".join(lines)
    marks = [mark for mark in SEPARATORS if mark in sample]
    if not marks and lines[:1] and " " in lines[0] and ".csv" not in str(path).lower():
        return " " if len(set(map(len, _split(lines[1:], " ", padded=True)))) == 1 else ","
    return max(marks, key=lambda mark: _fit(lines, mark)) if marks[1:] else "".join(marks) or ","


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    widths = list(map(len, _split(lines, separator, padded=True)))
    stretches = [len(list(run)) for split, run in groupby(w > 1 for w in widths) if split]
    counts = Counter(width for width in widths if width > 1)
    return max(stretches, default=0), max(counts.values(), default=0)
