"""What the features were doing around each window."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordinal_affect.core.arrays import Floats, Ints
from ordinal_affect.core.columns import column_names, key_column, numbers
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.roles.labels import combine_codes, label_codes
from ordinal_affect.core.settings import check_number
from ordinal_affect.core.windows import TIME_TOLERANCE
from ordinal_affect.features.personal.keyed import KeyedTransformer


class TemporalContext(KeyedTransformer):
    """Add to each feature its mean over the neighbouring windows, as `<feature>_context`.

    Context never crosses recordings, and is given no labels, so it cannot stop at their
    boundaries. It learns nothing from the features: apply it to all of a recording's windows,
    before unlabelled ones are dropped. A split across time needs a buffer of `span` or more.

    Parameters
    ----------
    span : float, default=120.0
        How far away, in seconds, a window may start and still count. The window itself counts.
    n_neighbours : int, optional
        Count the reach in windows instead. The span is then this many of the median steps
        between the training windows, and half a step more, so that jitter loses no neighbour.
    centered : bool, default=False
        Look ahead as well as back. The default uses the past only, as a live system must.
    subject : column or index level of X, default="subject"
        The column is kept, for a `SubjectScaler` to follow.
    time : column or index level of X, default="start"
        The window's time in its recording. The column is dropped, and so is one named `end`.
    recording : column or index level of X, or a list of them, optional
        What tells one person's recordings apart. Never a label or a phase. It is dropped.

    Examples
    --------
    >>> X = pd.DataFrame({"subject": "a", "start": [0, 60, 120], "heart_rate": [60, 70, 90]})
    >>> TemporalContext(span=60).fit_transform(X).heart_rate_context.tolist()
    [60.0, 65.0, 80.0]
    """

    def __init__(
        self,
        span: float = 120.0,
        *,
        n_neighbours: int | None = None,
        centered: bool = False,
        subject: Hashable | Sequence[Hashable] = "subject",
        time: Hashable = "start",
        recording: Hashable | Sequence[Hashable] | None = None,
    ) -> None:
        self.span = span
        self.n_neighbours = n_neighbours
        self.centered = centered
        self.subject = subject
        self.time = time
        self.recording = recording

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Record the columns of `X`, and the span in seconds as `span_`."""
        check_number("span", self.span, above=0)
        keys = [*column_names(self.subject), self.time, *column_names(self.recording)]
        self._learn_columns(X, keys + ["end"] * ("end" in self._table(X)))
        self.kept_ = [name for name in column_names(self.subject) if name not in X.index.names]
        self.span_ = self.span
        if self.n_neighbours is not None:
            check_number("n_neighbours", self.n_neighbours, at_least=1, whole=True)
            steps = np.diff(self._moments(X)[1])
            steps = steps.imag[steps.real == 0]
            # Where no window has a neighbour, any span gives the same.
            self.span_ = (self.n_neighbours + 0.5) * float(np.median(steps)) if len(steps) else 1.0
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Give the features and their context, in the rows' own order."""
        values = self._values(X)
        (order, moments), reach = self._moments(X), 1j * (self.span_ + TIME_TOLERANCE)
        first = np.searchsorted(moments, moments - reach)
        last = np.searchsorted(moments, moments + reach * self.centered, "right")
        context = np.empty_like(values)
        context[order] = _means_between(values[order], first, last)
        names = self.get_feature_names_out()[len(self.kept_) :]
        table = pd.DataFrame(np.hstack([values, context]), X.index, names, copy=False)
        for name in reversed(self.kept_):
            table.insert(0, name, key_column(X, name).array)
        return table

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Give the names of the output's columns."""
        added = [f"{name}_context" for name in self.features_]
        return np.array([*self.kept_, *self.features_, *added], dtype=object)

    def _moments(self, X: pd.DataFrame) -> tuple[Ints, NDArray[np.complex128]]:
        """Sort the rows by recording and time, and give both as one number for each."""
        names = [*column_names(self.subject), *column_names(self.recording)]
        keys = [key_column(X, name) for name in names]
        recording = combine_codes(*(label_codes(key)[0] for key in keys))
        time = numbers(key_column(X, self.time, "time"), missing=False)
        # Complex numbers sort by their real part, then by their imaginary part.
        moments = recording + 1j * time
        order = np.argsort(moments, kind="stable")
        moments = moments[order]
        if len(twice := order[1:][np.diff(moments) == 0]):
            raise InputError(
                f"Subject {preview(keys[0].iloc[twice[:1]])} has two windows at {time[twice[0]]:g} "
                f"in {self.time!r}. Name the column of the recording's own time as "
                f"{keyword('time')}, or the one that tells recordings apart as "
                f"{keyword('recording')}."
            )
        return order, moments


def _means_between(values: Floats, first: Ints, last: Ints) -> Floats:
    """Average rows `first` to `last - 1`, skipping missing values."""
    return pd.DataFrame(values).rolling(_Bounds(first=first, last=last), 1).mean().to_numpy()


class _Bounds(pd.api.indexers.BaseIndexer):
    def get_window_bounds(
        self, num_values: int, min_periods: Any, center: Any, closed: Any, step: Any
    ) -> tuple[Ints, Ints]:
        return self.first, self.last
