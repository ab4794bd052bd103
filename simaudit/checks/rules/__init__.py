"""What the user says must be true of a table."""
