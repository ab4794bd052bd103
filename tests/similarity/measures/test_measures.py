from decimal import Decimal

import naive
import numpy as np
import pandas as pd
import pytest
from conftest import IRIS, written
from scipy.spatial.distance import cdist
from scipy.special import kl_div

import simaudit
from simaudit.similarity.measures.catalog import MEASURES


def table_for(metric, rows, width, seed=0):
    """Tied and untied columns, a constant one, a repeated row and, where allowed, zero rows."""
    random = np.random.default_rng([seed, rows, width])
    if metric in ("smc", "jaccard"):
        table = (random.random((rows, width)) < 0.3).astype(float)
        table[2:4] = 0
        return table
    table = random.lognormal(size=(rows, width))
    table[:, ::2] = np.ceil(table[:, ::2])
    if width > 3:
        table[:, 2] = 7
    table[1] = table[0]
    table[2:4] = table.min(axis=0)
    return table


def assert_close(found, wanted, tolerance):
    assert (np.abs(found - wanted) <= tolerance * np.maximum(1, np.abs(wanted))).all()


@pytest.mark.parametrize("shape", [(97, 1), (301, 5), (530, 70)])
@pytest.mark.parametrize("metric", MEASURES)
def test_every_measure_equals_its_definition(metric, shape, either_path):
    table = table_for(metric, *shape)
    wanted = naive.matrix(table, metric)
    assert_close(simaudit.matrix(table, metric=metric).values, wanted, 1e-6)
    found = simaudit.dataset_similarity(table, metric=metric, method="traverse").results[0]
    assert_close(found.scores, naive.scores(table, metric), 1e-6)
    assert_close(simaudit.pairwise(table, 9, 40, metric=metric).results[0].value, wanted[8, 39], 1e-9)


@pytest.mark.parametrize("width", [6, 40])
@pytest.mark.parametrize("metric", MEASURES)
def test_identity_range_symmetry_and_triangle(metric, width, either_path):
    measure, table = MEASURES[metric], table_for(metric, 60, width, seed=1)
    table[59] = table[0]
    values = simaudit.matrix(table, metric=metric).values
    assert (np.diag(values) == measure.identity).all()
    assert values[0, 59] == measure.identity
    assert values.min() >= (0 if measure.range.startswith("0") else -1)
    assert measure.direction == "distance" or values.max() <= 1
    assert (values == values.T).all() == measure.symmetric
    if metric in ("manhattan", "euclidean", "chebyshev", "minkowski", "mahalanobis"):
        assert (values[:, None, :] <= values[:, :, None] + values[None, :, :] + 1e-6).all()


@pytest.mark.parametrize(
    ("metric", "name", "is_similarity"),
    [
        ("cos", "cosine", True),
        ("pearson", "correlation", True),
        ("smc", "hamming", True),
        ("jaccard", "jaccard", True),
        ("manhattan", "cityblock", False),
        *((name, name, False) for name in ("euclidean", "sqeuclidean", "chebyshev", "minkowski", "mahalanobis")),
    ],
)
def test_agrees_with_scipy(metric, name, is_similarity):
    table = np.random.default_rng(2).normal(size=(80, 30))
    table = (table > 0) * 1.0 if metric in ("smc", "jaccard") else table
    extra = {"minkowski": {"p": 3}, "mahalanobis": {"VI": np.linalg.inv(np.cov(table.T))}}.get(metric, {})
    wanted = cdist(table, table, name, **extra)
    assert_close(
        simaudit.matrix(table, metric=metric, scale="none").values, 1 - wanted if is_similarity else wanted, 1e-9
    )


def test_kl_agrees_with_scipy():
    table = np.random.default_rng(3).lognormal(size=(40, 4))
    assert_close(simaudit.matrix(table, metric="kl").values, kl_div(table[:, None], table[None]).sum(axis=2), 1e-10)


@pytest.mark.parametrize("p", [1, 1.5, 2, 4, 7.5, 60])
def test_minkowski_of_any_power(p, either_path):
    table = table_for("minkowski", 50, 4)
    assert_close(simaudit.matrix(table, metric="minkowski", p=p).values, naive.matrix(table, "minkowski", p=p), 1e-6)


def test_minkowski_of_a_huge_power_neither_overflows_nor_vanishes():
    values = simaudit.matrix(np.array([[0, 0], [1e-3, 0], [1e6, 5]]), metric="minkowski", p=500, scale="none").values
    assert values[0] == pytest.approx([0, 1e-3, 1e6])


@pytest.mark.parametrize(
    ("a", "b", "metric", "wanted"),
    [
        ([0.1, 0.5], [0.2978, 0.45], "cot1", 0.7292),
        ([1, 1, 0, 1], [0, 0, 1, 1], "smc", 0.25),
        ([0, 0, 1, 1], [1, 0, 0, 0], "smc", 0.25),
        ([2], [1], "sqeuclidean", 1),
        ([3], [1], "sqeuclidean", 4),
        ([1, 2], [2, 4], "cos", 1),
        ([1, 2], [2, 4], "cot1", 0.41421),
        ([0, 0], [0, 0], "cos", 1),
        ([0, 0], [1, 0], "cos", 0),
        ([0, 0], [0, 0], "jaccard", 1),
        ([0, 0], [0, 0], "tanimoto", 1),
        ([0.1, 0.1, 0.1], [1, 2, 3], "pearson", 0),
        ([0.1, 0.1, 0.1], [5, 5, 5], "pearson", 1),
        ([1e-200, 0], [1e200, 1e200], "cos", 0.70711),
    ],
)
def test_worked_examples(a, b, metric, wanted):
    assert simaudit.pairwise(a=a, b=b, metric=metric).results[0].value == pytest.approx(wanted, abs=1e-4)


def test_iris_has_its_known_values(either_path):
    values = [found.value for found in simaudit.dataset_similarity(IRIS).results]
    assert values == pytest.approx([0.7911081, 0.4844171, 0.6279105], abs=1e-6)


@pytest.mark.parametrize("width", [1, 3, 2047, 2100])
def test_cot1_never_exceeds_cot2_at_any_width(width, either_path):
    table = table_for("cot2", 40, width)
    first, second = (simaudit.matrix(table, metric=metric).values for metric in ("cot1", "cot2"))
    assert (first <= second).all()
    assert_close(second, naive.matrix(table, "cot2"), 1e-6)


@pytest.mark.parametrize("wild", [0, 1e15, -1e30])
def test_values_that_differ_in_the_file_differ_in_the_kernel(wild, either_path):
    random = np.random.default_rng(4)
    table = np.column_stack((1e9 + random.integers(0, 4, 200), random.integers(0, 3, 200)))
    table[0, 0] = wild
    assert_close(simaudit.matrix(table, metric="cot2").values, naive.matrix(table, "cot2"), 1e-6)


def test_integers_past_float_precision_stay_apart(either_path):
    path = written("x,y\n" + "".join(f"{2**60 + x},{y}\n" for x, y in [(0, 0), (1, 0), (4, 1), (4, 0)]))
    wanted = naive.matrix([(0, 0), (1, 0), (4, 1), (4, 0)], "cot2")
    assert_close(simaudit.matrix(path).values, wanted, 1e-6)


def test_more_tied_values_than_sixteen_bits_hold():
    column = np.arange(70_000) % 66_000
    first, second = pd.DataFrame({"x": column[:1] + 65_536, "y": 1.0}), pd.DataFrame({"x": column, "y": 0.0})
    wanted = naive.cot((np.abs(column - 65_536) / 65_999 + 1) / (1 + (column != 65_536)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("simaudit.similarity.engine.tiles.COMPILE_FROM", 1)
        assert_close(simaudit.matrix(first, second, columns=["x", "y"]).values[0], wanted, 1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan", "chebyshev"])
def test_tiny_distances_survive_large_offsets(metric, either_path):
    random = np.random.default_rng(5)
    table = 1e9 * random.integers(0, 2, (60, 1)) + random.random((60, 40)) * 1e-3
    assert_close(
        simaudit.matrix(table, metric=metric, scale="none").values, naive.matrix(table, metric, scale=False), 1e-7
    )


@pytest.mark.parametrize("metric", ["cos", "tanimoto", "euclidean", "sqeuclidean", "pearson"])
@pytest.mark.parametrize("kind", ["scattered", "clumped", "two patterns"])
def test_float32_products_keep_the_precision(kind, metric, monkeypatch):
    monkeypatch.setattr("simaudit.similarity.engine.tiles.COMPILE_FROM", 1)
    random = np.random.default_rng(9)
    table = random.normal(size=(400, 600))
    if kind == "clumped":
        table = table[np.arange(400) % 40] + 1e-3 * table
    elif kind == "two patterns":
        table = np.where(np.arange(400)[:, None] % 2, 0.1, 0.7) + np.eye(400, 600) * 0.3
    table[399], table[398] = table[0], table[1] + 1e-6
    values = simaudit.matrix(table, metric=metric).values
    assert values[0, 399] == MEASURES[metric].identity
    assert_close(values, naive.matrix(table, metric), 1e-5)
    found = simaudit.dataset_similarity(table, metric=metric).results[0].value
    assert_close(found, naive.scores(table, metric).mean(), 1e-6)


def test_kl_of_large_close_values():
    table = 1e12 + np.array([[0.0], [1e6], [3e6]])
    exact = [[float(a * (a / b).ln() - a + b) for b in map(Decimal, table[:, 0])] for a in map(Decimal, table[:, 0])]
    assert_close(simaudit.matrix(table, metric="kl").values, np.array(exact), 1e-8)
    assert simaudit.dataset_similarity(table, metric="kl").results[0].value == pytest.approx(
        np.sum(exact) / 6, rel=1e-8
    )


def test_mahalanobis_ignores_a_column_that_repeats_others():
    table = np.random.default_rng(6).normal(size=(30, 3))
    singular = np.column_stack((table, table[:, 0] + table[:, 1], np.ones(30)))
    assert_close(simaudit.matrix(singular, metric="mahalanobis").values, naive.matrix(table, "mahalanobis"), 1e-8)
    assert not simaudit.matrix(np.ones((3, 2)), metric="mahalanobis").values.any()


def test_text_differs_by_zero_or_one(either_path):
    frame = pd.DataFrame({"x": [0, 0.5, 1, 0], "colour": ["red", "red", "blue", "green"]})
    assert simaudit.matrix(frame, metric="cot1", text=True).values[0] == pytest.approx(
        naive.cot(np.array([0, 0.5, 1, 1])), abs=1e-7
    )
    assert simaudit.matrix(frame, metric="cot2", text=True).values[1] == pytest.approx(
        naive.cot(np.array([0.5, 0, 0.75, 0.75]))
    )


@pytest.mark.parametrize(
    ("metric", "options", "words"),
    [
        ("kl", {}, "column b has 0 in row 2"),
        ("jaccard", {}, "column b has 3 in row 3"),
        ("cot1", {"scale": "none"}, "column b has 3 in row 3"),
    ],
)
def test_input_outside_the_domain_is_named(metric, options, words):
    with pytest.raises(simaudit.SimauditError, match=words):
        simaudit.dataset_similarity(pd.DataFrame({"a": [1, 1, 1], "b": [1, 0, 3]}), metric=metric, **options)


def test_a_users_own_bregman_divergence():
    table = np.random.default_rng(7).lognormal(size=(50, 3))
    own = simaudit.bregman(lambda t: t * np.log(t), lambda t: np.log(t) + 1, name="mine")
    assert_close(simaudit.matrix(table, metric=own).values, naive.matrix(table, "kl"), 1e-9)
    assert simaudit.pairwise(a=[3], b=[1], metric=simaudit.bregman(np.square, lambda t: 2 * t)).results[0].value == 4
    with pytest.raises(simaudit.SimauditError, match="column 1 has -1"):
        simaudit.pairwise(a=[-1], b=[1], metric=own)
    with pytest.raises(simaudit.SimauditError, match="convex"):
        simaudit.dataset_similarity(table, metric=simaudit.bregman(np.log, np.reciprocal))


@pytest.mark.parametrize(
    ("table", "wanted"),
    [
        (np.random.default_rng(8).random((99, 9)) < 0.5, "smc"),
        (np.random.default_rng(8).random((99, 9)) < 0.1, "jaccard"),
        (np.random.default_rng(8).poisson(0.2, (99, 9)), "cos"),
        (np.random.default_rng(8).normal(size=(99, 9)), "cot2"),
        (np.random.default_rng(8).dirichlet(np.ones(4), 99), "kl"),
    ],
)
def test_the_first_recommended_measure_suits_the_table(table, wanted):
    assert simaudit.metrics(table).recommended[0].metric == wanted
