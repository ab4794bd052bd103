from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pytest
from raw_cells import opened, read_both_ways
from reading import cells, read

from simaudit import SimauditError


@pytest.mark.parametrize("rows", [1, 50])
@pytest.mark.parametrize("width", [1, 20, 47])
def test_a_file_of_many_batches_keeps_its_columns_in_order(width, rows):
    random = np.random.default_rng(width)
    columns = {f"c{at}": pa.array(random.random(rows), mask=np.arange(rows) % 7 == 3) for at in range(width)}
    columns |= {"shop": pa.array(random.choice(["a", "b"], rows)).dictionary_encode()}
    table = pa.table(columns).append_column("place", pa.array([{"x": row + 0.5} for row in range(rows)]))
    pyarrow.feather.write_feather(table, "t.arrow", chunksize=8)
    source, found = read_both_ways(Path("t.arrow"))
    assert source.names == [*columns, "place.x"]
    assert found == [list(row.values()) for row in table.flatten().to_pylist()]
    assert cells(read(Path("t.arrow"), columns=["place.x", "c0"]))["c0"] == columns["c0"].to_pylist()


def test_an_arrow_file_is_flattened_and_refused_when_cut():
    pyarrow.feather.write_feather(pa.table({"p": [{"x": 1, "y": {"z": "a"}}, None]}), "t.arrow")
    assert cells(read(Path("t.arrow"))) == {"p.x": [1, None], "p.y.z": ["a", None]}
    with pytest.raises(SimauditError, match="cut off"):
        opened(Path("t.arrow").read_bytes()[:-20])
