"""Parquet files and folders."""

from simaudit.sources.parquet.folder import UnlikeFiles
from simaudit.sources.parquet.source import BASELINE_KEY, ParquetSource

__all__ = ["BASELINE_KEY", "ParquetSource", "UnlikeFiles"]
