"""Rankings as series of choices, laid out best first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ordinal_affect.core.arrays import Bools, Ints
from ordinal_affect.core.errors import InputError, counted, preview
from ordinal_affect.core.rankings import Rankings
from ordinal_affect.core.roles.labels import label_codes
from ordinal_affect.scaling.connections import Connections


@dataclass(frozen=True)
class Choices:
    """The entries of each ranking, from `starts`. One is `chosen` if it beat all later ones.

    `rater` has a code for each ranking, where the raters are known.
    """

    item: Ints
    starts: Ints
    chosen: Bools
    rater: Ints | None
    items: pd.Index
    note: str

    def connections(self) -> Connections:
        """Trace who beat whom. Each entry lost to the last chosen one before it."""
        entries = np.arange(len(self.item))
        beaten = np.delete(entries, self.starts[:-1])
        latest = np.maximum.accumulate(np.where(self.chosen, entries, 0))
        ends, size = (self.item[latest[beaten - 1]], self.item[beaten]), len(self.items)
        return Connections.of(sparse.csr_array((np.ones(len(beaten)), ends), (size, size)))


def choices_in(read: Rankings) -> Choices:
    """Lay rankings out best first. A shared last rank, like an empty one, means unranked."""
    rows, items = label_codes(read.names)
    which, codes, places = read.entries(rows, len(items))
    # Complex numbers sort by their real part, then by their imaginary part.
    order = np.argsort(which + 1j * pd.factorize(places, sort=True)[0], kind="stable")
    which, places, sizes = which[order], places[order], np.bincount(which)
    chosen = places < places[np.cumsum(sizes) - 1][which]
    if len(tied := np.flatnonzero(chosen[:-1] & (places[:-1] == places[1:]))):
        sharing = (read.trial == which[tied[0]]) & (read.ranks == places[tied[0]])
        raise InputError(
            f"Rows {preview(read.names.index[sharing])} share rank "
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
    rater = None if read.raters is None else pd.factorize(read.raters[telling])[0]
    return Choices(codes[order][kept], starts, chosen[kept], rater, items, " ".join(notes))
