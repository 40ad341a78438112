"""From a pipeline and a table to a column of scores."""
