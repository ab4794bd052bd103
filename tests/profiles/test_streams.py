import numpy as np
import pandas as pd
import pytest
from tall_tables import tall

import simaudit
from simaudit.columns.loading import load
from simaudit.profiles.building import build_profile
from simaudit.sources.options import ReadOptions


def saved(frame, name):
    if name.endswith(".csv"):
        frame.to_csv(name, index=False)
    else:
        frame.to_parquet(name, row_group_size=1000)
    return name


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_stream_gives_the_same_similarity(suffix, streaming, monkeypatch):
    name = saved(tall(0), "tall" + suffix)
    whole = simaudit.dataset_similarity(name)
    streaming()
    monkeypatch.setattr("simaudit.similarity.streaming._SAMPLE_CELLS", 1)
    streamed = simaudit.dataset_similarity(name)
    assert streamed.input == whole.input
    assert streamed.results[0].value == pytest.approx(whole.results[0].value, abs=1e-12)
    for estimate, exact in zip(streamed.results[1:], whole.results[1:], strict=True):
        assert estimate.method == "sample"
        assert estimate.interval[0] <= exact.value <= estimate.interval[1]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("options", [{"missing": "drop"}, {"id": "id"}, {"exclude": "a"}, {"columns": ["b", "late"]}])
def test_the_later_passes_of_a_stream_read_the_columns_that_they_need(suffix, options, streaming):
    name = saved(tall(0), "tall" + suffix)
    (whole,) = simaudit.dataset_similarity(name, metric="cos", **options).results
    streaming()
    (streamed,) = simaudit.dataset_similarity(name, metric="cos", **options).results
    assert streamed.value == pytest.approx(whole.value, abs=1e-12)


def test_a_streams_interval_allows_for_its_sample_of_rows(streaming, monkeypatch):
    frame = tall(1)[["a", "c"]]
    exact = simaudit.dataset_similarity(frame, metric="cot1").results[0].value
    name = saved(frame, "tall.parquet")
    streaming()
    monkeypatch.setattr("simaudit.similarity.streaming._SAMPLE_CELLS", 1)
    intervals = [simaudit.dataset_similarity(name, metric="cot1", seed=seed).results[0].interval for seed in range(60)]
    assert np.mean([low <= exact <= high for low, high in intervals]) >= 0.9


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_stream_gives_the_same_drift(suffix, streaming, monkeypatch):
    monkeypatch.setattr("simaudit.profiles.building.MOST_SAMPLED_ROWS", 3_000)
    current = tall(2)
    current.loc[11_000, "id"] = current.id[5]
    names = saved(tall(1), "before" + suffix), saved(current.assign(a=current.a * 2), "after" + suffix)
    whole = simaudit.detect_drift(*names)
    streaming()
    assert simaudit.detect_drift(*names).to_dict() == whole.to_dict()
    assert [(finding.check, *finding.columns) for finding in whole.findings] == [
        ("duplicates", "id"),
        ("distribution", "a"),
    ]


def test_the_sketch_estimates_the_share_of_repeats(monkeypatch):
    monkeypatch.setattr("simaudit.profiles.repeats._SKETCH_SIZE", 10_000)
    frame = pd.DataFrame(np.random.default_rng(3).integers(0, 300, (100_000, 2)))
    frame[::3] = 0
    assert build_profile([load(frame, ReadOptions())], 0).repeated_share == pytest.approx(
        frame.duplicated().mean(), abs=0.015
    )


def test_data_from_the_same_seed_is_sampled_fairly(monkeypatch):
    monkeypatch.setattr("simaudit.profiles.building.MOST_SAMPLED_ROWS", 2_000)
    before, after = (np.random.default_rng(seed).random((10_000, 1)) for seed in (0, 1))
    assert simaudit.detect_drift(before, after).findings == ()
