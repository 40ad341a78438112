"""The numerics of random effects, on arrays: no tables, labels or messages."""
