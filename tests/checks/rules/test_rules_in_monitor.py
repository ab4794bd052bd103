"""Rules in `monitor`, and what a history keeps of them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

import simaudit


def day(number, code="AB"):
    chance = np.random.default_rng(number)
    times = pd.Timestamp(2020, 1, number) + pd.to_timedelta(np.linspace(0, 86_399, 200).round(), "s")
    return pd.DataFrame({"at": times, "price": chance.uniform(1, 9, 200).round(2), "code": ["AB"] * 199 + [code]})


def saved(frame, name):
    frame.to_csv(name, index=False)
    return name


CODES = {"rules": [{"column": "code", "pattern": "[A-Z]{2}"}]}


def test_a_broken_rule_fails_a_batch_and_accept_excuses_only_that_batch():
    def monitor(number, code):
        return simaudit.monitor(saved(day(number, code), f"2020-01-0{number}.csv"), "h", config=CODES)

    assert monitor(1, "AB")
    assert [(f.check, f.count, f.rows) for f in monitor(2, "s3cret").findings] == [("rule", 1, (200,))]
    assert monitor(3, "s3cret").findings[0].since == "2020-01-02.csv"
    assert "The rules stay" in simaudit.accept("h").notes[0]
    assert not monitor(4, "s3cret")
    assert simaudit.monitor(history="h").findings[0].rows == (200,)
    assert monitor(5, "AB")


def test_a_history_holds_no_cell_that_broke_a_rule():
    rules = [*CODES["rules"], {"sql": "cast(code as int) > 0"}, {"column": "code", "values": ["AB"]}]
    result = simaudit.monitor(
        saved(day(1).assign(code=["s3cret"] + ["AB"] * 199), "a.csv"), "h", config={"rules": rules}
    )
    assert len(result.findings) == 3
    with closing(sqlite3.connect("h")) as history:
        stored = "".join(history.iterdump())
    assert "s3cret" not in json.dumps(result.to_dict()) + stored and b"s3cret" not in Path("h").read_bytes()


def test_old_files_are_fresh_as_of_their_own_dates():
    config = {"rules": [{"column": "at", "fresh": "24h"}]}
    files = [saved(day(number), f"2020-01-0{named}.csv") for number, named in ((1, 1), (2, 3), (3, 6))]
    batches = simaudit.monitor(files, "dated", config=config).batches
    assert [any(f.check == "rule" for f in batch.findings) for batch in batches] == [False, False, True]
    assert simaudit.monitor(files[0], "one by one", config=config)
    assert simaudit.monitor([saved(day(1), "a.csv"), saved(day(2), "b.csv")], "undated", config=config)
    assert not simaudit.monitor("a.csv", "live", config=config)


def test_each_window_keeps_the_rules_on_its_own():
    table = pd.concat([day(1), day(2, "x"), day(3).iloc[::2], day(4)])
    rules = [*CODES["rules"], {"rows": {"min": 150}}, {"column": "at", "fresh": "1h", "unique": True}]
    batches = simaudit.monitor(saved(table, "all.csv"), every="day", config={"rules": rules}).batches
    found = [[(f.name, f.rows) for f in batch.findings] for batch in batches]
    assert found == [[], [("code: pattern", (200,))], [("rows: min 150", ())], []]
