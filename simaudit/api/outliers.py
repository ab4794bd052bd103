"""find_outliers."""

from dataclasses import replace
from typing import Unpack

from simaudit.api.gating import open_with_reference
from simaudit.api.job import CommonOptions, input_of, start_job
from simaudit.checks.outliers.choosing import scored_columns
from simaudit.checks.outliers.scoring import find_outlying_rows
from simaudit.columns.loading import load, read_table, require_rows
from simaudit.columns.pairing import named_like
from simaudit.errors import require
from simaudit.results import OutliersResult
from simaudit.sources.opening import Data
from simaudit.table import Kind


def find_outliers(
    data: Data,
    *,
    reference: Data | None = None,
    top: int | None = None,
    scores: bool = True,
    seed: int = 0,
    **keywords: Unpack[CommonOptions],
) -> OutliersResult:
    """The rows that resemble no others, or none of `reference` (a table or a baseline), worst first.

    `top` lists that many of the worst rows, flagged or not. With `scores=False` the result has no score for
    each row, which spares most of the work on a long table.
    """
    with start_job(keywords, seed) as job:
        require(top is None or top >= 1, "--top must be 1 or more.")
        known = None
        if reference is None:
            table = load(data, job.options)
            remarks = table.remarks
        else:
            known, source, _ = open_with_reference(
                reference, data, replace(job, settings=replace(job.settings, time=True))
            )
            table = named_like(list(known.columns), read_table(source, job.options, known.meanings()))
            require_rows(table.name, table.rows)
            remarks = known.remarks + table.remarks
        columns = scored_columns(table, known)
        require(
            columns.own,
            f"{table.name} has no number or category column to score. Check its header, or name some with --columns.",
        )
        found = find_outlying_rows(table, columns, seed, top, ranks_all=scores)
        described = input_of(table, columns.own)
        unshared = "free text" if known is None else "no values to compare with in the reference"
        skipped = {
            name: unshared if reason in (Kind.NUMBER, Kind.TEXT) else reason
            for name, reason in described.skipped.items()
        }
        return OutliersResult(
            input=replace(described, skipped=skipped),
            threshold=found.threshold,
            flagged=found.flagged,
            outliers=found.listed,
            scores=found.scores if scores else None,
            **job.fields_of(remarks + found.remarks),
        )
