"""Whether a table is one in which alike rows are the same thing."""

import numpy as np

from simaudit.cells.hashing import hash_rows
from simaudit.checks.duplicates.fuzzy.records import Content, Records
from simaudit.errors import require
from simaudit.runtime import require_memory
from simaudit.wording import listing

MOST_COLUMNS = 100  # the model has a term for every two of them
_MOST_TWINS = 0.3  # if a typical row is this likely to equal another by chance, nearly equal means nothing
_BYTES_PER_ROW, _BYTES_PER_CELL = 700, 100  # measured on lists of people
_ENOUGH_NAMES = 100  # categories, such as occupations or countries, seldom have more values
# Rows with the very same text, on average. Beside times and amounts, even a few are sales of one thing, not copies.
_MOST_ROWS, _MOST_ROWS_IF_SALES = 10, 1.5


def why_no_list(records: Records) -> str:
    """Empty if the table looks like a list of things: its text has many values, and tells most rows apart."""
    texts = [field for field in records.fields if field.content.is_text]
    varieties = [np.count_nonzero(records.counts(field)) for field in texts]
    if max(varieties, default=0) < max(1, min(len(records.distinct) / 4, _ENOUGH_NAMES)):
        return "no column holds names or addresses"
    hashes = hash_rows(((str(at), field.cells) for at, field in enumerate(texts)), len(records))
    may_be_sales = records.has_moments and any(field.content is Content.AMOUNT for field in records.fields)
    if len(np.unique(hashes)) * (_MOST_ROWS_IF_SALES if may_be_sales else _MOST_ROWS) < len(records.distinct):
        return f"its text ({listing(field.name for field in texts)}) is the same in row after row"
    return ""


def require_searchable(records: Records) -> None:
    require(
        len(records.fields) <= MOST_COLUMNS,
        f"--fuzzy compares at most {MOST_COLUMNS} columns, and this table has {len(records.fields):,}. "
        "Name those that identify a row with --columns.",
    )
    require_memory(
        len(records) * (_BYTES_PER_ROW + _BYTES_PER_CELL * len(records.fields)),
        "--fuzzy",
        "Name fewer columns with --columns, or search one region at a time.",
    )
    others = len(records.distinct) - 1
    twins = np.full(others + 1, float(others))  # that each record would have, if the columns were shuffled
    for field in records.fields:
        cells = field.cells[records.distinct]
        twins *= np.where(cells < 0, 1, (records.counts(field)[cells] - 1) / max(others, 1))
    require(
        np.median(twins) < _MOST_TWINS,
        "The table is too dense for --fuzzy: its columns vary so little that many rows have a twin by chance. "
        "Add a column that tells rows apart, such as an address or a birth date, or search one region at a time.",
    )
