"""A long table of rankings, checked and laid out best first."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ordinal_affect.core.arrays import Bools, Floats, Ints
from ordinal_affect.core.columns import column, column_names, numbers
from ordinal_affect.core.errors import InputError, LimitError, counted, preview
from ordinal_affect.core.roles.labels import combine_codes, label_codes
from ordinal_affect.scaling.connections import Connections

MAX_ENTRIES = 20_000_000


@dataclass(frozen=True)
class Rankings:
    """The entries of each ranking, from `starts`. One is `chosen` if it beat all later ones."""

    item: Ints
    starts: Ints
    chosen: Bools
    items: pd.Index
    note: str

    def connections(self) -> Connections:
        """Trace who beat whom. Each entry lost to the last chosen one before it."""
        entries = np.arange(len(self.item))
        beaten = np.delete(entries, self.starts[:-1])
        latest = np.maximum.accumulate(np.where(self.chosen, entries, 0))
        ends, size = (self.item[latest[beaten - 1]], self.item[beaten]), len(self.items)
        return Connections.of(sparse.csr_array((np.ones(len(beaten)), ends), (size, size)))


def read_rankings(
    data: pd.DataFrame,
    ranking: Hashable | Sequence[Hashable],
    item: Hashable,
    rank: Hashable,
    top: int | None,
    offered: str,
) -> Rankings:
    """Read one row per item and ranking. Empty ranks, and a shared last one, mean unranked."""
    keys = [column(data, name, "ranking") for name in column_names(ranking) or ["ranking"]]
    cells = column(data, item, "item"), column(data, rank, "rank")
    if len(set(names := [part.name for part in (*keys, *cells)])) < len(names):
        raise InputError(f"ranking, item and rank must be different columns; got {preview(names)}.")
    which = combine_codes(*(label_codes(key)[0] for key in keys))
    codes, items = label_codes(cells[0])
    places = _places(cells[1], which, top)
    entries = pd.Index(which * len(items) + codes)
    _refuse_repeats(entries, cells[0])
    rows = np.arange(len(data))
    if offered == "all" and len(data):
        size = (which.max() + 1) * len(items)
        if size > MAX_ENTRIES:
            raise LimitError(
                f"Offering every item in every ranking makes {size:,} entries, and the limit is "
                f"{MAX_ENTRIES:,}. List the items that each ranking offered."
            )
        rows = entries.get_indexer(np.arange(size))
        (which, codes), places = (
            np.divmod(np.arange(size), len(items)),
            np.append(places, np.inf)[rows],
        )
    # Complex numbers sort by their real part, then by their imaginary part.
    order = np.argsort(which + 1j * pd.factorize(places, sort=True)[0], kind="stable")
    which, places, sizes = which[order], places[order], np.bincount(which)
    chosen = places < places[np.cumsum(sizes) - 1][which]
    if len(tied := np.flatnonzero(chosen[:-1] & (places[:-1] == places[1:]))):
        raise InputError(
            f"Rows {preview(data.index[rows[order[tied[0] : tied[0] + 2]]])} share rank "
            f"{places[tied[0]]:g}, and Plackett-Luce takes equal ranks only in last place. "
            "Break the ties, or use bradley_terry on the pairs that from_rankings gives."
        )
    telling = np.bincount(which, chosen) > 0
    if not telling.any():
        raise InputError(
            "There is nothing to scale: no ranking puts one item above another. Check that "
            "ranking names the column that the rows of one ranking share."
        )
    kept, notes = telling[which], []
    starts = np.append(0, np.cumsum(sizes[telling]))
    if not telling.all():
        notes.append(f"Left out: {counted(int((~telling).sum()), 'ranking')} with no order.")
    if partial := int((np.bincount(which, ~chosen)[telling] > 1).sum()):
        notes.append(
            f"In {counted(partial, 'ranking')}, the items with no rank or a shared last one "
            "count as offered but not ranked."
        )
    return Rankings(codes[order][kept], starts, chosen[kept], items, " ".join(notes))


def _places(cells: pd.Series, which: Ints, top: int | None) -> Floats:
    """Read the ranks, with infinity for an item that was not ranked."""
    ranks = numbers(cells)
    if (wrong := ranks < 1).any():
        raise InputError(
            f"Ranks count from 1, the best, but column {cells.name!r} holds "
            f"{preview(cells[wrong].unique())} (row {preview(cells.index[wrong])}). If that means "
            "not ranked, empty those cells; if 0 is the first place, add 1 to every rank."
        )
    empty = np.isnan(ranks)
    past_a_gap = np.bincount(which, ranks > np.bincount(which, ~empty)[which]) > 0
    if (unclear := empty & past_a_gap[which]).any():
        raise InputError(
            f"Column {cells.name!r} is empty in row {preview(cells.index[unclear])}, in a ranking "
            "that skips a rank. An empty rank means below all ranked items, so fill it in or "
            "remove the row."
        )
    return np.where(ranks <= (top or np.inf), ranks, np.inf)


def _refuse_repeats(entries: pd.Index, items: pd.Series) -> None:
    if entries.has_duplicates:
        repeats = items[entries == entries[entries.duplicated()][0]]
        raise InputError(
            f"Item {preview(repeats.iloc[:1])} is in one ranking more than once (rows "
            f"{preview(repeats.index)}). Remove the repeat, or name every column that tells the "
            "rankings apart, such as the rater and the trial."
        )
