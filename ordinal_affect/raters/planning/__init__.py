"""The size of the next study, from a pilot or from stated variances."""
