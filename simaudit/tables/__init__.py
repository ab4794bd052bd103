"""From a file or DataFrame to typed columns, and from those to scaled arrays."""
