"""The reliability of paired comparisons."""
