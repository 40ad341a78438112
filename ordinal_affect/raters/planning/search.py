"""Searching the numbers of raters and items for those that are enough."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial

Size = tuple[int, int]
Enough = Callable[[int, int], bool]


def fewest(is_enough: Callable[[int], bool], counts: range) -> int | None:
    """Find the smallest count that is enough, or None.

    The search works upward. With few raters, more items can lower the degrees of freedom, so that
    the largest count may fail where a smaller one does not.

    >>> fewest(lambda n: 37 <= n < 100, range(2, 1000)), fewest(lambda n: n > 9, range(5))
    (37, None)
    """
    start = 0
    while start < len(counts):
        block = counts[start : start + start // 2 + 1]
        if is_enough(block[-1]):
            return block[bisect_left(block[:-1], True, key=is_enough)]
        start += len(block)
    return None


def cheapest(
    is_enough: Enough, cost: Callable[[int, int], float], raters: range, items: range
) -> Size | None:
    """Find the cheapest size that is enough, with the fewest raters if several cost the same."""
    first = fewest(lambda n: fewest(partial(is_enough, n), items) is not None, raters)
    best, price = None, math.inf
    for n_raters in range(first or raters.stop, raters.stop):
        cheaper = items[: bisect_left(items, price, key=partial(cost, n_raters))]
        if not cheaper:
            break
        is_hopeful = best is None or is_enough(n_raters, cheaper[-1])
        if is_hopeful and (n_items := fewest(partial(is_enough, n_raters), cheaper)):
            best, price = (n_raters, n_items), cost(n_raters, n_items)
    return best


def enlarged(is_enough: Enough, size: Size, raters: range, items: range) -> Size | None:
    """Grow the raters and the items in proportion, as far as each may, until they are enough."""
    unit, limits = max(size), (raters[-1], items[-1])

    def grown(steps: int) -> Size:
        return min(-(-size[0] * steps // unit), limits[0]), min(
            -(-size[1] * steps // unit), limits[1]
        )

    last = max(-(-limit * unit // count) for limit, count in zip(limits, size, strict=True))
    steps = fewest(lambda n: is_enough(*grown(n)), range(unit, last + 1))
    return None if steps is None else grown(steps)
