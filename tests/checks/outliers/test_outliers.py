import naive
import numpy as np
import pandas as pd
import pytest
from conftest import CASES, IRIS

import simaudit
from simaudit.checks.outliers.remoteness import city_block
from simaudit.checks.outliers.scales import fit_scale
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


@pytest.mark.parametrize("rows", [6, 23, 400])
def test_the_quick_bound_is_never_below_the_true_distance(rows):
    points, others = np.random.default_rng(rows).normal(size=(2, rows, 4))
    pool = Pool(points, min(10, rows // 2))
    assert (pool.bound(others) >= pool.nearest(others, np.full(rows, -1))[0] - 1e-9).all()


def test_city_block_distances_equal_their_definition():
    points, landmarks = np.random.default_rng(0).normal(size=(2, 30, 7))
    points[:, 4:], landmarks[:, 4:] = (points[:, 4:] > 0) * [1, 2, 3], (landmarks[:, 4:] > 0) * [1, 2, 3]
    plain = [[sum(abs(a - b) for a, b in zip(point, mark, strict=True)) for mark in landmarks] for point in points]
    assert city_block(points, landmarks.T, 4) == pytest.approx(np.array(plain))


def test_the_audit_flags_the_same_rows_without_ranking_the_rest():
    frame = related(40_000, 4) ** 3
    frame.loc[::4_000, "c2"] = 10_000
    found, audited = simaudit.find_outliers(frame), simaudit.audit(frame)
    (finding,) = (finding for finding in audited.findings if finding.check == "outliers")
    assert finding.count == found.flagged >= 10
    assert [(o.row, o.columns) for o in audited.outliers] == [(o.row, o.columns) for o in found.outliers[:20]]


def test_without_scores_the_same_rows_are_listed_and_no_others_ranked(cli, monkeypatch):
    frame = related(40_000, 4) ** 3
    frame.loc[::4_000, "c2"] = 10_000
    frame.to_parquet("t.parquet")
    ranked, top = simaudit.find_outliers(frame), simaudit.find_outliers(frame, top=500)
    assert simaudit.find_outliers(frame, top=500, scores=False).outliers == top.outliers
    monkeypatch.delattr("simaudit.checks.outliers.scoring.Ranking")
    quick = simaudit.find_outliers(frame, scores=False)
    assert quick.scores is None and (quick.flagged, quick.threshold) == (ranked.flagged, ranked.threshold)
    assert [(o.row, o.values) for o in quick.outliers] == [(o.row, o.values) for o in ranked.outliers]
    assert [o.score for o in quick.outliers] == pytest.approx([o.score for o in ranked.outliers], rel=1e-9)
    assert cli("outliers", "t.parquet").code == 0


def test_a_wild_row_is_found_among_eight():
    assert [outlier.row for outlier in simaudit.find_outliers(CASES / "eight_rows.csv").outliers] == [8]


@pytest.mark.parametrize("rows", [5, 6, 9, 15])
@pytest.mark.parametrize("seed", range(5))
def test_a_few_rows_are_enough_to_tell_a_wild_one(rows, seed):
    table = np.random.default_rng(seed).uniform(10, 20, (rows, 2))
    assert simaudit.find_outliers(table).flagged == 0
    table[2, 1] = 5_000
    assert [outlier.row for outlier in simaudit.find_outliers(table).outliers] == [3]


def test_a_group_of_odd_rows_ranks_first_and_is_set_beside_the_whole_table():
    frame = related()
    frame.loc[:59, ["c4", "c5", "c6"]] = frame.loc[:59, ["c4", "c5", "c6"]] / 3 + 4
    result = simaudit.find_outliers(frame, top=60)
    grouped = [outlier for outlier in result.outliers if outlier.row <= 60]
    assert (result.flagged, len(grouped) > 40) == (0, True)
    explained = [odd.column in ("c4", "c5", "c6") and odd.neighbours < 1 for odd in (o.values[0] for o in grouped)]
    assert np.mean(explained) > 0.8  # a few are odder still in another way
    assert result.scores.max() < result.threshold


def test_a_huge_value_ranks_high_on_either_side_of_a_heavy_tail():
    amounts = np.random.default_rng(0).lognormal(1.5, 1.2, 20_000).round()
    amounts[:200] *= -1
    amounts[:4] = 80_000, -80_000, -900, -1_200
    assert {outlier.row for outlier in simaudit.find_outliers(pd.DataFrame({"x": amounts}), top=2).outliers} == {1, 2}


def test_the_scale_of_a_count_does_not_jump_between_samples():
    counts = np.random.default_rng(0).geometric(0.5, (20, 20_000)).astype(float)
    far_out = [fit_scale(sample)(np.array([20.0]))[0] for sample in counts]
    assert max(far_out) < 1.3 * min(far_out)
