"""dataset_similarity and compare_methods."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from simaudit.api.common import Preparation, heat_map_of, job, said
from simaudit.engine.reductions import Runner
from simaudit.engine.tiles import Space, warm_up
from simaudit.errors import require, require_choice
from simaudit.estimators.bp import FEWEST_TRAINING_ROWS, BpOptions, bp
from simaudit.estimators.estimate import Estimate
from simaudit.estimators.network import Training
from simaudit.estimators.sample import sample
from simaudit.estimators.traverse import AFFORDABLE_WORK, exact_work, pair_work, pairs_of, streamed_cos, traverse
from simaudit.measures.catalog import MEASURES, Measure, Metrics, resolve
from simaudit.results import (
    FAIL,
    ComparedValue,
    ComparisonResult,
    DriftResult,
    Finding,
    Input,
    MethodValue,
    SimilarityResult,
)
from simaudit.tables.loading import check_names, is_large
from simaudit.tables.numeric import Numeric
from simaudit.tables.opening import Data, open_source
from simaudit.tables.options import ReadOptions
from simaudit.tables.source import Source
from simaudit.tables.streaming import NumericStream
from simaudit.tables.table import TEXT, Remarks, Table
from simaudit.writers.files import Destination, check_destination
from simaudit.writers.tabular import TABLE_SUFFIXES, write_table

METHODS = ("auto", "traverse", "bp", "sample")


@dataclass(frozen=True)
class Methods:
    """Runs a method with the user's options, and times it."""

    seed: int = 0
    tolerance: float = 0.001
    network: BpOptions = field(default_factory=BpOptions)
    affordable: float = AFFORDABLE_WORK

    def __post_init__(self) -> None:
        require(self.tolerance > 0, "--tolerance must be above 0.")

    def affordable_training_rows(self, space: Space) -> int:
        return max(FEWEST_TRAINING_ROWS, int(self.affordable / (len(space) * pair_work(space))))

    def run(
        self, space: Space, method: str, remarks: Remarks, wants_scores: bool = False, runner: Runner | None = None
    ) -> MethodValue:
        most_rows = None
        if method == "auto":
            method = "traverse" if exact_work(space) <= self.affordable else "bp" if wants_scores else "sample"
            most_rows = self.affordable_training_rows(space) if method == "bp" else None
        return self.run_named(space, method, remarks, runner, most_rows)

    def run_named(
        self, space: Space, method: str, remarks: Remarks, runner: Runner | None = None, most_rows: int | None = None
    ) -> MethodValue:
        training_rows = self.network.training_rows(len(space))
        if most_rows is not None and most_rows < training_rows:
            remarks.note(f"{space.measure.name}: to bound its time, bp trained on {most_rows:,} rows.")
            training_rows = most_rows
        runs: dict[str, tuple[float, Callable[[], Estimate]]] = {
            "traverse": (
                0 if space.measure.closed_sums or runner else pairs_of(space),
                lambda: traverse(space, runner),
            ),
            "bp": (len(space) * training_rows, lambda: bp(space, self.seed, self.network, training_rows)),
            "sample": (0, lambda: sample(space, self.seed, self.tolerance)),
        }
        pairs, estimate = runs[method]
        warm_up(space, pairs)
        return timed(space.measure, method, estimate, remarks)


def timed(measure: Measure, method: str, run: Callable[[], Estimate], remarks: Remarks) -> MethodValue:
    started = time.perf_counter()
    estimate = run()
    seconds = time.perf_counter() - started
    if estimate.note:
        remarks.note(estimate.note)
    return MethodValue(
        measure.name, method, estimate.value, seconds, estimate.interval, measure.direction, estimate.scores
    )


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
    **keywords: Any,
) -> SimilarityResult:
    """The mean, over all pairs of different rows, of each metric.

    `scores` is a file for each row's score, or True to make sure that the results carry them.
    """
    with job(keywords, seed) as options:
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
        remarks = source.remarks
        if not scores and not scheduler and is_large(source) and _can_stream(preparation, method):
            values, described = _streamed(source, options, preparation, method, methods)
        else:
            with _cluster(scheduler) as runner:
                table = preparation.load(source, options)
                numeric, described = preparation.numeric(table)
                spaces = [preparation.space(numeric, measure) for measure in preparation.measures]
                values = [
                    methods.run(s, "traverse" if runner else method, remarks, bool(scores), runner) for s in spaces
                ]
            if path:
                _write_scores(path, table, numeric, values)
        findings = _out_of_bounds(values[0], min, max, remarks)
        return SimilarityResult(
            passed=not findings,
            findings=findings,
            checks=() if min is None and max is None else ("similarity",),
            input=described,
            results=tuple(values),
            **said(remarks),
        )


def _cluster(address: str | None) -> Any:
    if not address:
        return nullcontext()
    from simaudit.engine.cluster import cluster_runner

    return cluster_runner(address)


def _check_bounds(lowest: float | None, highest: float | None, metrics: int) -> None:
    bounds = [bound for bound in (lowest, highest) if bound is not None]
    require(not bounds or metrics == 1, "--min and --max need exactly one --metric, as in --metric cot2.")
    require(
        not np.isnan(bounds).any() and bounds == sorted(bounds), "--min and --max must be numbers, --min the smaller."
    )


def _out_of_bounds(
    found: MethodValue, lowest: float | None, highest: float | None, remarks: Remarks
) -> tuple[Finding, ...]:
    findings = []
    for bound, sign, side in ((lowest, -1, "below the minimum"), (highest, 1, "above the maximum")):
        if bound is None:
            continue
        if sign * (found.value - bound) > 0:
            message = f"{found.metric} is {found.value:.6g}, {side} of {bound:g}."
            findings.append(Finding("similarity", FAIL, (), abs(found.value - bound), None, message))
        if found.interval and found.interval[0] < bound < found.interval[1]:
            remarks.warn(
                f"The bound {bound:g} lies inside the sampling interval. Lower --tolerance for a firm verdict."
            )
    return tuple(findings)


def _write_scores(path: Path, table: Table, numeric: Numeric, values: list[MethodValue]) -> None:
    rows = numeric.row_numbers(np.arange(len(numeric)))
    labels = {} if table.labels is None else {"label": table.labels.cells.take(rows - 1)}
    write_table(path, [pa.table({"row": rows, **labels, **{value.metric: value.scores for value in values}})])


def _can_stream(preparation: Preparation, method: str) -> bool:
    """Ranks and z-scores, and the exact mean of most measures, need all the rows at once."""
    is_cos_alone = list(preparation.measures) == [MEASURES["cos"]]
    needs_table = any(measure.needs_table for measure in preparation.measures)
    suits = method in ("auto", "sample") or (method == "traverse" and is_cos_alone)
    return suits and not needs_table and preparation.scale in ("minmax", "none")


def _streamed(
    source: Source, options: ReadOptions, preparation: Preparation, method: str, methods: Methods
) -> tuple[list[MethodValue], Input]:
    check_names(options, source.names)
    stream = NumericStream(source, options, preparation.missing, preparation.text, methods.seed)
    preparation.refuse_chosen_text(options, [name for name, kind in stream.kinds.items() if kind == TEXT])
    preparation.require_rows(source.name, stream.rows)
    drawn, remarks, values = stream.sample(), source.remarks, []
    preparation.note_cautions(drawn, remarks)
    for measure in preparation.measures:
        preparation.space(stream.extremes(), measure)  # checks the domain on all rows' ranges
        if measure is MEASURES["cos"] and method != "sample":
            parts = (part.scaled(preparation.scale) for part in stream.parts())
            values.append(timed(measure, "traverse", partial(streamed_cos, parts), remarks))
            continue
        run = partial(sample, preparation.space(drawn, measure), methods.seed, methods.tolerance, stream.rows)
        values.append(timed(measure, "sample", run, remarks))
        remarks.note(f"Streamed the file: ranges come from every row, and pairs from a sample of {len(drawn):,} rows.")
    return values, Input(source.name, stream.rows, tuple(drawn.names), stream.skipped, source.reading)


def compare_methods(
    data: Data,
    other: Data | None = None,
    *,
    metric: Metrics = None,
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
    **keywords: Any,
) -> ComparisonResult | DriftResult:
    """Every method's value, error and time for each metric. Given two tables, this is `detect_drift`."""
    if other is not None:
        from simaudit.api.drift import detect_drift

        return detect_drift(data, other, seed=seed, **keywords)
    with job(keywords, seed) as options:
        preparation = Preparation(resolve(metric, text=text), scale, missing, text, p)
        methods = Methods(
            seed, tolerance, BpOptions(bp_input, train_share, Training(hidden, learning_rate, goal, epochs))
        )
        table = preparation.load(data, options)
        numeric, described = preparation.numeric(table)
        spaces = [preparation.space(numeric, measure) for measure in preparation.measures]
        results = tuple(value for space in spaces for value in _compared(space, methods, table.remarks))
        return ComparisonResult(
            input=described, results=results, heat_map=heat_map_of(numeric, spaces[-1]), **said(table.remarks)
        )


def _compared(space: Space, methods: Methods, remarks: Remarks) -> list[ComparedValue]:
    values = [methods.run_named(space, "bp", remarks, most_rows=methods.affordable_training_rows(space))]
    values.append(methods.run_named(space, "sample", remarks))
    exact = None
    if exact_work(space) <= 3 * methods.affordable:
        truth = exact = methods.run_named(space, "traverse", remarks)
        values.insert(0, exact)
    else:
        tight = replace(methods, seed=methods.seed + 1, tolerance=methods.tolerance / 10)
        truth = tight.run_named(space, "sample", Remarks())
        low, high = truth.interval or (0, 0)
        remarks.note(
            f"{space.measure.name}: the exact method would take too long, so errors are measured against a tight "
            f"sample ({truth.value:.6g} ± {(high - low) / 2:.1g})."
        )
    return [
        ComparedValue(
            **vars(found),
            error_pct=100 * abs(found.value / truth.value - 1) if abs(truth.value) > 1e-12 else None,
            speed_up=exact.seconds / found.seconds if exact else None,
        )
        for found in values
    ]
