"""`Preferences`: the `y` of every learner."""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordinal_affect.core.arrays import Floats, Ints, frozen
from ordinal_affect.core.columns import as_series, numbers
from ordinal_affect.core.errors import InputError, counted, preview
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.roles.labels import combine_codes, label_codes
from ordinal_affect.core.settings import check_number, generator
from ordinal_affect.preferences.listed import ListedPairs
from ordinal_affect.preferences.pairs import Pairs
from ordinal_affect.preferences.rule import RulePairs

if TYPE_CHECKING:
    from ordinal_affect.preferences.summary import PreferenceSummary

CONTEXT = ("stimulus", "start", "end")


class NoRatingsError(InputError, AttributeError):
    """Ratings were asked of preferences that were listed pair by pair."""


@dataclass(frozen=True, eq=False)
class Source:
    """All the items and pairs, shared by every selection of rows."""

    pairs: Pairs
    items: pd.Index | None
    group_codes: Ints
    group_labels: pd.Index | None
    context: dict[str, NDArray[Any]]
    aligned: bool


class Handle:
    """One item of a `Preferences`, as it travels through scikit-learn's arrays.

    It is neither ordered nor numeric, so code that takes `y` for numbers fails at once
    and does not lose the groups in silence.
    """

    __slots__ = ("row", "source")

    def __init__(self, source: Source, row: int) -> None:
        self.source, self.row = source, row

    def __repr__(self) -> str:
        return f"<item {self.row} of Preferences>"


class Preferences:
    """Which items are preferred to which. Immutable, with one row per item, like `X`.

    Build it with `from_ratings`, `from_pairs` or another converter. `y[rows]` keeps the
    pairs with both ends in `rows`, so no pair crosses a split.

    Parameters
    ----------
    pairs : RulePairs or ListedPairs
    items : array-like, optional
        The items' labels.
    groups : array-like, optional
        Who is held out in validation. No pair joins two groups.
    stimulus, start, end : array-like, optional
        Where each item comes from, for the splitters that need to know.
    aligned : bool, default=True
        Whether the rows are in an order that the user chose, and so can meet `X` by position.
    """

    ndim = 1

    def __init__(
        self,
        pairs: Pairs,
        *,
        items: Any = None,
        groups: Any = None,
        stimulus: Any = None,
        start: Any = None,
        end: Any = None,
        aligned: bool = True,
    ) -> None:
        size = pairs.n_items
        given = dict(zip(CONTEXT, (stimulus, start, end), strict=True), groups=groups)
        columns = {key: as_series(value, key) for key, value in given.items() if value is not None}
        labels = None if items is None else as_index(items)
        for name, entries in (*columns.items(), ("items", labels)):
            if entries is not None and len(entries) != size:
                raise InputError(
                    f"{name} has {counted(len(entries), 'entry', 'entries')} for "
                    f"{counted(size, 'item')}. Give one per item."
                )
        codes, group_labels = np.zeros(size, dtype=np.int64), None
        if groups is not None:
            codes, group_labels = label_codes(columns.pop("groups"))
            pairs = _confine(pairs, codes, labels)
        context = {name: frozen(_read_context(name, values)) for name, values in columns.items()}
        self._source = Source(pairs, labels, frozen(codes), group_labels, context, aligned)
        self._rows: Ints = np.arange(size)

    @classmethod
    def _of(cls, source: Source, rows: Ints) -> "Preferences":
        selection = cls.__new__(cls)
        selection._source, selection._rows = source, rows
        return selection

    @classmethod
    def from_handles(cls, handles: Sequence[Any]) -> "Preferences":
        """Rebuild the preferences that `np.asarray(y)` or `list(y)` took apart."""
        source = handles[0].source
        if not all(isinstance(handle, Handle) and handle.source is source for handle in handles):
            raise InputError("y mixes items of different Preferences. Join them with y.union.")
        return cls._of(source, np.array([handle.row for handle in handles], dtype=np.int64))

    def __reduce__(self) -> tuple[Any, tuple[Source, Ints]]:
        return Preferences._of, (self._source, self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def shape(self) -> tuple[int]:
        """The number of items, as an array would give it."""
        return (len(self),)

    def __getitem__(self, key: Any) -> Any:
        rows = self._rows[key]
        if rows.ndim == 0:
            return Handle(self._source, int(rows))
        if rows.ndim > 1:
            raise IndexError("Preferences have one dimension: index them with rows or a mask.")
        return self._of(self._source, rows)

    def __iter__(self) -> Iterator[Handle]:
        return (Handle(self._source, row) for row in self._rows.tolist())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.object_]:
        if dtype is not None and np.dtype(dtype) != object:
            raise TypeError(
                "Preferences are not numbers. Use a ranker, wrap a regressor in PointwiseRanker, "
                "or pass y.ratings."
            )
        return np.fromiter(self, dtype=object, count=len(self))

    def __repr__(self) -> str:
        counts = {"item": len(self), "pair": self.n_pairs, "tie": self.n_ties}
        counts["group"] = len(np.unique(self.group_codes))
        return f"<Preferences: {', '.join(counted(n, noun) for noun, n in counts.items())}>"

    @cached_property
    def pairs(self) -> Pairs:
        """The pairs among these rows, for those who write learners."""
        whole = self._source.pairs
        is_whole = len(self) == whole.n_items and (self._rows == np.arange(len(self))).all()
        return whole if is_whole else whole.take(self._rows)

    @property
    def n_pairs(self) -> int:
        """The number of decided pairs."""
        return self.pairs.n_pairs

    @property
    def n_ties(self) -> int:
        """The number of pairs judged equal. A rule has none."""
        return self.pairs.n_ties

    @property
    def items(self) -> pd.Index:
        """The items' labels; their original positions if they were given none."""
        labels = self._source.items
        return pd.Index(self._rows) if labels is None else labels[self._rows]

    @property
    def groups(self) -> NDArray[Any]:
        """Each item's group; all 0 if no groups were given."""
        labels = self._source.group_labels
        return self.group_codes if labels is None else labels.to_numpy()[self.group_codes]

    @property
    def group_codes(self) -> Ints:
        """Each item's group as a number from 0. A selection of rows may leave gaps."""
        return self._source.group_codes[self._rows]

    @property
    def blocks(self) -> Ints:
        """Codes that no pair crosses: the groups, narrowed by a rule's `within`."""
        return self.pairs.blocks if isinstance(self.pairs, RulePairs) else self.group_codes

    @property
    def is_rule(self) -> bool:
        """Whether the pairs follow from ratings, as opposed to being listed."""
        return isinstance(self._source.pairs, RulePairs)

    @property
    def aligned(self) -> bool:
        """Whether the rows may meet `X` by position. If not, call `align` before fitting."""
        return self._source.aligned

    @property
    def ratings(self) -> Floats:
        """A rule's ratings as numbers, with NaN where missing. Text levels count from 0."""
        if not isinstance(self.pairs, RulePairs):
            raise NoRatingsError(
                "These preferences are listed pairs and have no ratings. Build them with "
                "from_ratings, or use a learner that takes pairs, such as RankSVM."
            )
        return self.pairs.ratings

    @property
    def stimulus(self) -> NDArray[Any] | None:
        """Each item's stimulus, if given."""
        return self._context("stimulus")

    @property
    def start(self) -> Floats | None:
        """Each item's start in seconds, if given."""
        return self._context("start")

    @property
    def end(self) -> Floats | None:
        """Each item's end in seconds, if given."""
        return self._context("end")

    def _context(self, name: str) -> NDArray[Any] | None:
        values = self._source.context.get(name)
        return None if values is None else values[self._rows]

    def item_settings(self) -> dict[str, Any]:
        """The keywords that describe these items to the constructor."""
        labels = self._source.group_labels
        return {
            "items": None if self._source.items is None else self.items,
            "groups": None if labels is None else labels[self.group_codes].to_series(),
            "aligned": self.aligned,
            **{name: self._context(name) for name in CONTEXT},
        }

    def cache_content(self) -> list[Any]:
        """What identifies these preferences in a cache key."""
        names = signature(type(self.pairs)).parameters
        return [[getattr(self.pairs, name) for name in names], self.item_settings()]

    def with_pairs(self, pairs: Pairs) -> "Preferences":
        """The same items under other pairs."""
        return Preferences(pairs, **self.item_settings())

    def to_frame(self) -> pd.DataFrame:
        """List the pairs: `winner` and `loser` (row positions), `weight`, `tie`, `rater`.

        Where the order of presentation is known there is also `side`: 1 if `winner` was
        shown first, -1 if second.
        """
        pairs = self.pairs.listed()
        names = ["winner", "loser", "weight", "tie", "rater", *(["side"] * bool(pairs.side.any()))]
        return pd.DataFrame({name: copy(getattr(pairs, name)) for name in names}, copy=False)

    def summary(self) -> "PreferenceSummary":
        """Count the pairs, and name the items and groups that are left without one."""
        from ordinal_affect.preferences.summary import summarise

        return summarise(self)

    def sample(self, n_pairs: int, *, random_state: int | None = 0) -> "Preferences":
        """Keep every item and `n_pairs` of the pairs, drawn evenly without listing the rest.

        Ties are drawn like other pairs. If there are no more than `n_pairs`, all are kept.
        """
        check_number("n_pairs", n_pairs, at_least=0, whole=True)
        return self.with_pairs(self.pairs.sample(n_pairs, generator(random_state)))

    def union(self, *others: "Preferences") -> "Preferences":
        """List the pairs of all these preferences together, matching items by label.

        A pair that is in two of them counts twice, as two judgements.
        """
        from ordinal_affect.preferences.union import unite

        return unite([self, *others])

    def align(
        self,
        features: pd.DataFrame,
        on: Hashable | Sequence[Hashable] | None = None,
        *,
        groups: Hashable | None = None,
        missing: Literal["raise", "drop"] = "raise",
    ) -> tuple[pd.DataFrame, "Preferences"]:
        """Match rows of features to the items by label, and give `X` and `y` in one order.

        Parameters
        ----------
        features : DataFrame
        on : column name or list of them, optional
            Where `features` holds the items' labels. By default the columns named like the
            levels of `items` or, failing that, its index.
        groups : column name, optional
            The person that each row belongs to. When several people share an item, as with
            the consensus on a stimulus, its pairs are repeated within each person.
        missing : {"raise", "drop"}, default="raise"
            What to do about items that have no row of features.

        Returns
        -------
        X : DataFrame
            The features. The keys and `groups` move to its index, so none becomes a feature.
            Windows' bounds and the quality columns of `extract_features` are left out.
        y : Preferences
        """
        from ordinal_affect.preferences.alignment import align

        return align(self, features, on, groups, missing)

    def save(self, path: FilePath) -> None:
        """Write a preference file, which `load_preferences` reads back without loss."""
        from ordinal_affect.preferences.storage import save_preferences

        save_preferences(self, path)


def as_index(items: Any) -> pd.Index:
    """Turn labels, or a table with several columns of them, into an index of its own."""
    if isinstance(items, pd.DataFrame):
        several = items.shape[1] > 1
        return pd.MultiIndex.from_frame(items) if several else as_index(items.iloc[:, 0])
    if isinstance(items, pd.Index):
        return items.copy()
    labels = as_series(items, "items")
    index = pd.Index(labels.tolist()) if labels.dtype == object else pd.Index(labels, copy=True)
    return index if index.nlevels > 1 else index.rename(getattr(items, "name", None))


def _read_context(name: str, values: pd.Series) -> NDArray[Any]:
    if name != "stimulus":
        return numbers(values, missing=False)
    codes, labels = label_codes(values)
    return labels.to_numpy()[codes]


def _confine(pairs: Pairs, groups: Ints, items: pd.Index | None) -> Pairs:
    """Keep a rule inside the groups, and refuse a listed pair that joins two."""
    if isinstance(pairs, RulePairs):
        return pairs.within(combine_codes(groups, pairs.blocks) if pairs.blocks.any() else groups)
    assert isinstance(pairs, ListedPairs)
    if (across := groups[pairs.winner] != groups[pairs.loser]).any():
        labels = pd.RangeIndex(pairs.n_items) if items is None else items
        ends = zip(labels[pairs.winner[across][:3]], labels[pairs.loser[across][:3]], strict=True)
        raise InputError(
            f"Items of different groups meet in {counted(int(across.sum()), 'pair')}, such as "
            f"{preview(ends)}. Groups are held out whole, so a pair must stay inside one. Remove "
            "those pairs, or leave groups out; to record who judged a pair, use rater."
        )
    return pairs
