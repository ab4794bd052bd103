"""Data files that commands write on request."""
