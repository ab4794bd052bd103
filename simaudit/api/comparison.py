"""compare_methods."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

from simaudit.api.job import CommonOptions, start_job
from simaudit.api.preparation import Preparation, heat_map_of
from simaudit.errors import require
from simaudit.remarks import Remarks, note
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
from simaudit.wording import listing

_OF_DRIFT = {"alpha", "floor", "time", "by"}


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
    alpha: float | None = None,
    floor: Mapping[str, float] | None = None,
    time: str | bool | None = None,
    by: str | Sequence[str] | None = None,
    **keywords: Unpack[CommonOptions],
) -> ComparisonResult | DriftResult:
    """Every method's value, error and time for each metric. Given two tables, this is `detect_drift`.

    `alpha`, `floor`, `time` and `by` go with two tables, and the options of the methods with one.
    """
    arguments = locals()
    given = {name for name, default in (compare_methods.__kwdefaults__ or {}).items() if arguments[name] != default}
    if other is not None:
        from simaudit.api.drift import detect_drift

        _refuse(given - {*_OF_DRIFT, "seed"}, "one table. With two, compare runs drift")
        return detect_drift(data, other, alpha=alpha, floor=floor, time=time, by=by, seed=seed, **keywords)
    _refuse(given & _OF_DRIFT, "two tables, on which compare runs drift")
    with start_job(keywords, seed) as job:
        preparation = Preparation(resolve(metric, text=text), scale, missing, text, p)
        methods = Methods(
            seed, tolerance, BpOptions(bp_input, train_share, Training(hidden, learning_rate, goal, epochs))
        )
        numeric, described, remarks = preparation.numeric(preparation.load(data, job.options))
        spaces = [preparation.space(numeric, measure) for measure in preparation.measures]
        runs = [_compared(space, methods) for space in spaces]
        return ComparisonResult(
            input=described,
            results=tuple(value for values, _ in runs for value in values),
            heat_map=heat_map_of(numeric, spaces[-1]),
            **job.fields_of(sum((said for _, said in runs), remarks)),
        )


def _refuse(options: set[str], partner: str) -> None:
    flags = listing(sorted("--" + name.replace("_", "-") for name in options), 12)
    require(not options, f"{flags} {'goes' if len(options) == 1 else 'go'} with {partner}.")


def _compared(space: Space, methods: Methods) -> tuple[list[ComparedValue], Remarks]:
    runs = [methods.run_named(space, "bp", most_rows=methods.affordable_training_rows(space))]
    runs.append(methods.run_named(space, "sample"))
    exact, remarks = None, Remarks()
    if exact_work(space) <= 3 * methods.affordable:  # the exact value is the point here, so it may take longer
        runs.insert(0, methods.run_named(space, "traverse"))
        truth = exact = runs[0][0]
    else:
        truth, _ = replace(methods, seed=methods.seed + 1, tolerance=methods.tolerance / 10).run_named(space, "sample")
        low, high = truth.interval or (0, 0)
        remarks = note(
            f"{space.measure.name}: the exact method would take too long, so errors are measured against a tight "
            f"sample ({truth.value:.6g} ± {(high - low) / 2:.1g})."
        )
    values = [
        ComparedValue(
            **vars(found),
            error_pct=100 * abs(found.value / truth.value - 1) if abs(truth.value) > 1e-12 else None,
            speed_up=exact.seconds / found.seconds if exact else None,
        )
        for found, _ in runs
    ]
    return values, sum((said for _, said in runs), Remarks()) + remarks
