"""Restricted maximum likelihood for one or two crossed random intercepts."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ordinal_affect.core.arrays import Floats, Ints
from ordinal_affect.mixed.engine.effects import Effects, Grouping
from ordinal_affect.mixed.engine.families import Gaussian
from ordinal_affect.mixed.engine.fitting import gaussian_start
from ordinal_affect.mixed.engine.search import climb
from ordinal_affect.mixed.engine.variances import ZERO

# The share of the values' standard deviation below which the noise is lost in rounding.
_LEAST_NOISE = 3e-5


def count_components(first: Ints, second: Ints) -> int:
    """Count the separate sets of items and raters, which no rating links."""
    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = sparse.coo_array((np.ones(len(first), np.int8), (first, second + offset)), (size, size))
    return int(connected_components(links, directed=False, return_labels=False))


def reml(values: Floats, first: Ints, second: Ints | None) -> tuple[float, float, float]:
    """Give the variances of the first factor, the second and the residual, none below 0.

    `first` should be the factor with more levels. A residual too small to estimate in this way
    is returned as 0.
    """
    effects = Effects([Grouping.intercepts(each) for each in (first, second) if each is not None])
    unit, ones = values.std(), np.ones((len(values), 1))
    with np.errstate(all="ignore"):
        point = climb(gaussian_start(Gaussian(values / unit, ones), effects, ones))
    noise, sds = np.exp(point.parameters[0]), np.abs(point.parameters[1:])
    if noise < _LEAST_NOISE:  # the effects are then known
        modes = effects.blocks(point.loadings.scaled(point.modes[: effects.size]))
        noise, sds = 0.0, np.array([each.std(ddof=1) for each in modes])
    variances = (unit * sds * (sds > ZERO * noise)) ** 2
    return float(variances[0]), float(variances[1:].sum()), float((unit * noise) ** 2)
