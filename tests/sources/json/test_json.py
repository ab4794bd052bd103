"""JSON Lines and JSON documents."""

import json

import pandas as pd
import pytest
from conftest import written
from reading import cells, read

from simaudit import SimauditError

ROWS = [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]
COLUMNS = {"a": [1, 2], "b": ["x", "y"]}


def lines(*objects):
    return "".join(json.dumps(found) + "\n" for found in objects)


@pytest.fixture(params=[20, 2**20], ids=["line by line", "at once"])
def any_blocks(request, monkeypatch):
    monkeypatch.setattr("simaudit.sources.json.lines.BLOCK_BYTES", request.param)


@pytest.mark.parametrize(
    "content",
    [
        lines(*ROWS).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lines(*ROWS).encode("utf-16"),
        lines(*ROWS).strip(),
        "".join(json.dumps(row, indent=2) + "\n" for row in ROWS),
        json.dumps({"count": 2, "results": ROWS}),
        json.dumps(COLUMNS),
        *(pd.DataFrame(ROWS).to_json(orient=form) for form in ("records", "columns", "index", "split")),
    ],
)
def test_the_usual_shapes_are_read(content):
    assert cells(read(content)) == COLUMNS


@pytest.mark.usefixtures("any_blocks")
def test_nested_late_and_mixed_fields():
    content = lines(
        {"who": None, "n": 1, "long": 2**63 + 1},
        {"who": {"home": {"city": "Oslo"}}, "n": "2", "long": 10**30 + 1},
        {},
        {"who": {"age": 7}, "n": 2.5, "late": True},
    )
    assert cells(read(content, kind={"long": "text"})) == {
        "who.home.city": [None, "Oslo", None, None],
        "who.age": [None, None, None, 7],
        "n": [1, 2, None, 2.5],
        "long": [str(2**63 + 1), str(10**30 + 1), None, None],
        "late": [None, None, None, 1],
    }


@pytest.mark.usefixtures("any_blocks")
def test_times_keep_their_zone_and_their_place():
    table = read(lines(*[{"n": 1, "event": {"at": "2026-01-01T09:00:00+02:00"}}] * 3))
    assert list(table.by_name) == ["n", "event.at"]
    assert (table.columns[1].times.local - table.columns[1].times.universal).tolist() == [7_200] * 3


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize("bad", ['{"a": 3, "b', '{"a": }', "null", "[1]", "Error: timeout"])
@pytest.mark.parametrize("after", ["", "\n" + lines(*ROWS)])
def test_a_broken_line_is_named(bad, after):
    with pytest.raises(SimauditError, match=r"t\.jsonl: line 4 is not"):
        read(written(lines(*ROWS) + "\n" + bad + after, "t.jsonl"))


@pytest.mark.parametrize("above", ["```json\n", "// exported\n"])
def test_json_below_a_comment_is_not_taken_for_a_csv(above):
    with pytest.raises(SimauditError, match="line 1 is not valid JSON"):
        read(above + lines(*ROWS))


def test_a_broken_document_names_the_line():
    with pytest.raises(SimauditError, match="line 3 is not valid JSON"):
        read('[\n{"a": 1},\n{"a": 2')


@pytest.mark.parametrize("content", ['{"errors": [{"code": 403}]}', "[[1, 2], [3, 4]]", "[]"])
def test_json_that_holds_no_table_is_refused(content):
    with pytest.raises(SimauditError, match="Check the"):
        read(content)
