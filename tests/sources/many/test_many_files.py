"""Folders, globs and archives."""

import gzip
import json
import shutil
import tarfile
from pathlib import Path

import deltalake
import numpy as np
import pandas as pd
import pytest
from reading import cells, read

import simaudit
from simaudit import SimauditError


def folder(files, name="days"):
    for file, content in files.items():
        path = Path(name, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            pd.DataFrame(content).to_parquet(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def test_columns_match_by_name_in_any_order_case_or_format():
    files = {
        "part-2.csv": "size,city\n1,Oslo\n2,Rome\n",
        "part-10.csv.gz": gzip.compress(b"City;Size\nLima;3\n"),
        "part-11.jsonl": '{"city": "Bern", "size": 4.5}\n',
        "part-12.json": '[{"city": "Kyiv", "size": "5"}]',
    }
    table = read(folder(files))
    assert cells(table) == {"size": [1, 2, 3, 4.5, 5], "city": ["Oslo", "Rome", "Lima", "Bern", "Kyiv"]}
    assert table.remarks.notes + table.remarks.warnings == ()


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "x,y\n1,2\n", "b.csv": "x\n3\n"},
        {"a.parquet": {"x": [1], "y": [2]}, "b.parquet": {"x": [3]}},
    ],
)
def test_a_file_that_lacks_a_column_is_named(files):
    table = read(folder(files))
    assert cells(table) == {"x": [1, 3], "y": [2, None]}
    assert table.remarks.warnings == (f"days: {list(files)[1]} lacks the column y, counted as missing there.",)
    assert simaudit.check("days", config={"rules": [{"column": "y", "min": 0}]}).warnings == table.remarks.warnings
    assert set(table.remarks.warnings) <= set(simaudit.detect_drift("days", "days").warnings)
    # A column that is not read is not missed.
    assert read(Path("days"), exclude=["y"]).remarks.warnings == ()
    assert simaudit.check("days", config={"rules": [{"column": "x", "min": 0}]}).warnings == ()


@pytest.mark.parametrize(
    "bad", [b"", b"x,y\n1,2\n3,4\n5,6,7\n", b"PAR1\x15cut off", b"<html>502</html>", b"\x1f\x8bcut"]
)
def test_a_file_that_cannot_be_read_is_named(bad):
    with pytest.raises(SimauditError, match=r"days/b\.csv"):
        read(folder({"a.csv": "x,y\n1,2\n3,4\n", "b.csv": bad}))


def test_files_beside_the_table_are_passed_over_aloud():
    files = {"a.csv": "x\n1\n", "README.md": "# Hi", "schema.json": '{"x": "int"}', "_SUCCESS": "", "b.txt": "x\n2\n"}
    table = read(folder(files))
    assert cells(table) == {"x": [1, 2]}
    assert table.remarks.notes == ("days: passed over README.md, schema.json, as no part of the table.",)


def test_each_file_keeps_its_own_decimal_mark():
    files = {
        "a.csv": "day;price\n13.02.2026;1.234,5\n14.02.2026;2,25\n",
        "b.csv": "day;price\n15.02.2026;3.5\n16.02.2026;1,000.25\n",
    }
    found = cells(read(folder(files)))
    assert (found["price"], found["day"][0]) == ([1234.5, 2.25, 3.5, 1000.25], "13.02.2026")


@pytest.mark.parametrize("large_from", [0, 2**30])
def test_files_with_the_same_header_are_read_as_each_is_alone(large_from, monkeypatch):
    monkeypatch.setattr("simaudit.sources.csv.source._LARGE_BYTES", large_from)
    rows = "shop,sales\n" + "".join(f"s{row},{row}.25\n" for row in range(40))
    endings = ["", "Total,790\n", "\nSource: tills\n", "s,NA\n", "s\n", "s,7", "shop,sales\ns,8\n", '"s,\nt",9\n']
    days = folder({f"{at}.csv": rows + ending for at, ending in enumerate(endings)})
    alone = [cells(read(days / f"{at}.csv")) for at in range(len(endings))]
    assert cells(read(days)) == {name: [cell for part in alone for cell in part[name]] for name in ("shop", "sales")}


def test_globs_partitions_and_paths_that_only_look_like_them():
    folder({"k=a/1.csv": "x\n1\n", "k=b/2.csv": "x\n2\n", "k=b/3.tsv": "x\n3\n", "[k]#1.txt": "x\n4\n"})
    assert cells(read(Path("days/**/*.csv"))) == {"x": [1, 2], "k": ["a", "b"]}
    assert cells(read(Path("days/[k]#1.txt"))) == {"x": [4]}
    with pytest.raises(SimauditError, match=r"No file matches days/\*\.xlsx"):
        read(Path("days/*.xlsx"))
    with pytest.raises(SimauditError, match="only a database takes a #"):
        read(Path("days/k=a/1.csv#x"))


def test_a_row_is_reported_with_its_file(cli):
    values = np.random.default_rng(0).normal(size=(200, 3)).round(4).astype(object)
    values[102], values[104, 0], values[150, 1] = values[5], 900, "oops"
    folder(
        {f"{at}.csv": pd.DataFrame(values[at : at + 100], columns=list("abc")).to_csv(index=False) for at in (0, 100)}
    )
    (group,) = simaudit.find_duplicates("days", threshold=1, dedupe="clean.csv").groups
    assert group.origins == (simaudit.Origin("days/0.csv", 6), simaudit.Origin("days/100.csv", 3))
    assert len(pd.read_csv("clean.csv")) == 199
    outliers = json.loads(cli("outliers", "days", "-f", "json").out)
    assert outliers["outliers"][0]["origin"] == {"file": "days/100.csv", "row": 5}
    assert "151 [row 51 of days/100.csv]" in outliers["warnings"][0]
    assert "105 [row 5 of days/100.csv]" in cli("audit", "days", "-f", "markdown").out.replace("\\", "")
    (broken,) = simaudit.check("days", config={"rules": [{"column": "a", "max": 100}]}).findings
    assert "105 [row 5 of days/100.csv]" in broken.message
    assert cli("outliers", "days", "-f", "csv").out.splitlines()[1].endswith("days/100.csv,5")


def test_an_output_cannot_replace_a_file_of_a_glob(cli):
    folder({"a.csv": "x\n1\n", "b.csv": "x\n1\n"})
    assert "would overwrite an input" in cli("duplicates", "days/*.csv", "--dedupe", "days/b.csv").err


def test_a_baseline_is_as_private_as_the_most_private_file():
    (folder({"a.csv": "x\n1\n", "b.csv": "x\n1\n"}) / "b.csv").chmod(0o600)
    simaudit.save_baseline("days/*.csv", "baseline.parquet")
    simaudit.monitor("days/*.csv", "feed.history")
    assert [Path(name).stat().st_mode & 0o077 for name in ("baseline.parquet", "feed.history")] == [0, 0]


def test_a_tar_archive_cut_between_two_files_is_refused():
    with tarfile.open("days.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(folder({"a.csv": "x\n1\n", "b.csv": "x\n2\n"}))
    Path("days.tar").write_bytes(Path("days.tar").read_bytes()[: 3 * tarfile.BLOCKSIZE])
    with pytest.raises(SimauditError, match="cut off"):
        read(Path("days.tar"))


@pytest.mark.parametrize("named", ["delta/*/*.parquet", "delta/k=a", "."])
def test_the_files_of_a_delta_table_are_not_read_without_its_log(named):
    deltalake.write_deltalake("delta", pd.DataFrame({"x": [1], "k": ["a"]}), partition_by="k")
    with pytest.raises(SimauditError, match=r"Delta format.*own folder"):
        read(Path(named))


def test_a_delta_table_is_read_with_its_partitions_and_without_its_deleted_rows():
    settings = {"delta.enableDeletionVectors": "true"}
    for name, configuration in (("plain table", None), ("vectors", settings)):
        rows = pd.DataFrame({"x": [1, 2, 3], "k": "a b%"})
        deltalake.write_deltalake(name, rows, partition_by="k", configuration=configuration)
        deltalake.DeltaTable(name).delete("x = 2")
        assert cells(read(Path(name))) == {"x": [1, 3], "k": ["a b%"] * 2}
    shutil.rmtree(next(Path("plain table").glob("k=*")))
    with pytest.raises(SimauditError, match="plain table"):
        read(Path("plain table"))


@pytest.mark.parametrize(
    ("names", "named", "labels"),
    [
        (["2026-01-02.csv", "2026-01-01.csv"], "days", ["2026-01-01.csv", "2026-01-02.csv"]),
        (["2026-01-02.parquet", "2026-01-01.parquet"], "days", ["2026-01-01.parquet", "2026-01-02.parquet"]),
        (["part-0.parquet", "part-1.parquet"], "days", ["days"]),
        (["day=2026-01-01/0.parquet", "day=2026-01-02/0.parquet"], "days", ["days"]),
        (["2026-01-01/0.csv", "2026-01-01/1.csv", "2026-01-02/0.csv"], "days/*", ["2026-01-01", "2026-01-02"]),
    ],
)
def test_monitor_takes_each_file_as_a_batch_but_a_dataset_as_one(names, named, labels):
    folder({name: {"x": [at, 7]} if "parquet" in name else f"x\n{at}\n7\n" for at, name in enumerate(names)})
    assert [batch.label for batch in simaudit.monitor(named, "feed.history").batches] == labels
