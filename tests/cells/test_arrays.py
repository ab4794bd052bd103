import numpy as np
import pyarrow as pa
import pytest

from simaudit.cells.arrays import taken


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("count", [0, 1, 300, 30_000])
def test_rows_taken_from_chunks_come_in_the_order_asked_for(count, seed):
    random = np.random.default_rng(seed)
    words = [None if at % 11 == 0 else f"w{at}" for at in range(30_000)]
    cuts = np.sort(random.integers(len(words), size=6)).repeat([1, 2, 1, 1, 1, 1])  # one chunk is empty
    cells = pa.chunked_array(np.split(np.array(words, object), cuts), pa.string())
    rows = random.choice([*cuts, *(cuts - 1), *random.integers(len(words), size=40)], count)
    assert taken(cells, rows).to_pylist() == [words[row] for row in rows]


def test_a_few_rows_do_not_join_the_chunks():
    cells = pa.chunked_array([pa.array(["x" * 100] * 10_000)] * 20)
    usual, counting = pa.default_memory_pool(), pa.proxy_memory_pool(pa.default_memory_pool())
    pa.set_memory_pool(counting)
    try:
        assert len(taken(cells, np.array([199_999, 0, 50_000]))) == 3
    finally:
        pa.set_memory_pool(usual)
    assert counting.max_memory() < cells.nbytes / 100
