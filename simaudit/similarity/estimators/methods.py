"""Chooses a method, runs it with the user's options, and times it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from simaudit.errors import require
from simaudit.remarks import Remarks, note
from simaudit.results import (
    MethodValue,
)
from simaudit.similarity.engine.reductions import Runner
from simaudit.similarity.engine.tiles import Space, timing_compilation
from simaudit.similarity.estimators.bp import FEWEST_TRAINING_ROWS, BpOptions, bp
from simaudit.similarity.estimators.estimate import Estimate
from simaudit.similarity.estimators.sample import sample
from simaudit.similarity.estimators.traverse import AFFORDABLE_WORK, exact_work, pair_work, pairs_of, traverse
from simaudit.similarity.measures.catalog import Measure

METHODS = ("auto", "traverse", "bp", "sample")


@dataclass(frozen=True)
class Methods:
    seed: int = 0
    tolerance: float = 0.001
    network: BpOptions = field(default_factory=BpOptions)
    affordable: float = AFFORDABLE_WORK

    def __post_init__(self) -> None:
        require(self.tolerance > 0, "--tolerance must be above 0.")

    def affordable_training_rows(self, space: Space) -> int:
        return max(FEWEST_TRAINING_ROWS, int(self.affordable / (len(space) * pair_work(space))))

    def run(
        self, space: Space, method: str, wants_scores: bool = False, runner: Runner | None = None
    ) -> tuple[MethodValue, Remarks]:
        most_rows = None
        if method == "auto":
            method = "traverse" if exact_work(space) <= self.affordable else "bp" if wants_scores else "sample"
            most_rows = self.affordable_training_rows(space) if method == "bp" else None
        return self.run_named(space, method, runner, most_rows)

    def run_named(
        self, space: Space, method: str, runner: Runner | None = None, most_rows: int | None = None
    ) -> tuple[MethodValue, Remarks]:
        training_rows, remarks = self.network.training_rows(len(space)), Remarks()
        if most_rows is not None and most_rows < training_rows:
            remarks = note(f"{space.measure.name}: to bound its time, bp trained on {most_rows:,} rows.")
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
        compiling: list[float] = []
        with timing_compilation(space, pairs, compiling.append):
            value, of_estimate = timed(space.measure, method, estimate)
        return replace(value, seconds=value.seconds - sum(compiling)), remarks + of_estimate


def timed(measure: Measure, method: str, run: Callable[[], Estimate]) -> tuple[MethodValue, Remarks]:
    started = time.perf_counter()
    estimate = run()
    seconds = time.perf_counter() - started
    value = MethodValue(
        measure.name, method, estimate.value, seconds, estimate.interval, measure.direction, estimate.scores
    )
    return value, note(estimate.note) if estimate.note else Remarks()
