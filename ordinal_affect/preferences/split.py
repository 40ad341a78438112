"""Cross-validation that holds out whole people."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator, GroupKFold

from ordinal_affect.core.arrays import Ints
from ordinal_affect.core.columns import as_series
from ordinal_affect.core.conduct import keeping
from ordinal_affect.core.errors import InputError, counted
from ordinal_affect.core.roles.labels import label_codes, same_division
from ordinal_affect.core.settings import check_number
from ordinal_affect.preferences.checks import check_has_pairs, check_preferences, check_rows
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.preferences.items import Handle, pair_weights


class SubjectSplit(BaseCrossValidator):
    """Folds that keep each of `y.groups` on one side, also inside nested searches.

    People who have pairs are dealt as by scikit-learn's `GroupKFold`, and the others are
    spread among them afterwards, so every test fold can be scored.

    Parameters
    ----------
    n_splits : int, default=5
    shuffle : bool, default=False
        Deal people at random. Otherwise they are dealt to even out the folds' sizes.
    random_state : int, optional

    Examples
    --------
    >>> from ordinal_affect import from_ratings
    >>> y = from_ratings([1, 2, 1, 2], groups=["a", "a", "b", "b"])
    >>> sorted(test.tolist() for _, test in SubjectSplit(2).split(np.zeros((4, 1)), y))
    [[0, 1], [2, 3]]
    """

    __metadata_request__split: ClassVar = {"groups": False}

    def __init__(
        self, n_splits: int = 5, *, shuffle: bool = False, random_state: int | None = None
    ) -> None:
        check_number("n_splits", n_splits, at_least=2, whole=True)
        if random_state is not None and not shuffle:
            raise InputError("random_state has no effect unless shuffle=True. Set both or neither.")
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Give the number of folds."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield the training and test rows of each fold.

        `groups` serves when `y` is plain numbers, as for a regressor on the same folds.
        """
        codes, scorable = _people(X, y, groups)
        people = np.unique(codes[scorable])
        if len(people) < self.n_splits:
            raise InputError(
                f"SubjectSplit({self.n_splits}) needs at least {self.n_splits} groups with pairs, "
                f"and y has {counted(len(people), 'such group')}. "
                + (
                    "Pass groups= when building the preferences, to say who is held out."
                    if len(people) < 2
                    else "Ask for fewer splits."
                )
            )
        fold = np.full(codes.max() + 1, -1)
        dealt = codes[scorable]
        dealer = GroupKFold(self.n_splits, shuffle=self.shuffle, random_state=self.random_state)
        for number, (_, test) in enumerate(dealer.split(dealt, groups=dealt)):
            fold[dealt[test]] = number
        others = np.unique(codes[~scorable])
        fold[others] = np.arange(len(others)) % self.n_splits
        for number in range(self.n_splits):
            held_out = fold[codes] == number
            yield np.flatnonzero(~held_out), np.flatnonzero(held_out)


def _people(X: Any, y: Any, groups: Any) -> tuple[Ints, Any]:
    """Give each row's group, and whether that group can be scored."""
    is_plain = not isinstance(y, Preferences) and (
        y is None or not isinstance(next(iter(y)), Handle)
    )
    # Beside preferences, groups only repeats labels that were checked when those were built.
    with keeping(similar_labels=not is_plain):
        given = None if groups is None else label_codes(as_series(groups, "groups"))[0]
    if is_plain:
        if given is None:
            raise InputError(
                "SubjectSplit reads the groups from y, which has none. Build it with "
                "from_ratings(values, groups=...), or pass groups= along with plain numbers."
            )
        return given, np.ones(len(given), dtype=bool)
    y = check_preferences(y)
    check_rows(y.group_codes if X is None else X, y)
    check_has_pairs(y)
    codes = y.group_codes
    if given is not None and not same_division(given, codes):
        raise InputError(
            "groups differs from y.groups. Give the groups once, when building the preferences, "
            "so that pairs and folds follow the same people."
        )
    return codes, (pair_weights(y) > 0)[codes]
