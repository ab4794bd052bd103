"""Slow and plain twins of the array code in the fuzzy search. Imports nothing from simaudit."""

import math
import re
from collections import Counter


def first_of_component(count, links):
    firsts = list(range(count))
    for a, b in links:
        low, high = sorted((firsts[a], firsts[b]))
        firsts = [low if first == high else first for first in firsts]
    return firsts


def among_best(pairs, likeness, most):
    kept = set()
    for row in {row for pair in pairs for row in pair}:
        own = [at for at, pair in enumerate(pairs) if row in pair]
        kept.update(sorted(own, key=lambda at: -likeness[at])[:most])
    return [at in kept for at in range(len(pairs))]


def grams(cell):
    padded = b"\0" + cell.encode() + b"\0"
    return [padded[at : at + 4] for at in range(len(padded) - 3)]


def word_cosines(cells, pairs):
    words = [re.findall("[0-9]+|[a-z]+", cell) for cell in cells]
    counts = Counter(word for cell in words for word in cell)

    def weight(some):
        return sum(math.log1p(len(cells) / counts[word]) for word in some)

    def shared(own, other):
        return weight(word for word in own if word in other) / weight(own)

    return [math.sqrt(shared(words[a], words[b]) * shared(words[b], words[a])) for a, b in pairs]
