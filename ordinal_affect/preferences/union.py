"""Several `Preferences` as one list of pairs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.roles.labels import label_codes
from ordinal_affect.preferences.items import CONTEXT, Paired, PairedItems
from ordinal_affect.preferences.listed import ListedPairs


def unite(first: Paired, others: Sequence[PairedItems]) -> Paired:
    """Join the pairs. The first one's items keep their rows; new ones follow."""
    parts: list[PairedItems] = [first, *others]
    if not all(isinstance(part, PairedItems) for part in parts):
        raise InputError("union takes Preferences. Convert the annotations first.")
    settings = [part.item_settings() for part in parts]
    if all(part.items.equals(first.items) for part in parts):
        rows, items = [np.arange(len(first))] * len(parts), settings[0]["items"]
    else:
        # Positions are comparable only among selections of one source.
        one_source = all(part._source is first._source for part in parts)
        for part, setting in zip(parts, settings, strict=True):
            if part.items.has_duplicates or (setting["items"] is None and not one_source):
                raise InputError(
                    "These preferences have different items, so they are matched by label. "
                    "Build each with items=, with a label of its own for every item."
                )
        items = first.items.append([part.items for part in parts[1:]]).unique()
        rows = [items.get_indexer(part.items) for part in parts]
    size = len(first if items is None else items)
    described = {}
    for name in ("groups", *CONTEXT):
        known = [
            pd.Series(np.asarray(setting[name]), index=where)
            for setting, where in zip(settings, rows, strict=True)
            if setting[name] is not None
        ]
        if known:
            by_item = pd.concat(known).groupby(level=0)
            unclear = by_item.nunique().reindex(range(size)).ne(1).to_numpy()
            if unclear.any():
                labels = np.flatnonzero(unclear) if items is None else items[unclear]
                raise InputError(
                    f"The preferences disagree on, or do not all give, the {name} of "
                    f"{preview(labels)}. Give each item the same {name} in all of them."
                )
            described[name] = by_item.first()
            if name in ("groups", "stimulus") and all(map(_has_no_similar_labels, known)):
                label_codes(described[name].rename(name))  # the parts may spell one label two ways
    lists = list(zip(_with_trials_apart(parts), rows, strict=True))
    aligned = first.aligned and size == len(first)
    return first.from_checked(
        ListedPairs.join(size, lists), items=items, aligned=aligned, **described
    )


def _with_trials_apart(parts: Sequence[PairedItems]) -> list[ListedPairs]:
    """List each part's pairs, with its trials numbered on from those of the part before."""
    lists = [part.with_trials(part.pairs.listed()) for part in parts]
    if all(pairs.trial is None for pairs in lists):
        return lists
    codes = [pairs.trial_codes() for pairs in lists]
    firsts = np.cumsum([0, *(each.max(initial=-1) + 1 for each in codes[:-1])])
    blank = np.nan if any((each < 0).any() for each in codes) else 0
    return [
        pairs.but(trial=np.where(each < 0, blank, each + first))
        for pairs, each, first in zip(lists, codes, firsts, strict=True)
    ]


def _has_no_similar_labels(labels: pd.Series) -> bool:
    """A part can hold similar labels only if they were kept on purpose."""
    try:
        label_codes(labels)
    except InputError:
        return False
    return True
