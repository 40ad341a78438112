"""The rating-based baselines: a regressor or a classifier, scored on the same pairs."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils import Tags, get_tags

from ordinal_affect.core.arrays import Bools, Floats, Ints
from ordinal_affect.core.groups import center_within
from ordinal_affect.learners.base import Ranker
from ordinal_affect.learners.wrapping import is_linear, leaning, seeded_clone


class PointwiseRanker(Ranker):
    """Fit the ratings themselves, and rank items by the prediction.

    Parameters
    ----------
    estimator : regressor or classifier
        A regressor learns the ratings. A classifier learns whether a rating is above the
        median; ratings at the median join the smaller side.
    center : bool, default=False
        Take each rating relative to the mean (for a classifier, the median) of the items it
        is compared with: those of its group, narrowed by `within`. A linear estimator is
        then also trained on features centred in the same way, which is the fixed-effects
        regression. No ratings of a new person are needed to predict.
    random_state : int, default=0
        Seeds the estimator where it has no seed of its own.

    Attributes
    ----------
    estimator_ : the fitted estimator

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> from ordinal_affect import from_ratings
    >>> X = [[0.0], [1.0], [5.0], [6.0]]
    >>> y = from_ratings([8, 9, 1, 2], groups=["generous", "generous", "strict", "strict"])
    >>> [PointwiseRanker(Ridge(), center=c).fit(X, y).score(X, y) for c in (False, True)]
    [0.0, 1.0]
    """

    def __init__(
        self, estimator: Any, *, center: bool = False, random_state: int | None = 0
    ) -> None:
        self.estimator = estimator
        self.center = center
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to `Preferences` made from ratings. Items without a rating are left out."""
        features, y = self._training_data(X, y)
        rated = ~np.isnan(y.ratings)
        ratings, blocks = y.ratings[rated], y.blocks[rated] * self.center
        features = features if rated.all() else features[rated]
        if is_classifier(self.estimator):
            target: Any = above_median(ratings, blocks).astype(int)
        else:
            target = center_within(ratings, blocks) if self.center else ratings
        if self.center and is_linear(self.estimator):
            features = center_within(features, blocks)
        self.estimator_ = seeded_clone(self.estimator, self.random_state)
        self.estimator_.fit(self._named(features), target)
        return self

    def predict(self, X: Any) -> Floats:
        """Give the predicted rating or, from a classifier, how far it leans to the high class."""
        X = self._named(self._features(X))
        if is_classifier(self.estimator_):
            return leaning(self.estimator_, X)
        return np.ravel(self.estimator_.predict(X))

    @property
    def coef_(self) -> Floats:
        """The weights of a linear estimator."""
        return np.ravel(self.estimator_.coef_)

    @property
    def feature_importances_(self) -> Floats:
        """The importances of an estimator that has them."""
        return self.estimator_.feature_importances_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags


def above_median(ratings: Floats, blocks: Ints) -> Bools:
    """Split each block's ratings at its median, as evenly as their ties allow.

    >>> above_median(np.array([1.0, 2.0, 2.0]), np.zeros(3, dtype=int))
    array([False,  True,  True])
    """
    side = np.sign(ratings - pd.Series(ratings).groupby(blocks).transform("median").to_numpy())
    fewer_above = np.bincount(blocks, side)[blocks] < 0
    return (side > 0) | ((side == 0) & fewer_above)
