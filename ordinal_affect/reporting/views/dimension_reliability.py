"""One dimension of a result of `rating_reliability`, on its own."""

from ordinal_affect.reliability.ratings.result import DimensionReliability, RatingReliability
from ordinal_affect.reporting.blocks import Section
from ordinal_affect.reporting.views import sections_of


def sections(result: DimensionReliability) -> list[Section]:
    """Show it as a study of one dimension."""
    return sections_of(RatingReliability({result.name: result}, result.alpha.confidence_level))
