"""The reliability of ratings, traces or comparisons."""
