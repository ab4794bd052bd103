"""Rows that are the same person, company or product, in spite of typos, gaps and other formats."""
