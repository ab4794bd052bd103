"""detect_drift and save_baseline."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from simaudit.api.common import job, said
from simaudit.checks.drift.gate import DriftGate
from simaudit.checks.drift.joint import likeness
from simaudit.checks.drift.signals import Comparison
from simaudit.checks.drift.structure import shared_columns
from simaudit.checks.drift.windows import check_time_column
from simaudit.columns.loading import check_names, left_out, mutable_remarks, open_pair, read_batches, require_rows
from simaudit.errors import require
from simaudit.profiles import histograms
from simaudit.profiles.baseline import BASELINE_CELLS, read_baseline, write_baseline
from simaudit.profiles.privacy import masked, unmasked
from simaudit.profiles.profile import Profile, build_profile, set_aside
from simaudit.results import FAIL, BaselineResult, Distribution, DriftResult, Finding, Input
from simaudit.settings import DRIFT_CHECKS, OFF, Config, Settings, load_settings
from simaudit.sources.opening import Data, open_source
from simaudit.sources.options import ReadOptions, find_name, match_names
from simaudit.sources.source import Source
from simaudit.table import EXCLUDED, TIME, Remarks, Table
from simaudit.wording import counted, listing
from simaudit.writers.files import Destination, check_destination

PAIR_LABELS = ("the reference", "the current table")
_MOST_HISTOGRAMS = 24


def with_settings(
    options: ReadOptions, settings: Settings, origin: str | None, names: list[str], remarks: Remarks
) -> ReadOptions:
    """Check the column names given as flags, and add what the settings ask of reading."""
    check_names(options, names)
    if origin:
        remarks.note(f"Used the settings in {origin}.")
    # One file may serve several tables, so a name that is absent is no error.
    if absent := [name for name in (*settings.ignore, *settings.columns) if find_name(name, names) is None]:
        remarks.note(f"The settings name columns that are not here: {listing(absent)}.")
    ignored = [name for name in settings.ignore if find_name(name, options.columns) is None]
    timed = [settings.time] if options.columns and isinstance(settings.time, str) else []
    return replace(options, exclude=(*options.exclude, *ignored), columns=(*options.columns, *timed))


def _time_kind(settings: Settings) -> dict[str, str]:
    return {settings.time: TIME} if isinstance(settings.time, str) else {}


def reference_profile(source: Source, options: ReadOptions, settings: Settings, seed: int) -> Profile:
    if not source.is_baseline:
        profile = build_profile(read_batches(source, options, _time_kind(settings)), [seed, 0])
        require_rows(profile.name, profile.rows)
        return profile
    profile = read_baseline(source)
    for name, reason in left_out(options, list(profile.columns)).items():
        profile.columns[name] = replace(profile.columns[name], kind=EXCLUDED, reason=reason)
    profile.sample.columns = [c for c in profile.sample.columns if profile.columns[c.name].kind != EXCLUDED]
    return profile


def names_in(source: Source) -> list[str]:
    """A baseline also knows columns that it holds no values of."""
    return list(read_baseline(source).columns) if source.is_baseline else source.names


def kinds_of(profile: Profile) -> dict[str, str]:
    return {name: column.kind for name, column in profile.columns.items()}


def named_like(reference: Profile, table: Table) -> Table:
    """The table with the reference's spelling of each column name."""
    matches = match_names(list(reference.columns), [column.name for column in table.columns])
    names = {own: name for name, own in matches.items() if own != name}
    return replace(table, columns=[replace(c, name=names[c.name]) if c.name in names else c for c in table.columns])


def detect_drift(
    reference: Data,
    current: Data,
    *,
    alpha: float | None = None,
    floor: Mapping[str, float] | None = None,
    time: str | bool | None = None,
    config: Config = None,
    seed: int = 0,
    **keywords: Any,
) -> DriftResult:
    """Whether `current` changed from `reference` (a table or a baseline), where, and by how much.

    `config` is a settings file or a mapping of the same shape; `time=False` is `--no-time`.
    """
    with job(keywords, seed) as options:
        settings, origin = load_settings(config, floor, alpha=alpha, time=time)
        first, second = open_pair(reference, current, options, PAIR_LABELS)
        options = with_settings(options, settings, origin, names_in(first) + second.names, mutable_remarks(second))
        before = reference_profile(first, options, settings, seed)
        return drift_of(before, read_batches(second, options, kinds_of(before)), settings, seed)


def drift_of(reference: Profile, batches: Iterable[Table], settings: Settings, seed: int) -> DriftResult:
    current = build_profile((named_like(reference, table) for table in batches), [seed, 1], set(reference.hashed))
    require(
        any(column.kind != EXCLUDED for column in reference.columns.values()),
        "Every column of the reference is left out, so there is nothing to check. Review --exclude and --columns.",
    )
    reference = unmasked(reference, current.labels)
    tables = Comparison(reference, current, shared_columns(reference, current), settings, seed)
    gate = DriftGate(tables)
    findings = gate.findings()
    similarity, heat_map = likeness(tables)
    if sampled := [side for side in (reference, current) if side.sample.rows < side.rows]:
        sizes = " and ".join(f"{side.sample.rows:,} rows of {side.name}" for side in sampled)
        current.remarks.note(f"Counts and ranges come from every row; distributions from a seeded sample of {sizes}.")
    return DriftResult(
        passed=all(finding.severity != FAIL for finding in findings),
        findings=tuple(findings),
        checks=tuple(check for check in DRIFT_CHECKS if settings.severity.get(check) != OFF),
        not_run=tuple(gate.not_run),
        input=_input(current, reference),
        reference=_input(reference, reference),
        similarity=similarity,
        distributions=tuple(_distributions(tables, findings)),
        heat_map=heat_map,
        **said(reference.remarks + current.remarks),
    )


def _input(profile: Profile, reference: Profile) -> Input:
    aside = set_aside(reference)
    skipped = {
        name: aside.get(name, "not in the reference")
        for name in profile.columns
        if name in aside or name not in reference.columns
    }
    skipped |= {name: column.reason for name, column in profile.columns.items() if column.kind == EXCLUDED}
    used = tuple(name for name in profile.columns if name not in skipped)
    return Input(profile.name, profile.rows, used, skipped, profile.reading)


def _distributions(tables: Comparison, findings: list[Finding]) -> Iterator[Distribution]:
    """Those of the columns with findings, then of some others."""
    numbers, texts = set(tables.numbers), set(tables.texts)
    named = [finding.columns[0] for finding in findings if finding.check in ("distribution", "range")]
    for name in list(dict.fromkeys(named + tables.numbers + tables.texts))[:_MOST_HISTOGRAMS]:
        if name in texts:
            yield histograms.of_categories(name, tables.reference.counts(name), tables.current.counts(name))
        elif name in numbers and (found := histograms.of_numbers(name, *tables.ordered(name))):
            yield found


def save_baseline(
    data: Data, output: Destination, *, time: str | None = None, config: Config = None, seed: int = 0, **keywords: Any
) -> BaselineResult:
    """Store a small stand-in for `data`, to use as the reference of drift, audit and outliers."""
    with job(keywords, seed) as options:
        path = check_destination(output, None, [data])
        settings, origin = load_settings(config, time=time)
        source = open_source(data, options)
        options = with_settings(options, settings, origin, source.names, mutable_remarks(source))
        profile = build_profile(
            read_batches(source, options, _time_kind(settings)), [seed, 0], sampled_cells=BASELINE_CELLS
        )
        require_rows(profile.name, profile.rows)
        check_time_column(profile, settings)
        profile = masked(profile)
        write_baseline(profile, path)
        stored = [profile.columns[column.name] for column in profile.sample.columns]
        plain = [column.name for column in stored if not column.is_masked and not column.is_free_text]
        profile.remarks.note(
            f"The baseline holds {counted(profile.sample.rows, 'real row')} of {listing(plain, 30) or 'no column'}, "
            "so guard it like the data. It holds no values of the other columns."
        )
        if digested := [column.name for column in stored if column.is_masked]:
            profile.remarks.note(f"Text with many values is stored as digests: {listing(digested, 30)}.")
        return BaselineResult(
            input=_input(profile, profile),
            output=str(path),
            sampled_rows=profile.sample.rows,
            bytes=path.stat().st_size,
            **said(profile.remarks),
        )
