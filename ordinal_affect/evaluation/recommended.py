"""One pipeline for those who do not want to choose."""

import warnings
from collections.abc import Hashable, Sequence
from typing import Any

from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from ordinal_affect.core.columns import fold
from ordinal_affect.core.errors import InputError
from ordinal_affect.features.personal.context import TemporalContext
from ordinal_affect.features.personal.scaler import SubjectScaler
from ordinal_affect.learners.blend import BlendRanker
from ordinal_affect.learners.pointwise import PointwiseRanker
from ordinal_affect.learners.ranksvm import RankSVM

RECOMMENDED = "recommended"


def is_recommended(name: object) -> bool:
    """Tell whether a learner or a method is this one, given by its name."""
    return isinstance(name, str) and fold(name) == RECOMMENDED


def recommended_ranker(
    subject: Hashable | Sequence[Hashable] = "subject",
    time: Hashable | None = None,
    *,
    recording: Hashable | Sequence[Hashable] | None = None,
    random_state: int | None = 0,
) -> Pipeline:
    """Make a ranker that needs no scaling, imputing or tuning from you.

    With `time`, each feature is joined by its mean over the two windows before, the window
    itself and the two after. Every feature then becomes a rank within its person, a missing one
    gets the mean rank, and the scores of a linear and an RBF `RankSVM` are averaged. The settings
    were chosen on simulations, by ``python -m benchmarks.recommended simulated``.

    `X` is a DataFrame, and each of its columns that is not named here is a feature. Give
    `predict` all of a new person's rows at once, three at least: it reads their features
    together, so it does not suit a live system. Scores are comparable within a person.

    Parameters
    ----------
    subject : column or index level of X, or a list of them, default="subject"
    time : column or index level of X, optional
        When each window starts. Leave it out if the items are not windows of a recording.
    recording : column or index level of X, or a list of them, optional
        What tells one person's recordings apart, if `time` starts again in each. Never a label
        or a phase.
    random_state : int, default=0
        Seeds the choice of the 300 items that span the kernel.

    Examples
    --------
    >>> from ordinal_affect import datasets, from_ratings
    >>> data = datasets.simulate_study(n_subjects=6).data
    >>> X, y = data.drop(columns="rating"), from_ratings(data.rating, groups=data.subject)
    >>> model = recommended_ranker(time="time", recording="stimulus").fit(X[:240], y[:240])
    >>> model.predict(X[240:]).shape  # all the rows of a new person
    (48,)
    """
    if time is None and recording is not None:
        raise InputError("recording bounds the context, which needs time. Give both, or neither.")
    rankers = [RankSVM(0.001), RankSVM(0.01, "rbf", n_components=300, random_state=random_state)]
    steps = [
        ("ranks", SubjectScaler(subject, "rank")),
        ("gaps", SimpleImputer(keep_empty_features=True)),
        ("scale", StandardScaler()),
        ("blend", BlendRanker(rankers, random_state=random_state)),
    ]
    if time is not None:
        context = TemporalContext(
            n_neighbours=2, centered=True, subject=subject, time=time, recording=recording
        )
        steps.insert(0, ("context", context))
    return Pipeline(steps)


class _Landmarks(Nystroem):
    """Takes every row when there are fewer than `n_components`, as `RankSVM` does: unsaid."""

    def fit(self, X: Any, y: Any = None) -> Any:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return super().fit(X, y)


def regression_twin(recommended: Pipeline) -> Pipeline:
    """Give the same pipeline, learning centred ratings under the matching penalties."""
    linear, curved = recommended["blend"].rankers
    first, second = (
        PointwiseRanker(Ridge(1 / (4 * ranker.C)), center=True) for ranker in (linear, curved)
    )
    kernel = _Landmarks(n_components=curved.n_components, random_state=curved.random_state)
    twin: Pipeline = clone(recommended)
    return twin.set_params(blend__rankers=[first, make_pipeline(kernel, second)])
