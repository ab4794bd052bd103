"""Each number column's distribution, and each text column's mix."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from simaudit.checks.drift.signals import Comparison, Signal, share_signal
from simaudit.runtime import each
from simaudit.stats.ranks import quantiles
from simaudit.stats.two_sample import chi_square, ks_distance, ks_test, pooled_counts, rank_test
from simaudit.wording import amount, percent, quoted

# Most real changes are shifts, which the rank test sees best.
_RANK_TEST_SHARE = 0.7
_MANY_CATEGORIES = 20
_CATEGORIES_TESTED = 20


def distribution(tables: Comparison) -> Iterator[Signal]:
    tables.require_values()
    cells = (tables.reference.sample.rows + tables.current.sample.rows) * len(tables.numbers)
    for signals in each(lambda name: list(_of_numbers(tables, name)), tables.numbers, cells):
        yield from signals
    for name in tables.texts:
        yield from _of_text(tables, name)


def _count_of(ordered: np.ndarray, value: float) -> int:
    return int(np.searchsorted(ordered, value, "right") - np.searchsorted(ordered, value))


def _dominant(*sides: np.ndarray) -> float | None:
    """The value that fills over half of one of the sorted samples. Such a value is its median."""
    return next((side[len(side) // 2] for side in sides if _count_of(side, side[len(side) // 2]) > len(side) / 2), None)


def _turned_constant(name: str, value: str, counts: tuple[int, int, int, int], tests: float) -> Signal:
    was = percent(1 - counts[0] / counts[1])
    return replace(
        share_signal("distribution", "constant", name, counts, tests, ""),
        describe=lambda: f"Every value is now {value}, which filled {was} of the reference. Check for a stuck default.",
        usual_floor=0,
    )


def _of_numbers(tables: Comparison, name: str) -> Iterator[Signal]:
    before, after = tables.ordered(name)
    mode = _dominant(after) if after[0] == after[-1] else _dominant(before, after)
    if mode is None:
        yield _shape(name, "shape", before, after, tables.width, "")
        return
    rest = before[before != mode], after[after != mode]
    counts, tests = (len(rest[0]), len(before), len(rest[1]), len(after)), 3 * tables.width
    if tables.current.columns[name].low == tables.current.columns[name].high:
        yield _turned_constant(name, amount(mode), counts, tests)
    yield share_signal("distribution", "share", name, counts, tests, f"Share of values other than {amount(mode)}:")
    if len(rest[0]) and len(rest[1]):
        yield _shape(name, "rest", *rest, tests, f"Among values other than {amount(mode)}: ")
        if _dominant(before) is not None and _dominant(after) not in (None, mode):
            yield _shape(name, "shape", before, after, tests, "")


def _shape(name: str, test: str, before: np.ndarray, after: np.ndarray, tests: float, prefix: str) -> Signal:
    distance = ks_distance(*pooled_counts(before, after))

    def p_value() -> float:
        by_ks = ks_test(distance, len(before), len(after))
        if _dominant(before, after) is not None:  # ranks this tied are too skewed for a normal approximation
            return by_ks
        by_ranks = rank_test(*pooled_counts(before, after))
        return min(by_ks / (1 - _RANK_TEST_SHARE), by_ranks / _RANK_TEST_SHARE)

    def describe() -> str:
        change = _describe_shape(before, after)
        return prefix + change if prefix else change[0].upper() + change[1:]

    return Signal("distribution", test, (name,), distance, p_value, tests, describe)


def _factor(ratio: float) -> str:
    return f"×{amount(ratio, 2)}" if abs(ratio) >= 0.2 else f"÷{amount(1 / ratio, 2)}"


def _describe_shape(before: np.ndarray, after: np.ndarray) -> str:
    old, new = (quantiles(side, [0.1, 0.25, 0.5, 0.75, 0.9]).tolist() for side in (before, after))
    old_spread, new_spread = old[4] - old[0], new[4] - new[0]
    stretch = new_spread / old_spread if old_spread and new_spread else 1
    shift = abs(new[2] - old[2])
    median = f"median {amount(old[2])} → {amount(new[2])}"
    unit_hint = " Check for a change of unit." if not 1 / 8 < stretch < 8 else ""
    if old[0] * old[4] > 0 and not 0.7 < (ratio := new[2] / old[2]) < 1.4 and ratio:
        return f"{median}, about {_factor(float(f'{ratio:.2g}'))}.{unit_hint}"
    if abs(new_spread - old_spread) > 2.5 * shift or not shift:
        spans = f"{amount(old[0])}…{amount(old[4])} → {amount(new[0])}…{amount(new[4])}"
        if old[0] == new[0] and old[4] == new[4]:
            return f"mean {amount(before.mean())} → {amount(after.mean())}; the mix of values changed."
        return f"middle 80% {spans}, spread about {_factor(float(f'{stretch:.2g}'))}.{unit_hint}"
    return f"{median} ({'+' if new[2] > old[2] else '-'}{amount(shift, 3)})."


def _of_text(tables: Comparison, name: str) -> Iterator[Signal]:
    labels, before, after = tables.categories(name)
    sizes, tests = (int(before.sum()), int(after.sum())), 3 * tables.width
    old, new = before / sizes[0], after / sizes[1]
    moves = np.abs(new - old)
    distance = float(moves.sum()) / 2
    if len(labels) > _MANY_CATEGORIES:
        random = np.random.default_rng(tables.seed)
        reshuffled = random.multivariate_hypergeometric(before + after, sizes[1], size=20)
        distance -= (
            float(np.abs(reshuffled / sizes[1] - (before + after - reshuffled) / sizes[0]).sum(axis=1).mean()) / 2
        )

    def counts(at: int) -> tuple[int, int, int, int]:
        return int(before[at]), sizes[0], int(after[at]), sizes[1]

    def describe() -> str:
        largest = np.argsort(-moves, kind="stable")[:2]
        return (
            "Mix changed: "
            + ", ".join(f"{quoted(labels[at])} {percent(old[at])} → {percent(new[at])}" for at in largest)
            + "."
        )

    yield Signal("distribution", "mix", (name,), distance, partial(chi_square, before, after), tests, describe)
    if np.count_nonzero(after) == 1:
        only = int(np.argmax(after))
        others = sizes[0] - int(before[only]), sizes[0], 0, sizes[1]
        yield _turned_constant(name, quoted(labels[only]), others, tests)
    pooled = (before + after) / sum(sizes)
    surprise = moves / np.sqrt(pooled * (1 - pooled) + 1e-300)
    for at in np.argsort(-surprise, kind="stable")[:_CATEGORIES_TESTED]:
        what = f"Share of {quoted(labels[at])}:"
        yield share_signal("distribution", "category", name, counts(at), tests * len(labels), what)
