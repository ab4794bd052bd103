"""A row is data unless the file proves otherwise."""

import numpy as np
import pytest
from conftest import CASES
from raw_cells import opened, read_both_ways

from simaudit import SimauditError

BODY = "shop,sales,staff\nA,120.5,3\nB,340.25,11\nC,99.1,6\nD,410,8\nE,77.75,2\n"


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("footer_total", 6),
        ("footer_text", 22),
        ("under_header", 22),
        ("rates_footer", 30),
        ("stacked", 60),
        ("survey_two_headers", 40),
        ("survey_three_headers", 50),
        ("header_numbers", 20),
        ("no_header_text", 4),
        ("backslash_quotes", 6),
    ],
)
def test_the_rows_of_each_case(name, count):
    assert len(read_both_ways(CASES / f"{name}.csv")[1]) == count


def test_a_surveys_questions_are_its_names():
    names = opened(CASES / "survey_two_headers.csv").names
    assert names[:4] == ["RespondentID", "Do you own a car?", "Which do you use? Bus", "Which do you use? Train"]
    assert names[-2:] == ["Rate these Ferry", "Age"]
    assert opened(CASES / "survey_three_headers.csv").names[-1] == "How satisfied are you?"


def test_group_names_tell_repeated_names_apart():
    assert opened(",2019,,2020,\nshop,in,out,in,out\nA,1,2,3,4\nB,5,3,7,8\nC,2,9,4,1\n").names == [
        "shop",
        *("2019 in", "2019 out", "2020 in", "2020 out"),
    ]


def test_a_repeated_header_is_a_warning_that_names_its_line():
    assert "line 32" in read_both_ways(CASES / "stacked.csv")[0].remarks.warnings[0]


@pytest.mark.parametrize("header", ["a,b\n", '\ufeff"a","b"\n', "a,b\nkg,m\n"])
def test_a_header_is_left_out_wherever_it_comes_again(header, streaming):
    streaming()
    part = header + "".join(f"{row}.5,{row % 7}\n" for row in range(4_000))
    source, rows = read_both_ways(part * 2 + header)
    assert len(rows) == 8_000
    assert f"lines {part.count(chr(10)) + 1}, " in source.remarks.warnings[0]


@pytest.mark.parametrize(
    ("content", "count"),
    [
        ("name,city\nAnn,Rome\nname,city\nBob,Oslo\n", 2),
        ("name,city\nAnn,Rome\nBob,Oslo\nname,Bern\n", 3),
        ("0,1,2\n0.5,0.1,0.9\n0.2,0.4,0.3\n0.7,0.2,0.1\n0,1,2\n", 4),
        ("AB-1001,red\nAB-2077,blue\nCD-3310,green\n", 3),
        ("site,lead,zinc\nS1,n.d.,<LOD\nS2,1,2\nS3,3,5\nS4,2,9\nS5,1,1\n", 5),
        ("name,age,city\nAnn,twenty,Rome\nBob,31,Oslo\nCy,45,Bern\nDi,28,Riga\n", 4),
        ("time,lead,zinc\ns,mg/L,mg/L\n1,1,2\n2,3,5\n3,2,9\n4,1,1\n", 4),
        ("x\n1\n2\n\n\n", 4),
        ('x\n1\n2\n""\n', 3),
    ],
)
def test_rows_near_the_header_and_in_one_column(content, count):
    assert len(read_both_ways(content)[1]) == count


@pytest.mark.parametrize(
    "content",
    [
        "shop,10,20,30\nA,14,3,25\nB,9,31,12\nC,22,18,40\n",
        "store,101,205,307\nm1,14,300,25\nm2,190,31,120\nm3,22,180,400\n",
        "Ann,Lee,Oslo\nBob,Ray,Oslo\nCy,Poe,Oslo\n",
    ],
)
def test_a_doubtful_first_line_stops_and_names_the_flag(content):
    with pytest.raises(SimauditError, match="--header or --no-header"):
        opened(content)


@pytest.mark.parametrize(
    "footer",
    [
        "Source: the accounts\n",
        "Source: the accounts",
        "Checked\nApproved\n",
        "(5 rows)\n",
        "\nSource: the accounts, 2024\n",
        ",,\nSource: the accounts,,\n,,\n",
        "\nunit,euro,people\n",
        "Total,1047.6,30\n",
        'Razem,"$1,047.60",30\n',
        ",1047.60,\n",
        "Total,1047.6,6\n",
        "Total,1047.6,17\n",
        "Keskiarvo,209.52,6\n",
        "Average,210,6\n",
        ",,\nTotal,1047.6,30\nMean,209.52,6\n\nSource: us\n",
    ],
)
def test_a_proved_footer_is_skipped_and_noted(footer):
    source, rows = read_both_ways(BODY + footer)
    assert [row[0] for row in rows] == list("ABCDE")
    assert "skipped" in source.remarks.notes[0]


@pytest.mark.parametrize(
    "last",
    [
        "Total,218,102\n",
        "Total,218,6\n",
        "Average,,\n",
        "Note: this one is a shop with a long name,,\n",
        "\nF,12,3\n",
        "\nF,ND,ND\n",
        "F,210,6\n",
        "F,12\n",
    ],
)
def test_any_other_last_row_is_data(last):
    assert len(read_both_ways(BODY + last)[1]) == 6


@pytest.mark.parametrize("values", [[1, 2, 3, 6], [10, 20, 30, 20], [5] * 9, [0] * 9, [1, *(2**n for n in range(20))]])
def test_a_sum_or_mean_by_chance_is_data(values):
    assert len(read_both_ways("k,x\n" + "".join(f"k{at},{x}\n" for at, x in enumerate(values)))[1]) == len(values)


def test_random_tables_keep_their_last_row():
    random = np.random.default_rng(5)
    for _ in range(300):
        shape = random.integers(3, 30), random.integers(1, 4)
        values = (random.lognormal(0, 1, shape) * 10 ** random.integers(3)).round(random.integers(3))
        lines = [",".join(["k", *map(str, row)]) for row in values]
        assert opened("\n".join(lines) + "\n", header=False).read().rows == len(values)


@pytest.mark.parametrize("label", ["Total", "Yhteensä"])
def test_a_stream_drops_the_sums_that_a_load_drops(label, streaming, monkeypatch):
    streaming()
    monkeypatch.setattr("simaudit.sources.layout.totals._SMALL_CELLS", 100)
    values = np.random.default_rng(1).integers(0, 10_000, 9_000)
    body = "k;x\n" + "".join(f"k;{value // 100},{value % 100:02}\n" for value in values)
    total = f"{values.sum() / 100:.2f}".replace(".", ",")
    assert len(read_both_ways(f"{body}{label};{total}\n" + ";\n" * 9_000)[1]) == 9_000
    assert len(read_both_ways(f"{body}{label};1{total}\n")[1]) == 9_001


@pytest.mark.parametrize(("skip_footer", "count"), [(0, 7), (1, 6), (3, 4), (99, 0)])
def test_skip_footer_settles_the_end(skip_footer, count):
    assert len(read_both_ways(BODY + "Total,1047.6,30\n\nSource: us\n", skip_footer=skip_footer)[1]) == count


def test_skip_footer_reaches_back_over_batches_and_long_lines(streaming):
    streaming()
    content = "a,b\n" + "1,2\n" * 20_000 + "Note: a, b, c\n"
    assert len(read_both_ways(content, skip_footer=7_001)[1]) == 13_000
    with pytest.raises(SimauditError, match=r"line 20002 has 3 values.*--skip-footer"):
        opened(content).read()


@pytest.mark.parametrize("sign", ["a", "1", "1,", " "])
def test_a_long_first_cell_is_data(sign):
    cell = "x" + sign * 300_000 + "x"
    assert read_both_ways(f'{BODY}"{cell}",,\n')[1][-1][0] == cell
