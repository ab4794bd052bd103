"""Wide tables are worked on in strips, which must give what the whole would."""

import json

import numpy as np
import pandas as pd
import pytest

import simaudit
from simaudit.profiles.sampled_rows import similarities


def test_cos_of_wide_rows():
    values = np.random.default_rng(0).random((400, 130))
    lengths = np.linalg.norm(values, axis=0)
    assert similarities("cos", values) == pytest.approx(values.T @ values / np.outer(lengths, lengths))


def test_a_lost_correlation_is_found_among_many_columns():
    random = np.random.default_rng(0)
    before, after = (pd.DataFrame(random.normal(size=(400, 100))).add_prefix("c") for _ in range(2))
    before["c97"] = (before["c70"] + 0.2 * before["c97"]) / 1.02
    findings = simaudit.detect_drift(before, after).findings
    assert [finding.columns for finding in findings if finding.check == "relationship"] == [("c70", "c97")]


def test_correlations_in_float32_reach_every_report(cli):
    random = np.random.default_rng(1)
    for day in range(1, 10):
        table = pd.DataFrame(random.normal(size=(60, 510))).add_prefix("c")
        table.assign(c9=table["c9"] if day == 9 else -table["c3"]).to_parquet(f"2025-01-0{day}.parquet")
    runs = [
        cli("audit", "2025-01-01.parquet", "--format", "json"),
        cli("drift", "2025-01-01.parquet", "2025-01-09.parquet", "--format", "json"),
        cli("monitor", "2025-*.parquet", "--history", "wide.history", "--format", "json"),
    ]
    for run in runs:
        assert ["c3", "c9"] in [finding["columns"] for finding in json.loads(run.out)["findings"]]
    (turned,) = (finding for finding in json.loads(runs[2].out)["findings"] if finding["columns"] == ["c3", "c9"])
    assert turned["expected"] == pytest.approx(-1, abs=1e-12)
