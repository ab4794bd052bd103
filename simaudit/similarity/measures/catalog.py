"""One record per measure. Choices, help, docs and tests derive from these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from simaudit.errors import require, unknown
from simaudit.similarity.measures import angles, binary, cotangent, distances
from simaudit.similarity.measures import bregman as divergences
from simaudit.similarity.measures.encoded_rows import Encoding, Rows


@dataclass(frozen=True)
class Domain:
    wanted: str
    remedy: str
    allows: Callable[[np.ndarray], np.ndarray]
    is_interval: bool = True  # so a column's extremes decide for all of it


ANY = Domain("finite values", "Leave the column out with --exclude.", np.isfinite)
# Powers of larger values overflow.
MODERATE = Domain("values within ±1e100", "Use --scale minmax.", lambda v: np.abs(v) <= 1e100)
UNIT = Domain("values in [0, 1]", "Use --scale minmax or --scale rank.", lambda v: (v >= 0) & (v <= 1))
BINARY = Domain(
    "yes/no values (0 or 1)",
    "Pick the binary columns with --columns, or use --metric tanimoto.",
    lambda v: (v == 0) | (v == 1),
    is_interval=False,
)
POSITIVE = Domain(
    "positive values (1e-100 to 1e100)",
    "Leave the column out with --exclude, or use --metric sqeuclidean.",
    lambda v: (v >= 1e-100) & (v <= 1e100),
)


@dataclass(frozen=True)
class Measure:
    name: str
    formula: str
    direction: str  # "similarity" or "distance"
    range: str
    encoder: Callable[[np.ndarray, Encoding], Rows]
    domain: Domain = ANY
    closed_sums: Callable[[np.ndarray], np.ndarray] | None = None  # each row's sum over the other rows
    transform: Callable[[np.ndarray], np.ndarray] | None = None  # applied to the whole table first
    # The best value of two rows that differ by at least these gaps, given as one array row for each column.
    best_across: Callable[[np.ndarray], np.ndarray] | None = None
    scaled: bool = True
    symmetric: bool = True
    takes_text: bool = False
    needs_table: bool = False  # two vectors alone do not define it

    @property
    def identity(self) -> float:
        """The value of a row with itself."""
        return 1.0 if self.direction == "similarity" else 0.0


def _similarity(name: str, formula: str, span: str, encoder: Callable[..., Rows], **traits: object) -> Measure:
    return Measure(name, formula, "similarity", span, encoder, **traits)  # type: ignore[arg-type]


def _cotangent(name: str, formula: str, encoder: Callable[..., Rows], best: Callable[..., np.ndarray]) -> Measure:
    return _similarity(name, formula, "0 to 1", encoder, domain=UNIT, takes_text=True, best_across=best)


def _distance(name: str, formula: str, encoder: Callable[..., Rows], **traits: object) -> Measure:
    plain = Measure(name, formula, "distance", "0 to ∞", encoder, MODERATE, best_across=distances.largest_gap)
    return replace(plain, **traits)  # type: ignore[arg-type]


def _divergence(
    name: str, formula: str, encoder: Callable[..., Rows], parts: divergences.Parts, domain: Domain = POSITIVE
) -> Measure:
    sums = partial(divergences.closed_sums, parts=parts)
    return _distance(
        name, formula, encoder, domain=domain, closed_sums=sums, best_across=None, scaled=False, symmetric=False
    )


_COS = _similarity("cos", "a·b / (‖a‖ ‖b‖)", "-1 to 1", angles.encode_cos, closed_sums=angles.cos_sums)

MEASURES = {
    measure.name: measure
    for measure in (
        _COS,
        _cotangent("cot1", "cot(π/4 + π/4 · max d)", cotangent.encode_cot1, cotangent.best_cot1),
        _cotangent("cot2", "cot(π/4 + π/4 · Σd / k)", cotangent.encode_cot2, cotangent.best_cot2),
        _similarity(
            "smc",
            "matching columns / all columns",
            "0 to 1",
            binary.encode_smc,
            domain=BINARY,
            closed_sums=binary.smc_sums,
            scaled=False,
        ),
        _similarity(
            "jaccard", "ones in both / ones in either", "0 to 1", binary.encode_jaccard, domain=BINARY, scaled=False
        ),
        _similarity("tanimoto", "a·b / (‖a‖² + ‖b‖² - a·b)", "-1/3 to 1", angles.encode_tanimoto, domain=MODERATE),
        replace(_COS, name="pearson", formula="cos, less each row's mean", transform=angles.without_row_means),
        replace(
            _COS,
            name="adjusted-cos",
            formula="cos, less each column's mean",
            transform=angles.without_column_means,
            needs_table=True,
        ),
        _distance("manhattan", "Σd", distances.encode_manhattan, closed_sums=distances.manhattan_sums),
        _distance("euclidean", "√Σd²", distances.encode_euclidean),
        _distance("chebyshev", "max d", distances.encode_chebyshev),
        _distance("minkowski", "(Σd^p)^(1/p)", distances.encode_minkowski),
        _distance(
            "mahalanobis",
            "√((a-b)ᵀ S⁻¹ (a-b))",
            distances.encode_euclidean,
            transform=distances.whitened,
            needs_table=True,
        ),
        _distance(
            "sqeuclidean",
            "Σd²",
            distances.encode_sqeuclidean,
            closed_sums=partial(divergences.closed_sums, parts=divergences.square_parts),
            best_across=distances.squared_length,
        ),
        _divergence("kl", "Σ a·ln(a/b) - a + b", divergences.encode_kl, divergences.kl_parts),
        _divergence(
            "itakura-saito", "Σ a/b - ln(a/b) - 1", divergences.encode_itakura_saito, divergences.itakura_saito_parts
        ),
    )
}
DEFAULT_METRICS = ("cos", "cot1", "cot2")

Metrics = str | Measure | Sequence[str | Measure] | None


def resolve(metric: Metrics, default: Sequence[str] = DEFAULT_METRICS, text: bool = False) -> list[Measure]:
    default = [name for name in default if MEASURES[name].takes_text or not text]
    chosen: dict[str, Measure] = {}
    for item in [metric] if isinstance(metric, str | Measure) else metric or default:
        measure = item if isinstance(item, Measure) else MEASURES.get(str(item).lower())
        if measure is None:
            raise unknown("metric", item, MEASURES)
        require(chosen.setdefault(measure.name, measure) is measure, f"Two metrics are named '{measure.name}'.")
    return list(chosen.values())


def bregman(function: divergences.Elementwise, gradient: divergences.Elementwise, name: str = "bregman") -> Measure:
    """Build the Bregman divergence of f(row) = Σ function(cell), to pass as `metric`.

    `function` is convex and `gradient` is its derivative. Both map a NumPy array cell by cell, and both see
    unscaled values.
    """

    def allows(values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            results = function(values), gradient(values)
        require(
            all(np.shape(result) == values.shape for result in results),
            "A Bregman function and its gradient must return one value for each cell. Leave out the sum.",
        )
        return np.isfinite(results[0]) & np.isfinite(results[1])

    domain = Domain("values where its function and gradient are finite", ANY.remedy, allows, is_interval=False)
    encoder = partial(divergences.encode_custom, function=function, gradient=gradient)
    parts = partial(divergences.custom_parts, function=function, gradient=gradient)
    return _divergence(name, "f(a) - f(b) - ∇f(b)·(a - b)", encoder, parts, domain)
