"""The features of a whole study, and how each of its recordings fared."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ordinal_affect.core.errors import counted
from ordinal_affect.core.result import Result


@dataclass(frozen=True)
class StudyFeatures(Result):
    """What `extract_study` gives.

    Attributes
    ----------
    features : DataFrame
        One row per window of every recording that could be read.
    recordings : DataFrame
        One row per recording: its keys, its `file`, its `status` ("done", "reused" from the
        cache, or "failed"), `n_windows`, and the `error` of one that failed.
    quality : DataFrame
        One row per recording and signal, as in `SignalQuality.summary`.
    settings : dict
    """

    features: pd.DataFrame
    recordings: pd.DataFrame
    quality: pd.DataFrame
    settings: dict[str, Any]

    @property
    def failed(self) -> pd.DataFrame:
        """The recordings that have no rows among the features."""
        return self.recordings[self.recordings["status"] == "failed"]

    @property
    def statuses(self) -> str:
        """How many recordings were done, were reused from the cache, and failed."""
        fared = self.recordings["status"].value_counts()
        return f"Recordings: {', '.join(f'{n} {word}' for word, n in fared.items())}."

    @property
    def outcome(self) -> str:
        """Either "complete" or, if a recording failed, "incomplete"."""
        return "incomplete" if len(self.failed) else "complete"

    @property
    def answer(self) -> str:
        """How many recordings were read, and the rows that they gave."""
        total = len(self.recordings)
        return (
            f"{total - len(self.failed):,} of {counted(total, 'recording')} could be read, giving "
            f"{counted(len(self.features), 'row')} of features."
        )

    @property
    def counts(self) -> dict[str, int]:
        """The recordings."""
        return {"recordings": len(self.recordings)}

    def to_frame(self) -> pd.DataFrame:
        """Give the features."""
        return self.features

    def _own_notes(self) -> list[str]:
        failed = self.failed.itertuples()
        return [failure_note(row.file, row.error) for row in failed]


def failure_note(file: str, error: str) -> str:
    """Say that a recording could not be used."""
    return f"{file} failed and has no rows: {error}"
