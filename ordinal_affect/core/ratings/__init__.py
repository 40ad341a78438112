"""The one check of a table of ratings: long, wide, or counts of votes."""

from ordinal_affect.core.ratings.check import check_ratings
from ordinal_affect.core.ratings.container import Ratings
from ordinal_affect.core.ratings.long import refuse_repeats
from ordinal_affect.core.roles.labels import Columns

__all__ = ["Columns", "Ratings", "check_ratings", "refuse_repeats"]
