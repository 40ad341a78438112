"""Passing over a face tracker's landmarks, which are most of its file and no part of a feature."""

import re

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import ranges
from ordinal_affect.core.files import FilePath
from ordinal_affect.io.dialect import Dialect
from ordinal_affect.io.sources import read_bytes
from ordinal_affect.io.tables import as_table, open_table

_LANDMARK = re.compile(rb" ?(eye_lmk_)?[xyzXYZp]_\d+")
_UNIT = re.compile(rb", ?AU\d\d")
_BLOCK = 1 << 18


def read_without_landmarks(path: FilePath) -> pd.DataFrame:
    """Read a table as `read_table` does, less the landmarks if it is a tracker's own export."""
    data = read_bytes(path)
    return as_table(open_table(_cut(data) or data, path, Dialect()), Dialect())


def _cut(data: bytes) -> bytes | None:
    """Remove those cells from the text, or give None unless each line is one whole row."""
    header = data[: data.find(b"\n") + 1]
    if not _UNIT.search(header) or b'"' in data:
        return None
    # The last name ends in the line break, so it is kept and ends the shorter lines too.
    kept = np.flatnonzero([not _LANDMARK.fullmatch(name) for name in header.split(b",")])
    width, text = header.count(b",") + 1, np.frombuffer(data, np.uint8)
    parts, start = [], 0
    while start < len(data):
        stop = data.find(b"\n", min(start + _BLOCK, len(data) - 1)) + 1
        block = text[start:stop]
        breaks = block == ord("\n")
        ends = np.flatnonzero(breaks | (block == ord(",")))
        whole = stop and len(ends) == width * np.count_nonzero(breaks)
        if not whole or not breaks[ends[width - 1 :: width]].all():
            return None
        cells = (np.arange(0, len(ends), width)[:, None] + kept).ravel()
        firsts = np.where(cells > 0, ends[cells - 1] + 1, 0)
        parts.append(block[ranges(firsts, ends[cells] + 1)].tobytes())
        start = stop
    return b"".join(parts)
