"""Tiles, the compiled kernel and the reductions over them."""
