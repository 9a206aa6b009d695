"""Regression and classification. What differs between them lives here."""
