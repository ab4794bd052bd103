"""How single cells are spelled, parsed and hashed."""
