import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import simaudit
from simaudit.profiles.privacy import digest


def payments(seed, rows=300, **columns):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"amount": random.lognormal(3, 0.6, rows).round(2)})
    return frame.assign(**{name: random.choice(values, rows) for name, values in columns.items()})


def history_of(frames):
    for day, frame in enumerate(frames, 1):
        result = simaudit.monitor(frame, history="history", at=f"2025-05-{day:02}")
    with closing(sqlite3.connect("history")) as stored:
        names = [name for (name,) in stored.execute("select name from sqlite_master where type = 'table'")]
        cells = [cell for name in names for row in stored.execute(f"select * from {name}") for cell in row]
    for at, cell in enumerate(cells):
        with suppress(TypeError, zlib.error):
            cells[at] = zlib.decompress(cell)
    return str(cells), result


@pytest.mark.parametrize(
    ("name", "spelled"),
    [
        ("to", "DE8937040044053201{:04}"),
        ("to", "GB29 NWBK 6016 1331 92{:02} 19"),
        ("account", "AC-771{:03}"),
        ("source", "192.168.1.{}"),
        ("source", "2001:db8::{}f"),
        ("source", "00:1A:2B:3C:4D:{:02}"),
        ("payee", "9876512{:02}"),
    ],
)
def test_accounts_and_addresses_are_not_stored_however_often_they_repeat(name, spelled):
    secrets = [spelled.format(number) for number in range(12)]
    frames = [payments(seed, **{name: secrets}) for seed in range(2)]
    table = pq.read_table(simaudit.save_baseline(frames[0], "baseline.parquet").output)
    stored = f"{table.to_pydict()}{table.schema.metadata}{history_of(frames)[0]}"
    assert [secret for secret in secrets if secret in stored or digest(secret) in stored] == []
    assert simaudit.detect_drift("baseline.parquet", frames[1]).passed
    assert not simaudit.detect_drift("baseline.parquet", frames[1].assign(**{name: secrets[0]})).passed


def test_choices_and_limits_are_still_stored():
    frame = payments(0, account=["savings", "joint"], app=["1.2.0.4", "1.3.0.1"], cap=[100_000_000, 500_000_000])
    assert list(pd.read_parquet(simaudit.save_baseline(frame, "baseline.parquet").output)) == list(frame)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_card_number_among_amounts_is_not_stored(sign):
    frames = [payments(seed) for seed in range(10)]
    frames[-1].loc[5, "amount"] = sign * 4111222233334444
    stored, result = history_of(frames)
    table = pq.read_table(simaudit.save_baseline(frames[-1], "baseline.parquet").output)
    assert "22223333" not in f"{stored}{table.to_pydict()}{table.schema.metadata}".replace(",", "")
    assert [finding.check for finding in result.findings] == ["range"]


def test_a_histogram_names_no_value_of_few_rows():
    before, now = (payments(seed, status=["paid", "open"]) for seed in range(2))
    result = simaudit.detect_drift(before, now.assign(status=[f"{100 + row}-45-6789" for row in now.index]))
    assert [set(drawn.labels) for drawn in result.distributions if drawn.kind == "text"] == [
        {"paid", "open", "(other)"}
    ]


@pytest.mark.parametrize("rows", [5, 8, 9, 11, 14])
def test_a_baseline_of_a_few_rows_is_not_taken_for_a_constant(rows):
    for seed in range(4):
        simaudit.save_baseline(payments(seed, rows), "baseline.parquet")
        assert simaudit.detect_drift("baseline.parquet", payments(seed + 50, 40)).passed
    assert not simaudit.detect_drift("baseline.parquet", payments(9) * 100).passed


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("huge", [1.797e308, -1e308])
def test_the_largest_floats_are_charted(huge):
    _, result = history_of([*map(payments, range(9)), payments(9).assign(amount=huge)])
    result.save("report.html")
    assert " nan" not in Path("report.html").read_text(encoding="utf-8")
