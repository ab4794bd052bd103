"""Delimited text: its dialect and its parsers."""
