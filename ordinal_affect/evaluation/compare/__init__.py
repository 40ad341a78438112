"""`compare`: ordinal against rating-based learning."""
