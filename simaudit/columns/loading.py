"""From a source to tables of typed columns, whole or in batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa

from simaudit.cells.numbers import NumberStyle
from simaudit.columns.kinds import DATA, CellRules, read_column
from simaudit.errors import require, unknown
from simaudit.runtime import each, report_progress, require_memory, thread_count
from simaudit.sources.opening import Data, open_source
from simaudit.sources.options import ReadOptions, find_name, match_names
from simaudit.sources.source import Batch, Source
from simaudit.table import EXCLUDED, ID, NUMBER, OTHER, TEXT, Column, Remarks, Table, Tally, unreadable_warning
from simaudit.wording import listing

T = TypeVar("T")

# Files estimated to take more memory than this are streamed by the commands that can.
STREAM_FROM_BYTES = 600 * 2**20


def mutable_remarks(source: Source) -> Remarks:
    remarks = vars(source).setdefault("mutable_remarks", Remarks())
    for message in source.remarks.notes:
        remarks.note(message)
    for message in source.remarks.warnings:
        remarks.warn(message)
    return remarks


def is_large(source: Source) -> bool:
    return source.estimated_bytes > STREAM_FROM_BYTES


def _named(wanted: Iterable[str], names: Sequence[str]) -> dict[str, str | None]:
    """Look up names. One that is no column's may be several joined by commas."""
    found = {}
    for item in wanted:
        for part in [item] if find_name(item, names) else item.split(","):
            found[part] = find_name(part, names)
    return found


def check_names(options: ReadOptions, names: Sequence[str]) -> None:
    wanted = [*options.columns, *options.exclude, *([] if options.id is None else [str(options.id)])]
    for name, found in _named(wanted, names).items():
        if found is None:
            raise unknown("column", name, names)


def left_out(options: ReadOptions, names: Sequence[str]) -> dict[str, str]:
    chosen = set(_named(options.columns, names).values())
    unchosen = {name: "not in --columns" for name in names if options.columns and name not in chosen}
    return unchosen | dict.fromkeys(filter(None, _named(options.exclude, names).values()), "excluded")


class _Typist:
    """Reads batch after batch, keeping each column to the kind that it first showed."""

    def __init__(self, source: Source, options: ReadOptions, kinds: Mapping[str, str]) -> None:
        self.source, self.options, self.rows = source, options, 0
        names = source.names
        chosen = set(_named(options.columns, names).values())
        self.kinds = dict.fromkeys(filter(None, chosen), DATA)
        for name, here in match_names(list(kinds), names).items():
            if kinds[name] not in (OTHER, EXCLUDED):
                self.kinds[here] = kinds[name]
        self.label = None if options.id is None else find_name(str(options.id), names)
        if self.label:
            self.kinds[self.label] = ID
        self.excluded = left_out(options, names)
        self.as_written = {name for name, kind in self.kinds.items() if kind in (TEXT, ID)}
        self.styles: dict[str, NumberStyle] = {}
        self.reasons: dict[str, str] = {}
        self.unreadable = {name: Tally() for name in names}

    def _column(self, name: str, raw: pa.Array) -> Column:
        if name in self.excluded and name != self.label:
            return Column(name, EXCLUDED, pa.nulls(len(raw)), self.excluded[name])
        style = self.styles.get(name, self.source.style)
        rules = CellRules(self.source.name, style, tuple(self.options.na), self.rows + 1)
        return read_column(name, raw, rules, self.kinds.get(name))

    def table(self, batch: Batch) -> Table:
        source = self.source

        def read(position: int) -> Column:
            # Letting go of each raw column at once keeps the peak near one copy of the table.
            raw, batch.columns[position] = batch.columns[position], None
            return self._column(source.names[position], raw)

        columns = each(read, range(len(source.names)), batch.rows * len(source.names))
        table = Table(source.name, batch.rows, columns, mutable_remarks(source), reading=source.reading)
        for position, column in enumerate(columns):
            name = column.name
            if column.kind not in (OTHER, EXCLUDED):
                self.kinds[name] = column.kind
                column.reason = self.reasons.setdefault(name, column.reason)
            if column.kind == NUMBER and column.decimal:
                self.styles[name] = NumberStyle(column.decimal, is_certain=True)
            if column.unreadable.count:
                self.unreadable[name].add(column.unreadable.rows, column.unreadable.count, column.unreadable.example)
            if name == self.label:
                table.label_column = column
                if name in self.excluded:
                    columns[position] = replace(column, kind=EXCLUDED, reason=self.excluded[name])
        self.rows += batch.rows
        return table

    def finish(self) -> None:
        source = self.source
        mutable_remarks(source)
        for name, tally in self.unreadable.items():
            if tally.count:
                mutable_remarks(source).warn(unreadable_warning(source.name, name, tally))


def _refuse_baseline(source: Source) -> None:
    require(
        not source.is_baseline,
        f"{source.name} is a baseline, which can only be the reference of drift, audit or outliers. "
        "Pass the table itself.",
    )


def read_table(source: Source, options: ReadOptions, kinds: Mapping[str, str] | None = None) -> Table:
    """The whole table. `kinds` fixes the kind of the columns that it names."""
    _refuse_baseline(source)
    require_memory(
        source.estimated_bytes,
        f"Loading {source.name}",
        "drift, baseline and dataset-sim --method sample stream a file of any size; for the rest, split the file.",
    )
    typist = _Typist(source, options, kinds or {})
    table = typist.table(source.read(typist.as_written))
    typist.finish()
    return table


def read_batches(source: Source, options: ReadOptions, kinds: Mapping[str, str] | None = None) -> Iterator[Table]:
    """The table in parts if it is large, else whole."""
    if not is_large(source):
        yield read_table(source, options, kinds)
        return
    typist = _Typist(source, options, kinds or {})
    for batch in _one_ahead(source.batches(typist.as_written)):
        yield typist.table(batch)
        report_progress(f"Reading {source.name}", min(0.99, typist.rows / max(1, source.estimated_rows)))
    report_progress(f"Reading {source.name}", 1)
    pa.default_memory_pool().release_unused()  # or a second pass would add its buffers to this one's
    typist.finish()


def _one_ahead(items: Iterator[T]) -> Iterator[T]:
    if thread_count() == 1:
        yield from items
        return
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def require_rows(name: str, rows: int) -> None:
    require(rows, f"{name} has no data rows. Check the export that wrote it.")


def load(data: Data | Source, options: ReadOptions) -> Table:
    source = open_source(data, options)
    check_names(options, source.names)
    table = read_table(source, options)
    require_rows(table.name, table.rows)
    return table


def load_pair(first: Data, second: Data, options: ReadOptions) -> tuple[Table, Table]:
    """Two tables with the same columns under the same names. The first fixes each column's kind."""
    sources = open_pair(first, second, options, ("the first table", "the second table"))
    check_names(options, sources[0].names + sources[1].names)
    one = read_table(sources[0], options)
    other = read_table(sources[1], options, {column.name: column.kind for column in one.columns})
    matches = match_names(sources[0].names, sources[1].names)
    require(matches, f"{one.name} and {other.name} have no column name in common. Check their headers.")
    for table in (one, other):
        require_rows(table.name, table.rows)
    pairs, unmatched = [], []
    for column in one.columns:
        twin = other.by_name.get(matches.get(column.name, ""))
        if twin is not None and (twin.kind == column.kind or twin.is_empty or column.is_empty):
            pairs.append((column, replace(twin, name=column.name)))
        elif column.kind != EXCLUDED:
            unmatched.append(column.name)
    unmatched += [c.name for c in other.columns if c.name not in set(matches.values()) and c.kind != EXCLUDED]
    if unmatched:
        one.remarks.warn(f"Left out, as the tables do not both have them as one kind: {listing(unmatched)}.")
    return replace(one, columns=[pair[0] for pair in pairs]), replace(other, columns=[pair[1] for pair in pairs])


def open_pair(first: Data, second: Data, options: ReadOptions, labels: tuple[str, str]) -> tuple[Source, Source]:
    both_piped = all(isinstance(data, str) and data == "-" for data in (first, second))
    require(not both_piped, "Only one table can come from standard input. Name a file for the other.")
    return open_source(first, options, labels[0]), open_source(second, options, labels[1])
