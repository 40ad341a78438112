"""The checks that a column gets for its role, whichever way the data came in."""
