"""The reliability of answers that are sets of labels."""
