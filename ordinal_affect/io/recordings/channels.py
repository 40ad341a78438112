"""From a file's named channels to a recording's signals: their kinds, units and groups."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ordinal_affect.core.columns import column_names, fold
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.reading import assume
from ordinal_affect.core.recording import KINDS, Signal, kind_of, words
from ordinal_affect.core.settings import check_choice

Name = TypeVar("Name")

_ELECTRODE = re.compile(
    r"(?:eeg[\W_]*)?((?:fp|af|f|ft|fc|t|c|tp|cp|p|po|o)(?:z|10|[1-9]))(?:\W.*|_[uµ]v)?",
    re.IGNORECASE,
)
_EEG_RATE = 64  # below it, a column named F3 or P1 is hardly an electrode
_UNIT = re.compile(r".*[(\[](.+)[)\]]\s*")
_MICROSIEMENS = {"": 1, "uS": 1, "us": 1, "ms": 1e3, "mS": 1e3, "nS": 1e-3, "S": 1e6}


def assign_kinds(
    channels: Mapping[str, Signal], kinds: Mapping[str, str] | None
) -> dict[str, Signal]:
    """Give each channel its kind, and join axes of acceleration and electrodes of an EEG."""
    stated = {fold(name): kind for name, kind in (kinds or {}).items()}
    if unknown := set(stated) - set(map(fold, channels)):
        raise InputError(
            f"{keyword('kinds')} names {preview(sorted(unknown))}, but the signals are "
            f"{preview(channels, limit=20)}."
        )
    groups: dict[tuple[object, ...], dict[str, Signal]] = {}
    for name, signal in channels.items():
        is_electrode = _ELECTRODE.fullmatch(name) and signal.rate >= _EEG_RATE
        kind = stated.get(fold(name)) or ("eeg" if is_electrode else kind_of(name))
        check_choice("A signal's kind", kind, [one for one in KINDS if one != "face"])
        in_name = _UNIT.fullmatch(name)
        signal = replace(signal, kind=kind, unit=signal.unit or (in_name[1] if in_name else ""))
        if kind == "eda":
            signal = _in_microsiemens(signal, name, stated=fold(name) in stated)
        group, channel = _group(name, kind)
        members = groups.setdefault(
            (group, signal.rate, signal.start, len(signal), signal.unit), {}
        )
        if channel in members:
            raise InputError(f"Two signals stand for {group} {channel}. Leave one of them out.")
        members[channel] = signal
    signals: dict[str, Signal] = {}
    for (label, *_), members in groups.items():
        name = f"{label} {len(signals) + 1}" if label in signals else str(label)
        signal = next(iter(members.values()))
        if list(members) != [label]:
            values = np.column_stack([member.values for member in members.values()])
            signal = replace(signal, values=values, channels=tuple(members))
        signals[name] = signal
    return signals


def _group(name: str, kind: str) -> tuple[str, str]:
    """Give the signal that a channel is part of, and the channel's name within it."""
    if kind == "eeg" and (site := _ELECTRODE.fullmatch(name)):
        return "eeg", site[1]
    parts = words(re.split(r"[(\[]", name)[0])
    axes = [part for part in parts if part in ("x", "y", "z")]
    if kind == "acceleration" and len(axes) == 1:
        return "_".join(part for part in parts if part != axes[0]) or "acc", axes[0]
    return name, name


def select_channels(names: Collection[Name], wanted: str | Sequence[str]) -> list[Name]:
    """Find the channels that are asked for, by their own names or by their signal's."""
    chosen: list[Name] = []
    for one in map(fold, column_names(wanted)):
        found = [name for name in names if fold(name) == one] or [
            name
            for name in names
            if one in (_group(str(name), kind)[0] for kind in ("eeg", kind_of(name)))
        ]
        if not found:
            raise InputError(
                f"{keyword('signals')} names {one!r}, but the recording holds {preview(names, 20)}."
            )
        chosen += found
    return list(dict.fromkeys(chosen))


def _in_microsiemens(signal: Signal, name: str, *, stated: bool) -> Signal:
    unit = re.sub(r"(?i)^(micro|µ|μ|u)[ -]?(s|siemens|mhos?)$", "uS", signal.unit.strip())
    if unit not in _MICROSIEMENS and not stated:
        raise InputError(
            f"Signal {name!r} is in {signal.unit!r}, but skin conductance is measured in "
            "microsiemens. Convert it, or give it the kind 'generic'; if it is in microsiemens "
            "after all, give it the kind 'eda'."
        )
    if not unit:
        assume(f"unit of {name!r}", "µS")
    factor = _MICROSIEMENS.get(unit, 1)
    limits = signal.limits and (signal.limits[0] * factor, signal.limits[1] * factor)
    return replace(signal, values=signal.values * factor, unit="µS", limits=limits)
