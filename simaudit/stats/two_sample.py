"""Two-sample tests. They are few and short, and importing SciPy's would double the start-up time."""

import math

import numpy as np

_PROBES = 100  # the bound is then about 0.01 above the distance, unless many values tie


def normal_tails(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def fisher_rise(hits_before: int, rows_before: int, hits_after: int, rows_after: int) -> float:
    """Fisher's exact test, one-sided: the chance that this many or more of all hits fall in the second table."""
    hits = hits_before + hits_after
    if hits_after * rows_before <= hits_before * rows_after:
        return 1.0  # the exact chance is near a half or more
    first = _log_choose(rows_after, hits_after) + _log_choose(rows_before, hits_before)
    first -= _log_choose(rows_before + rows_after, hits)
    # Past twenty standard deviations the terms no longer count.
    k = np.arange(hits_after, min(hits, rows_after, hits_after + 50 + int(20 * math.sqrt(hits))), dtype=float)
    ratios = (rows_after - k) * (hits - k) / ((k + 1) * (rows_before - hits + k + 1))
    return min(1.0, math.exp(first) * (1 + float(np.cumprod(ratios).sum())))


def fisher(hits_before: int, rows_before: int, hits_after: int, rows_after: int) -> float:
    rise = fisher_rise(hits_before, rows_before, hits_after, rows_after)
    return min(1.0, 2 * min(rise, fisher_rise(hits_after, rows_after, hits_before, rows_before)))


def pooled_counts(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For two sorted samples, how many of each are at or below every distinct value."""
    pooled = np.concatenate((before, after))
    order = np.argsort(pooled, kind="stable")  # merges the two runs in linear time
    pooled = pooled[order]
    ends = np.flatnonzero(np.append(pooled[1:] != pooled[:-1], True))
    of_before = np.cumsum(order < len(before))[ends]
    return of_before, ends + 1 - of_before


def ks_distance(of_before: np.ndarray, of_after: np.ndarray) -> float:
    return float(np.abs(of_before / of_before[-1] - of_after / of_after[-1]).max())


def ks_bound(before: np.ndarray, after: np.ndarray) -> float:
    """No less than the distance of two sorted samples, from a look at a few of their values."""
    probes = before[:: max(1, len(before) // _PROBES)]
    # Between two probes, each sample's share of lower values lies between its shares at them.
    first, second = (
        np.concatenate(([0], side.searchsorted(probes, "right"), [len(side)])) / len(side) for side in (before, after)
    )
    return float(max((first[1:] - second[:-1]).max(), (second[1:] - first[:-1]).max()))


def ks_test(distance: float, rows_before: int, rows_after: int) -> float:
    """The leading term of Kolmogorov's limit, which errs on the safe side, the more so with ties."""
    return min(1.0, 2 * math.exp(-2 * distance**2 * rows_before * rows_after / (rows_before + rows_after)))


def rank_test(of_before: np.ndarray, of_after: np.ndarray) -> float:
    """Mann-Whitney, corrected for ties."""
    first, second = float(of_before[-1]), float(of_after[-1])
    total, cumulative = first + second, of_before + of_after
    ties = np.diff(cumulative, prepend=0)
    ranks = cumulative - ties / 2 - total / 2
    variance = first * second / (total * (total - 1)) * float(ties @ (ranks * ranks))
    excess = abs(float(np.diff(of_after, prepend=0) @ ranks))
    return normal_tails(max(0, excess - 0.5) / math.sqrt(variance)) if variance > 0 else 1.0


def chi_square(before: np.ndarray, after: np.ndarray) -> float:
    """The test of two sets of category counts. Categories too rare for it are lumped."""
    share = after.sum() / (before.sum() + after.sum())
    is_common = (before + after) * min(share, 1 - share) >= 10
    counts = np.stack([np.append(side[is_common], side[~is_common].sum()) for side in (before, after)])
    counts = counts[:, counts.sum(axis=0) * min(share, 1 - share) >= 10]
    freedom = counts.shape[1] - 1
    if freedom < 1 or not counts.sum(axis=1).all():
        return 1.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return chi_square_tail(float(((counts - expected) ** 2 / expected).sum()), freedom)


def chi_square_tail(statistic: float, freedom: int) -> float:
    """Exact: for whole degrees of freedom, the upper incomplete gamma function is a finite sum."""
    half = statistic / 2
    if half <= 0:
        return 1.0
    powers = np.arange(freedom % 2 / 2, freedom / 2 - 0.25)
    terms = np.exp(powers * math.log(half) - half - np.array([math.lgamma(power + 1) for power in powers]))
    return min(1.0, float(terms.sum()) + (math.erfc(math.sqrt(half)) if freedom % 2 else 0))


def chernoff(weights: np.ndarray, log_chances: np.ndarray | float, observed: float) -> float:
    """A bound on the chance that weights, each counted with its own chance, add up to `observed` or more.

    Unlike a normal approximation, it holds when a few rows carry most of the weight.
    """
    log_misses = np.log1p(-np.exp(log_chances))

    def log_bound(t: float) -> float:
        return float(np.logaddexp(log_misses, log_chances + t * weights).sum() - t * observed)

    best, t = 0.0, 0.5 / (float(np.sqrt(weights @ weights)) or 1)
    for _ in range(60):  # the bound is convex in t, and any t gives a valid one
        if (bound := log_bound(t)) >= best or best < -700:
            break
        best, t = bound, t * 1.4
    return math.exp(best)
