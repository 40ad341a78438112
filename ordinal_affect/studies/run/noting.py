"""Warnings, kept for a report's reader, who does not see the terminal."""

import warnings
from dataclasses import dataclass

import pandas as pd

from ordinal_affect.core.errors import OrdinalAffectWarning, warn
from ordinal_affect.core.result import Result
from ordinal_affect.reporting.blocks import Bullets, Section
from ordinal_affect.reporting.views import page_view


@dataclass(frozen=True)
class StudyWarnings(Result):
    """What was left out or assumed between the raw files and the results."""

    warnings: list[str]

    def to_frame(self) -> pd.DataFrame:
        """Give a row per warning."""
        return pd.DataFrame({"warning": self.warnings})


@page_view.register
def _sections(result: StudyWarnings) -> list[Section]:
    return [Section("Warnings about the data", [Bullets(result.warnings)])]


class Noting:
    """Add a block's warnings to `remarks`, and pass each on once.

    Through `contextlib`, a warning would point there and not at the user's line.
    """

    def __init__(self, remarks: list[str]) -> None:
        self._remarks = remarks
        self._catcher = warnings.catch_warnings(record=True)

    def __enter__(self) -> None:
        self._caught = self._catcher.__enter__()
        warnings.simplefilter("always", OrdinalAffectWarning)

    def __exit__(self, *_: object) -> None:
        self._catcher.__exit__(None, None, None)
        for one in self._caught:
            if one.category is not OrdinalAffectWarning:
                warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)
            elif str(one.message) not in self._remarks:
                self._remarks.append(str(one.message))
                warn(str(one.message))
