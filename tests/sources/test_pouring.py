from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from simaudit.sources.pouring import poured

TYPES = [pa.float64(), pa.float32(), pa.int8(), pa.int64(), pa.uint16(), pa.string(), pa.bool_()]


@pytest.mark.parametrize("seed", range(40))
def test_poured_batches_equal_the_table_that_they_were_cut_from(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([0, 1, 9, 300]))
    columns = [
        pa.array(random.integers(100, size=rows), mask=random.random(rows) < random.choice([0, 0.02, 0.5, 1])).cast(
            kind
        )
        for kind in TYPES
    ]
    whole = pa.record_batch(columns, ["twice", "twice", *"cdefg"])
    cuts = [0, *np.sort(random.integers(rows + 1, size=6)).tolist(), rows]
    batches = (whole.slice(start, stop - start) for start, stop in pairwise(cuts))

    table = poured(whole.schema, batches, expected_rows=int(random.choice([0, rows // 3, rows, 2 * rows])))

    table.validate(full=True)
    assert table.equals(pa.Table.from_batches([whole]))
    assert [column.num_chunks for column in table.columns[:5]] == [1] * 5


def test_numbers_of_another_type_are_not_taken_for_their_bytes():
    with pytest.raises(pa.ArrowInvalid, match="changed its type"):
        poured(pa.schema({"a": pa.float64()}), [pa.record_batch({"a": [1, 2]})], 2)
