import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from conftest import ROOT, SAMPLES

import simaudit

REFERENCE, DRIFTED, CLEAN = (SAMPLES / f"orders_{name}.csv" for name in ("reference", "drifted", "clean"))


def tall(seed, rows=12_000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.lognormal(size=(rows, 3)).round(3), columns=list("abc"))
    return frame.assign(
        id=np.arange(rows) + seed * rows,
        b=frame.b.mask(random.random(rows) < 0.2),
        late=pd.Series(random.random(rows)).mask(np.arange(rows) < rows // 2),
        tag=random.choice(list("uvw"), rows),
    )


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
