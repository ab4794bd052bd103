"""Tests, ranks and sampling."""
