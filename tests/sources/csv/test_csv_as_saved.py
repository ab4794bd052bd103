"""A CSV file reads with no flags however it was saved or packed, or else the message names the cause."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import IRIS
from reading import PLAIN, cells, kinds, read

from simaudit import SimauditError

pytestmark = pytest.mark.usefixtures("any_size")


BODY = "Köln,1.5,1\nParis,-2,7\nOslo,1234.25,3\nRome,4,9\n"
CLEAN = "city,x,n\n" + BODY


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("1234.25", "1.234,25").replace("1.5", "1,5"),
        CLEAN.replace("1234.25", '"$1,234.25"').replace("-2", "($2.00)"),
        CLEAN.replace("1234.25", "1 234.25 €").replace("-2", "−2"),
        CLEAN.replace("-2", "2-").replace("1.5", "１.５"),
        CLEAN.replace("ö", "o\u0308"),
        CLEAN.replace("Paris", ' "Paris"').replace(",1.5", ', "1.5"'),
        CLEAN.replace("Oslo", "\n   \nOslo") + "\n,,\n,,\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sales by city\n\n" + CLEAN + "\nSource: the accounts, 2024\n",
        "Sales,,\nExported,2024-01-31,\n,,\n" + CLEAN + "Total,1237.75,20\n",
        "# made by a script\n" + CLEAN + "\nNote: a, b, c, d, e\n",
        ",Measures,\n" + CLEAN,
        "city,x,n\n,kg,pieces\n" + BODY,
        "city,x,n\n----,-,-\n" + BODY + "\n(4 rows affected)\n",
        "# key: value\n" * 90 + CLEAN,
        "Sample rate,1000,Hz\nGain,2,\n" + CLEAN,
        "latitude,longitude\n52.5,13.4\n\n" + CLEAN,
        "# " + CLEAN.replace(",", " "),
        CLEAN + "Total,1237.75,20\nAverage,309.4,5\n",
        CLEAN + "Yhteensä,1237.75,20\n",
        "```csv\n" + CLEAN + "```\n",
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        *(pack(CLEAN.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress)),
        pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    ],
    ids=lambda content: "",
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(content):
    assert cells(read(content)) == PLAIN


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_in_a_random_dialect_reads_back(seed):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    rows, sep, encoding = (
        int(random.integers(6, 300)),
        pick(",", ";", "\t", "|"),
        pick("utf-8", "utf-8-sig", "utf-16", "cp1252"),
    )
    mark, group = pick((".", ""), (".", ","), (",", ""), (",", "."), (",", " "))
    words = ["plain", "crème brûlée", "a, b", 'say "hi"', "one; two", "two\nlines", "tab\there", "x|y"]
    makers = {
        "label": lambda: pick(*words),
        "amount": lambda: round(random.normal(0, 5000), 2) + 0.0,
        "count": lambda: int(random.integers(-50, 999)),
        "rate": lambda: round(random.random(), 4),
    }
    names = ["amount", *(name for name in random.permutation(["label", "count", "rate"]) if random.random() < 0.8)]
    names = [str(name) for name in random.permutation(names if len(names) > 1 else [*names, "count"])]
    table = {
        name: [
            None if row > 3 and random.random() < 0.05 and name != "amount" else makers[name]() for row in range(rows)
        ]
        for name in names
    }
    marker = pick("", "NA", "?", "NULL")

    def spelled(cell):
        if isinstance(cell, float):
            return f"{cell:,.{2 if round(cell, 2) == cell else 4}f}".translate({ord(","): group, ord("."): mark})
        return marker if cell is None else str(cell)

    text, end = io.StringIO(), pick("\n", "\r\n")
    has_header = random.random() < 0.8
    text.write(pick("", "", f"Monthly report{end}{end}"))
    writer = csv.writer(text, delimiter=sep, lineterminator=end, quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    writer.writerows([names] * has_header + [[spelled(table[name][row]) for name in names] for row in range(rows)])
    text.write(pick("", "", f"{end}Source: made up{end}"))
    found = cells(read(text.getvalue().encode(encoding)))
    assert list(found.values()) == list(table.values())
    assert list(found) == (names if has_header else [str(at + 1) for at in range(len(names))])


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n4.7,3.2,setosa\n", ["1", "2", "3"], 3),
        ("1,2,3\n4,5,6\n7,8,9\n", ["1", "2", "3"], 3),
        ("0,1,2\n0.5,0.1,0.9\n0.2,0.4,0.3\n", ["0", "1", "2"], 2),
        ("country,2019,2020,2021\nChad,5,6,7\nPeru,8,9,10\n", ["country", "2019", "2020", "2021"], 2),
        ("shop,2024-01-01,2024-02-01\nA,5,6\nB,8,9\n", ["shop", "2024-01-01", "2024-02-01"], 2),
        ("country,2020\nA,1.5\nB,2.5\nC,2.1\n", ["country", "2020"], 3),
        ("A,2020\nB,1500\nC,2600\nD,1900\n", ["1", "2"], 4),
        (",0\n0,0.5\n1,0.7\n2,0.1\n", ["Unnamed: 0", "0"], 3),
        ('"a" "b"\n' + "".join(f'"{row}" 0.5 7\n' for row in range(1, 20)), ["Unnamed: 0", "a", "b"], 19),
        ('18.0   8   307.0\t"a b"\n15.0   8   350.0\t"c"\n17.0   6   302.0\t"d e"\n', ["1", "2", "3", "4"], 3),
        ("6.87,x|y,68.04\n1.5,x|y,3.25\n2.5,z|w,1.75\n", ["1", "2", "3"], 3),
        ("name,a,b\nAnn,ERR,ERR\nB,1,2\nC,3,4\nD,5,1\n", ["name", "a", "b"], 4),
        ("a,b\n,\nERR,ERR2\n1,2\n3,4\n5,1\n", ["a", "b"], 5),
        ("film,a,b\nUp,1,2\nJaws,3,4\nMission: Impossible,,\n", ["film", "a", "b"], 3),
        ("a,b\n1,0\n0,1\n1,0\n0,1\n2,2\n", ["a", "b"], 5),
        ("name,city\nAnn,Rome\nBob,Oslo\n", ["name", "city"], 2),
        ("red,small\nblue,small\nred,large\n", ["1", "2"], 3),
        (",x\n0,1.5\n1,2.5\n", ["Unnamed: 0", "x"], 2),
        ("x,x,y\n1,2,3\n4,5,6\n", ["x", "x.1", "y"], 2),
        ("x\n1\n\n3\n", ["x"], 3),
        ("unit price\n1,5\n2,25\n3\n", ["unit price"], 3),
        ("NA,2.5,3\n4,5,6\n7,8,9\n", ["1", "2", "3"], 3),
        ("a,b,c\nAnn,NA,NA\nBob,1,2\nCy,3,4\nDi,5,6\n", ["a", "b", "c"], 4),
        ("a,b\n1,2\n,\n3,4\n", ["a", "b"], 3),
        ("name,x\nAnn,1\nBob,2\nMary Jo Ann Smith,\n", ["name", "x"], 3),
        ("name,x\nTotal,1\nTotal,2\nShell,5\nTotal,7\n", ["name", "x"], 4),
    ],
)
def test_header_and_rows(content, names, rows):
    table = read(content)
    assert ([column.name for column in table.columns], table.rows) == (names, rows)


def long_file(*tail, rows=150_000):
    return "n,x,label\n" + "".join(f"{row % 97},{row % 13}.5,a\n" for row in range(rows)) + "".join(tail)


def test_a_late_stray_word_is_reported_and_keeps_the_column():
    table = read(long_file("1,oops,a\n", "2.5,3,a\n"))
    assert kinds(table) == ["number", "number", "text"]
    assert table.columns[0].value(150_001) == 2.5
    assert "'oops' (row 150001)" in table.remarks.warnings[0]


@pytest.mark.parametrize("late", ["NA", "007", "1.50", "TRUE", " None ", "", "a,\nb", "a\0b"])
def test_a_large_file_reads_as_it_was_written(late):
    x = np.random.default_rng(0).lognormal(0, 20, 200_000)
    frame = pd.DataFrame({"x": np.where(x < 1e-9, np.nan, x), "word": ["é"] * 2_000 + [late] * 197_999 + ["z"]})
    frame["word"] = frame.word.mask(frame.index.isin(range(2_000, 140_000)), "é")
    table = read("Title\n\n" + frame.to_csv(index=False))
    assert np.array_equal(table.columns[0].cells, frame.x, equal_nan=True)
    assert table.columns[1].value(150_000) == (None if late in ("NA", "") else late.strip())


def test_a_late_short_row_is_reported():
    table = read(long_file("1,2\n", "1,2,a\n"))
    assert "1 row ended early (row 150001)" in table.remarks.notes[0]


def test_last_rows_of_missing_markers_are_data():
    assert read("a,b\n1,2\n3,4\nNA,NA\n,\n").rows == 3


def test_late_quoted_line_ends_and_long_integers():
    table = read(long_file('9007199254740993,1,"a\nb"\n' * 200_000))
    assert (table.rows, table.columns[0].value(150_000), table.columns[2].value(349_999)) == (
        350_000,
        2**53 + 1,
        "a\nb",
    )


@pytest.mark.parametrize("rows", [8, 40_000])
def test_short_rows_keep_their_places(rows, streaming):
    streaming()
    random = np.random.default_rng(rows)
    lengths = [3, 3, 3, *random.choice([1, 2, 3, 3, 3], rows), 3]
    lines = [
        ",".join([str(at)] * length) + random.choice(["\n", "\n", "\n\n", "\n \n"]) for at, length in enumerate(lengths)
    ]
    table = read("title\n\na,b,c\n" + "".join(lines), columns=["a", "b", "c"])
    assert cells(table)["c"] == [at if length == 3 else None for at, length in enumerate(lengths)]
    short = [at + 1 for at, length in enumerate(lengths) if length < 3]
    assert f"{len(short):,} rows ended early (rows {short[0]}, {short[1]}" in table.remarks.notes[-1]


@pytest.mark.parametrize("end", ["2020-0", "2020-01-01 1", "2020-01-01 10:00:00,5", '2020-01-01 10:00:00,5,"x'])
def test_a_last_line_cut_off_is_a_warning(end):
    table = read("at,n,word\n" + '2020-01-01 10:00:00,5,"x y"\n' * 30 + end)
    assert table.rows == 31
    assert "last line (line 32) is cut off" in table.remarks.warnings[0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("a,b\n", "no data rows"),
        ("<!DOCTYPE html>\n<html><body>502, Bad Gateway</body></html>", "HTML"),
        ('{"error": "denied", "code": 403}', "JSON"),
        ('a,b\n1,"x\ny"\n\n2,3\n4,5,6\n7,8\n', "line 6 has 3 values"),
        ("a,b\nx,y\nx,y,z\nx,y\nx,w\n", "line 3 has 3 values"),
        ("a,b\nx,y\nx,w\nx,y\nx,y,z\n", "line 5 has 3 values"),
        ("a,b\n1,2,3\n4,5,6\n7,8,9\n", "line 2 has 3 values"),
        (long_file("1,2,a,4\n", "1,2,a\n"), "line 150002 has 4 values"),
        ('a,b\n1,x\n2,"y\n3,z\n4,"w"\n5,v\n', "line 3 opens a quote"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3 opens a quote"),
        ('t\ta\n"Weird Al\t1\nb\t2\nc 12"\t3\nd\t4\ne\t5\n', "line 2 opens a quote that joins"),
        ("a\tb\n50,912\t1\n71,788\t2\n", "--decimal"),
        ("x y\n100 200\n130 270\n", "--sep space"),
        ("sample,450,550,650\nA,.1,.2,.3\nB,.4,.2,.1\nC,.3,.3,.5\n", "--header or --no-header"),
        ("1,2,3\n4.5,1.2,3.3\n2.2,5.1,0.4\n", "--header or --no-header"),
        ("a;b\n1.234;5\n2.500;6\n", "--decimal"),
        ("1,x,3,4\n5,6,7,8\n9,1,2,3\n4,5,6,7\n", "--header or --no-header"),
        (("é" + long_file()).encode() + "1,2,é\n".encode("cp1252"), "line 150002 is not valid utf-8.*--encoding"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off"),
        (pd.DataFrame(PLAIN).to_parquet()[:-20], "cut off"),
        (bytes(range(256)) * 20 + bytes(2000), "not a table"),
        ("a," * 60_000 + "a\n" + "1," * 60_000 + "1\n", "over the limit of 50,000"),
        ("a,b\n1," + "x" * 5_000_000 + "\n", "over the limit of 4 MiB"),
        ("x" * 40_000_000, "line over the limit"),
    ],
    ids=lambda value: "",
)
def test_bad_input_names_the_file_and_the_cause(content, words):
    with pytest.raises(SimauditError, match=rf"table\.csv.*{words}"):
        read(content)


def test_a_decompression_bomb_is_refused(monkeypatch):
    monkeypatch.setattr("simaudit.sources.limits.ALWAYS_UNPACKED", 2**20)
    with pytest.raises(SimauditError, match="expands past the limit"):
        read(gzip.compress(b"1,2\n" * 5_000_000))


def test_a_zip_of_one_file_is_read_and_of_two_is_refused():
    with zipfile.ZipFile("one.zip", "w") as archive:
        archive.writestr("table.csv", CLEAN)
    assert cells(read(Path("one.zip"))) == PLAIN
    with zipfile.ZipFile("one.zip", "a") as archive:
        archive.writestr("more.csv", CLEAN)
    with pytest.raises(SimauditError, match="archive of 2 files"):
        read(Path("one.zip"))


def test_the_sample_reads_as_pandas_reads_it():
    assert cells(read(IRIS)) == pd.read_csv(IRIS).to_dict("list")
