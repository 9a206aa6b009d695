"""Leak-free benchmarks of transform x selector x model for microbiome count tables."""

__version__ = "0.1.0"
