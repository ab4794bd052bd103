"""Drafts rules that a table keeps, and that the next one is likely to keep too."""
