"""`rating_reliability`: the whole analysis of a table of ratings."""
