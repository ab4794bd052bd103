import naive
import numpy as np
import pandas as pd
import pytest
from conftest import IRIS

import simaudit
from simaudit.similarity.engine.neighbours import Pool


@pytest.mark.parametrize("rows", [6, 23, 400])
def test_nearest_neighbours_equal_a_brute_force(rows):
    points, count = np.random.default_rng(rows).normal(size=(rows, 4)), min(10, rows // 2)
    assert Pool(points, count).nearest(points, np.arange(rows))[0] == pytest.approx(
        naive.neighbour_distances(points, count)
    )


def related(rows=2000, width=10, seed=3):
    table = np.random.default_rng(seed).normal(size=(rows, width))
    table[:, 1] = 0.97 * table[:, 0] + 0.24 * table[:, 1]
    return pd.DataFrame(table).add_prefix("c")


@pytest.mark.parametrize(
    "table",
    [
        related(),
        np.exp(related()),
        related().mask(np.random.default_rng(4).random((2000, 10)) < 0.2),
        related() > 2,
        IRIS,
    ],
    ids=["normal", "skewed", "gaps", "rare flags", "iris"],
)
def test_clean_data_has_next_to_no_outliers(table):
    assert simaudit.find_outliers(table).flagged <= 1


def test_outliers_are_named_worst_first():
    frame = related()
    frame.loc[5, "c7"] = 1e12
    frame.loc[70, ["c0", "c1"]] = 1.5, -1.5
    first, second = simaudit.find_outliers(frame).outliers
    assert (first.row, first.columns, first.values[0].value) == (6, ("c7",), 10**12)
    assert (second.row, set(second.columns)) == (71, {"c0", "c1"})


@pytest.mark.parametrize("placeholder", [-999, 999_999])
@pytest.mark.parametrize("count", [1, 8, 40])
def test_repeated_placeholders_do_not_vouch_for_each_other(count, placeholder):
    frame = np.exp(related(width=4) / 2) * 30
    frame.loc[: count - 1, "c3"] = placeholder
    assert {outlier.row for outlier in simaudit.find_outliers(frame).outliers} == set(range(1, count + 1))


def test_a_single_row_is_scored_against_a_reference():
    frame = related()
    assert simaudit.find_outliers(related(seed=5)[:1], reference=frame).flagged == 0
    assert simaudit.find_outliers(related(seed=5)[:1].assign(c3=40), reference=frame).outliers[0].columns == ("c3",)


def test_a_large_table_says_that_it_samples_neighbours():
    frame = related(40_000, 4)
    frame.loc[39_000, "c2"] = 30
    result = simaudit.find_outliers(frame)
    assert [outlier.row for outlier in result.outliers] == [39_001]
    assert "seeded sample" in result.notes[0]
