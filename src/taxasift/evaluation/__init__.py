"""Scores and statistics, one to a file."""
