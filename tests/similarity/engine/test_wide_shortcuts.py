"""The kernel's two ways of doing less work on wide tables: far cells for cot1, and counted ties for cot2."""

from dataclasses import replace

import naive
import numpy as np
import pytest

from simaudit.similarity.engine.reductions import cross_sums, full_matrix, row_sums
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.measures.catalog import MEASURES
from simaudit.similarity.measures.encoded_rows import Encoding, FarCells

MAKERS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "uniform": lambda random, shape: random.random(shape),
    "skewed": lambda random, shape: random.lognormal(size=shape),
    "flags": lambda random, shape: (random.random(shape) < 0.1) * 1.0,
    "one trend": lambda random, shape: random.normal(size=(shape[0], 1)) + 0.01 * random.normal(size=shape),
    "few patterns": lambda random, shape: random.normal(size=(3, shape[1]))[random.integers(3, size=shape[0])],
}


def made_up(kind, *shape):
    return MAKERS[kind](np.random.default_rng([1, *shape]), shape)


def encoded(table, metric, pairs=1e12):
    how = Encoding(unit_range=True, originals=list(table.T))
    return Space(MEASURES[metric], np.ascontiguousarray(naive.minmax(table).T), how).encode(pairs)


def assert_every_reduction_gives(wanted, rows):
    assert np.abs(full_matrix(rows, None) - wanted).max() < 1e-6
    assert np.abs(row_sums(rows) - wanted.sum(axis=1)).max() < 1e-6 * len(wanted)
    down, across = cross_sums(rows.take(slice(37)), rows.take(slice(37, None)))
    assert np.abs(down - wanted[:37, 37:].sum(axis=1)).max() < 1e-6 * len(across)
    assert np.abs(across - wanted[:37, 37:].sum(axis=0)).max() < 1e-6 * len(down)


@pytest.mark.parametrize(("width", "listed"), [(32, 1), (45, 6), (300, 12)])
@pytest.mark.parametrize("kind", MAKERS)
def test_far_cells_find_the_largest_difference_from_any_centre(kind, width, listed):
    table = made_up(kind, 233, width)
    plain, wanted = replace(encoded(table, "cot1"), far=None), naive.matrix(table, "cot1")
    for centre in (plain.cells.mean(axis=1).astype(np.int32), plain.cells[:, 0], np.zeros(width, np.int32)):
        rows = replace(plain, far=FarCells(centre, listed))
        assert_every_reduction_gives(wanted, rows)
        assert (full_matrix(rows, None) == full_matrix(plain, None)).all()


def test_far_cells_miss_nothing_in_the_bits_that_a_key_drops():
    random = np.random.default_rng(2)
    plain = replace(encoded(made_up("uniform", 100, 2047), "cot1"), far=None)
    # Each row has ten cells near each end, closer together than their keys can tell apart.
    cells = np.full(plain.cells.shape, 2**20, np.int32)
    cells[:20] += (random.choice([-1, 1], (20, 100)) * (2**19 + random.integers(40, size=(20, 100)))).astype(np.int32)
    plain = replace(plain, cells=cells)
    rows = replace(plain, far=FarCells(np.full(2047, 2**20, np.int32), 3))
    assert (full_matrix(rows, None) == full_matrix(plain, None)).all()


@pytest.mark.parametrize(
    ("kind", "width", "pairs", "pays"),
    [
        ("normal", 400, 1e9, True),
        ("uniform", 400, 1e9, True),
        ("skewed", 400, 1e9, True),
        ("few patterns", 400, 1e9, False),
        ("normal", 20, 1e9, False),
        ("normal", 2000, 60_000, False),
    ],
)
def test_far_cells_are_used_only_where_they_pay(kind, width, pairs, pays):
    rows = encoded(made_up(kind, 600, width), "cot1", pairs)
    assert rows.compiled
    assert bool(rows.far) == pays


def tied_columns(rows, values, width):
    return np.random.default_rng([rows, values, width]).integers(values, size=(rows, width)) * 1.0


def test_ties_of_every_frequency_in_one_table():
    count = 610
    crowded = np.where(np.arange(count) < 40, 0, np.arange(count))  # rare, but more than one vector's worth
    mostly_zero = np.where(np.arange(count) % 2, 0, np.arange(count))  # frequent, with more values than a byte holds
    only_late = np.minimum(np.arange(count), count - 3)  # repeats in the last block alone
    signed_zeros = np.where(np.arange(count) % 3, np.arange(count) % 3, np.where(np.arange(count) % 2, 0.0, -0.0))
    columns = made_up("normal", count, 3), tied_columns(count, 400, 70), crowded, mostly_zero, only_late, signed_zeros
    table = np.column_stack(columns)
    table[500] = table[7]
    rows = encoded(table, "cot2")
    assert (len(rows.rare_codes), len(rows.codes), rows.codes.dtype) == (75, 2, np.uint16)
    assert_every_reduction_gives(naive.matrix(table, "cot2"), rows)


def test_more_ties_than_a_byte_counts():
    table = (tied_columns(210, 20, 600) == 0) * 1.0
    rows = encoded(table, "cot2")
    assert rows.codes.dtype == np.uint8
    assert_every_reduction_gives(naive.matrix(table, "cot2"), rows)


@pytest.mark.parametrize(("values", "code"), [(256, np.uint8), (257, np.uint16)])
def test_codes_keep_apart_as_many_values_as_they_hold(values, code):
    table = np.column_stack((np.minimum(np.arange(400), values - 1), np.arange(400))) * 1.0
    rows = encoded(table, "cot2")
    assert rows.codes.dtype == code
    assert_every_reduction_gives(naive.matrix(table, "cot2"), rows)
