"""The tables of a history, and the queries on them."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from simaudit.history.batch import Batch
from simaudit.judging.measurement import Scale, Series
from simaudit.judging.past import READINGS, Catalog

TABLES = (
    """CREATE TABLE batches (
        number INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT NOT NULL, time REAL NOT NULL, is_dated INTEGER NOT NULL,
        rows INTEGER NOT NULL, digest TEXT NOT NULL, passed INTEGER NOT NULL, is_accepted INTEGER NOT NULL,
        recorded_at REAL NOT NULL, checksum INTEGER NOT NULL, details BLOB NOT NULL, readings BLOB NOT NULL)""",
    "CREATE INDEX batches_by_time ON batches (time)",
    "CREATE INDEX batches_by_digest ON batches (digest)",
    "CREATE TABLE series (number INTEGER PRIMARY KEY, key TEXT NOT NULL, checksum INTEGER NOT NULL)",
    "CREATE TABLE categories (name TEXT, digest TEXT, PRIMARY KEY (name, digest)) WITHOUT ROWID",
    "CREATE TABLE first_ranges (name TEXT PRIMARY KEY, low REAL NOT NULL, high REAL NOT NULL)",
)
_MOST_CATEGORIES = 20_000  # of one column; later ones stay new


class Damaged(Exception):
    """The file is a history, but not as it was written."""


def _checksum(*parts: object) -> int:
    total = 0
    for part in parts:
        total = zlib.crc32(part if isinstance(part, bytes) else str(part).encode(), total)
    return total


def _encodable(label: str) -> str:
    """A file's name need not be valid Unicode."""
    return label.encode(errors="backslashreplace").decode()


class Store:
    """All calls belong to one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute, self._execute_many = connection.execute, connection.executemany
        self._batches: dict[int, Batch] = {}
        self.catalog = Catalog([self._series(*row) for row in self._execute("SELECT * FROM series ORDER BY number")])
        self._saved_series = len(self.catalog.series)
        self.first_ranges = {name: (low, high) for name, low, high in self._execute("SELECT * FROM first_ranges")}
        self.categories: dict[str, set[str]] = defaultdict(set)
        for name, digests in self._execute("SELECT name, group_concat(digest) FROM categories GROUP BY name"):
            self.categories[name] = set(digests.split(","))

    @staticmethod
    def _series(number: int, key: str, checksum: int) -> Series:
        if checksum != _checksum(number, key):
            raise Damaged("a checksum does not match")
        check, name, columns, scale, label, segment = json.loads(key)
        return Series(check, name, tuple(columns), Scale(scale), label, segment and tuple(segment))

    def _batch(self, number: int) -> Batch:
        if number not in self._batches:
            row = self._execute("SELECT * FROM batches WHERE number = ?", [number]).fetchone()
            if row is None or row[9] != _checksum(*row[1:7], *row[10:]):
                raise Damaged("a checksum does not match")
            _, label, time, is_dated, rows, digest, passed, is_accepted, recorded_at, _, details, packed = row
            readings = np.frombuffer(packed, READINGS)
            if readings["series"].max(initial=-1) >= len(self.catalog.series):
                raise Damaged("a series is missing")
            self._batches[number] = Batch(
                time,
                readings,
                bool(is_accepted),
                label=label,
                is_dated=bool(is_dated),
                rows=rows,
                digest=int(digest, 16),
                passed=bool(passed),
                recorded_at=recorded_at,
                details=zlib.decompress(details).decode(),
                number=number,
            )
        return self._batches[number]

    def _select(self, clause: str, *values: object) -> list[Batch]:
        return [
            self._batch(number)
            for (number,) in self._execute(f"SELECT number FROM batches {clause}", values).fetchall()
        ]

    def up_to(self, time: float, most: int, but: int | None = None) -> list[Batch]:
        """Oldest first."""
        return self._select(
            "WHERE time <= ? AND number IS NOT ? ORDER BY time DESC, number DESC LIMIT ?", time, but, most
        )[::-1]

    def after(self, time: float, most: int) -> list[Batch]:
        return self._select("WHERE time > ? ORDER BY time, number LIMIT ?", time, most)

    def with_content(self, digest: int, rows: int) -> list[Batch]:
        """The first such batch and the latest few."""
        clause = "WHERE digest = ? AND rows = ? ORDER BY number"
        found = self._select(f"{clause} LIMIT 1", f"{digest:016x}", rows)
        return found and list(
            dict.fromkeys(found + self._select(f"{clause} DESC LIMIT 400", f"{digest:016x}", rows)[::-1])
        )

    def labelled(self, label: str, time: float) -> Batch | None:
        return next(
            iter(self._select("WHERE time = ? AND label = ? ORDER BY number DESC LIMIT 1", time, _encodable(label))),
            None,
        )

    def last_recorded(self) -> Batch | None:
        return next(iter(self._select("ORDER BY number DESC LIMIT 1")), None)

    def last_good(self, time: float, is_accepted: bool) -> Batch | None:
        """The nearest batch with rows that passed, or that was accepted: before this time if there is one."""
        good = f"rows > 0 AND {'is_accepted' if is_accepted else 'passed'}"
        found = self._select(f"WHERE time <= ? AND {good} ORDER BY time DESC, number DESC LIMIT 1", time)
        return next(iter(found or self._select(f"WHERE time > ? AND {good} ORDER BY time LIMIT 1", time)), None)

    def last_passed(self, most: int) -> list[Batch]:
        """Oldest first."""
        return self._select("WHERE passed ORDER BY time DESC, number DESC LIMIT ?", most)[::-1]

    def failed(self) -> Iterator[Batch]:
        """The latest to be recorded comes first."""
        numbers = self._execute("SELECT number FROM batches WHERE NOT passed ORDER BY number DESC").fetchall()
        return (self._batch(number) for (number,) in numbers)

    def times(self, most: int) -> list[float]:
        return [
            time for (time,) in self._execute("SELECT DISTINCT time FROM batches ORDER BY time DESC LIMIT ?", [most])
        ][::-1]

    def add(self, batch: Batch, replaced: Batch | None = None) -> None:
        if replaced is not None:
            self._execute("DELETE FROM batches WHERE number = ?", [replaced.number])
        keys = enumerate(map(json.dumps, self.catalog.series[self._saved_series :]), self._saved_series)
        self._execute_many("INSERT INTO series VALUES (?, ?, ?)", [(at, key, _checksum(at, key)) for at, key in keys])
        self._saved_series = len(self.catalog.series)
        head = (
            _encodable(batch.label),
            float(batch.time),
            int(batch.is_dated),
            batch.rows,
            f"{batch.digest:016x}",
            int(batch.passed),
        )
        blobs = zlib.compress(batch.details.encode(), 1), batch.readings.tobytes()
        row = *head, batch.is_accepted, batch.recorded_at, _checksum(*head, *blobs), *blobs
        batch.number = self._execute(
            "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row
        ).lastrowid
        assert batch.number is not None
        self._batches[batch.number] = batch

    def accept(self, batch: Batch) -> None:
        self._execute("UPDATE batches SET is_accepted = 1 WHERE number = ?", [batch.number])
        batch.is_accepted = True

    def learn_categories(self, name: str, digests: Iterable[str]) -> None:
        known = self.categories[name]
        new = [digest for digest in digests if digest not in known][: max(0, _MOST_CATEGORIES - len(known))]
        self._execute_many("INSERT INTO categories VALUES (?, ?)", [(name, digest) for digest in new])
        known.update(new)

    def learn_ranges(self, ranges: Mapping[str, tuple[float, float]]) -> None:
        new = {name: ends for name, ends in ranges.items() if name not in self.first_ranges}
        self._execute_many("INSERT INTO first_ranges VALUES (?, ?, ?)", [(name, *ends) for name, ends in new.items()])
        self.first_ranges |= new
