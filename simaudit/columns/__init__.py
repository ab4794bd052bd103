"""From raw cells to each column's values, spelling, type and role."""
