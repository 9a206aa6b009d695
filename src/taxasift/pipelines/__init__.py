"""Kedro pipelines: thin nodes and their wiring."""
