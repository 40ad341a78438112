"""Text with separators: which one it uses, and its cells."""

import csv
import re
from collections import Counter
from io import BytesIO
from itertools import groupby, islice

from ordinal_affect.core.errors import InputError
from ordinal_affect.core.files import FilePath
from ordinal_affect.io.cells import tidy
from ordinal_affect.io.grid import HEAD_ROWS, Columns, Grid, Row
from ordinal_affect.io.irregular import Irregular
from ordinal_affect.io.regular import count_lines, parse_regular
from ordinal_affect.io.sources import check_shape

SEPARATORS = "\t;,|"  # of two that fit equally well, the earlier is less likely to be content
_DECLARED = re.compile(rb'"?sep=(.)"?[,;\t ]*[\r\n]', re.IGNORECASE)
_LONE_NUMBER = re.compile(r"\s*(-?\d+(,\d+)?)?\s*")
_SAMPLE_BYTES = 1 << 13


class Delimited(Grid):
    """UTF-8 text. Arrow parses it if each line is one whole row, and Python's csv if not."""

    def __init__(self, text: bytes, path: FilePath, separator: str | None, *, header: bool) -> None:
        self.path = path
        if b"\r" in text and re.search(rb"\r(?!\n)", text):
            # Python's csv writes \r\r\n on Windows when its file is opened carelessly.
            text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if declared := _DECLARED.match(text):
            separator = separator or declared[1].decode("latin-1")
            text = text[declared.end() - 1 :]
        self.text = text
        self.lines = _first_lines(text)
        if 4 * text.count(b"\0", 0, 1000) > min(len(text), 1000):
            raise InputError(f"'{path}' is not a table in text. Save it as \"CSV UTF-8\" or xlsx.")
        self.separator = separator or _find_separator(self.lines, header, path)
        if len(self.separator) != 1 or not self.separator.isascii() or self.separator in '"\r\n\0':
            raise InputError(f"The separator must be one plain character; got {separator!r}.")
        check_shape(1, max((line.count(self.separator) for line in self.lines), default=0), path)
        self.head = [tidy(row) for row in _sample_rows(self.lines, self.separator)]
        # R's write.table puts no name above its row numbers.
        numbered = len(self.head) > 1 and self.lines[1].startswith('"1"') and text.startswith(b'"')
        if numbered and len(self.head[1]) == len(self.head[0]) + 1:
            self.head[0].insert(0, "")

    def columns(
        self, start: int, width: int, decimal: str | None, spill: bool, texts: set[int]
    ) -> Columns:
        reader = csv.reader(self.lines, delimiter=self.separator, skipinitialspace=True)
        for _ in islice(reader, start):
            pass
        above = self.lines[: reader.line_num]
        offset = len("".join(above).encode())
        # R quotes all text, its header too, and leaves the NA of a missing cell bare.
        bare_na = bool(above) and above[-1].startswith('"') and above[-1].rstrip().endswith('"')
        text, sample = memoryview(self.text)[offset:], self.head[start : start + 12]
        n_lines = count_lines(text)
        check_shape(n_lines, width, self.path)

        def parse(text: memoryview | None) -> Columns | None:
            found = text and parse_regular(
                text, sample, width, self.separator, decimal, bare_na, texts
            )
            # Fewer rows than lines may be a quote mark left open, which Arrow does not report.
            return found if found and len(found.arrays[0]) == n_lines else None

        irregular, columns = Irregular(text, self.path, self.separator, start, width, spill), None
        # Arrow takes a quote mark that follows a space for content.
        spaced = b'"' in self.text and self.separator.encode() + b' "' in self.text
        if n_lines and self.separator != " " and not spaced:
            columns = parse(text) or parse(irregular.mended())
        columns = columns or Columns(irregular.columns(bare_na))
        irregular.report()
        return columns


def _first_lines(text: bytes) -> list[str]:
    """Give enough lines to see the layout: `HEAD_ROWS` rows, or a few if they are very long."""
    stream, lines, quotes = BytesIO(text), list[str](), 0
    sizes = [0]  # of the rows, which may span lines inside quotes
    while len(lines) < 20 * HEAD_ROWS and (line := stream.readline()):
        lines.append(line.decode())
        quotes, sizes[-1] = quotes + line.count(b'"'), sizes[-1] + len(line)
        if quotes % 2 == 0:
            long = stream.tell() > _SAMPLE_BYTES and len(sizes) >= 4 and sizes[-4] > 200
            if long or len(sizes) == HEAD_ROWS:
                break
            sizes.append(0)
    return lines


def _sample_rows(lines: list[str], separator: str) -> list[Row]:
    rows = []
    lines = [line.strip() + "\n" for line in lines] if separator == " " else lines
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            rows.append(row)
    except csv.Error:  # a cell without end, which the full parse will report with its row
        pass
    return rows


def _find_separator(lines: list[str], header: bool, path: FilePath) -> str:
    """Choose the mark that splits the longest stretch of lines, and most evenly."""
    lines = [line for line in lines if line.strip() and not line.startswith("```")]
    named = header and len(lines) > 1 and not any(mark in lines[0] for mark in SEPARATORS)
    if named and all(map(_LONE_NUMBER.fullmatch, lines[1:])):
        return "\t"  # one column, whose commas are decimal
    sample = "".join(lines)
    marks = [mark for mark in SEPARATORS if mark in sample]
    if not marks:
        widths = {len(row) for row in _sample_rows(lines[1:], " ")}
        typed = ".csv" not in str(path).lower() and len(widths) == 1
        return " " if typed and len(lines[0].split()) > 1 else ","
    return marks[0] if len(marks) == 1 else max(marks, key=lambda mark: _fit(lines, mark))


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    widths = [len(row) for row in _sample_rows(lines, separator)]
    stretches = [len(list(run)) for split, run in groupby(w > 1 for w in widths) if split]
    counts = Counter(width for width in widths if width > 1)
    return max(stretches, default=0), max(counts.values(), default=0)
