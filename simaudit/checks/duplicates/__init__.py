"""Rows that repeat or nearly repeat."""
