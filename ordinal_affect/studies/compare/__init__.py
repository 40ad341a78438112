"""Ordinal against rating-based learning, on a table."""
