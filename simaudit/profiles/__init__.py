"""What the gates know of a table, and what is stored of it."""
