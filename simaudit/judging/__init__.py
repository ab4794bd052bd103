"""Measurements against an expectation: a reference, a history or a limit. Then the causes of what deviates."""
