import csv
import datetime
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import CASES, written
from raw_cells import opened

import simaudit
from simaudit.checks.duplicates.dedupe import write_without_repeats


def test_dedupe_drops_exact_repeats_and_changes_nothing_else():
    lines = [
        "Report\r\n",
        "\r\n",
        "id;x;note\r\n",
        '007;1,50;"=é\nb"\r\n',
        "8;oops;a\r\n",
        "8;other;a\r\n",
        "8;2,0; a\r\n",
        "8;2,0;a\r\n",
    ]
    more = [f"{row};{row},25;n\r\n" for row in range(10, 40)] + ['7;1,50;"=é\nb"\r\n', "Source: us\r\n"]
    written("".join([*lines, lines[3], *more]).encode("cp1252"))
    simaudit.find_duplicates("table.csv", dedupe="clean.csv")
    assert Path("clean.csv").read_bytes() == "".join(lines + more).encode("cp1252")


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_dedupe_keeps_rows_that_are_equal_only_as_numbers(suffix):
    frame = pd.DataFrame({"name": "x", "version": ["1.1", "1.10", "1.10", "7.0", "7"]})
    getattr(frame, "to_" + suffix[1:])("table" + suffix, index=False)
    result = simaudit.find_duplicates("table" + suffix, dedupe="clean.parquet")
    assert pd.read_parquet("clean.parquet").version.tolist() == ["1.1", "1.10", "7.0", "7"]
    assert "Kept 2 repeats" in result.notes[-1]


def test_dedupe_keeps_parquet_types_and_values_that_only_look_alike():
    frame = pd.DataFrame(
        {
            "n": [2**60, 2**60 + 1, 2**60, 5, 5],
            "x": np.float32([0.1, 0.1, 0.1, np.inf, np.nan]),
            "tags": [[1], [1], [1], [2], [2]],
        }
    )
    frame.to_parquet("table.parquet")
    simaudit.find_duplicates("table.parquet", dedupe="clean.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("clean.parquet"), frame.drop(2).reset_index(drop=True))


@pytest.mark.parametrize("option", ["dedupe", "output"])
def test_the_input_is_never_overwritten(option):
    path = written("a,b\n1,2\n1,2\n")
    Path("link.csv").symlink_to(path)
    with pytest.raises(simaudit.SimauditError, match="overwrite"):
        simaudit.find_duplicates(path, **{option: "link.csv"})
    assert path.read_text() == "a,b\n1,2\n1,2\n"


def test_a_line_with_only_a_byte_order_mark_shifts_no_row():
    simaudit.find_duplicates(CASES / "dedupe_bom.csv", dedupe="clean.csv")
    assert Path("clean.csv").read_bytes() == (CASES / "dedupe_bom.csv").read_bytes().replace(b"b,2\n", b"", 1)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_wrong_suspicion_removes_no_row(suffix):
    source = opened("a,b\n1,x\n2,y\n1,x\n3,z\n")
    assert write_without_repeats(source, np.zeros(4, int), [0, 1], Path("clean" + suffix)) == 1
    assert getattr(pd, "read_" + suffix[1:])("clean" + suffix).b.tolist() == ["x", "y", "z"]


def test_a_second_reading_with_other_rows_writes_nothing():
    with pytest.raises(simaudit.SimauditError, match="second reading"):
        write_without_repeats(opened("a,b\n1,x\n1,x\n"), np.zeros(3, int), [0, 1], Path("clean.csv"))
    assert not Path("clean.csv").exists()


def test_an_index_kept_in_the_metadata_stays_and_tells_rows_apart():
    assert simaudit.find_duplicates(CASES / "named_index.parquet", dedupe="clean.parquet").exact_repeats == 0
    pd.testing.assert_frame_equal(pd.read_parquet("clean.parquet"), pd.read_parquet(CASES / "named_index.parquet"))


def test_a_sheets_numbers_and_errors_come_out_as_they_are():
    simaudit.find_duplicates(CASES / "commas.xlsx", dedupe="clean.csv")
    assert pd.read_csv("clean.csv").values.tolist() == [["a", "1,2", 19.99], ["b", "3,4", 5.25], ["c", "5", 7.5]]
    result = simaudit.find_duplicates(CASES / "errors.xlsx", dedupe="clean.csv")
    assert pd.read_csv("clean.csv").ratio.tolist() == ["#DIV/0!", "#REF!", "1.5", "2.5", "3.5"]
    assert result.exact_repeats == 0 and "#DIV/0!" in result.warnings[0]


def test_rows_that_differ_only_in_their_partition_stay():
    table = pa.table({"x": [*range(100)] * 2, "sales region": ["north east"] * 100 + ["50%/south"] * 100})
    pq.write_to_dataset(table, "folder", ["sales region"])
    simaudit.find_duplicates("folder", dedupe="clean.parquet")
    order = [("sales region", "descending"), ("x", "ascending")]
    assert pq.read_table("clean.parquet").sort_by(order).to_pydict() == table.to_pydict()


def test_far_dates_in_old_spark_files_stay():
    times = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1)]
    table = pa.table({"until": [*times, times[0]], "x": [1, 2, 1]})
    pq.write_table(table, "old.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    simaudit.find_duplicates("old.parquet", dedupe="clean.parquet")
    assert pq.read_table("clean.parquet")["until"].to_pylist() == times


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_dedupe_copies_string_views(suffix):
    pq.write_table(pa.table({"word": pa.array(["a", "a", "b"], pa.string_view()), "x": [1, 1, 2]}), "views.parquet")
    simaudit.find_duplicates("views.parquet", dedupe="clean" + suffix)
    assert getattr(pd, "read_" + suffix[1:])("clean" + suffix).word.tolist() == ["a", "b"]


def test_the_copy_is_no_more_readable_than_the_input():
    written("a,b\n1,2\n1,2\n").chmod(0o600)
    for name in ("clean.csv", "clean.parquet"):
        simaudit.find_duplicates("table.csv", dedupe=name)
        assert Path(name).stat().st_mode & 0o077 == 0


def random_rows(random):
    """With many repeats, and many rows that differ only in spelling."""
    words = ["plain", "Plain", "plain ", "crème brûlée", "a, b;c|d", 'say "hi"', '12"', "two\nlines", "", "NA", "a\0b"]
    columns = [["7", "007", "7.0", "8"], [words[at] for at in random.integers(len(words), size=4)], ["1", "2"]]
    return [tuple(cells[random.integers(len(cells))] for cells in columns) for _ in range(random.integers(5, 120))]


@pytest.mark.parametrize("seed", range(120))
def test_a_text_file_comes_out_as_it_went_in_less_its_repeats(seed, monkeypatch):
    monkeypatch.setattr("simaudit.sources.csv.source.BLOCK_BYTES", 200)
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    sep, end = pick(",", ";", "\t", "|"), pick("\n", "\r\n", "\r")
    mark, encoding = pick(("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("", "cp1252"))
    quoting, has_stray_quotes = pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), pick(True, False)

    def line_of(row):
        if has_stray_quotes and '"' in row[1]:
            return sep.join(row) + end
        text = io.StringIO()
        csv.writer(text, delimiter=sep, quoting=quoting).writerow(row)
        return text.getvalue().removesuffix("\r\n") + end

    given = expected = mark + pick("", f"Report{end}{end}") + line_of(["code", "word", "n"])
    seen = set()
    for row in random_rows(random):
        between = pick(end, " " + end, mark + end, *[""] * 30)
        given += line_of(row) + between
        expected += line_of(row) * (row not in seen) + between
        seen.add(row)
    footer = pick("", f"Source: made up{end}" * 2)
    simaudit.find_duplicates(written((given + footer).encode(encoding)), dedupe="clean.csv")
    assert Path("clean.csv").read_bytes() == (expected + footer).encode(encoding)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("form", ["frame", "csv", "parquet", "folder", "xlsx"])
def test_any_format_comes_out_as_its_different_rows(form, seed):
    rows = [[cell.replace("\0", "") for cell in row] for row in random_rows(np.random.default_rng(seed))]
    data = frame = pd.DataFrame(rows, columns=["code", "word", "part no"]).sort_values("part no", ignore_index=True)
    if form != "frame":
        data = f"table.{form}"
        write = {"csv": frame.to_csv, "xlsx": frame.to_excel}.get(form, frame.to_parquet)
        write(data, index=False, **({"partition_cols": ["part no"]} if form == "folder" else {}))
    simaudit.find_duplicates(data, dedupe="clean.parquet")
    assert pq.read_table("clean.parquet").to_pylist() == frame.drop_duplicates().to_dict("records")
