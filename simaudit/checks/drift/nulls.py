"""The share of missing values in every column."""

from collections.abc import Iterator

from simaudit.checks.drift.signals import Comparison, Signal, share_signal


def nulls(tables: Comparison) -> Iterator[Signal]:
    reference, current = tables.reference, tables.current
    for name in tables.shared:
        before, after = reference.columns[name], current.columns[name]
        counts = reference.rows - before.present, reference.rows, current.rows - after.present, current.rows
        advice = "Check the source or join that fills it."
        if after.unreadable:
            advice = f"{after.unreadable:,} of them are cells that do not read as a {before.kind}."
        yield share_signal("nulls", "share", name, counts, len(tables.shared), "Missing", advice)
