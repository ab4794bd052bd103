"""Rows that resemble no others."""
