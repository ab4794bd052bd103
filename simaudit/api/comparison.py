"""compare_methods."""

from dataclasses import replace
from typing import Any

from simaudit.api.common import Preparation, heat_map_of, job, said
from simaudit.results import (
    ComparedValue,
    ComparisonResult,
    DriftResult,
)
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.estimators.bp import BpOptions
from simaudit.similarity.estimators.methods import Methods
from simaudit.similarity.estimators.network import Training
from simaudit.similarity.estimators.traverse import exact_work
from simaudit.similarity.measures.catalog import Metrics, resolve
from simaudit.sources.opening import Data
from simaudit.table import Remarks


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
