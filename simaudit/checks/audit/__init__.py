"""The checks of one table on its own."""
