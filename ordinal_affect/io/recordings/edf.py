"""European Data Format: EDF and continuous EDF+."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import edfio

from ordinal_affect.core.columns import fold
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.reading import note_file, recorded
from ordinal_affect.core.recording import Recording, Signal
from ordinal_affect.io.recordings.channels import assign_kinds, select_channels
from ordinal_affect.io.sources import intact, read_bytes, refusal


@recorded
def read_edf(
    path: FilePath,
    *,
    signals: str | Sequence[str] | None = None,
    kinds: Mapping[str, str] | None = None,
) -> Recording:
    """Read an EDF or EDF+ file, each signal at its own rate and in its physical unit.

    Parameters
    ----------
    path : str or path
    signals : str or list of str, optional
        The labels to read. By default all.
    kinds : dict, optional
        The kind of signals whose label does not tell it, as in `read_signals`.

    Returns
    -------
    Recording
        Electrodes are joined into one signal, `eeg`. The onsets of the file's annotations are
        its `events`. The file's date has no time zone and its header may name the patient, so
        neither is kept.
    """
    data = read_bytes(path)
    note_file(path)
    with intact(path, UserWarning, LookupError, ArithmeticError), warnings.catch_warnings():
        # edfio only warns of a file that is cut short or cannot be calibrated.
        warnings.simplefilter("error", UserWarning)
        edf = edfio.read_edf(data)
        continuous = edf.is_continuous
        wanted = edf.labels if signals is None else select_channels(edf.labels, signals)
        events = [annotation.onset for annotation in edf.annotations]
        channels = [(one.label, _signal(one)) for one in edf.signals if one.label in wanted]
    if not continuous:
        raise refusal(path, "has pauses (EDF+D). Export each continuous part by itself.")
    if len(dict(channels)) < len(channels):
        raise refusal(
            path, f"gives several signals one label. Name the others in {keyword('signals')}."
        )
    unread = {fold(label) for label in edf.labels if label not in wanted}
    kinds = {name: kind for name, kind in (kinds or {}).items() if fold(name) not in unread}
    return Recording(assign_kinds(dict(channels), kinds), events=events, name=Path(path).stem)


def _signal(one: edfio.EdfSignal) -> Signal:
    low, high = sorted(one.physical_range)
    # Half a digital step inside the range, since its ends are rounded on calibration.
    margin = (high - low) / (one.digital_max - one.digital_min) / 2
    limits = (low + margin, high - margin)
    return Signal(one.data, one.sampling_frequency, unit=one.physical_dimension, limits=limits)
