"""Item scores from comparisons or rankings."""
