"""The batches that monitor has seen, and the file that keeps them."""
