"""A gate's result in Prometheus' text format, for the node exporter's textfile collector."""

import time
from collections import Counter
from pathlib import Path

from simaudit.reports.alarms import columns_of
from simaudit.results import FAIL, WARN, Gate
from simaudit.writers.escaping import printable

Series = dict[tuple[str, ...], float]


def _label(name: str, value: str) -> str:
    escaped = printable(value).replace("\\", "\\\\").replace('"', '\\"')
    return f'{name}="{escaped}"'


def render(result: Gate) -> str:
    lines: list[str] = []
    # The exporter serves only one of two series with equal labels, and two jobs may both read "data/today.csv".
    location = result.input.location or str(Path.cwd())
    job = {"command": result.command, "table": result.input.name, "location": location}

    def gauge(name: str, meaning: str, labels: tuple[str, ...], series: Series) -> None:
        if series:
            lines.extend((f"# HELP simaudit_{name} {meaning}", f"# TYPE simaudit_{name} gauge"))
        for values, number in series.items():
            pairs = map(_label, (*job, *labels), (*job.values(), *values))
            lines.append(f"simaudit_{name}{{{','.join(pairs)}}} {number}")

    counts = Counter((finding.check, finding.severity) for finding in result.findings)
    not_run = {entry.check for entry in result.not_run}
    effects: Series = {}
    for finding in result.findings:
        key = finding.check, finding.severity, columns_of(finding)
        effects[key] = max(effects.get(key, 0), finding.effect or 0)
    gauge("passed", "1 if the gate passed, else 0.", (), {(): int(result.passed)})
    gauge("last_run_timestamp_seconds", "When the gate last ran to its end.", (), {(): round(time.time())})
    gauge("rows", "Rows in the table.", (), {(): result.input.rows})
    gauge("input_warnings", "Warnings about reading the input.", (), {(): len(result.warnings)})
    by_check: Series = {(check, level): counts[check, level] for check in result.checks for level in (FAIL, WARN)}
    gauge("findings", "Findings of each check.", ("check", "severity"), by_check)
    gauge(
        "check_ran", "0 if the check could not run.", ("check",), {(c,): int(c not in not_run) for c in result.checks}
    )
    gauge("effect", "The size of each finding.", ("check", "severity", "columns"), effects)
    gauge(
        "similarity",
        "The table's mean value of each metric.",
        ("metric",),
        {(v.metric,): v.value for v in getattr(result, "results", ())},
    )
    return "\n".join(lines) + "\n"
