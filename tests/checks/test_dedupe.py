from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import written

import simaudit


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
    frame = pd.DataFrame({"name": "x", "version": ["1.1", "1.10", "1.10", "007", "7"]})
    getattr(frame, "to_" + suffix[1:])("table" + suffix, index=False)
    result = simaudit.find_duplicates("table" + suffix, dedupe="clean.parquet")
    assert pd.read_parquet("clean.parquet").version.tolist() == ["1.1", "1.10", "007", "7"]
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
