"""Deciding which columns of text are numbers, without ever changing what a cell says."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ordinal_affect.core.errors import InputError, preview, warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.io.cells import (
    EITHER_MARK,
    FORMULA_START,
    MISSING_NUMBERS,
    OUTLINE,
    may_hold,
    without,
)
from ordinal_affect.io.grid import Grid

_SAMPLE = 30
_NUMERIC = re.compile(r"[-+\u2212]?([\d.,][\d.,' ]*(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)
_PLAIN = re.compile(r"-?\d+(\.\d+)?")
_NOT_AVAILABLE = pa.array(["NA", "NaN", "<NA>", "#N/A"])
_TRUTH = ["TRUE", "True", "true", "FALSE", "False", "false"]
_GROUPING = {".": "[,' ]", ",": "[.' ]"}


@dataclass
class _Reading:
    """A column as numbers, with the decimal mark it shows, and whether that mark is in doubt."""

    values: pa.Array
    mark: str = ""
    doubtful: bool = False


def typed_columns(
    columns: dict[Hashable, pa.Array],
    grid: Grid,
    parsed_mark: str,
    decimal: str | None,
    labels: set[Hashable],
) -> dict[Hashable, pa.Array]:
    """Turn each column of tidy text into integers, floats, truth values or text.

    `parsed_mark` is the decimal mark of the columns that are floats already.
    """
    path, separator = grid.path, grid.separator
    readings = {
        name: _Reading(_label(column)) if name in labels else _read(column, decimal)
        for name, column in columns.items()
        if isinstance(column, pa.StringArray)
    }
    shown = {reading.mark for reading in readings.values() if not reading.doubtful}
    if readings and any(pa.types.is_floating(column.type) for column in columns.values()):
        shown.add(parsed_mark)
    typed, kept_na = dict(columns), []
    for name, reading in readings.items():
        values = reading.values
        if reading.mark and decimal is None and not _settled(reading, shown, separator):
            values = _unsettled(columns[name], name, reading, path)
        elif (
            name not in labels
            and may_hold(values, b"N")
            and pc.is_in(values, _NOT_AVAILABLE).true_count
        ):
            kept_na.append(name)
        if separator and may_hold(values, b"'"):
            values = pc.replace_substring_regex(values, f"^'({FORMULA_START})", r"\1")
        typed[name] = values
    if kept_na:
        warn(
            f"In '{path}', NA or NaN stands among the words of {preview(kept_na)} and was kept as "
            'a label. If it means "missing", empty those cells or read with missing=["NA"].'
        )
    return typed


def _label(column: pa.Array) -> pa.Array:
    whole = not column.null_count and _all_match(column, r"^(0|-?[1-9]\d{0,17})$")
    return column.cast(pa.int64()) if whole else column


def _settled(reading: _Reading, shown: set[str], separator: str) -> bool:
    """Tell whether the rest of the file allows a column's mark to be taken as decimal."""
    other = "," if reading.mark == "." else "."
    if not reading.doubtful:
        # Beside columns with decimal points, a quoted "1,3" is a list of choices.
        return not (reading.mark == separator and other in shown)
    return other not in shown and (reading.mark in shown or (other == "," and separator != ";"))


def _unsettled(column: pa.Array, name: Hashable, reading: _Reading, path: FilePath) -> pa.Array:
    """Leave commas as text, which no analysis accepts. Points would pass for decimals later."""
    example = column.filter(pc.match_substring(column, reading.mark))[0].as_py()
    message = (
        f"Column {name!r} of '{path}' holds {example!r}, where {reading.mark!r} may or may not be "
        'the decimal mark. Say which mark is, with read_table(path, decimal=".") or decimal=",", '
        "or save the file as xlsx."
    )
    if reading.mark == ".":
        raise InputError(message)
    warn(f"{message} The column was left as text.")
    return column


def _read(column: pa.Array, decimal: str | None) -> _Reading:
    if column.null_count == len(column):
        return _Reading(pa.nulls(len(column), pa.float64()))
    sample = (column.drop_null() if column.null_count else column)[:_SAMPLE].to_pylist()
    plain = decimal != "," and all(map(_PLAIN.fullmatch, sample))
    if plain and (reading := _cast(column, "." if "." in "".join(sample) else "", sample)):
        return reading
    sample = [cell for cell in sample if cell not in MISSING_NUMBERS]
    if not all(cell in _TRUTH or _NUMERIC.fullmatch(cell) for cell in sample):
        return _Reading(column)
    coded = without(column, list(MISSING_NUMBERS)).dictionary_encode()
    reading = _read_distinct(coded.dictionary, decimal)
    if reading is None:
        return _Reading(column)
    reading.values = reading.values.take(coded.indices)
    if pa.types.is_integer(reading.values.type) and _rounds(reading.values):
        reading.values = coded.dictionary_decode()
    return reading


def _read_distinct(cells: pa.Array, decimal: str | None) -> _Reading | None:
    """Read the spellings that need more than a cast: signs, commas, grouped digits."""
    if len(cells) == 0:
        return _Reading(pa.array([], pa.float64()))
    if not pc.is_in(cells, pa.array(_TRUTH)).false_count:
        return _Reading(pc.equal(pc.ascii_lower(cells), "true"))
    signed = pc.ascii_ltrim(pc.replace_substring(cells, "\u2212", "-"), "+")
    if _all_match(signed, r"^-?\d+$"):
        return _cast(signed, "", []) or _Reading(cells)
    doubtful = decimal is None and _all_match(signed, EITHER_MARK)
    for mark in decimal or ".,":
        fraction = rf"(\{mark}\d*)?"
        plain = rf"(\d+{fraction}|\{mark}\d+)(e[-+]?\d+)?|inf(inity)?"
        grouped = rf"|[1-9]\d{{0,2}}({_GROUPING[mark]}\d{{3}})+{fraction}"
        if _all_match(signed, rf"(?i)^-?({plain}{'' if doubtful else grouped})$"):
            digits = signed
            for grouping in _GROUPING[mark][1:-1]:
                digits = pc.replace_substring(digits, grouping, "")
            digits = pc.replace_substring(digits, mark, ".")
            whole = _all_match(digits, r"^-?\d+$")
            reading = _cast(digits, "" if whole else ".", digits[:_SAMPLE].to_pylist())
            if reading is None or pa.types.is_string(reading.values.type):
                return _Reading(cells)
            return _Reading(reading.values, "" if whole else mark, doubtful)
    return None


def _cast(column: pa.Array, mark: str, sample: list[str]) -> _Reading | None:
    """Read plainly written numbers, unless that would make two identifiers one."""
    try:
        values = column.cast(pa.float64() if mark else pa.int64())
    except pa.ArrowInvalid:
        return None
    if not mark:
        padded = pc.and_(pc.starts_with(column, "0"), pc.greater(pc.binary_length(column), 1))
        return _Reading(column if padded.true_count or _rounds(values) else values)
    if all(map(OUTLINE.fullmatch, sample)) and _has_outline_twins(column):
        return _Reading(column)
    doubtful = all(re.match(EITHER_MARK, cell) for cell in sample) and _all_match(
        column, EITHER_MARK
    )
    return _Reading(values, mark, doubtful)


def _rounds(integers: pa.Array) -> bool:
    """A column with gaps becomes floats, which hold integers exactly only up to 2**53."""
    if integers.null_count in (0, len(integers)):
        return False
    return max(map(abs, pc.min_max(integers).as_py().values())) > 2**53


def _has_outline_twins(column: pa.Array) -> bool:
    """Find questions 1.1 and 1.10 in one column."""
    zeros = column.filter(pc.ends_with(column, "0")).unique()
    zeros = zeros.filter(pc.match_substring_regex(zeros, r"\.[1-9]0$"))
    return len(zeros) > 0 and pc.is_in(column, pc.ascii_rtrim(zeros, "0")).true_count > 0


def _all_match(column: pa.Array, pattern: str) -> bool:
    return not pc.match_substring_regex(column, pattern).false_count
