"""The windows of traces, placed in the recordings of those who saw their stimuli."""

import numpy as np
import pandas as pd

from ordinal_affect.core.windows import sliding_windows
from ordinal_affect.features.window_tables import PLACEMENT
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.studies.features.plan import assign_windows, placed_bins

# A bin's start on its recording's clock. Its `start` is in the stimulus's seconds.
TIME = "time"


def place_bins(y: Preferences, onsets: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """Give a table of windows for the items of `y`, each with its item's labels.

    A rater's own bins go to that person's recording. The raters' consensus goes to everyone's.
    """
    windows = placed_bins(y, onsets, keys)
    assign_windows(windows, keys)
    return windows.assign(**{TIME: windows[PLACEMENT[0]]})


def surrounding_windows(bins: pd.DataFrame, recording: list[str], span: float) -> pd.DataFrame:
    """Lay windows as long as the bins, evenly, from before a recording's first to past its last.

    Bins exist only where somebody annotated, so context taken over them would stop where the
    labels do. The columns in `recording` tell the recordings apart.
    """
    length = float((bins["end"] - bins["start"]).max())
    reach = length * np.ceil(span / length)
    parts = []
    for _, own in bins.groupby(recording, sort=False):
        first, last = own[TIME].min(), own[TIME].max() + length
        starts, ends = sliding_windows(first - reach, last + reach, window=length, partial=True)
        parts.append(own[recording].iloc[[0] * len(starts)].assign(start=starts, end=ends))
    return pd.concat(parts, ignore_index=True)
