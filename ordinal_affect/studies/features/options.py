"""The options of `features`."""

from typing import Literal

from ordinal_affect.studies.options.model import Options, option
from ordinal_affect.studies.options.types import (
    Distance,
    File,
    FileOrObject,
    Name,
    Names,
    Positive,
    Where,
)


class FeatureOptions(Options):
    """Extract features of physiology and faces, one row per window.

    Recordings are E4 folders or zips, EDF files, OpenFace or py-feat output, tables of signals, or
    a folder of those, each named after its subject. One that cannot be read is named, and the
    others are kept.
    """

    manifest: FileOrObject = option("A table of recordings instead: subject, path and other keys.")
    where: Where = option(
        "Use only the recordings whose keys meet each condition, such as subject!=S3."
    )
    decimal: Literal[".", ","] = option("The decimal mark, where a file leaves it open.")
    encoding: str = option("The code page of the files that are not Unicode, such as cp1250.")
    window: Positive = option("The seconds in a sliding window.", 60.0)
    step: Positive = option("The seconds between windows. By default they adjoin.")
    windows: FileOrObject = option(
        "A table of windows (start, end and keys such as subject) or, with onsets, a preference "
        "file made from traces."
    )
    onsets: FileOrObject = option(
        "A table of subject, stimulus and onset (the recording's or Unix seconds), and rater if "
        "the annotations name people otherwise. The windows are then annotation bins."
    )
    events: FileOrObject = option(
        "A table of events: time, or start and end. By default the recordings' own marks."
    )
    before: Distance = option("Give a row per event, with this many seconds before it.")
    during: Positive = option("The seconds centred on each event.")
    after: Distance = option("The seconds after each event.")
    signals: Names = option("The signals to measure, as eda,bvp.")
    statistics: bool | Names = option("The signals that also get the generic statistics, or all.")
    time: Name = option("The time column of a table of signals.")
    time_unit: Literal["s", "ms", "us", "ns"] = option("Its unit.")
    rate: Positive = option("Rows or frames per second, where no time is given.")
    kinds: dict[str, str] = option("Kinds of signal that names do not tell, as ch1=ecg,ch2=eda.")
    face: int | str = option("The one face to read, of several.")
    output: File = option("The table to write.")
    report: File = option("A signal-quality report to write, in HTML.")
    cache: File = option(
        "A folder of finished work, which a rerun skips. By default a hidden one beside the output."
    )
    n_jobs: int = option(
        "The number of processes; -1 for every core. By default one, or all for over 100 MB."
    )
    scheduler: str = option("The address of a Dask scheduler, whose workers see the same paths.")
