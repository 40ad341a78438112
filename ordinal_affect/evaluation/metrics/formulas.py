"""Each metric for every group at once, as an array by group code with NaN where undefined."""

from typing import Literal

import numpy as np

from ordinal_affect.core.arrays import Floats, Ints, ratio
from ordinal_affect.core.groups import center_within, group_mean
from ordinal_affect.core.ranks import centred_ranks, tie_codes
from ordinal_affect.core.settings import check_choice, check_number
from ordinal_affect.evaluation.metrics.blocks import RatedBlocks
from ordinal_affect.preferences.accuracy import group_accuracies
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.preferences.items import pair_weights
from ordinal_affect.preferences.rule import RulePairs

End = Literal["top", "bottom", "both"]


def tau(y: Preferences, scores: Floats) -> Floats:
    """Kendall's tau-b over the pairs that may be compared."""
    pairs, decided, codes = y.pairs, pair_weights(y), tie_codes(scores)[0]
    told_apart: Floats | Ints
    if not isinstance(pairs, RulePairs):
        listed = pairs.listed()
        differ = listed.weight * (codes[listed.winner] != codes[listed.loser])
        told_apart = np.bincount(y.group_codes[listed.winner], differ, len(decided))
    elif pairs.memory is None:
        blocks = RatedBlocks(y, every_block=True)
        told_apart = blocks.group_sums(blocks.sums(blocks.places(scores[blocks.rows])[0]))
    else:
        ranks = codes + 0 * pairs.ratings
        by_score = RulePairs(ranks, pairs.blocks, 0.0, pairs.time, pairs.memory)
        told_apart = np.bincount(y.group_codes, by_score.wins_and_losses[0])
    lead = decided * (2 * group_accuracies(y, scores) - 1)
    return ratio(lead, np.sqrt(decided * told_apart))


def rho(y: Preferences, scores: Floats) -> Floats:
    """Spearman's correlation, with ranks taken within blocks and pooled."""
    blocks = RatedBlocks(y)
    size = blocks.per_item(blocks.sizes)
    # Dividing by the size lets a block count by its items, not by their cube.
    first, second = (
        centred_ranks(tie_codes(values)[0], blocks.block) / size
        for values in (blocks.ratings, scores[blocks.rows])
    )
    shared, first_spread, second_spread = (
        blocks.group_sums(blocks.sums(product))
        for product in (first * second, first * first, second * second)
    )
    return ratio(shared, np.sqrt(first_spread * second_spread))


def precision(
    y: Preferences,
    scores: Floats,
    *,
    k: float = 0.1,
    end: End = "top",
    relevant: float | None = None,
) -> Floats:
    """Precision at K, as its expected value when equal scores are put in random order."""
    check_choice("end", end, ["top", "bottom", "both"])
    blocks = RatedBlocks(y)
    n_picked = cutoffs("k", k, blocks.sizes)
    n_relevant = n_picked if relevant is None else cutoffs("relevant", relevant, blocks.sizes)
    ends, precisions = np.cumsum(blocks.sizes), []
    rating_codes, score_codes = tie_codes(blocks.ratings)[0], tie_codes(scores[blocks.rows])[0]
    for sign in {"top": [1], "bottom": [-1], "both": [1, -1]}[end]:
        truth, guess = sign * rating_codes, sign * score_codes
        ordered = blocks.rising(truth)
        is_hit = truth >= blocks.per_item(ordered[ends - n_relevant])
        is_hit &= truth > blocks.per_item(ordered[ends - blocks.sizes])
        last_picked = blocks.per_item(blocks.rising(guess)[ends - n_picked])
        sure, level = guess > last_picked, guess == last_picked
        chance = (n_picked - blocks.sums(sure)) / blocks.sums(level)
        hits = blocks.sums(is_hit & sure) + chance * blocks.sums(is_hit & level)
        precisions.append(hits / n_picked)
    return blocks.group_means(np.mean(precisions, axis=0))


def normalised_gain(y: Preferences, scores: Floats, *, k: float | None = None) -> Floats:
    """NDCG, with equal scores sharing the discounts of their places."""
    blocks = RatedBlocks(y)
    sizes, ordered = blocks.sizes, blocks.rising(blocks.ratings)
    ends, lowest = np.cumsum(sizes), ordered[np.cumsum(sizes) - sizes]
    cutoff = sizes if k is None else cutoffs("k", k, sizes)
    discounts = 1 / np.log2(np.arange(sizes.max()) + 2)

    place = np.repeat(ends - 1, sizes) - np.arange(len(ordered))
    counted = discounts[place] * (place < np.repeat(cutoff, sizes))
    best = np.add.reduceat((ordered - np.repeat(lowest, sizes)) * counted, ends - sizes)

    above, equal = blocks.places(scores[blocks.rows])
    running = np.append(0, np.cumsum(discounts))
    first = np.minimum(above, blocks.per_item(cutoff))
    last = np.minimum(above + equal, blocks.per_item(cutoff))
    shared = (running[last] - running[first]) / equal
    return blocks.group_means(
        blocks.sums((blocks.ratings - blocks.per_item(lowest)) * shared) / best
    )


def lin(y: Preferences, predictions: Floats) -> Floats:
    """Lin's concordance correlation with the ratings, from moments divided by n."""
    codes, ratings = y.group_codes, y.ratings
    predictions = predictions + 0 * ratings
    shared = 2 * group_mean(
        codes, center_within(ratings, codes) * center_within(predictions, codes)
    )
    return ratio(shared, shared + group_mean(codes, (ratings - predictions) ** 2))


def root_mean_square(y: Preferences, predictions: Floats) -> Floats:
    """The root mean squared error against the ratings."""
    return np.sqrt(group_mean(y.group_codes, (y.ratings - predictions) ** 2))


def f1(y: Preferences, predictions: Floats, *, threshold: float) -> Floats:
    """The mean F1 of the classes above and not above `threshold`, over those that occur."""
    check_number("threshold", threshold)
    codes, unrated = y.group_codes, 0 * y.ratings
    truth, guess = y.ratings > threshold, predictions > threshold
    wrong = group_mean(codes, (truth != guess) + unrated)
    right = [2 * group_mean(codes, both + unrated) for both in (truth & guess, ~truth & ~guess)]
    by_class = np.array([ratio(hits, hits + wrong) for hits in right])
    return ratio(np.nansum(by_class, axis=0), np.isfinite(by_class).sum(axis=0))


def cutoffs(name: str, k: float, sizes: Ints) -> Ints:
    """Turn a number of items, or a share of them, into a number for each block."""
    if isinstance(k, int | np.integer):
        check_number(name, k, at_least=1)
        return np.minimum(sizes, k)
    check_number(f"{name}, as a share of the items,", k, above=0, at_most=1)
    return np.maximum(np.ceil(k * sizes - 1e-9), 1).astype(np.int64)
