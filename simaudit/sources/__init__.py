"""One module for each format, all giving batches of raw cells."""
