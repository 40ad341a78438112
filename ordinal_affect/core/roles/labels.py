"""Labels of people and items: their codes, and spellings that are likely one label."""

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Ints
from ordinal_affect.core.errors import InputError, counted, preview


def label_codes(labels: pd.Series) -> tuple[Ints, pd.Index]:
    """Number the labels of raters, items or groups in sorted order.

    A missing label is an error. So are two that differ only in letter case or spaces:
    they could be one person, whose rows would then fall on both sides of a split.
    """
    codes, distinct = pd.factorize(labels, sort=True)
    distinct = pd.Index(np.asarray(distinct)) if distinct.dtype == "category" else distinct
    missing = codes < 0
    if distinct.dtype.kind == "O" or pd.api.types.is_string_dtype(distinct):
        folded = distinct.astype(str)
        if not "".join(folded.tolist()).isascii():
            folded = folded.str.normalize("NFKC")
        folded = folded.str.strip().str.lower()
        if (blank := folded == "").any():
            missing |= blank[codes]
        if not missing.any() and folded.has_duplicates:
            alike = distinct[folded == folded[folded.duplicated()][0]]
            raise InputError(
                f"Column {labels.name!r} holds {preview(alike)}, which differ only in letter case, "
                "spaces or type. Spell them alike if they are the same, or rename one if not."
            )
    if missing.any():
        raise InputError(
            f"Column {labels.name!r} is empty in {counted(int(missing.sum()), 'row')} "
            f"({preview(labels.index[missing])}). Fill in the label or remove those rows."
        )
    return codes.astype(np.int64, copy=False), distinct.rename(labels.name)


def combine_codes(first: Ints, *others: Ints) -> Ints:
    """Number the distinct combinations of several codes, in sorted order."""
    for other in others:
        first = pd.factorize(first * (other.max(initial=0) + 1) + other, sort=True)[0]
    return first


def same_division(first: Ints, second: Ints) -> bool:
    """Tell whether two codings put the same rows together, whatever their numbers."""
    return len(first) == len(second) and (
        len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))
    )


def key_codes(keys: list[pd.Series]) -> tuple[Ints, pd.Index]:
    """Number the items that one or several columns identify, and give their labels."""
    coded = [_codes(key) for key in keys]
    if len(coded) == 1:
        return coded[0]
    codes = combine_codes(*(part for part, _ in coded))
    row = np.zeros(codes.max(initial=-1) + 1, dtype=np.int64)
    row[codes] = np.arange(len(codes))
    return codes, pd.MultiIndex.from_arrays([labels[part[row]] for part, labels in coded])


def _codes(key: pd.Series) -> tuple[Ints, pd.Index]:
    """Give `label_codes`, by counting instead of hashing if the labels are serial numbers."""
    if key.dtype != np.int64 or not len(key):
        return label_codes(key)
    serial = key.to_numpy()
    if serial.min() < 0 or serial.max() > 4 * len(serial):
        return label_codes(key)
    used = np.bincount(serial) > 0
    return (np.cumsum(used) - 1)[serial], pd.Index(np.flatnonzero(used), name=key.name)
