"""Plain twins of the cell checks' array code. Nothing here comes from simaudit."""

from collections import Counter
from itertools import groupby


def shape(text, keeps_length):
    signs = ["9" if sign in "0123456789" else "a" if sign.isalpha() or not sign.isascii() else sign for sign in text]
    if keeps_length:
        return "".join(signs)
    return "".join(sign if sign in "9a" else "".join(run) for sign, run in groupby(signs))


def two_commonest(keys, values, size):
    """For each key: its commonest value (the least in a tie), that value's count, and the next value's."""
    found = []
    for key in range(size):
        counts = Counter(value for own, value in zip(keys, values, strict=True) if own == key)
        ranked = [*sorted(counts.items(), key=lambda item: (-item[1], item[0])), (-1, 0), (-1, 0)]
        found.append((*ranked[0], ranked[1][1]))
    return found
