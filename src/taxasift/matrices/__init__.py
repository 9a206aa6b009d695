"""Sparse and dense arithmetic that knows nothing of a study."""
