"""A mixed model of a table."""
