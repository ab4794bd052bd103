"""The commands. Each hands its options to the Python function of the same job."""

from simaudit.cli.app import app
from simaudit.cli.commands import audit, duplicates, gates, outliers, rules, similarity

__all__ = ["app", "audit", "duplicates", "gates", "outliers", "rules", "similarity"]
