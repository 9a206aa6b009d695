"""Hashing, and storing results so that loading them runs no code."""
