"""Drift, duplicates, outliers and the checks of a single table."""
