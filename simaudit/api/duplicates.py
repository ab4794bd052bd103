"""find_duplicates."""

from pathlib import Path
from typing import Unpack

import numpy as np
import pyarrow as pa

from simaudit.api.job import CommonOptions, input_of, start_job
from simaudit.checks.duplicates.groups import Duplicates, find_groups
from simaudit.columns.loading import load
from simaudit.columns.pairing import load_pair
from simaudit.errors import require
from simaudit.remarks import Remarks, note, warning
from simaudit.results import DuplicatesResult
from simaudit.sources.opening import Data, open_source
from simaudit.sources.source import Source
from simaudit.table import Kind
from simaudit.wording import counted
from simaudit.writers.files import Destination, check_destination
from simaudit.writers.tabular import TABLE_SUFFIXES, write_table


def find_duplicates(
    data: Data,
    other: Data | None = None,
    *,
    threshold: float = 0.99,
    fuzzy: bool = False,
    output: Destination | None = None,
    dedupe: Destination | None = None,
    **keywords: Unpack[CommonOptions],
) -> DuplicatesResult:
    """The rows that repeat or nearly repeat; with `other`, its rows that leak from `data`.

    `fuzzy` finds the rows that are the same person, company or product in spite of typos, gaps and other formats.
    `output` is a file for the groups, and `dedupe` one for the table without its exact repeats.
    """
    with start_job(keywords) as job:
        options = job.options
        require(dedupe is None or other is None, "--dedupe takes one table. Run it on each table alone.")
        groups_path = None if output is None else check_destination(output, TABLE_SUFFIXES, (data, other))
        clean_path = None if dedupe is None else check_destination(dedupe, TABLE_SUFFIXES, (data, output))
        if other is None:
            source = open_source(data, options)
            tables = [load(source, options)]
        else:
            tables = list(load_pair(data, other, options))
        if fuzzy:
            from simaudit.checks.duplicates.fuzzy.search import find_fuzzy_groups

            found = find_fuzzy_groups(tables, threshold, are_columns_chosen=bool(options.columns))
        else:
            found = find_groups(tables, threshold)
        remarks = sum((table.remarks for table in tables), Remarks()) + found.remarks
        if found.too_dense:
            remarks += warning(f"Only exact repeats are listed: {found.too_dense}.")
        if groups_path:
            _write_groups(groups_path, found)
        if clean_path:
            remarks += _dedupe(source, found, clean_path)
        described = [
            input_of(table, [column for column in table.columns if column.kind is not Kind.EXCLUDED])
            for table in tables
        ]
        return DuplicatesResult(
            input=described[0],
            other=None if other is None else described[1],
            threshold=threshold,
            fuzzy=fuzzy,
            exact_repeats=found.exact_repeats,
            near_repeats=found.near_repeats,
            groups=found.groups(),
            **job.fields_of(remarks),
        )


def _dedupe(source: Source, found: Duplicates, path: Path) -> Remarks:
    from simaudit.checks.duplicates.dedupe import write_without_repeats

    (table,) = found.tables
    compared = [at for at, column in enumerate(table.columns) if column.kind is not Kind.EXCLUDED]
    dropped = write_without_repeats(source, found.first_copy, compared, path)
    remarks = note(
        f"Wrote {counted(table.rows - dropped, 'row')} to {path}, without {counted(dropped, 'exact repeat')}."
    )
    if kept := found.exact_repeats - dropped:
        remarks += note(
            f"Kept {counted(kept, 'repeat')} whose equal values are spelled differently, like 1.50 and 1.5."
        )
    return remarks


def _write_groups(path: Path, found: Duplicates) -> None:
    table, is_leak = found.tables[-1], len(found.tables) > 1
    rows = found.members if is_leak else np.union1d(found.members, found.leader[found.members])
    rows = rows[np.argsort(found.leader[rows], kind="stable")]
    leaders, own = found.leader[rows], rows - (len(found.leader) - table.rows)
    columns = {
        "group": np.cumsum(np.diff(leaders, prepend=-1) != 0),
        "row": own + 1,
        **({} if table.labels is None else {"label": table.labels.cells.take(own)}),
        "source_row" if is_leak else "first_row": leaders + 1,
        "similarity": pa.array(found.similarity[rows], from_pandas=True),
        "exact": found.first_copy[rows] == leaders,
    }
    if found.probability is not None:
        columns["probability"] = pa.array(found.probability[rows], from_pandas=True)
    if table.origins.files:
        origins = [origin for row in own.tolist() if (origin := table.origins.of(row + 1))]
        columns |= {"file": [origin.file for origin in origins], "file_row": [origin.row for origin in origins]}
    write_table(path, [pa.table(columns)])
