from pathlib import Path

import pandas as pd
from conftest import written

from simaudit.columns.loading import load
from simaudit.sources.options import ReadOptions

PLAIN = {"city": ["Köln", "Paris", "Oslo", "Rome"], "x": [1.5, -2, 1234.25, 4], "n": [1, 7, 3, 9]}


def read(content, **options):
    return load(content if isinstance(content, Path | pd.DataFrame) else written(content), ReadOptions(**options))


def cells(table):
    return {column.name: [column.value(row) for row in range(table.rows)] for column in table.columns}


def kinds(table):
    return [column.kind for column in table.columns]
