"""dataset_similarity."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from simaudit.api.job import CommonOptions, start_job
from simaudit.api.preparation import Preparation
from simaudit.columns.loading import check_names, is_large
from simaudit.errors import require, require_choice
from simaudit.remarks import Remarks, note, warning
from simaudit.results import (
    FAIL,
    Finding,
    Input,
    MethodValue,
    SimilarityResult,
)
from simaudit.similarity.estimators.bp import BpOptions
from simaudit.similarity.estimators.methods import METHODS, Methods, timed
from simaudit.similarity.estimators.network import Training
from simaudit.similarity.estimators.sample import sample
from simaudit.similarity.estimators.traverse import streamed_cos
from simaudit.similarity.measures.catalog import MEASURES, Metrics, resolve
from simaudit.similarity.numeric import Numeric
from simaudit.similarity.streaming import NumericStream
from simaudit.sources.opening import Data, open_source
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.table import Table
from simaudit.writers.files import Destination, check_destination
from simaudit.writers.tabular import TABLE_SUFFIXES, write_table


def dataset_similarity(
    data: Data,
    *,
    metric: Metrics = None,
    method: str = "auto",
    min: float | None = None,
    max: float | None = None,
    scores: Destination | bool | None = None,
    scheduler: str | None = None,
    scale: str = "minmax",
    missing: str = "median",
    text: bool = False,
    p: float = 3.0,
    seed: int = 0,
    tolerance: float = 0.001,
    bp_input: str = "similarity",
    train_share: float = 0.1,
    hidden: int = 10,
    learning_rate: float = 0.01,
    goal: float = 1e-4,
    epochs: int = 500,
    **keywords: Unpack[CommonOptions],
) -> SimilarityResult:
    """The mean, over all pairs of different rows, of each metric.

    `scores` is a file for each row's score, or True to make sure that the results carry them.
    """
    with start_job(keywords, seed) as job:
        options = job.options
        preparation = Preparation(resolve(metric, text=text), scale, missing, text, p)
        methods = Methods(
            seed, tolerance, BpOptions(bp_input, train_share, Training(hidden, learning_rate, goal, epochs))
        )
        require_choice("method", method, METHODS)
        _check_bounds(min, max, len(preparation.measures))
        require(not scores or method != "sample", "sample gives no row scores. Use --method traverse or bp.")
        require(
            not scheduler or method in ("auto", "traverse"), "--scheduler runs the exact method. Use --method traverse."
        )
        path = None if scores is None or isinstance(scores, bool) else check_destination(scores, TABLE_SUFFIXES, [data])
        source = open_source(data, options)
        if not scores and not scheduler and is_large(source) and _can_stream(preparation, method):
            values, described, remarks = _streamed(source, options, preparation, method, methods)
        else:
            with _cluster(scheduler) as runner:
                table = preparation.load(source, options)
                numeric, described, remarks = preparation.numeric(table)
                spaces = [preparation.space(numeric, measure) for measure in preparation.measures]
                runs = [methods.run(space, "traverse" if runner else method, bool(scores), runner) for space in spaces]
            values, remarks = [value for value, _ in runs], sum((said for _, said in runs), remarks)
            if path:
                _write_scores(path, table, numeric, values)
        findings, of_bounds = _out_of_bounds(values[0], min, max)
        return SimilarityResult(
            passed=not findings,
            findings=findings,
            checks=() if min is None and max is None else ("similarity",),
            input=described,
            results=tuple(values),
            **job.fields_of(remarks + of_bounds),
        )


def _cluster(address: str | None) -> Any:
    if not address:
        return nullcontext()
    from simaudit.similarity.engine.cluster import cluster_runner

    return cluster_runner(address)


def _check_bounds(lowest: float | None, highest: float | None, metrics: int) -> None:
    bounds = [bound for bound in (lowest, highest) if bound is not None]
    require(not bounds or metrics == 1, "--min and --max need exactly one --metric, as in --metric cot2.")
    require(
        not np.isnan(bounds).any() and bounds == sorted(bounds), "--min and --max must be numbers, --min the smaller."
    )


def _out_of_bounds(
    found: MethodValue, lowest: float | None, highest: float | None
) -> tuple[tuple[Finding, ...], Remarks]:
    findings, remarks = [], Remarks()
    for bound, sign, side in ((lowest, -1, "below the minimum"), (highest, 1, "above the maximum")):
        if bound is None:
            continue
        if sign * (found.value - bound) > 0:
            message = f"{found.metric} is {found.value:.6g}, {side} of {bound:g}."
            findings.append(
                Finding("similarity", FAIL, (), abs(found.value - bound), None, message, None, bound, found.value)
            )
        if found.interval and found.interval[0] < bound < found.interval[1]:
            remarks += warning(
                f"The bound {bound:g} lies inside the sampling interval. Lower --tolerance for a firm verdict."
            )
    return tuple(findings), remarks


def _write_scores(path: Path, table: Table, numeric: Numeric, values: list[MethodValue]) -> None:
    rows = numeric.row_numbers(np.arange(len(numeric)))
    labels = {} if table.labels is None else {"label": table.labels.cells.take(rows - 1)}
    columns: dict[str, Any] = {"row": rows, **labels, **{value.metric: value.scores for value in values}}
    write_table(path, [pa.table(columns)])


def _can_stream(preparation: Preparation, method: str) -> bool:
    """Ranks and z-scores, and the exact mean of most measures, need all the rows at once."""
    is_cos_alone = list(preparation.measures) == [MEASURES["cos"]]
    needs_table = any(measure.needs_table for measure in preparation.measures)
    suits = method in ("auto", "sample") or (method == "traverse" and is_cos_alone)
    return suits and not needs_table and preparation.scale in ("minmax", "none")


def _streamed(
    source: Source, options: ReadOptions, preparation: Preparation, method: str, methods: Methods
) -> tuple[list[MethodValue], Input, Remarks]:
    check_names(options, source.names)
    stream = NumericStream(source, options, preparation.missing, preparation.text, methods.seed)
    preparation.refuse_chosen_text(options, stream.texts)
    preparation.require_rows(source.name, stream.rows)
    drawn, runs = stream.sample(), []
    remarks = stream.remarks + preparation.column_notes(drawn)
    for measure in preparation.measures:
        preparation.space(stream.extremes(), measure)  # checks the domain on all rows' ranges
        if measure is MEASURES["cos"] and method != "sample":
            parts = (part.scaled(preparation.scale) for part in stream.parts())
            runs.append(timed(measure, "traverse", partial(streamed_cos, parts)))
            continue
        run = partial(sample, preparation.space(drawn, measure), methods.seed, methods.tolerance, stream.rows)
        runs.append(timed(measure, "sample", run))
        remarks += note(
            f"Streamed the file: ranges come from every row, and pairs from a sample of {len(drawn):,} rows."
        )
    described = Input(source.name, stream.rows, tuple(drawn.names), stream.skipped, source.reading, stream.location)
    return [value for value, _ in runs], described, sum((said for _, said in runs), remarks)
