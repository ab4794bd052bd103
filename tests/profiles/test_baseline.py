import json
import re
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from conftest import CASES, CLEAN, DRIFTED, REFERENCE, ROOT, SAMPLES, written
from tall_tables import tall

import simaudit


def named(result):
    return [(finding.severity, finding.check, finding.columns) for finding in result.findings]


def test_a_baseline_stands_in_for_its_table():
    simaudit.save_baseline(REFERENCE, "baseline.parquet")
    for current in (DRIFTED, CLEAN, REFERENCE):
        assert named(simaudit.detect_drift("baseline.parquet", current)) == named(
            simaudit.detect_drift(REFERENCE, current)
        )
    messy = SAMPLES / "orders_messy.csv"
    through, direct = (simaudit.find_outliers(messy, reference=known) for known in ("baseline.parquet", REFERENCE))
    assert [outlier.row for outlier in through.outliers] == [outlier.row for outlier in direct.outliers]
    assert not simaudit.audit(DRIFTED, reference="baseline.parquet").passed
    assert simaudit.detect_drift(
        "baseline.parquet", DRIFTED, exclude=["price", "region", "weight_kg", "order_id"]
    ).passed
    with pytest.raises(simaudit.SimauditError, match="can only be the reference"):
        simaudit.detect_drift(CLEAN, "baseline.parquet")


def test_a_baseline_keeps_no_ids_or_free_text():
    frame = tall(4).assign(id=lambda f: f.id + 987_000_000, email=lambda f: "secret" + f.id.astype(str))
    result = simaudit.save_baseline(frame, "baseline.parquet")
    table = pq.read_table("baseline.parquet")
    assert table.column_names == ["a", "b", "c", "late", "tag"]
    assert b"secret" not in table.schema.metadata[b"simaudit.baseline"]
    assert b"987048" not in table.schema.metadata[b"simaudit.baseline"]
    assert "coarsened" in result.notes[-1]


def test_a_baseline_masks_text_with_many_values_and_still_compares_it():
    def table(seed, customers):
        random = np.random.default_rng(seed)
        return pd.DataFrame(
            {"email": [f"secret{n}" for n in random.zipf(1.2, 2000) % customers], "x": random.random(2000)}
        )

    reference = table(0, 400)
    simaudit.save_baseline(reference, "baseline.parquet")
    stored = pq.read_table("baseline.parquet")
    assert "secret" not in str(stored.to_pydict()) + str(stored.schema.metadata)
    for current, passes in ((table(1, 400), True), (table(2, 20), False)):
        direct, through = (simaudit.detect_drift(known, current) for known in (reference, "baseline.parquet"))
        assert through.passed == passes
        assert [(f.check, f.columns) for f in through.findings] == [(f.check, f.columns) for f in direct.findings]
    assert simaudit.find_outliers(table(1, 400), reference="baseline.parquet").flagged == 0
    with pytest.raises(simaudit.SimauditError, match="is a baseline"):
        simaudit.find_duplicates("baseline.parquet", reference)


def test_a_version_1_baseline_still_opens():
    stored = ROOT / "tests" / "fixtures" / "baseline_v1.parquet"
    assert simaudit.detect_drift(stored, CLEAN).findings == ()
    assert "same table" in simaudit.detect_drift(stored, REFERENCE).findings[0].message
    assert {finding.columns for finding in simaudit.detect_drift(stored, DRIFTED).findings} == {
        ("price",),
        ("weight_kg",),
        ("region",),
    }


@pytest.mark.parametrize(
    ("change", "words"), [({"format_version": 99}, "Upgrade simaudit"), ({"columns": []}, "damaged baseline")]
)
def test_an_unreadable_baseline_is_refused(change, words):
    simaudit.save_baseline(REFERENCE, "baseline.parquet")
    table = pq.read_table("baseline.parquet")
    described = json.loads(table.schema.metadata[b"simaudit.baseline"]) | change
    pq.write_table(table.replace_schema_metadata({"simaudit.baseline": json.dumps(described)}), "baseline.parquet")
    with pytest.raises(simaudit.SimauditError, match=words):
        simaudit.detect_drift("baseline.parquet", CLEAN)


def everything_in(path):
    table = pq.read_table(path)
    return str(table.to_pydict()) + table.schema.metadata[b"simaudit.baseline"].decode()


@pytest.mark.parametrize("names", [None, list("abcdefg")], ids=["named", "unnamed"])
@pytest.mark.parametrize("months", [1, 4])
def test_a_payroll_gives_back_nobody(names, months):
    frame = pd.concat([pd.read_csv(CASES / "payroll.csv", dtype=str)] * months)
    secrets = [*frame.email, *frame.ssn, *frame.ssn_dashed, *frame.phone.str[1:]]
    frame.set_axis(names or frame.columns, axis=1).to_csv("payroll.csv", index=False)
    stored = everything_in(simaudit.save_baseline("payroll.csv", "baseline.parquet").output)
    digests = [blake2b(secret.encode(), digest_size=8).hexdigest() for secret in secrets]
    assert [secret for secret in secrets + digests if secret in stored] == []


@pytest.mark.parametrize("seed", range(12))
def test_five_rows_share_every_stored_value(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(3, 400))
    frame = pd.DataFrame(
        {
            "amount": random.lognormal(3, 2, rows).round(seed % 4),
            "sparse": random.gamma(2, 9, rows) * (random.random(rows) < 0.02),
            "gappy": np.where(random.random(rows) < 0.97, np.nan, random.random(rows)),
            "born": pd.to_datetime(random.integers(-9000, 9000, rows), unit="D"),
            "word": [f"w{number}_" for number in random.zipf(1.6, rows) % 30],
        }
    )
    stored = pd.read_parquet(simaudit.save_baseline(frame, "baseline.parquet").output)
    assert all(cells.value_counts().min() >= 5 for _, cells in stored.dropna(axis=1, how="all").items())
    counts = frame.word.value_counts()
    assert not any(word in everything_in("baseline.parquet") for word in counts.index[counts < 5])


def test_a_baseline_is_no_more_readable_than_its_table():
    written(REFERENCE.read_bytes()).chmod(0o600)
    simaudit.save_baseline("table.csv", "baseline.parquet")
    assert Path("baseline.parquet").stat().st_mode & 0o077 == 0


def test_a_wide_baseline_judges_free_text_on_every_row():
    def wide(seed):
        random = np.random.default_rng(seed)
        skus = [f"sku-{number}" for number in random.integers(0, 15_000, 30_000)]
        return pd.DataFrame(random.integers(0, 99, (30_000, 200)).astype("int8")).assign(sku=skus)

    simaudit.save_baseline(wide(1), "baseline.parquet")
    current = wide(2)
    assert named(simaudit.detect_drift("baseline.parquet", current)) == []
    assert named(simaudit.detect_drift("baseline.parquet", current.assign(sku=current.sku.str.upper()))) == [
        ("fail", "format", ("sku",))
    ]


def test_damage_is_refused_or_changes_nothing():
    simaudit.save_baseline(tall(5, 300), "baseline.parquet")
    sound, current, random = Path("baseline.parquet").read_bytes(), tall(6, 300).assign(a=1.5), np.random.default_rng(0)
    wanted, refused = simaudit.detect_drift("baseline.parquet", current).findings, 0
    for _ in range(150):
        damaged = bytearray(sound)
        damaged[int(random.integers(len(sound)))] ^= 1 << int(random.integers(8))
        try:
            assert simaudit.detect_drift(written(bytes(damaged), "baseline.parquet"), current).findings == wanted
        except simaudit.SimauditError as error:
            assert re.search("damaged|Upgrade", str(error))
            refused += 1
    assert refused > 50


def test_a_version_2_baseline_still_opens():
    stored = ROOT / "tests" / "fixtures" / "baseline_v2.parquet"
    assert simaudit.detect_drift(stored, CLEAN).findings == ()
    assert "same table" in simaudit.detect_drift(stored, REFERENCE).findings[0].message
    assert named(simaudit.detect_drift(stored, DRIFTED)) == named(simaudit.detect_drift(REFERENCE, DRIFTED))
