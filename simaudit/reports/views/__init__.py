"""What each command's report holds, in reading order."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from simaudit import results as r
from simaudit.reports.blocks import NOTE, Block, Line
from simaudit.reports.views import audit, duplicates, gates, monitor, outliers, rules, similarity
from simaudit.reports.views.parts import MOST_ROWS
from simaudit.wording import counted, listing, shortened

_VIEWS: dict[str, Callable[[Any], Iterator[Block]]] = {
    "audit": audit.audit_view,
    "check": rules.check_view,
    "suggest": rules.suggest_view,
    "drift": gates.drift_view,
    "baseline": gates.baseline_view,
    "monitor": monitor.monitor_view,
    "accept": monitor.accept_view,
    "duplicates": duplicates.duplicates_view,
    "outliers": outliers.outliers_view,
    "dataset-sim": similarity.similarity_view,
    "pairwise": similarity.pairwise_view,
    "matrix": similarity.matrix_view,
    "compare": similarity.comparison_view,
    "metrics": similarity.metrics_view,
}
# These still check the nulls, formats and repeats of a column whose values they do not compare.
_GATES = ("drift", "monitor", "baseline")


def blocks_of(result: r.Result, verbose: bool = False) -> list[Block]:
    blocks = list(_VIEWS[result.command](result))
    if verbose and isinstance(result, r.AuditResult):
        blocks += audit.audit_details(result)
    blocks += [Line(f"Warning: {warning}", r.WARN) for warning in result.warnings[:MOST_ROWS]]
    inputs = [found for name in ("reference", "input", "other") if (found := getattr(result, name, None))]
    if inputs:
        blocks += _columns_used(result.input, verbose, result.command in _GATES)  # type: ignore[attr-defined]
    for described in inputs * verbose:
        settled = ", ".join(f"{key} {value}" for key, value in described.reading.items())
        blocks.append(Line(f"Read {described.name} as: {settled}.", NOTE))
    return blocks + [Line(note, NOTE) for note in result.notes[len(result.warnings) :]]


def _columns_used(described: r.Input, verbose: bool, is_gate: bool) -> Iterator[Line]:
    most = 2_000 if verbose else 12
    names = listing(map(shortened, described.columns), most)
    yield Line(f"Used {counted(len(described.columns), 'column')}{': ' if names else ''}{names}.", NOTE)
    by_reason = defaultdict(list)
    for name, reason in described.skipped.items():
        by_reason[reason.replace(" (", ", ").removesuffix(")")].append(shortened(name))
    if by_reason:
        reasons = "; ".join(f"{listing(names, most)} ({why})" for why, names in by_reason.items())
        yield Line(f"{'Values not compared' if is_gate else 'Set aside'}: {reasons}.", NOTE)
