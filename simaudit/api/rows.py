"""find_duplicates and find_outliers."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from simaudit.api.common import input_of, job, said
from simaudit.api.drift import PAIR_LABELS, kinds_of, named_like, names_in, reference_profile
from simaudit.checks.duplicates.groups import Duplicates, find_groups
from simaudit.checks.outliers import scoring as outliers
from simaudit.columns.loading import check_names, load, load_pair, mutable_remarks, open_pair, read_table, require_rows
from simaudit.errors import require
from simaudit.profiles.privacy import unmasked
from simaudit.profiles.profile import Profile, is_free_text
from simaudit.results import DuplicatesResult, OutliersResult
from simaudit.settings import Settings
from simaudit.sources.opening import Data, open_source
from simaudit.sources.source import Source
from simaudit.table import EXCLUDED, NUMBER, TEXT, Column, Remarks, Table
from simaudit.wording import counted, listing
from simaudit.writers.files import Destination, check_destination
from simaudit.writers.tabular import TABLE_SUFFIXES, write_table


def find_duplicates(
    data: Data,
    other: Data | None = None,
    *,
    threshold: float = 0.99,
    output: Destination | None = None,
    dedupe: Destination | None = None,
    **keywords: Any,
) -> DuplicatesResult:
    """The rows that repeat or nearly repeat; with `other`, its rows that leak from `data`.

    `output` is a file for the groups, and `dedupe` one for the table without its exact repeats.
    """
    with job(keywords) as options:
        require(dedupe is None or other is None, "--dedupe takes one table. Run it on each table alone.")
        groups_path = None if output is None else check_destination(output, TABLE_SUFFIXES, (data, other))
        clean_path = None if dedupe is None else check_destination(dedupe, TABLE_SUFFIXES, (data, output))
        if other is None:
            source = open_source(data, options)
            tables, remarks = [load(source, options)], mutable_remarks(source)
        else:
            tables = list(load_pair(data, other, options))
            remarks = tables[0].remarks + tables[1].remarks
        found = find_groups(tables, threshold, remarks)
        if found.too_dense:
            remarks.warn(f"Only exact repeats are listed: {found.too_dense}.")
        if groups_path:
            _write_groups(groups_path, found)
        if clean_path:
            _dedupe(source, found, clean_path)
        described = [
            input_of(table, [column for column in table.columns if column.kind != EXCLUDED]) for table in tables
        ]
        return DuplicatesResult(
            input=described[0],
            other=None if other is None else described[1],
            threshold=threshold,
            exact_repeats=found.exact_repeats,
            near_repeats=found.near_repeats,
            groups=found.groups(),
            **said(remarks),
        )


def _dedupe(source: Source, found: Duplicates, path: Path) -> None:
    from simaudit.checks.duplicates.dedupe import write_without_repeats

    (table,) = found.tables
    compared = [at for at, column in enumerate(table.columns) if column.kind != EXCLUDED]
    dropped = write_without_repeats(source, found.first_copy, compared, path)
    mutable_remarks(source).note(
        f"Wrote {counted(table.rows - dropped, 'row')} to {path}, without {counted(dropped, 'exact repeat')}."
    )
    if kept := found.exact_repeats - dropped:
        mutable_remarks(source).note(
            f"Kept {counted(kept, 'repeat')} whose equal values are spelled differently, like 007 and 7."
        )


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
        "similarity": found.similarity[rows],
        "exact": found.first_copy[rows] == leaders,
    }
    write_table(path, [pa.table(columns)])


def outlier_columns(
    table: Table, reference: Profile | None, remarks: Remarks
) -> tuple[list[Column], list[Column] | None]:
    """The columns to score, and the same of the reference's sample."""
    if reference is None:
        return [column for column in table.of_kind(NUMBER, TEXT) if not is_free_text(column)], None
    texts = {column.name: column for column in table.of_kind(TEXT)}
    reference = unmasked(reference, lambda name: texts[name].categories[1].to_pylist() if name in texts else [])
    known = [
        c
        for c in reference.sample.columns
        if reference.columns[c.name].kind == c.kind and not reference.columns[c.name].is_free_text
    ]
    shared = [
        column for column in known if column.name in table.by_name and table.by_name[column.name].kind == column.kind
    ]
    if absent := [column.name for column in known if column not in shared]:
        remarks.warn(
            f"Outliers were scored without these columns of the reference, which {table.name} lacks: {listing(absent)}."
        )
    return [table.by_name[column.name] for column in shared], shared


def find_outliers(
    data: Data, *, reference: Data | None = None, top: int | None = None, seed: int = 0, **keywords: Any
) -> OutliersResult:
    """The rows that resemble no others, or none of `reference` (a table or a baseline), worst first.

    `top` lists that many of the worst rows, flagged or not.
    """
    with job(keywords, seed) as options:
        require(top is None or top >= 1, "--top must be 1 or more.")
        known = None
        if reference is None:
            table = load(data, options)
            remarks = table.remarks
        else:
            first, second = open_pair(reference, data, options, PAIR_LABELS)
            check_names(options, names_in(first) + second.names)
            known = reference_profile(first, options, Settings(), seed)
            table = named_like(known, read_table(second, options, kinds_of(known)))
            require_rows(table.name, table.rows)
            remarks = known.remarks + table.remarks
        columns, known_columns = outlier_columns(table, known, remarks)
        require(
            columns,
            f"{table.name} has no number or category column to score. Check its header, or name some with --columns.",
        )
        found = outliers.find(table, columns, known_columns, seed, remarks, top)
        described = input_of(table, columns)
        unshared = "nearly all distinct" if known is None else "no values to compare with in the reference"
        skipped = {name: unshared if reason in (NUMBER, TEXT) else reason for name, reason in described.skipped.items()}
        return OutliersResult(
            input=replace(described, skipped=skipped),
            threshold=found.threshold,
            flagged=found.flagged,
            outliers=found.listed,
            scores=found.scores,
            **said(remarks),
        )
