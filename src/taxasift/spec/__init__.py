"""The schema of a study's YAML."""
