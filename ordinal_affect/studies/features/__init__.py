"""From a study's recordings to one table of features."""
