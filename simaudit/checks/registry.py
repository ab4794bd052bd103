"""Every check. A new one is a module, and a line here."""

from functools import partial

from simaudit.checks.audit import cells, columns, keys, redundancy, rows
from simaudit.checks.cells.wrong import CELL_CHECKS
from simaudit.checks.gates import (
    distribution,
    formats,
    joint,
    nulls,
    ranges,
    relationship,
    repeats,
    schema,
    segments,
    size,
    times,
)
from simaudit.checks.rules.rule import RULE
from simaudit.judging.check import Check, Command
from simaudit.judging.measurement import RARE
from simaudit.settings import Settings

_DRIFT, _MONITOR, _AUDIT = (Command.DRIFT,), (Command.MONITOR,), (Command.AUDIT,)
_GATES = (*_DRIFT, *_MONITOR)

# The shares of alpha add up to 1. `joint` comes last, as it leaves out what the others found.
CHECKS = (
    Check("schema", _GATES, schema.measure, is_structural=True, needs_every_row=True),
    Check("rows", _DRIFT, size.measure_rows, is_structural=True, needs_every_row=True),
    Check("volume", _MONITOR, size.measure_volume, floors={"volume": 0.1}, alpha_share=0.01, is_structural=True),
    Check("freshness", _MONITOR, size.measure_freshness, alpha_share=0.01),
    Check("nulls", _GATES, nulls.measure, floors={"nulls": 0.02, RARE: 0.002}, alpha_share=0.05, is_per_column=True),
    Check(
        "distribution",
        _GATES,
        distribution.measure,
        floors={"distribution": 0.05},
        alpha_share=0.48,
        is_per_column=True,
    ),
    Check(
        "range",
        _GATES,
        ranges.measure,
        floors={"range": 0.005, "categories": 0.01},
        alpha_share=0.08,
        is_per_column=True,
    ),
    Check(
        "format",
        _GATES,
        formats.measure,
        floors={"format": 0.01},
        alpha_share=0.03,
        is_per_column=True,
        needs_every_row=True,
    ),
    Check(
        "time",
        _GATES,
        times.measure,
        floors={"time": 0.005},
        alpha_share=0.02,
        is_per_column=True,
        needs_every_row=True,
    ),
    Check("segment", _GATES, segments.measure, floors={"segment": 0.15}, alpha_share=0.04, is_per_column=True),
    Check(
        "relationship",
        _GATES,
        relationship.measure,
        floors={"relationship": 0.15},
        alpha_share=0.04,
        is_per_column=True,
    ),
    Check("duplicates", _GATES, repeats.measure, floors={"duplicates": 0.02}, alpha_share=0.04, needs_every_row=True),
    Check("joint", _GATES, joint.measure, floors={"joint": 0.0003}, alpha_share=joint.ALPHA_SHARE),
    Check(RULE, (Command.CHECK, *_AUDIT, *_MONITOR)),  # a `Rulebook` runs it, on the cells as written
    *(
        Check(name, _AUDIT, inspect=partial(cells.wrong_cells, name), takes_limit=True, is_per_column=True)
        for name in CELL_CHECKS
    ),
    Check("empty", _AUDIT, inspect=columns.empty),
    Check("constant", _AUDIT, inspect=columns.constant),
    Check("mixed", _AUDIT, inspect=columns.mixed),
    Check("missing", _AUDIT, inspect=columns.missing, takes_limit=True, is_per_column=True),
    Check("redundant", _AUDIT, inspect=redundancy.redundant),
    Check("keys", _AUDIT, inspect=keys.repeated_keys),
    Check("repeats", _AUDIT, inspect=rows.exact_repeats, takes_limit=True),
    Check("near-repeats", _AUDIT, inspect=rows.near_repeats, takes_limit=True),
    Check("outliers", _AUDIT, inspect=rows.outliers, takes_limit=True),
)
FLOORS = {name: floor for check in CHECKS for name, floor in check.floors.items()}


def checks_of(command: Command) -> list[Check]:
    return [check for check in CHECKS if command in check.commands]


def names_switched_on(command: Command, settings: Settings) -> tuple[str, ...]:
    names = (check.name for check in checks_of(command) if check.name != RULE or settings.rules)
    return tuple(filter(settings.is_on, names))


def check_settings(settings: Settings) -> None:
    limits = [check.name for check in CHECKS if check.takes_limit]
    of_columns = [key for check in CHECKS if check.is_per_column for key in (check.floors or [check.name])]
    settings.check_keys([check.name for check in CHECKS], FLOORS, limits, of_columns)
