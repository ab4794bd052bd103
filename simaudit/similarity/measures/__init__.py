"""The proximity measures: one record each in `catalog`, with their formulas beside it."""
