"""Wrong cells, found with no rules or labels. A false flag costs more than a miss."""
