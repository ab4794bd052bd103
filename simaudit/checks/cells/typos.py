"""Rare near-spellings of common values.

Towns, surnames and codes have many true near-spellings. So a column's established values show how often two right
values are near each other, and rare ones count as typos only where far more of them are near than that explains.
"""

import re

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from simaudit.checks.cells.distinct import Distinct

_ESTABLISHED = 3  # rows
_RARER = 4  # times, than the value that it is a typo of
_SELDOM = 0.05  # of the rows of its model; a lone slip is no commoner
_FAR = 99  # a closeness beyond all real ones
# By closeness (see `_closeness`): the least chance assumed that a right value is this near to another.
_LEAST_CHANCE = np.array([0.002, 0.02, 0.15])
_FEWEST_TYPOS = np.array([1, 1, 5])  # a loose match counts only in a column that is full of slips
_TYPOS_PER_CHANCE = 5  # so that about one in five listed, at worst, is near by chance
_MOST_PAIRS, _MOST_MODELS, _MOST_TRIED = 3_000_000, 2_000, 200  # these bound the string distances of one column
_MOST_NEAR = 50  # near values for each, which no list of words has
_FEWEST_MODELS = 20  # if the bounds leave fewer, most typos could not be found
_LONGEST = 300  # characters; prose is not drawn from a list
_SIGNS = set("<>≤≥=+-−#*†‡§¶¥$€£%")
_GRADE = re.compile(r"[a-z]|[ivx]+|x*[sml]")
_PREFIXES = ("a", "de", "ex", "hyper", "hypo", "im", "in", "inter", "intra", "macro", "micro", "post", "pre", "x")


def typos(distinct: Distinct) -> dict[int, int]:
    """Each misspelled value, and the value that was meant; -1 where two are equally near."""
    counts = distinct.counts
    if counts.max(initial=0) < _RARER:
        return {}
    values = np.flatnonzero(counts)
    values = values[np.argsort(-counts[values], kind="stable")]
    established = int(np.count_nonzero(counts >= _ESTABLISHED))
    most_models = min(established, _MOST_MODELS, _MOST_PAIRS // len(values))
    # Where most cells are one of a kind, as with names and addresses, there is no list for a value to be off.
    if most_models < min(established, _FEWEST_MODELS) or 2 * counts[values[:established]].sum() < counts.sum():
        return {}
    counts, words = counts[values], [word.strip() for word in distinct.words(values)]
    if len(words[0]) > _LONGEST:
        return {}
    pairs = _near_pairs(words[:_MOST_TRIED][:most_models], words[:most_models])
    if len(pairs[0]) > _MOST_NEAR * _MOST_TRIED:  # made from one template
        return {}
    chance = _chance_of_nearness(pairs, words, counts, min(_MOST_TRIED, most_models))
    if chance[0] * _TYPOS_PER_CHANCE > 1:  # a code list, in which no count of near values could stand out
        return {}
    nearest = _nearest_commoner(words, counts, most_models)
    near = np.bincount([closeness for closeness, _ in nearest.values()], minlength=len(chance))
    # Any value that is not near a commoner one is taken to be right, and could have been near by chance.
    expected = np.maximum(chance, _LEAST_CHANCE) * (len(values) - len(nearest) + 1)
    needed = np.maximum(_TYPOS_PER_CHANCE * expected, _FEWEST_TYPOS)
    is_believed = np.logical_and.accumulate((near == 0) | (np.cumsum(near) >= needed))
    return {
        int(values[at]): -1 if model < 0 else int(values[model])
        for at, (closeness, model) in nearest.items()
        if is_believed[closeness]
    }


def _near_pairs(words: list[str], models: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positions in both lists, and the edits between them, where those are few for the model's length."""
    allowed = np.array([min(len(model) - 1, max(1, len(model) // 3), 12) for model in models])
    edits = cdist(
        words, models, scorer=OSA.distance, processor=str.lower, score_cutoff=max(0, int(allowed.max())), dtype=np.int8
    )
    own, theirs = np.nonzero((edits <= allowed) & (edits > 0))
    return own, theirs, edits[own, theirs]


def _closeness(word: str, model: str, edits: int) -> int:
    """0 for a slip that seldom makes another word, 1 for one that sometimes does, and 2 for one that often does."""
    digits, right_digits = re.findall("[0-9]", word), re.findall("[0-9]", model)
    if digits != right_digits and len(digits) >= len(right_digits) > 0:
        return _FAR  # another size or number
    if len(word) == len(model) and not any(a != b and {a, b} - _SIGNS for a, b in zip(word, model, strict=True)):
        return _FAR  # <50 beside >50
    differing = _tokens(word) ^ _tokens(model)
    word, model = word.lower(), model.lower()
    if len(differing) == 2 and _are_two_codes(*differing):
        return _FAR
    if digits != right_digits or _could_be_meant(differing):
        return 2
    if edits == 1 and (len(model) >= 9 or (len(model) >= 4 and sorted(word) == sorted(model))):
        return 0
    return 1 if 5 * edits <= len(model) + (edits == 1) else 2


def _tokens(text: str) -> set[str]:
    return {token.lower() for token in re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", text)}


def _are_two_codes(first: str, second: str) -> bool:
    """Type A and Type B, or NY and NJ."""
    return len(first) == len(second) <= 2 and sorted(first) != sorted(second)


def _could_be_meant(differing: set[str]) -> bool:
    """Of the words that only one of two values has: II and III, A6 and AM6, paid and unpaid, or east and west."""
    if differing and all(map(_GRADE.fullmatch, differing)):
        return True
    if len(differing) != 2:
        return False
    if all(len(token) <= 4 and not token.isalpha() for token in differing):
        return True
    shorter, longer = sorted(differing, key=len)
    if len(longer) > len(shorter) + 1 and (longer.startswith(shorter) or longer.endswith(shorter)):
        return True
    first, second = ({token.removeprefix(prefix) for prefix in ("", *_PREFIXES)} for token in differing)
    return bool(first & second) or (len(longer) < 12 and len(set(shorter) ^ set(longer)) > 3)


def _chance_of_nearness(pairs: tuple[np.ndarray, ...], words: list[str], counts: np.ndarray, tried: int) -> np.ndarray:
    """For each closeness, the share of established values that are at least so near to one about as common."""
    closest, is_typo = np.full(tried, _FAR), np.zeros(tried, bool)
    for at, model, edits in zip(*pairs, strict=True):
        closeness = _closeness(words[at], words[model], edits)
        if counts[model] >= _RARER * counts[at]:
            is_typo[at] |= closeness < _FAR
        elif counts[at] < _RARER * counts[model]:
            closest[at] = min(closest[at], closeness)
    closest = closest[~is_typo]
    return np.array([np.count_nonzero(closest <= level) for level in range(len(_LEAST_CHANCE))]) / (len(closest) + 1)


def _nearest_commoner(words: list[str], counts: np.ndarray, models: int) -> dict[int, tuple[int, int]]:
    """The closeness and position of each word's model. `words` come commonest first, and the first are the models."""
    own, theirs, edits = _near_pairs(words, words[:models])
    pairs = np.flatnonzero(counts[theirs] >= _RARER * counts[own])
    pairs = pairs[np.lexsort((theirs[pairs], edits[pairs], own[pairs]))]
    found: dict[int, tuple[int, int]] = {}
    fewest: dict[int, int] = {}
    for at, model, distance in zip(own[pairs].tolist(), theirs[pairs].tolist(), edits[pairs].tolist(), strict=True):
        if model in found or distance > fewest.get(at, distance):  # a typo is no model
            continue
        if (closeness := _closeness(words[at], words[model], distance)) == _FAR:
            continue
        if closeness == 1 and counts[at] >= max(_ESTABLISHED, _SELDOM * counts[model]):  # mother beside other
            closeness = 2
        if closeness == 2 and distance > 1 and counts[at] >= _ESTABLISHED:  # Greer is not Creek three times over
            continue
        if at not in found:
            found[at], fewest[at] = (closeness, model), distance
        elif counts[found[at][1]] < _RARER * counts[model]:
            found[at] = found[at][0], -1
    return found
