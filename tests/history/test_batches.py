"""What makes a batch, which time it has, and when it is the same one again."""

import json
import time
from pathlib import Path

import pandas as pd
import pytest
from conftest import SAMPLES
from feeds import HISTORY, date, deliver, failures, fill, orders

import simaudit
from simaudit.cells.times import spelled_time
from simaudit.history.dating import label_and_time

DAY = 86_400


@pytest.fixture
def later(monkeypatch):
    """Call the result to move the wall clock on by some seconds."""
    real, moved = time.time, [0]
    monkeypatch.setattr("time.time", lambda: real() + moved[0])
    return lambda seconds: moved.__setitem__(0, moved[0] + seconds)


def tonight(frame, **options):
    frame.to_csv("today.csv", index=False)
    return simaudit.monitor("today.csv", HISTORY, **options)


def recorded():
    return len(simaudit.monitor(history=HISTORY).batches)


@pytest.mark.parametrize(
    ("name", "label", "when"),
    [
        ("in/orders_2026-03-02.csv", "orders_2026-03-02.csv", "2026-03-02"),
        ("v2_20260302T1405.csv.gz", "v2_20260302T1405.csv.gz", "2026-03-02 14:05:00"),
        ("2026_03_02-14.csv", "2026_03_02-14.csv", "2026-03-02 14:00:00"),
        ("2026-03-02_001.csv", "2026-03-02_001.csv", "2026-03-02"),
        ("sales-2026-03.csv", "sales-2026-03.csv", "2026-03-01"),
        ("day=2026-03-02/part.parquet", "day=2026-03-02/part.parquet", "2026-03-02"),
        ("backup 2026-03-02/today.csv", "today.csv", None),
        ("order_20261345.csv", "order_20261345.csv", None),
    ],
)
def test_a_date_in_the_name(name, label, when):
    found, seconds = label_and_time(name)
    assert (found, seconds and spelled_time(seconds)) == (label, when)


def test_a_batchs_time_is_given_or_named_or_in_its_rows():
    assert deliver(orders(0), 0, at="2025-12-24").batches[0].time == "2025-12-24"
    assert deliver(orders(1), 1).batches[0].time == "2026-01-06"
    assert tonight(orders(2)).batches[0].time.startswith("2026-01-07 1")


def test_a_retry_has_the_same_verdict_and_a_file_left_in_place_fails(later):
    for number in range(9):
        assert tonight(orders(number)).passed
        later(DAY)
    broken = orders(9).assign(price=None)
    first = tonight(broken)
    later(DAY / 3)
    assert (tonight(broken).findings, recorded()) == (first.findings, 10)
    assert (tonight(orders(9)).passed, recorded()) == (True, 10)  # the corrected file takes its place
    for _ in range(2):
        later(DAY)
        assert failures(tonight(orders(9))) == failures(tonight(orders(9))) == {("freshness",)}
    assert recorded() == 12
    assert failures(tonight(orders(8, seed=1))) == {("freshness",)}
    assert tonight(orders(10)).passed


def test_the_same_data_at_another_time_is_no_retry():
    assert tonight(orders(0), at="2026-01-05").passed
    assert failures(tonight(orders(0), at="2026-01-06")) == {("freshness",)}


def test_filling_twice_never_looks_at_the_wall_clock(later):
    for number in (2, 0, 1):
        orders(number).to_csv(f"part{9 - number}.csv", index=False)
    files = sorted(Path().glob("*.csv"))
    first = simaudit.monitor(files, HISTORY)
    later(30 * DAY)
    again = simaudit.monitor(files, HISTORY)
    assert [batch.label for batch in first.batches] == ["part9.csv", "part8.csv", "part7.csv"]
    assert (again.batches, recorded()) == (first.batches, 3)
    assert "already recorded" in again.warnings[0]


def test_a_growing_table_has_only_its_new_windows_judged():
    fill(range(10))
    assert [batch.label for batch in fill(range(12)).batches] == ["2026-01-15", "2026-01-16"]


def test_no_record_only_judges():
    assert deliver(orders(0), 0, record=False).passed
    assert not Path(HISTORY).exists()
    fill(range(3))
    before = Path(HISTORY).read_bytes()
    assert not deliver(orders(3).drop(columns="shop"), 3, record=False).passed
    assert Path(HISTORY).read_bytes() == before


def test_windows_follow_the_written_zone_and_leave_out_incomplete_ends():
    times = pd.date_range("2026-01-01 15:00", "2026-01-06 09:00", freq="10min", tz="Asia/Tokyo")
    table = pd.DataFrame({"at": times, "x": [row % 7 + row / 1000 for row in range(len(times))]})
    table.to_csv("zoned.csv", index=False)
    for data in (table, "zoned.csv"):
        result = simaudit.monitor(data, every="day")
        assert [(batch.label, batch.rows) for batch in result.batches] == [(f"2026-01-0{d}", 144) for d in range(2, 6)]
        assert "2026-01-01, 2026-01-06" in result.notes[-1]


def test_rows_with_broken_times_stay_in_their_window():
    table = pd.concat(map(orders, range(12)), ignore_index=True)
    table.loc[(table.placed_at.dt.date == date(10).date()) & (table.index % 10 == 5), "placed_at"] = pd.Timestamp(0)
    result = simaudit.monitor(table, every="day")
    assert [(b.label, b.findings[0].check) for b in result.batches if not b.passed] == [("2026-01-15", "time")]


def test_monitor_and_accept_run_from_the_command_line(cli):
    table = pd.read_csv(SAMPLES / "deliveries.csv")
    healed = table.assign(
        weight_kg=table.weight_kg.mask(
            (table.delivered_at >= "2026-03-12") & (table.depot == "Glasgow"), (table.weight_kg / 1000).round(2)
        )
    )
    healed[healed.delivered_at >= "2026-02"].to_csv("feed.csv", index=False)
    run = cli("monitor", "feed.csv", "--every", "day", "--history", HISTORY, "-f", "json", "--exclude", "fee")
    printed = json.loads(run.out)
    assert (run.code, printed["passed"]) == (1, True)
    assert set(printed["batches"][0]) >= {"label", "time", "rows", "passed", "findings"}
    shown = cli("monitor", "--history", HISTORY, "--report", "timeline.html")
    assert (shown.code, "··XX·" in shown.out) == (0, True)
    assert f"simaudit accept --history {HISTORY} --batch 2026-03-11" in Path("timeline.html").read_text()
    assert cli("accept", "--history", HISTORY, "--batch", "2026-03-10").out.startswith("Accepted 2026-03-10")
    assert "··aX·" in cli("monitor", "--history", HISTORY).out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("monitor",), "Name a table"),
        (("monitor", "a.csv"), "--history"),
        (("monitor", "a.csv", "--every", "year"), "Unknown --every"),
        (("monitor", "a.csv", "a.csv", "--every", "day"), "one table"),
        (("monitor", "a.csv", "--history", "h", "--at", "soon"), "--at cannot be"),
        (("monitor", "a.csv", "--history", "a.csv"), "overwrite"),
        (("monitor", "absent.csv", "--history", "h"), "does not exist"),
        (("monitor", "a.csv", "--every", "day", "--exclude", "placed_at"), "needs a column of dates"),
        (("monitor", "a.csv", "--every", "day", "--by", "note"), "--by takes a category"),
        (("monitor", "--history", "h"), "does not exist"),
        (("accept", "--history", "h"), "does not exist"),
        (("accept", "--history", HISTORY), "nothing to accept"),
    ],
)
def test_a_wrong_call_says_what_to_do_and_leaves_no_file(arguments, words, cli):
    orders(0).to_csv("a.csv", index=False)
    simaudit.monitor("a.csv", HISTORY)
    run = cli(*arguments)
    assert (run.code, words in run.err, Path("h").exists()) == (2, True, False)
