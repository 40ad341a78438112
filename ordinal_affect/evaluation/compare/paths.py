"""The weights of the built-in methods that learn from ratings, for all their penalties at once."""

import numpy as np
from sklearn.linear_model import ridge_regression

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.groups import center_within
from ordinal_affect.learners.ordinal.fixed import logit_path
from ordinal_affect.learners.pointwise import above_median
from ordinal_affect.preferences.container import Preferences


def rating_path(learns: str, X: Floats, y: Preferences, settings: Floats) -> Floats:
    """Give a row of weights for each `alpha` or, for the median split, each `C`."""
    rated = ~np.isnan(y.ratings)
    ratings, blocks = y.ratings[rated], y.blocks[rated] * (learns == "centered")
    features = center_within(X[rated], blocks)
    if learns == "levels":
        return logit_path(features, np.unique(ratings, return_inverse=True)[1], settings)
    if learns == "classification":
        # Logistic regression is the cumulative logit model of two levels.
        return logit_path(features, above_median(ratings, blocks).astype(np.int64), 1 / settings)
    targets = np.tile(center_within(ratings, blocks)[:, None], len(settings))
    return ridge_regression(features, targets, settings, solver="cholesky")
