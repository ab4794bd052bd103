import datetime
import decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import CASES, written
from raw_cells import opened, read_both_ways
from reading import cells, kinds, read

import simaudit
from simaudit import SimauditError


def folder_of(parts):
    for name, columns in parts.items():
        Path("folder", name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), Path("folder", name))
    return Path("folder")


def test_an_index_kept_in_the_metadata_is_a_column():
    source, rows = read_both_ways(CASES / "named_index.parquet")
    assert (source.names[-1], [row[-1] for row in rows]) == ("customer_id", [1001, 1002, 1003, 1004])


def test_partition_names_are_decoded():
    parts = {"home%20town=New%20York/0.pq": {"x": [1]}, "home town=__HIVE_DEFAULT_PARTITION__/0.pq": {"x": [2]}}
    source, rows = read_both_ways(folder_of(parts))
    assert (source.names, rows) == (["x", "home town"], [[2, None], [1, "New York"]])
    assert sorted(source.paths) == sorted(Path("folder", name) for name in parts)


@pytest.mark.parametrize("empty", [pa.null(), pa.float64(), pa.int32(), pa.timestamp("ns")])
@pytest.mark.parametrize("full", [pa.array(["a"]), pa.array(["a"]).dictionary_encode(), pa.array([[True]])])
def test_a_part_whose_column_is_empty_takes_the_type_of_the_others(empty, full):
    folder = folder_of({"0.parquet": {"x": pa.nulls(1, empty)}, "1.parquet": {"x": full}})
    assert read_both_ways(folder)[1] == [[None], full.to_pylist()]


def test_parts_that_disagree_on_a_type_or_the_case_of_a_name_are_matched():
    source = opened(folder_of({"0.parquet": {"x": [1]}, "1.parquet": {"x": ["a"]}, "2.parquet": {"X": [2.5]}}))
    assert (source.names, source.read().columns[0].to_pylist()) == (["x"], ["1", "a", "2.5"])


@pytest.mark.parametrize("named", ["folder", "folder/data/day=1"])
@pytest.mark.parametrize(
    ("kind", "log"),
    [("Hudi", ".hoodie/hoodie.properties"), ("Iceberg", "metadata/v1.metadata.json")],
)
def test_a_table_with_a_log_is_refused_by_name(kind, log, named):
    folder = folder_of({"data/day=1/0.parquet": {"x": [1]}})
    (folder / log).parent.mkdir()
    written("{}", folder / log)
    with pytest.raises(SimauditError, match=f"{kind} format.*Export"):
        opened(Path(named))


@pytest.mark.parametrize("time", [datetime.datetime(9999, 12, 31), pd.Timestamp("2020-01-01 00:00:00.000000001")])
def test_old_spark_times_keep_their_years_and_digits(time):
    table = pa.table({"at": pa.array([time], pa.timestamp("ns" if isinstance(time, pd.Timestamp) else "us"))})
    pq.write_table(table, "old.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_both_ways(Path("old.parquet"))[1] == [[time]]


@pytest.mark.parametrize(("short_rows", "is_category"), [(0, False), (5_000, False), (0, True)])
def test_repeated_long_text_is_measured_and_streamed_by_its_decoded_size(short_rows, is_category):
    codes = pa.array([0] * short_rows + [1] * 4_000, pa.int32())
    text = pa.DictionaryArray.from_arrays(codes, ["a", "long" * 10_000])
    pq.write_table(pa.table({"text": text}), "long.parquet", store_schema=is_category)
    source = opened(Path("long.parquet"))
    assert 160e6 <= source.estimated_bytes < 200e6
    sizes = [(batch.rows, batch.columns[0].cast(pa.string()).nbytes) for batch in source.batches()]
    assert sum(rows for rows, _ in sizes) == len(codes)
    assert max(size for _, size in sizes) < 60e6


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_text_with_no_dictionary(encoding):
    pq.write_table(pa.table({"a": ["x", "xy"]}), "text.parquet", use_dictionary=False, column_encoding=encoding)
    assert read_both_ways(Path("text.parquet"))[1] == [["x"], ["xy"]]


@pytest.mark.parametrize("seed", range(100))
def test_a_damaged_file_gives_a_result_or_names_the_cause(seed, cli):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": np.arange(40) ** 1.5,
            "word": ["één", "twee"] * 20,
            "at": pd.date_range("2024", periods=40, tz="Europe/Oslo"),
            "tags": [[1, 2]] * 40,
        },
        index=pd.RangeIndex(5, 45, name="key"),
    )
    content = bytearray(frame.to_parquet(compression=[None, "snappy"][seed % 2]))
    assert opened(bytes(content)).read().rows == 40
    for at in random.integers(4, len(content) - 4, random.integers(1, 5)):
        content[at] = random.integers(256)
    run = cli("duplicates", written(bytes(content), "table.parquet"))
    assert run.code in (0, 2) and "bug" not in run.err
    assert run.code == 0 or "table.parquet" in run.err


def test_repeated_text_keeps_its_type_when_unlike_files_are_deduplicated():
    folder = folder_of(
        {"0.parquet": {"city": ["Oslo"] * 40, "x": [1] * 40}, "1.parquet": {"city": ["Lima"] * 40, "x": ["a"] * 40}}
    )
    simaudit.find_duplicates(folder, dedupe="out.parquet")
    assert pq.read_table("out.parquet")["city"].equals(pa.chunked_array([["Oslo", "Lima"]]))


def test_parts_that_differ_only_in_the_name_of_a_list_keep_both_columns():
    Path("folder").mkdir()
    for at, name in enumerate(["tags", "labels"]):
        pq.write_table(pa.table({name: [[at]]}), f"folder/{at}.parquet", store_schema=False)
    source, rows = read_both_ways(Path("folder"))
    assert (source.names, rows) == (["tags", "labels"], [[[0], None], [None, [1]]])


def test_old_spark_times_in_a_later_part_never_wrap_round():
    Path("folder").mkdir()
    times = [pd.Timestamp("2020-01-01"), datetime.datetime(9999, 12, 31)]
    for at, unit in enumerate(["ns", "us"]):
        table = pa.table({"at": pa.array([times[at]], pa.timestamp(unit))})
        pq.write_table(table, f"folder/{at}.parquet", use_deprecated_int96_timestamps=bool(at), store_schema=False)
    with pytest.raises(SimauditError, match=r"1\.parquet: column at does not fit"):
        opened(Path("folder")).read()


@pytest.mark.usefixtures("any_size")
def test_a_frame_reads_the_same_from_parquet():
    frame = pd.DataFrame({"month": pd.period_range("2024-01", periods=2, freq="M"), "x": [1, 2]}, index=["a", "b"])
    frame.to_parquet("frame.parquet")
    assert cells(read(Path("frame.parquet"))) == cells(read(frame))
    assert kinds(read(frame)) == ["id", "time", "number"]


@pytest.mark.usefixtures("any_size")
def test_each_parquet_type_gets_its_kind():
    table = {
        "price": [decimal.Decimal("1.25"), None],
        "ok": [True, False],
        "half": pa.array(np.array([0.5, np.nan], np.float16)),
        "tag": pa.array(["a", "b"]).dictionary_encode(),
        "at": pa.array([0, 10**9], pa.timestamp("ns", "UTC")),
        "list": [[1], [2, 3]],
        "blob": [b"\xff", b"\x00"],
    }
    pq.write_table(pa.table(table), "types.parquet")
    found = read(Path("types.parquet"))
    assert kinds(found) == ["number", "number", "number", "text", "time", "other", "other"]
    assert list(cells(found).values())[:4] == [[1.25, None], [1, 0], [0.5, None], ["a", "b"]]


@pytest.mark.usefixtures("any_size")
def test_a_partitioned_folder_keeps_columns_that_later_files_add():
    for part, frame in {"a": pd.DataFrame({"x": [1, 2]}), "b": pd.DataFrame({"x": [3.5], "y": [7]})}.items():
        Path(f"folder/site={part}").mkdir(parents=True)
        frame.to_parquet(f"folder/site={part}/0.parquet")
    written("", "folder/_SUCCESS")
    written("About this data", "folder/README.md")
    assert cells(read(Path("folder"))) == {"x": [1, 2, 3.5], "site": ["a", "a", "b"], "y": [None, None, 7]}


@pytest.mark.usefixtures("any_size")
def test_a_partition_key_may_be_in_the_files_too():
    Path("folder/year=2020").mkdir(parents=True)
    pd.DataFrame({"year": [2020, 2020], "x": [1, 2]}).to_parquet("folder/year=2020/0.parquet")
    assert cells(read(Path("folder"))) == {"year": [2020, 2020], "x": [1, 2]}
